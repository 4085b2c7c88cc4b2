#include "rloracle/cli/check_inputs.hpp"

#include <cmath>
#include <filesystem>

#include "rloracle/cli/inputs.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/format/layout.hpp"
#include "rloracle/io/json_value.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/rules/named.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle::cli {
namespace {

constexpr long most_learner_steps = 1'000'000'000;

bool is_golden_file(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  InputFile file(path);
  if (!file.holds_json()) return false;
  const JsonValue json = JsonValue::read(std::move(file));
  if (!json.is_object()) return false;
  const std::optional<JsonValue> format = json.find("format");
  return format && format->is_string() && format->string() == golden_format_name;
}

Policy policy_of(const Golden& golden) {
  if (golden.question.policy) return *golden.question.policy;
  const Mdp& mdp = golden.model.mdp;
  std::vector<Index> chosen(mdp.state_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.is_terminal(state)) continue;
    const auto action = mdp.actions().find(golden.control->policy[state].value_or(""));
    const auto pair = action ? mdp.find_pair(state, *action) : std::nullopt;
    if (!pair) {
      throw InputError(
          fmt::format("the golden file's policy has no available action in {}; run verify",
                      describe_entry(mdp, state, std::nullopt)));
    }
    chosen[state] = *pair;
  }
  return Policy::deterministic(mdp, chosen);
}

std::vector<Rational> optimal_action_values(const Mdp& mdp, const Rational& discount) {
  const std::vector<Rational> q =
      solve(mdp, {.discount = discount, .digits = 30}).values.at(Quantity::q).midpoints();
  const std::size_t width = q_learning.width(mdp);
  std::vector<Rational> table(mdp.state_count() * width);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    table[mdp.state_of(pair) * width + mdp.action_of(pair)] = q[pair];
  }
  return table;
}

template <class Items>
std::string joined_names(const Items& items) {
  std::string names;
  for (const auto& item : items) names += fmt::format("{}{}", names.empty() ? "" : ", ", item.name);
  return names;
}

}  // namespace

std::vector<Parameter> subject_parameters() {
  std::vector<Parameter> parameters = model_parameters();
  parameters[0].help = "A golden file, a model file or the name of a case";
  return parameters;
}

std::vector<Parameter> setting_parameters() {
  return {{"--step-size", "td0: the step size (default: 0.1)"},
          {"--steps", "td0: the steps of one run (default: 500)"},
          {"--initial", "td0: the initial table, as a number or a file (default: 0)"},
          {"--baseline", "reinforce: none (default), v, a number or a file"},
          {"--table", "q-learning: the frozen table, as a number or a file (default: q*)"}};
}

Parameter convention_parameter() {
  return {"--convention", "Declare a convention, such as gamma-t-dropped", Parameter::repeated};
}

std::string estimator_names() { return joined_names(estimators()); }
std::string learner_names() { return joined_names(learners); }

Subject::Subject(const Arguments& arguments) : arguments_(arguments) {
  const std::string path = *arguments.text("MODEL");
  if (!is_golden_file(path)) {
    model_ = model_argument(arguments);
    return;
  }
  Golden golden = read_golden(path);
  if (golden.question.horizon) {
    throw InputError(
        fmt::format("{} is about episodes with a horizon, which the estimators lack; make one "
                    "without --horizon",
                    printable(path)));
  }
  if (!arguments.has("--policy")) stated_policy_ = policy_of(golden);
  model_ = std::move(golden.model);
  model_.discount = golden.question.discount;
  model_.start = golden.question.start;
  if (const auto start = arguments.text("--start")) {
    Notices notices;
    model_.start = read_start(*start, mdp(), notices);
    print_notices(notices);
  }
}

Policy Subject::policy() const {
  if (stated_policy_) return *stated_policy_;
  if (const std::optional<Policy> given = policy_argument(arguments_, model_)) return *given;
  const Solution optimal = solve(mdp(), {.discount = discount_argument(arguments_, model_)});
  return Policy::deterministic(mdp(), optimal.control->chosen);
}

Experiment Subject::experiment(Parts parts, bool needs_policy) const {
  Experiment experiment{&mdp(), needs_policy ? policy() : Policy::uniform(mdp()),
                        discount_argument(arguments_, model_), model_.start};
  if (const auto size = positive_argument(arguments_, "--step-size", 1))
    experiment.step_size = *size;
  if (const auto steps = arguments_.count("--steps", 1, most_learner_steps))
    experiment.steps = *steps;
  for (const std::string& name : arguments_.texts("--convention")) {
    const Fault& fault = fault_named(name, parts);
    if (!fault.convention) {
      throw InputError(fmt::format("{} is a fault, not a convention. {}", name, fault.remedy));
    }
    fault.vary(experiment.variation);
  }
  return experiment;
}

