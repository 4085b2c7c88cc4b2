#pragma once

#include "rloracle/cli/command.hpp"
#include "rloracle/judge/estimators/estimators.hpp"

// The options that the checks share, with their help.

namespace rloracle::cli {

/// MODEL, which may be a golden file, with --gamma, --policy and --start.
[[nodiscard]] std::vector<Parameter> subject_parameters();
/// The settings of the estimators.
[[nodiscard]] std::vector<Parameter> setting_parameters();
/// subject_parameters() and the chosen ones of setting_parameters().
[[nodiscard]] std::vector<Parameter> subject_parameters_with(
    const std::vector<std::string>& settings);
/// Throws InputError if one of setting_parameters() is given that the estimator does not have.
void refuse_other_settings(const Arguments& arguments, const Estimator& estimator);

[[nodiscard]] Parameter convention_parameter();
[[nodiscard]] Parameter batch_parameter();
/// --convention, --batch, --tolerance, --rounding, --alpha and --beta.
[[nodiscard]] std::vector<Parameter> row_parameters();
/// All that check and plan take, but for the rows.
[[nodiscard]] std::vector<Parameter> mean_test_parameters();

/// "return, reinforce, ...".
[[nodiscard]] std::string estimator_names();
[[nodiscard]] std::string learner_names();

}  // namespace rloracle::cli
