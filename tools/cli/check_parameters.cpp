#include "rloracle/cli/check_parameters.hpp"

#include "rloracle/cli/inputs.hpp"
#include "rloracle/rules/learners.hpp"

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

std::vector<Parameter> subject_parameters_with(const std::vector<std::string>& settings) {
  std::vector<Parameter> parameters = subject_parameters();
  for (const Parameter& setting : setting_parameters()) {
    if (std::ranges::count(settings, setting.name) != 0) parameters.push_back(setting);
  }
  return parameters;
}

void refuse_other_settings(const Arguments& arguments, const Estimator& estimator) {
  for (const SettingOption& option : setting_options) {
    if ((option.setting & ~estimator.settings) != 0 ||
        (option.table != nullptr && !option.table(estimator.table))) {
      refuse_options(arguments, {option.name}, estimator.name);
    }
  }
}

Parameter convention_parameter() {
  return {"--convention", "Declare a convention, such as gamma-t-dropped", Parameter::repeated};
}

Parameter batch_parameter() {
  return {"--batch", "Each row is the mean of so many independent ones (default: 1)"};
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

std::vector<Parameter> mean_test_parameters() {
  std::vector<Parameter> parameters = subject_parameters();
  parameters.push_back({"--estimator", "One of " + estimator_names(), Parameter::required});
  for (const Parameter& setting : setting_parameters()) parameters.push_back(setting);
  for (const Parameter& term : row_parameters()) parameters.push_back(term);
  return parameters;
}

std::string estimator_names() { return joined_names(estimators()); }
std::string learner_names() { return joined_names(learners); }

}  // namespace rloracle::cli
