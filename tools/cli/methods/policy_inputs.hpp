#pragma once

#include "rloracle/cli/methods/method.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/policies/logit_features.hpp"

// The arguments that say how a policy's logits depend on its parameters.

namespace rloracle::cli {

/// MODEL, --gamma, --policy, --start, --features and --jacobian.
[[nodiscard]] std::vector<Parameter> policy_parameters();

struct Parametrisation {
  LogitFeatures features;
  /// By parameter.
  std::vector<std::string> names;
  /// What the parameters are laid out along; empty if each logit is one.
  std::vector<Axis> axes;
  /// What gave the features, for a sheet.
  std::vector<SheetEntry> settings;

  template <class Values>
  [[nodiscard]] Cells by_parameter(const Mdp& mdp, const Values& values) const {
    return axes.empty() ? pair_cells(mdp, values) : cells(axes, values);
  }
};

/// --jacobian or --features; or else the model's features; or else a table of logits.
[[nodiscard]] Parametrisation parametrisation_argument(const Arguments& arguments,
                                                       const Model& model);

/// With the subject's model, and the experiment's discount, policy and start.
[[nodiscard]] Sheet policy_sheet(std::string title, const Subject& subject,
                                 const Experiment& experiment, const Parametrisation& parameters);

}  // namespace rloracle::cli
