#include "rloracle/iterative/iterate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/inputs.hpp"
#include "rloracle/cli/results.hpp"
#include "rloracle/cli/text_table.hpp"
#include "rloracle/cli/value_text.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/format/solution_json.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle::cli {
namespace {

constexpr long most_iterations = 1'000'000'000;

/// --initial: one number for every state that has actions, or a table.
std::vector<Rational> initial_values(const Arguments& arguments, const Mdp& mdp) {
  const std::string text = arguments.text("--initial").value_or("array");
  const std::optional<Rational> number = try_parse_number(text);
  if (number) require_few_copies(*number, mdp.state_count());
  std::vector<std::optional<Rational>> given(mdp.state_count(), number);
  if (arguments.initial) {
    given = *arguments.initial;
  } else if (!number) {
    Notices notices;
    for (const ValueEntry& entry : read_value_table(text, mdp, notices)) {
      if (entry.action) throw InputError("--initial needs the columns state,value");
      given[entry.state] = entry.exact;
    }
    print_notices(notices);
  }
  std::vector<Rational> values(mdp.state_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.is_terminal(state)) continue;
    if (!given[state]) {
      throw InputError(fmt::format("--initial {} has no finite value for state {}; give one",
                                   printable(text), quoted_text(mdp.states()[state])));
    }
    values[state] = *given[state];
  }
  return values;
}

/// Three significant digits, rounded up.
std::string bound_text(const Rational& bound) {
  return to_significant(bound * fraction(1006, 1000), 3);
}

std::vector<std::string> actions_taken(const Mdp& mdp, const Policy& policy, Index state) {
  std::vector<std::string> names;
  for (const Index pair : mdp.pairs(state)) {
    if (policy.takes(pair)) names.push_back(mdp.actions()[mdp.action_of(pair)]);
  }
  return names;
}

void write_iteration_json(Sink& sink, const Mdp& mdp, const IterationResult& result) {
  JsonWriter json(sink);
  json.begin_object().member("status", status_name(result.status));
  json.member("iterations", result.iterations).key("error_bound");
  result.error_bound ? json.value(bound_text(*result.error_bound)) : json.null();
  write_solution(json, mdp, result.solution);
  if (result.policy) {
    json.key("changes").array(result.changes).key("actions_taken").begin_array();
    for (Index state = 0; state < mdp.state_count(); ++state) {
      json.array(actions_taken(mdp, *result.policy, state));
    }
    json.end_array();
  }
  json.end_object();
}

Status run_iterate(const Arguments& arguments) {
  const Model model = model_argument(arguments);
  const auto [question, result] = iterate_as_asked(arguments, model);
  OutputFile output;
  if (arguments.json()) {
    write_iteration_json(output, model.mdp, result);
  } else {
    write_iteration_text(output, model.mdp, question, result);
  }
  output.commit();
  const bool is_answer =
      result.status == IterationStatus::iterate || result.status == IterationStatus::converged;
  return is_answer ? Status::success : Status::inconclusive;
}

}  // namespace

std::string_view status_name(IterationStatus status) {
  constexpr std::array statuses = {"iterate", "converged", "limit_reached", "stalled"};
  return statuses.at(static_cast<std::size_t>(status));
}

void write_iteration_text(Sink& sink, const Mdp& mdp, const Question& question,
                          const IterationResult& result) {
  constexpr std::array headings = {
      "The iterate after {} {}{}; these are not the true values.\n", "Converged after {} {}{}.\n",
      "NOT CONVERGED: the limit of {} {}{} was reached; these are not the true values.\n",
      "NOT CONVERGED: after {} {}{} no action is better, yet never ending would be.\n"};
  sink.write(fmt::format(fmt::runtime(headings.at(static_cast<std::size_t>(result.status))),
                         result.iterations, result.policy ? "improvement" : "sweep",
                         result.iterations == 1 ? "" : "s"));
  if (!result.changes.empty()) {
    sink.write(fmt::format("States changed: {}.\n", fmt::join(result.changes, ", ")));
  }
  sink.write(result.error_bound
                 ? fmt::format("Largest error: at most {}.\n\n", bound_text(*result.error_bound))
                 : "The true values are infinite or undefined.\n\n");

  TextTable table;
  std::vector<std::string> states = {"state"};
  std::vector<std::string> actions = {"policy"};
  for (Index state = 0; state < mdp.state_count(); ++state) {
    states.push_back(printable(mdp.states()[state]));
    if (!result.policy) continue;
    const auto names = actions_taken(mdp, *result.policy, state);
    actions.push_back(printable(fmt::format("{}", fmt::join(names, ", "))));
  }
  table.add_column(std::move(states), TextTable::left);
  table.add_column(value_cells("v", result.solution.values.at(Quantity::v),
                               shown_places(question, result.solution)),
                   TextTable::right);
  if (result.policy) table.add_column(std::move(actions), TextTable::left);
  table.write(sink);
}

Iterated iterate_as_asked(const Arguments& arguments, const Model& model) {
  Question question = question_argument(arguments, model);
  IterationSettings settings{.steps = arguments.count("--steps", 0, most_iterations),
                             .in_place = arguments.has("--in-place")};
  if (const auto limit = arguments.count("--limit", 1, most_iterations)) settings.limit = *limit;
  if (arguments.initial || arguments.has("--initial"))
    settings.initial = initial_values(arguments, model.mdp);
  IterationResult result = arguments.has("--improve")
                               ? iterate_policies(model.mdp, question, settings)
                               : iterate_values(model.mdp, question, settings);
  return {std::move(question), std::move(result)};
}

Command iterate_command() {
  std::vector<Parameter> parameters = model_parameters();
  std::erase_if(parameters, [](const Parameter& entry) { return entry.name == "--start"; });
  parameters.insert(
      parameters.end(),
      {{"--steps", "Give the iterate after this many sweeps or improvements"},
       {"--in-place", "Let each update see the earlier ones of its sweep", Parameter::flag},
       {"--initial", "The values to start from: a number or a table (default: 0)"},
       {"--improve", "Run policy iteration from --policy, in place of sweeps", Parameter::flag},
       {"--exact", "Give fractions, however long", Parameter::flag},
       {"--digits", "Go on until this many digits are proven (default: 30)"},
       {"--limit", "Give up, with status 3, after this many iterations (default: 100000)"}});
  return {"iterate", "Run policy evaluation, value iteration or policy iteration step by step",
          parameters, run_iterate};
}

}  // namespace rloracle::cli
