#include "rloracle/claims/claims.hpp"

#include <algorithm>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/results.hpp"
#include "rloracle/cli/text_table.hpp"
#include "rloracle/cli/value_text.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/json_writer.hpp"

namespace rloracle::cli {
namespace {

/// In the order of ClaimVerdict.
constexpr std::array<std::string_view, claim_verdict_names.size()> verdict_phrases = {
    "exact", "correctly rounded", "a true bound", "right to floating-point accuracy",
    "a tie", "cut short",         "WRONG",        "UNDECIDED"};

struct CheckedClaims {
  std::vector<Claim> claims;
  std::vector<ClaimFinding> findings;

  [[nodiscard]] long count(ClaimVerdict verdict) const {
    return std::ranges::count(findings, verdict, &ClaimFinding::verdict);
  }
};

/// As in "v(Hall), optimal, gamma=0.9, sweeps=2".
std::string claim_text(const Claim& claim) {
  const auto filled = [](std::vector<std::string> parts) {
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, ", "));
  };
  const std::string place = filled({claim.state, claim.action});
  return printable(
      filled({claim.quantity + (place.empty() ? "" : "(" + place + ")"), claim.policy,
              claim.discount ? "gamma=" + readable(*claim.discount) : "", claim.given}));
}

/// With enough digits to show where it leaves the printed figure.
std::string truth_text(const ClaimFinding& finding) {
  if (!finding.truth) return printable(fmt::format("{}", fmt::join(finding.actions, ", ")));
  const Rational middle = finding.truth->midpoint();
  std::string text = finding.truth->is_exact() ? readable(middle) : "≈";
  if (text.find("≈") == text.npos) return text;
  return text.substr(0, text.find("≈")) + "≈ " +
         to_decimal(middle, std::max(finding.places + 4, 6L));
}

void write_claims_text(Sink& sink, const CheckedClaims& checked, bool all) {
  const std::size_t total = checked.claims.size();
  const auto heading = [&](std::size_t k) {
    const Claim& claim = checked.claims[k];
    const std::string subject = claim.update.empty() ? claim.model : claim.update;
    return printable(claim.source.empty() ? subject : claim.source + " [" + subject + "]");
  };
  for (std::size_t k = 0; k < total;) {
    const std::string title = heading(k);
    std::array<std::vector<std::string>, 4> columns = {
        {{"  quantity"}, {"printed"}, {"true"}, {"verdict"}}};
    for (; k < total && heading(k) == title; ++k) {
      const ClaimFinding& finding = checked.findings[k];
      if (!all && agrees(finding.verdict)) continue;
      columns[0].push_back("  " + claim_text(checked.claims[k]));
      columns[1].push_back(printable(checked.claims[k].printed));
      columns[2].push_back(truth_text(finding));
      columns[3].emplace_back(verdict_phrases.at(static_cast<std::size_t>(finding.verdict)));
    }
    if (columns[0].size() == 1) continue;
    TextTable table;
    for (std::size_t c = 0; c < columns.size(); ++c) {
      table.add_column(std::move(columns.at(c)),
                       c == 1 || c == 2 ? TextTable::right : TextTable::left);
    }
    sink.write(title + "\n");
    table.write(sink);
    sink.write("\n");
  }
  std::vector<std::string> counts;
  for (std::size_t k = 0; k < verdict_phrases.size(); ++k) {
    const long count = checked.count(static_cast<ClaimVerdict>(k));
    if (count > 0) counts.push_back(fmt::format("{}: {}", verdict_phrases.at(k), count));
  }
  sink.write(fmt::format("{} claim{}; {}.\n{}", total, total == 1 ? "" : "s",
                         fmt::join(counts, ", "),
                         all ? "" : "--all lists those that agree too.\n"));
}

void write_finding(JsonWriter& json, const Claim& claim, const ClaimFinding& finding) {
  json.begin_object().member("line", claim.line);
  for (const auto& [name, cell] : std::initializer_list<std::pair<const char*, std::string>>{
           {"source", claim.source},
           {"model", claim.model},
           {"update", claim.update},
           {"policy", claim.policy},
           {"gamma", claim.discount ? to_text(*claim.discount) : ""},
           {"start", claim.start},
           {"quantity", claim.quantity},
           {"state", claim.state},
           {"action", claim.action},
           {"given", claim.given},
           {"printed", claim.printed}}) {
    if (!cell.empty()) json.member(name, cell);
  }
  json.member("verdict", claim_verdict_names.at(static_cast<std::size_t>(finding.verdict)));
  json.key("true").begin_object(JsonWriter::one_line);
  if (!finding.truth) {
    json.key("actions").array(finding.actions);
  } else if (const Enclosure& truth = *finding.truth; truth.is_exact()) {
    json.member("float", to_double(truth.lower)).member("exact", truth.lower);
  } else {
    const long places = std::max(1L, 2 - magnitude_bits(truth.width()) * 3 / 10);
    json.member("float", to_double(truth.midpoint()));
    json.member("lower", to_decimal(truth.lower, places, Rounding::down));
    json.member("upper", to_decimal(truth.upper, places, Rounding::up));
  }
  json.end_object().end_object();
}

void write_claims_json(Sink& sink, const CheckedClaims& checked) {
  JsonWriter json(sink);
  json.begin_object().key("counts").begin_object(JsonWriter::one_line);
  for (std::size_t k = 0; k < claim_verdict_names.size(); ++k) {
    json.member(claim_verdict_names.at(k), checked.count(static_cast<ClaimVerdict>(k)));
  }
  json.end_object().key("claims").begin_array();
  for (std::size_t k = 0; k < checked.claims.size(); ++k) {
    write_finding(json, checked.claims[k], checked.findings[k]);
  }
  json.end_array().end_object();
}

}  // namespace

Report claims_report(const Arguments& arguments) {
  const std::optional<std::string> path = arguments.text("FILE");
  Notices notices;
  CheckedClaims checked{path ? read_claims(*path, notices) : built_in_claims()};
  print_notices(notices);
  checked.findings = check_claims(checked.claims, notices);
  print_notices(notices);
  Status status =
      checked.count(ClaimVerdict::undecided) > 0 ? Status::inconclusive : Status::success;
  // Other people's misprints are this command's result, and no failure of the user's.
  if (path && checked.count(ClaimVerdict::wrong) > 0) status = Status::fail;
  const bool all = path || arguments.has("--all");
  const auto shared = std::make_shared<const CheckedClaims>(std::move(checked));
  return {status, [=](Sink& sink) { write_claims_text(sink, *shared, all); },
          [=](Sink& sink) { write_claims_json(sink, *shared); }};
}

Command claims_command() {
  return {
      "claims",
      "Check printed figures: those of known books, or your own",
      {{"FILE", "A table of claims (default: the built-in ones)"},
       {"--all", "List the built-in claims that agree too", Parameter::flag}},
      [](const Arguments& arguments) { return print_report(claims_report(arguments), arguments); }};
}

}  // namespace rloracle::cli
