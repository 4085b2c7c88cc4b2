#include "rloracle/cli/methods/policy_inputs.hpp"

#include <fmt/format.h>

#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/methods/feature_inputs.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/format/stored_model.hpp"
#include "rloracle/solve/size_limits.hpp"

namespace rloracle::cli {
namespace {

/// A linear layer holds a state's nonzero features once for each of its actions.
void require_layer_fits(const Mdp& mdp, const FeatureTable& table) {
  constexpr double least_entry_bytes = 100;
  double entries = 0;
  for (Index state = 0; state < std::min<std::size_t>(mdp.state_count(), table.rows.size());
       ++state) {
    const auto nonzero =
        std::ranges::count_if(table.rows[state], [](const Rational& x) { return x != 0; });
    entries += static_cast<double>(nonzero * std::ranges::distance(mdp.pairs(state)));
  }
  if (entries * least_entry_bytes <= usable_bytes()) return;
  throw LimitError(
      fmt::format("a linear layer of {:.0f} nonzero entries, over all actions, would not fit in "
                  "memory; use fewer features",
                  entries));
}

}  // namespace

std::vector<Parameter> policy_parameters() {
  std::vector<Parameter> parameters = subject_parameters();
  parameters.push_back({"--features",
                        "The inputs of a linear layer of logits, as a file state,f1,f2,... "
                        "(default: the model's), or none for a table of logits"});
  parameters.push_back(
      {"--jacobian",
       "Each logit's derivative in the parameters, as a file state,action,p1,p2,..."});
  return parameters;
}

Parametrisation parametrisation_argument(const Arguments& arguments, const Model& model) {
  const Mdp& mdp = model.mdp;
  if (arguments.has("--jacobian")) {
    refuse_options(arguments, {"--features"}, "a policy with a --jacobian");
    const FeatureTable table = feature_table_argument(arguments, "--jacobian", mdp, true);
    const Axis axis{"parameter", table.names};
    return {LogitFeatures::of_rows(mdp, table.rows),
            table.names,
            {axis},
            {{"jacobian", matrix_cells({state_axis(mdp), action_axis(mdp), axis}, table.rows)}}};
  }
  if (arguments.text("--features").value_or(model.features.empty() ? "none" : "") == "none") {
    return {LogitFeatures::tabular(mdp), pair_axis(mdp).labels};
  }
  const FeatureTable table = features_argument(arguments, model);
  require_layer_fits(mdp, table);
  const Axis axis{"feature", table.names};
  Parametrisation result{LogitFeatures::linear_layer(mdp, table.rows),
                         {},
                         {action_axis(mdp), axis},
                         {{"features", matrix_cells({state_axis(mdp), axis}, table.rows)}}};
  for (const std::string& action : result.axes[0].labels) {
    for (const std::string& feature : table.names)
      result.names.push_back(fmt::format("{}:{}", action, feature));
  }
  return result;
}

Sheet policy_sheet(std::string title, const Subject& subject, const Experiment& experiment,
                   const Parametrisation& parameters) {
  const Mdp& mdp = *experiment.mdp;
  Sheet sheet{.title = std::move(title),
              .mdp = subject.stored_mdp(most_stored_case_outcomes),
              .settings = {{"gamma", scalar(experiment.discount)},
                           {"policy", pair_cells(mdp, experiment.policy)}}};
  if (experiment.start) {
    sheet.settings.push_back({"start", cells({state_axis(mdp)}, *experiment.start)});
  }
  std::ranges::copy(parameters.settings, std::back_inserter(sheet.settings));
  return sheet;
}

}  // namespace rloracle::cli
