#include "rloracle/cli/subject.hpp"

#include <cmath>

#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/inputs.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/model_size.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/core/setting_keys.hpp"
#include "rloracle/io/input_file.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/io/named_policy.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle::cli {
namespace {

std::string option_of_key(std::string key) {
  std::ranges::replace(key, '_', '-');
  return "--" + key;
}

/// The case that the model `probe` stands for, on the command line and in Python alike.
std::string_view default_probe(const Arguments& arguments) {
  if (arguments.has("--learner")) return learner_argument(arguments).probe;
  if (const auto name = arguments.text("--estimator")) return estimator_named(*name).probe;
  if (arguments.has("--loss")) return dqn_learner.probe;
  const std::string& command = arguments.command;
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

Model discounted_subject(const Arguments& arguments) {
  Model model = subject_argument(arguments);
  require_few_gaps(model.mdp);
  model.discount = discount_argument(arguments, model);
  // Exact moments raise it to powers, for right code and again for each fault.
  constexpr std::size_t most_discount_digits = 1000;
  if (denominator(*model.discount) > power_of_ten(most_discount_digits)) {
    throw LimitError(fmt::format("here the discount may have at most {} digits; round it",
                                 most_discount_digits));
  }
  return model;
}

}  // namespace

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
    : arguments_(arguments), model_(std::make_shared<const Model>(discounted_subject(arguments))) {}

std::shared_ptr<const Mdp> Subject::stored_mdp(std::size_t most_outcomes) const {
  if (mdp().outcome_count() > most_outcomes) return nullptr;
  return {model_, &mdp()};
}

Policy Subject::or_optimal(const std::optional<Policy>& policy) const {
  if (policy) return *policy;
  return Policy::deterministic(mdp(),
                               solve(mdp(), {.discount = *model().discount}).control->chosen);
}

Policy Subject::policy(const std::string& option) const {
  if (arguments_.policies.contains(option)) return arguments_.policies.at(option);
  Notices notices;
  const std::optional<Policy> named =
      named_policy(model(), arguments_.text(option).value(), notices);
  print_notices(notices);
  return or_optimal(named);
}

Settings Subject::settings(bool needs_policy) const {
  Settings given;
  if (needs_policy && (arguments_.has("--policy") || !model().probe)) {
    given.policy = or_optimal(policy_argument(arguments_, model()));
  }
  for (const PolicyKey& key : policy_keys) {
    const std::string option = option_of_key(key.name);
    if (option != "--policy" && arguments_.has(option)) given.*key.member = policy(option);
  }
  for (const CountKey& key : count_keys)
    given.*key.member = arguments_.count(option_of_key(key.name), key.least, key.most);
  for (const NumberKey& key : number_keys)
    given.*key.member = arguments_.number(option_of_key(key.name), key.range);
  return given;
}

Experiment Subject::experiment(Parts parts, TableUse use, const Settings& given) const {
  Experiment experiment = experiment_of(model(), use, given);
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
  refuse_other_settings(arguments_, estimator);
  Settings given = settings(true);
  if ((estimator.settings & takes::rollouts) != 0 && !(model().probe && model().probe->rollouts)) {
    given.rollouts = given.rollouts.value_or(1);
  }
  for (const std::string option : {"--initial", "--baseline", "--table"}) {
    const std::optional<std::string> text = arguments_.text(option);
    if (!text || (use == TableUse::baseline && text == "none")) continue;
    if (text == "v" && !by_action(use)) {
      given.values = value_baseline(experiment_of(model(), TableUse::none, given));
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
  if (!options.tolerance) options.tolerance = probe_tolerance(model(), estimator);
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
      throw InputError(fmt::format("{}{} has no finite value for {}; give the whole table", option,
                                   arguments_.tables.contains(option) ? "" : " " + printable(text),
                                   describe_entry(mdp(), state, action)));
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

}  // namespace rloracle::cli
