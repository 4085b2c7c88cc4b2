#include "rloracle/cli/check_inputs.hpp"

#include <cmath>

#include "rloracle/cli/inputs.hpp"
#include "rloracle/core/model_size.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/input_file.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/io/named_policy.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/rules/named.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle::cli {
namespace {

struct SettingOption {
  const char* name;
  const char* help;
  /// The estimators that it applies to: those that take this setting, or else use such a table.
  unsigned setting = 0;
  bool (*table)(TableUse) = nullptr;
};

constexpr std::array setting_options = {
    SettingOption{"--time-limit", "Episodes are truncated after so many steps; 0 for never"},
    SettingOption{"--step-size", "A learner's step size (default: 0.1)", takes::step_size},
    SettingOption{"--steps", "The steps of one run (default: 500)", takes::steps},
    SettingOption{"--n", "The n of n-step targets, or the steps of a rollout (default: 3)",
                  takes::n},
    SettingOption{"--lambda", "The lambda of a trace or a lambda-return (default: 0.8)",
                  takes::lambda},
    SettingOption{"--epsilon", "The exploration of an epsilon-greedy policy (default: 0.3)",
                  takes::epsilon},
    SettingOption{"--behaviour", "The policy that acts, where --policy is evaluated off-policy",
                  takes::behaviour},
    SettingOption{"--group-size", "The episodes that make one row (default: 2)", takes::group_size},
    SettingOption{"--rollouts", "The rollouts of a fresh run that make one row (default: 1)",
                  takes::rollouts},
    SettingOption{"--entropy", "The coefficient of the entropy bonus (default: 0)",
                  takes::rollouts},
    SettingOption{"--new-policy", "Where PPO's objective is taken (default: --policy, which acts)",
                  takes::clip},
    SettingOption{"--clip", "PPO clips ratios to within this of 1 (default: 0.2)", takes::clip},
    SettingOption{"--initial", "The initial table, as a number or a file (default: 0)", 0,
                  is_initial},
    SettingOption{"--baseline", "none (default), v, a number or a file", 0,
                  [](TableUse use) { return use == TableUse::baseline; }},
    SettingOption{"--table",
                  "The frozen table or critic, as a number, a file or v (default: v or q*)", 0,
                  is_frozen},
    SettingOption{"--second-table", "The frozen table that evaluates in double Q-learning", 0,
                  [](TableUse use) { return use == TableUse::two_frozen_tables; }},
};

std::optional<Rational> share_argument(const Arguments& arguments, const std::string& name) {
  std::optional<Rational> value = arguments.number(name);
  if (value && (*value < 0 || *value > 1)) {
    throw InputError(fmt::format("{} takes a number from 0 to 1, not {}", name,
                                 quoted_text(*arguments.text(name))));
  }
  return value;
}

/// The case that the model `probe` stands for, on the command line and in Python alike.
std::string_view default_probe(const Arguments& arguments) {
  if (arguments.has("--learner")) return learner_argument(arguments).probe;
  if (const auto name = arguments.text("--estimator")) return estimator_named(*name).probe;
  if (arguments.has("--loss")) return dqn_learner.probe;
  const std::string command = arguments.text("--command").value_or("");
  if (command == "a2c" || command == "ppo") return estimator_named(command).probe;
  if (command == "derivatives") return estimator_named("reinforce").probe;
  return q_learning.probe;
}

/// Numbered like the lines of a file, whose first is the header.
std::vector<ValueEntry> array_entries(const ArrayTable& table, const Mdp& mdp) {
  const std::size_t width = table.by_action ? mdp.actions().size() : 1;
  std::vector<ValueEntry> entries;
  for (std::size_t k = 0; k < table.values.size(); ++k) {
    entries.push_back({.state = Index(k / width), .value = table.values[k], .line = k + 2});
    if (table.by_action) entries.back().action = Index(k % width);
  }
  return entries;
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
  parameters[0].help =
      "A golden file, a model file, the name of a case, or probe for the default probe";
  return parameters;
}

std::vector<Parameter> setting_parameters() {
  std::vector<Parameter> parameters;
  parameters.reserve(setting_options.size());
  for (const SettingOption& option : setting_options)
    parameters.push_back({option.name, option.help});
  return parameters;
}

Parameter convention_parameter() {
  return {"--convention", "Declare a convention, such as gamma-t-dropped", Parameter::repeated};
}

Parameter batch_parameter() {
  return {"--batch", "Each row is the mean of so many independent ones (default: 1)"};
}

std::size_t batch_argument(const Arguments& arguments) {
  return arguments.count("--batch", 1, most_learner_steps).value_or(1);
}

std::vector<Parameter> row_parameters() {
  return {
      convention_parameter(),
      batch_parameter(),
      {"--tolerance",
       "The smallest bias that must not pass (default: the probe's, or 5% of the largest mean)"},
      {"--rounding",
       "How far rounding may move a value (default: float32, and the digits printed)"},
      {"--alpha", "The chance of a false FAIL (default: 1e-6)"},
      {"--beta", "The chance of a false PASS (default: 1e-6)"}};
}

RowCheckOptions row_options_argument(const Arguments& arguments) {
  const auto read = [&](const std::string& name, std::optional<int> most) -> std::optional<double> {
    const std::optional<Rational> value = positive_argument(arguments, name, most);
    return value ? std::optional(to_double(*value)) : std::nullopt;
  };
  RowCheckOptions options{.tolerance = read("--tolerance", std::nullopt),
                          .batch = batch_argument(arguments)};
  options.rounding = arguments.number("--rounding") == 0 ? 0 : read("--rounding", std::nullopt);
  options.rates = rates_argument(arguments, options.rates);
  return options;
}

std::vector<Parameter> mean_test_parameters() {
  std::vector<Parameter> parameters = subject_parameters();
  parameters.push_back({"--estimator", "One of " + estimator_names(), Parameter::required});
  for (const Parameter& setting : setting_parameters()) parameters.push_back(setting);
  for (const Parameter& term : row_parameters()) parameters.push_back(term);
  return parameters;
}

std::string estimator_names() { return joined_names(estimators()); }
std::string learner_names() { return joined_names(learners); }

Model subject_argument(const Arguments& arguments) {
  if (arguments.model) return *arguments.model;
  Notices notices;
  Model model = load_subject(*arguments.text("MODEL"), default_probe(arguments), notices,
                             arguments.has("--estimator") && !arguments.has("--policy"));
  if (const auto start = arguments.text("--start"))
    model.start = read_start(*start, model.mdp, notices);
  print_notices(notices);
  return model;
}

Subject::Subject(const Arguments& arguments)
    : arguments_(arguments), model_(subject_argument(arguments)) {
  require_few_gaps(mdp());
  model_.discount = discount_argument(arguments, model_);
  // Exact moments raise it to powers, for right code and again for each fault.
  constexpr std::size_t most_discount_digits = 1000;
  if (denominator(*model_.discount) > power_of_ten(most_discount_digits)) {
    throw LimitError(fmt::format("here the discount may have at most {} digits; round it",
                                 most_discount_digits));
  }
}

Policy Subject::or_optimal(const std::optional<Policy>& policy) const {
  if (policy) return *policy;
  return Policy::deterministic(mdp(), solve(mdp(), {.discount = *model_.discount}).control->chosen);
}

Policy Subject::policy(const std::string& option) const {
  if (arguments_.policies.contains(option)) return arguments_.policies.at(option);
  Notices notices;
  const std::optional<Policy> named =
      named_policy(model_, arguments_.text(option).value(), notices);
  print_notices(notices);
  return or_optimal(named);
}

Settings Subject::settings(bool needs_policy) const {
  Settings given;
  if (needs_policy && (arguments_.has("--policy") || !model_.probe)) {
    given.policy = or_optimal(policy_argument(arguments_, model_));
  }
  if (arguments_.has("--behaviour")) given.behaviour = policy("--behaviour");
  if (arguments_.has("--new-policy")) given.new_policy = policy("--new-policy");
  given.rollouts = arguments_.count("--rollouts", 1, most_learner_steps);
  given.clip = positive_argument(arguments_, "--clip");
  given.entropy = arguments_.number("--entropy");
  given.time_limit = arguments_.count("--time-limit", 0, most_learner_steps);
  given.steps = arguments_.count("--steps", 1, most_learner_steps);
  given.n = arguments_.count("--n", 1, most_learner_steps);
  given.group_size = arguments_.count("--group-size", 1, most_group_size);
  given.step_size = positive_argument(arguments_, "--step-size", 1);
  given.lambda = share_argument(arguments_, "--lambda");
  given.epsilon = share_argument(arguments_, "--epsilon");
  return given;
}

Experiment Subject::experiment(Parts parts, TableUse use, const Settings& given) const {
  Experiment experiment = experiment_of(model_, use, given);
  for (const std::string& name : arguments_.texts("--convention")) {
    declare_convention(experiment, name, parts);
  }
  return experiment;
}

Experiment Subject::experiment(Parts parts, bool needs_policy) const {
  return experiment(parts, TableUse::none, settings(needs_policy));
}

Experiment Subject::experiment(const Estimator& estimator) const {
  const TableUse use = estimator.table;
  for (const SettingOption& option : setting_options) {
    if ((option.setting & ~estimator.settings) != 0 ||
        (option.table != nullptr && !option.table(use))) {
      refuse_options(arguments_, {option.name}, estimator.name);
    }
  }
  Settings given = settings(true);
  if ((estimator.settings & takes::rollouts) != 0 && !(model_.probe && model_.probe->rollouts)) {
    given.rollouts = given.rollouts.value_or(1);
  }
  for (const std::string option : {"--initial", "--baseline", "--table"}) {
    const std::optional<std::string> text = arguments_.text(option);
    if (!text || (use == TableUse::baseline && text == "none")) continue;
    if (text == "v" && !by_action(use)) {
      given.values = value_baseline(experiment_of(model_, TableUse::none, given));
    } else {
      (by_action(use) ? given.action_values : given.values) = exact_table(option, by_action(use));
    }
  }
  if (arguments_.has("--second-table"))
    given.second_action_values = exact_table("--second-table", true);
  return experiment(estimator.parts, use, given);
}

RowCheckOptions Subject::row_options(const Estimator& estimator) const {
  RowCheckOptions options = row_options_argument(arguments_);
  if (!options.tolerance) options.tolerance = probe_tolerance(model_, estimator);
  return options;
}

LearnerTable Subject::table(const std::string& option, bool by_action) const {
  const std::string text = *arguments_.text(option);
  const std::size_t width = by_action ? mdp().actions().size() : 1;
  LearnerTable table(mdp().state_count() * width);
  const std::optional<Rational> number = try_parse_number(text);
  std::vector<ValueEntry> entries;
  if (arguments_.tables.contains(option)) {
    entries = array_entries(arguments_.tables.at(option), mdp());
  } else if (number) {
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
    if (!entry || (!option.ends_with("final") && !std::isfinite(*entry))) {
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

Estimation::Estimation(const Arguments& arguments)
    : estimator(estimator_named(*arguments.text("--estimator"))),
      subject(arguments),
      experiment(subject.experiment(estimator)) {
  experiment.columns = usual_columns(estimator, subject.mdp());
}

Precision precision_argument(const Arguments& arguments) {
  return precision_named(arguments.text("--precision").value_or("float32"));
}

Learner learner_argument(const Arguments& arguments) {
  return learner_named(*arguments.text("--learner"), arguments.has("--policy"),
                       arguments.has("--behaviour"));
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

ErrorRates rates_argument(const Arguments& arguments, ErrorRates defaults) {
  if (const auto rate = positive_argument(arguments, "--alpha", 1))
    defaults.false_fail = to_double(*rate);
  if (const auto rate = positive_argument(arguments, "--beta", 1))
    defaults.false_pass = to_double(*rate);
  return defaults;
}

}  // namespace rloracle::cli
