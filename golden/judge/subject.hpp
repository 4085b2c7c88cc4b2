#pragma once

#include <string>

#include "rloracle/core/model.hpp"
#include "rloracle/judge/estimators.hpp"

// From what a user names and sets to the Experiment that is judged.

namespace rloracle {

/// The model in a golden file, a model file or a case; "probe" stands for `default_probe`. A golden
/// file's policy and horizon go into the model's probe. None of its results is read, so none can
/// sway a verdict.
[[nodiscard]] Model load_subject(const std::string& name_or_path, std::string_view default_probe,
                                 Notices& notices);

/// Each setting is the one given, or else that of the model's probe, or else Experiment's own. The
/// default policy is uniform. The table is the initial or frozen one for `use`; two tables follow
/// one another. Throws InputError if the model has no discount.
[[nodiscard]] Experiment experiment_of(const Model& model, TableUse use,
                                       const Settings& given = {});

/// Throws InputError unless `name` is a convention that concerns these parts.
void declare_convention(Experiment& experiment, std::string_view name, Parts parts);

/// The ε that the model's probe sets for this estimator.
[[nodiscard]] std::optional<double> probe_tolerance(const Model& model, const Estimator& estimator);

}  // namespace rloracle
