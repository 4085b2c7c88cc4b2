#include "rloracle/cli/check_reports.hpp"

#include <fmt/ranges.h>

#include "rloracle/cli/check_inputs.hpp"

namespace rloracle::cli {
namespace {

std::vector<std::string_view> fault_names(const std::vector<const Fault*>& faults) {
  std::vector<std::string_view> names(faults.size());
  std::ranges::transform(faults, names.begin(), &Fault::name);
  return names;
}

void print_faults(std::string_view label, const std::vector<const Fault*>& faults) {
  if (!faults.empty())
    print_finding(label, fmt::format("{}", fmt::join(fault_names(faults), ", ")));
}

}  // namespace

Status status_of(Verdict verdict) {
  if (verdict == Verdict::pass) return Status::success;
  return verdict == Verdict::fail ? Status::fail : Status::inconclusive;
}

std::string verdict_word(Verdict verdict) {
  std::string word(verdict_name(verdict));
  for (char& letter : word) letter = static_cast<char>(letter - 'a' + 'A');
  return word;
}

void print_finding(std::string_view label, std::string_view text) {
  fmt::print("  {:<14}{}\n", label, text);
}

void print_findings(const Judgement& judgement, const Mdp& mdp, const WorstEntry& worst) {
  print_finding("worst", fmt::format("{}: expected {:.8g}, observed {:.8g}",
                                     describe_entry(mdp, worst.state, worst.action), worst.expected,
                                     worst.observed));
  if (const Fault* cause = judgement.cause) {
    const std::string discount =
        cause->vary == nullptr ? fmt::format(" (near {:.4g})", judgement.cause_discount) : "";
    print_finding("cause", fmt::format("consistent with {}{}", cause->name, discount));
    print_finding("remedy", cause->remedy);
    if (cause->convention) {
      print_finding("", fmt::format("It is a convention: if it is meant, give --convention {}.",
                                    cause->name));
    }
    return;
  }
  if (judgement.verdict == Verdict::fail) {
    print_finding("cause", "no single known fault is confirmed");
  }
  print_faults("excluded", judgement.excluded);
  print_faults("not excluded", judgement.not_excluded);
  print_faults("cannot show", judgement.without_effect);
}

void write_findings(JsonWriter& json, const Judgement& judgement, const Mdp& mdp,
                    const WorstEntry& worst) {
  json.member("verdict", verdict_name(judgement.verdict)).key("cause");
  if (const Fault* cause = judgement.cause) {
    json.value(cause->name).member("convention", cause->convention).member("remedy", cause->remedy);
  } else {
    json.null();
  }
  json.key("worst").begin_object(JsonWriter::one_line).member("state", mdp.states()[worst.state]);
  if (worst.action) json.member("action", mdp.actions()[*worst.action]);
  json.member("expected", worst.expected).member("observed", worst.observed).end_object();
  json.key("excluded").array(fault_names(judgement.excluded));
  json.key("not_excluded").array(fault_names(judgement.not_excluded));
  json.key("cannot_show").array(fault_names(judgement.without_effect));
}

}  // namespace rloracle::cli
