#include "targets.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>

#include <fmt/format.h>

#include "rloracle/claims/claims.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/formula.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/games/game_tables.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/feature_table.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/io/model_json.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/solve/solve.hpp"
#include "rloracle/vectors/vector_files.hpp"
#include "rloracle/verify/verify.hpp"

namespace rloracle::testing {
namespace {

void require(bool holds, const std::string& property) {
  if (!holds) throw std::logic_error("broken: " + property);
}

void require_printable(std::string message) {
  std::erase(message, '\n');
  require(printable(message) == message, "no control codes in " + printable(message));
}

/// Whether the reader went through without a refusal.
bool accepts(const std::function<void(Notices&)>& read) {
  Notices notices;
  try {
    read(notices);
  } catch (const Error& error) {
    require_printable(error.what());
    return false;
  }
  for (const std::string& notice : notices) require_printable(notice);
  return true;
}

/// The path of a file that holds the text until the next call.
std::string file_of(std::string_view text) {
  static const std::string path = fmt::format("/dev/fd/{}", fileno(std::tmpfile()));
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

bool fuzz_number(std::string_view input) {
  std::optional<Rational> number;
  if (accepts([&](Notices&) { number = parse_number(input); })) {
    require(parse_number(to_text(*number)) == *number, "a number reads back");
    require(parse_number(to_decimal(*number, 3, Rounding::down)) <= *number &&
                *number <= parse_number(to_decimal(*number, 3, Rounding::up)),
            "decimals are rounded outward");
    require(input.find('/') != input.npos ||
                to_double(*number) == std::strtod(std::string(input).c_str(), nullptr),
            "the nearest double is that of strtod");
  }
  std::optional<Real> formula;
  if (accepts([&](Notices&) { formula = parse_formula(input); })) {
    require(!number || formula->nearby() == *number, "a number is the same as a formula");
    const Rational finer = approximations({&*formula, 1}, 300)[0];
    require(abs(finer - formula->nearby()) <= abs(finer) * power(2, -135), "precisions agree");
  }
  require(cell_label(label_cell(input)) == input, "a label reads back");
  return number || formula;
}

std::string json_text(const Model& model) {
  Sink sink;
  JsonWriter json(sink);
  write_json(json, model);
  return sink.text();
}

/// In no order, since a table does not keep that of the labels.
std::multiset<std::string> rows_of(const Mdp& mdp) {
  const std::vector<std::string> probabilities = texts_of(mdp.probabilities());
  const std::vector<std::string> rewards = texts_of(mdp.rewards());
  std::multiset<std::string> rows;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      rows.insert(fmt::format("{},{},{},{},{},{}", mdp.states()[mdp.state_of(pair)],
                              mdp.actions()[mdp.action_of(pair)], mdp.states()[outcome.next_state],
                              probabilities[outcome.probability], rewards[outcome.reward],
                              outcome.terminated));
    }
  }
  return rows;
}

bool fuzz_model(std::string_view input) {
  std::optional<Model> model;
  if (!accepts([&](Notices& notices) { model = read_model(file_of(input), notices); }))
    return false;
  const std::string json = json_text(*model);
  require(json_text(strict_model_from_json(JsonValue::parse(json, "our JSON"))) == json,
          "a model reads back from JSON");
  Sink table;
  write_csv(table, model->mdp);
  Notices notices;
  require(rows_of(read_model(file_of(table.text()), notices).mdp) == rows_of(model->mdp),
          "a model reads back from a table");
  return true;
}

void read_sample_rows(const std::string& path, const Mdp& mdp) {
  SampleRows rows(path, mdp);
  for (auto row = rows.next(); !row.empty(); row = rows.next()) {
    require(row.size() == rows.columns().size(), "a number for each column");
  }
}

void require_distributions(const Mdp& mdp, const Policy& policy) {
  for (Index state = 0; state < mdp.state_count(); ++state) {
    Rational sum;
    for (const Index pair : mdp.pairs(state)) sum += abs(policy[pair]);
    require(mdp.is_terminal(state) || sum == 1, "a policy sums to 1");
  }
}

Mdp small_model() {
  MdpBuilder builder;
  builder.add("0", "a", "1", 1, 0).add("0", "b", "0", 1, 1).add("1", "a", "2", 1, 2);
  return std::move(builder).build();
}

/// Every table that is about a model.
bool fuzz_table(std::string_view input) {
  static const Mdp mdp = small_model();
  const std::string path = file_of(input);
  const auto take_step = [](const LoggedStep& step) {
    require(std::max(step.state, step.next_state) < mdp.state_count(), "a step has known states");
  };
  const std::vector<std::function<void(Notices&)>> readers = {
      [&](Notices& notices) { require_distributions(mdp, read_policy(path, mdp, notices)); },
      [&](Notices& notices) {
        const StateDistribution start = read_start(path, mdp, notices);
        require(abs(start[0]) + abs(start[1]) + abs(start[2]) == 1, "a start sums to 1");
      },
      [&](Notices& notices) { std::ignore = read_value_table(path, mdp, notices); },
      [&](Notices& notices) { std::ignore = read_features(path, mdp, false, notices); },
      [&](Notices& notices) { std::ignore = read_features(path, mdp, true, notices); },
      [&](Notices& notices) { read_log(path, mdp, notices, take_step); },
      [&](Notices&) { read_sample_rows(path, mdp); }};
  return std::ranges::count_if(readers, accepts) > 0;
}

bool fuzz_game(std::string_view input) {
  const std::string path = file_of(input);
  const std::vector<std::function<void(Notices&)>> readers = {
      [&](Notices& notices) { std::ignore = games::read_game_policy(path, notices); },
      [&](Notices& notices) { std::ignore = games::read_position_values(path, notices); },
      [&](Notices& notices) { std::ignore = games::read_visits(path, notices); }};
  return std::ranges::count_if(readers, accepts) > 0;
}

/// Whatever passes must agree with the solver, which shares no algorithm with the verifier.
bool fuzz_golden(std::string_view input) {
  std::optional<Golden> golden;
  Verification verification;
  if (!accepts(
          [&](Notices&) { verification = verify(golden.emplace(parse_golden(input, "in"))); })) {
    return false;
  }
  if (const auto& objection = verification.objection) {
    require_printable(objection->entry + objection->reason);
    return false;
  }
  const Solution solution = solve(golden->model.mdp, golden->question);
  for (const auto& [quantity, values] : golden->values) {
    const std::vector<Enclosure> stated = values.enclosures(golden->model.mdp);
    const std::vector<Enclosure> solved = solution.values.at(quantity).enclosures();
    for (std::size_t i = 0; i < stated.size(); ++i) {
      require(stated[i].lower <= solved[i].upper && solved[i].lower <= stated[i].upper,
              "a proven value is the solver's");
    }
  }
  return true;
}

bool fuzz_claims(std::string_view input) {
  // Claims about other models are only read: solving those would take all the time.
  static const std::set<std::string> small = {"", "student-mrp", "student-mdp", "six-cell",
                                              "boyan"};
  return accepts([&](Notices& notices) {
    std::vector<Claim> claims = read_claims(file_of(input), notices);
    std::erase_if(claims, [](const Claim& claim) { return !small.contains(claim.model); });
    for (Claim& claim : claims) claim.folder.reset();
    require(check_claims(claims, notices).size() == claims.size(), "a finding for each claim");
  });
}

bool fuzz_results(std::string_view input) {
  return accepts([&](Notices&) {
    const vectors::FunctionReport report = vectors::judge_results(file_of(input), {});
    require_printable(report.text());
    Sink sink;
    report.write_json(sink);
    require(accepts([&](Notices&) { std::ignore = JsonValue::parse(sink.text(), "report"); }),
            "a report is JSON");
  });
}

}  // namespace

bool run_fuzz_target(std::string_view name, std::string_view input) {
  static const std::map<std::string_view, bool (*)(std::string_view)> targets = {
      {"number", fuzz_number}, {"model", fuzz_model},   {"table", fuzz_table},
      {"golden", fuzz_golden}, {"claims", fuzz_claims}, {"results", fuzz_results},
      {"game", fuzz_game}};
  return targets.at(name)(input);
}

}  // namespace rloracle::testing
