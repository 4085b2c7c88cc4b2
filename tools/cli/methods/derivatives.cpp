#include "rloracle/policies/derivatives.hpp"

#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/methods/methods.hpp"
#include "rloracle/cli/methods/policy_inputs.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/judge/methods/parameter_rows.hpp"

namespace rloracle::cli {
namespace {

const std::vector<std::string> derivative_row_options = {"--estimator", "--baseline", "--table",
                                                         "--time-limit"};

std::optional<std::vector<Rational>> weights_argument(const Arguments& arguments,
                                                      const Parametrisation& parameters) {
  auto weights = list_argument(arguments, "--weights", parameters.features.parameters);
  const std::size_t rows = std::ranges::count(arguments.text("--weights").value_or(""), ';') + 1;
  if (parameters.axes.size() == 2 && rows != 1 && rows != parameters.axes[0].labels.size()) {
    throw InputError(fmt::format("--weights has {} rows; give one for each action", rows));
  }
  return weights;
}

/// The experiment's policy, with its logits moved by the weights times the features.
Policy weighted_policy(const Experiment& experiment, const LogitFeatures& features,
                       const std::optional<std::vector<Rational>>& weights) {
  if (!weights) return experiment.policy;
  std::vector<Real> shifts;
  for (const Rational& logit : features.logits(*weights)) shifts.emplace_back(logit);
  return shifted_policy(*experiment.mdp, experiment.policy, shifts);
}

/// With --weights, a probe's own policy must not take the place of the uniform one.
Experiment at_declared_policy(const Arguments& arguments, Experiment experiment) {
  if (arguments.has("--weights") && !arguments.has("--policy")) {
    experiment.policy = Policy::uniform(*experiment.mdp);
  }
  return experiment;
}

Sheet derivatives_truth(const Arguments& arguments) {
  refuse_options(arguments, {"--estimator", "--baseline", "--table", "--convention"},
                 "the derivatives of J, only to rows");
  if (arguments.number("--time-limit").value_or(0) != 0) {
    throw InputError("--time-limit goes with --check, --plan and --sample; solve has --horizon");
  }
  const Subject subject(arguments);
  const Mdp& mdp = subject.mdp();
  const Parametrisation parameters = parametrisation_argument(arguments, subject.model());
  const Experiment experiment = at_declared_policy(
      arguments, subject.experiment(0, !arguments.has("--weights") || arguments.has("--policy")));
  const auto weights = weights_argument(arguments, parameters);
  const PolicyDerivatives truth = policy_derivatives(
      mdp, weighted_policy(experiment, parameters.features, weights), experiment.discount,
      experiment.required_start(), parameters.axes.empty() ? nullptr : &parameters.features,
      digits_argument(arguments));
  Sheet sheet = policy_sheet("The derivatives of J, for episodes that no time limit cuts.", subject,
                             experiment, parameters);
  if (weights) {
    sheet.settings.push_back({"weights", parameters.by_parameter(mdp, *weights)});
  }
  sheet.results = {{"J", scalar(truth.objective)},
                   {"by_probability", pair_cells(mdp, truth.by_probability)},
                   {"by_logit", pair_cells(mdp, truth.by_logit)}};
  if (!parameters.axes.empty()) {
    sheet.results.push_back({"by_parameter", parameters.by_parameter(mdp, truth.by_parameter)});
  }
  return sheet;
}

struct ParameterRows {
  explicit ParameterRows(const Arguments& arguments)
      : estimator(estimator_named(arguments.text("--estimator").value_or("reinforce"))),
        subject(arguments),
        parameters(parametrisation_argument(arguments, subject.model())),
        experiment(at_declared_policy(arguments, subject.experiment(estimator))) {
    note_probed_time_limit(arguments, experiment);
    experiment.policy =
        weighted_policy(experiment, parameters.features, weights_argument(arguments, parameters));
    if (const auto name = arguments.text("--fault")) {
      experiment = with_named_fault(experiment, *name, estimator.parts);
    }
  }

  Estimator estimator;
  Subject subject;
  Parametrisation parameters;
  Experiment experiment;
};

RowClaim derivatives_claim(const Arguments& arguments) {
  const ParameterRows rows(arguments);
  RowClaim claim = parameter_claim(rows.estimator, rows.experiment, rows.parameters.features);
  claim.names = rows.parameters.names;
  if (rows.parameters.axes.empty())
    claim.tolerance = probe_tolerance(rows.subject.model(), rows.estimator);
  return claim;
}

ReferenceRows derivatives_reference(const Arguments& arguments) {
  const auto rows = std::make_shared<const ParameterRows>(arguments);
  return {rows->parameters.names,
          [rows, sampler = parameter_sampler(rows->estimator, rows->experiment,
                                             rows->parameters.features)](
              RandomStream& random, std::span<double> row) { sampler(random, row); }};
}

std::vector<SelfcheckTrial> derivatives_trials() {
  std::map<std::string, std::vector<std::string>> given = {
      {"MODEL", {"short-corridor"}}, {"--gamma", {"0.9"}}, {"--policy", {"mostly-right"}}};
  const RowClaim claim = derivatives_claim(Arguments(given));
  const auto judge = [&] {
    return judge_sampled(claim, derivatives_reference(Arguments(given)).sampler, 20'000,
                         {.tolerance = 0.3});
  };
  const Verdict right = judge().verdict;
  const Fault& fault = fault_named("gamma-t-dropped", part::score);
  given["--fault"] = {std::string(fault.name)};
  return {{"short-corridor", "shared softmax", "mean of 20000 rows", Verdict::pass, right},
          faulty_trial("short-corridor", "shared softmax", "mean of 20000 rows", judge(), fault)};
}

}  // namespace

DeepMethod derivatives_method() {
  std::vector<Parameter> parameters = policy_parameters();
  parameters.insert(
      parameters.end(),
      {{"--weights", "Parameters, such as 0.5,-1; times the features, they add to the logits"},
       {"--estimator", "What a row is: reinforce (default) or actor-critic"}});
  for (const Parameter& setting : setting_parameters()) {
    if (std::ranges::count(derivative_row_options, setting.name) > 0) parameters.push_back(setting);
  }
  return {
      .name = "derivatives",
      .summary = "The derivatives of J in the probabilities, logits or parameters of any policy",
      .parameters = parameters,
      .truth = derivatives_truth,
      .examples = {{"loop", {{"MODEL", "loop"}}},
                   {"loop-jacobian",
                    {{"MODEL", "loop"}, {"--jacobian", "1,0;0,2;-1,1;1/2,0;0,0;3,-1"}}},
                   {"short-corridor", {{"MODEL", "short-corridor"}, {"--policy", "mostly-left"}}},
                   {"short-corridor-weights", {{"MODEL", "short-corridor"}, {"--weights", "0,1"}}}},
      .trials = derivatives_trials,
      .claim = derivatives_claim,
      .sampler = derivatives_reference};
}

}  // namespace rloracle::cli
