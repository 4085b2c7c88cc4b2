#pragma once

#include <string>

#include "rloracle/core/model.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/judge/estimators/estimators.hpp"

// From what a user names and sets to the Experiment that is judged.

namespace rloracle {

/// The model in a golden file, a model file or a case; "probe" stands for `default_probe`. A golden
/// file's policy and horizon go into the model's probe. None of its results is read, so none can
/// sway a verdict. With `needs_policy`, throws InputError if its policy changes with the steps
/// left.
[[nodiscard]] Model load_subject(const std::string& name_or_path, std::string_view default_probe,
                                 Notices& notices, bool needs_policy = true);

/// Each setting is the one given, or else that of the model's probe, or else Experiment's own. The
/// default policy is uniform. The table is the initial or frozen one for `use`; two tables follow
/// one another. Throws InputError if the model has no discount.
[[nodiscard]] Experiment experiment_of(const Model& model, TableUse use,
                                       const Settings& given = {});

/// Throws InputError unless `name` is a convention that concerns these parts.
void declare_convention(Experiment& experiment, std::string_view name, Parts parts);

/// The ε that the model's probe sets for this estimator.
[[nodiscard]] std::optional<double> probe_tolerance(const Model& model, const Estimator& estimator);

/// The policy in doubles, by state * actions + action.
[[nodiscard]] std::vector<double> action_chances(const Mdp& mdp, const Policy& policy);

/// Every pair, or every state with actions.
[[nodiscard]] std::vector<Index> usual_columns(const Estimator& estimator, const Mdp& mdp);
/// As in the header of a file of rows.
[[nodiscard]] std::vector<std::string> column_names(const Estimator& estimator,
                                                    const Experiment& experiment);

/// Sets the experiment's columns to those of `given` that the estimator defines, and returns their
/// places. Terminal states and unavailable actions are left out, since programs keep anything
/// there. Throws InputError if none is left, or if one has the wrong shape.
[[nodiscard]] std::vector<std::size_t> choose_columns(Experiment& experiment,
                                                      const Estimator& estimator,
                                                      std::span<const SampleColumn> given);

}  // namespace rloracle