Experiment Subject::experiment(const Estimator& estimator) const {
  const TableUse use = estimator.table;
  if (use != TableUse::initial_values) {
    refuse_options(arguments_, {"--step-size", "--steps", "--initial"}, estimator.name);
  }
  if (use != TableUse::baseline) refuse_options(arguments_, {"--baseline"}, estimator.name);
  if (use != TableUse::frozen_action_values)
    refuse_options(arguments_, {"--table"}, estimator.name);

  Experiment result = experiment(estimator.parts);
  const std::string baseline = arguments_.text("--baseline").value_or("none");
  if (baseline != "none") {
    result.table = baseline == "v" ? value_baseline(result) : exact_table("--baseline", false);
  } else if (arguments_.has("--initial")) {
    result.table = exact_table("--initial", false);
  } else if (use == TableUse::frozen_action_values) {
    result.table = arguments_.has("--table") ? exact_table("--table", true)
                                             : optimal_action_values(mdp(), result.discount);
  }
  return result;
}

LearnerTable Subject::table(const std::string& option, bool by_action) const {
  const std::string text = *arguments_.text(option);
  const std::size_t width = by_action ? mdp().actions().size() : 1;
  LearnerTable table(mdp().state_count() * width);
  const std::optional<Rational> number = try_parse_number(text);
  std::vector<ValueEntry> entries;
  if (number) {
    std::ranges::fill(table, to_double(*number));
  } else {
    Notices notices;
    entries = read_value_table(text, mdp(), notices);
    print_notices(notices);
  }
  for (const ValueEntry& entry : entries) {
    if (entry.action.has_value() != by_action && (by_action || mdp().actions().size() > 1)) {
      fail_at(
          printable(text), entry.line,
          fmt::format("{} needs the columns state,{}value", option, by_action ? "action," : ""));
    }
    const bool used = by_action ? mdp().find_pair(entry.state, *entry.action).has_value()
                                : !mdp().is_terminal(entry.state);
    // Elsewhere, -inf and NaN are how arrays say that there is no entry.
    if (used || std::isfinite(entry.value)) {
      table[entry.state * width + (by_action ? *entry.action : 0)] = entry.value;
    }
  }
  for (Index pair = 0; pair < mdp().pair_count(); ++pair) {
    const Index state = mdp().state_of(pair);
    const auto action = by_action ? std::optional(mdp().action_of(pair)) : std::nullopt;
    const std::optional<double>& entry = table[state * width + action.value_or(0)];
    if (!entry || (option != "--final" && !std::isfinite(*entry))) {
      throw InputError(fmt::format("{} {} has no finite value for {}; give the whole table", option,
                                   printable(text), describe_entry(mdp(), state, action)));
    }
  }
  return table;
}

std::vector<Rational> Subject::exact_table(const std::string& option, bool by_action) const {
  std::vector<Rational> values;
  for (const std::optional<double>& entry : table(option, by_action)) {
    values.push_back(to_rational(entry.value_or(0)));
  }
  return values;
}

Learner learner_argument(const Arguments& arguments) {
  return named(learners, *arguments.text("--learner"), "learner", &Learner::name);
}

void refuse_options(const Arguments& arguments, const std::vector<std::string>& options,
                    std::string_view what) {
  for (const std::string& option : options) {
    if (arguments.has(option)) {
      throw InputError(fmt::format("{} does not apply to {}; leave it out", option, what));
    }
  }
}

std::optional<Rational> positive_argument(const Arguments& arguments, const std::string& name,
                                          std::optional<int> most) {
  std::optional<Rational> value = arguments.number(name);
  if (value && (*value <= 0 || (most && *value > *most))) {
    throw InputError(fmt::format("{} takes a number above 0{}, not {}", name,
                                 most ? fmt::format(" and at most {}", *most) : "",
                                 quoted_text(*arguments.text(name))));
  }
  return value;
}

std::string describe_entry(const Mdp& mdp, Index state, std::optional<Index> action) {
  return fmt::format("state {}{}", quoted_text(mdp.states()[state]),
                     action ? ", action " + quoted_text(mdp.actions()[*action]) : "");
}

}  // namespace rloracle::cli
