#include "rloracle/approximation/linear_values.hpp"
#include "rloracle/cli/inputs.hpp"
#include "rloracle/cli/methods/feature_inputs.hpp"
#include "rloracle/cli/methods/methods.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/format/stored_model.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/judge/methods/linear_rows.hpp"
#include "rloracle/sampling/linear_learner.hpp"

namespace rloracle::cli {
namespace {

constexpr long usual_linear_row_steps = 20;

std::optional<std::vector<Rational>> weighting_argument(const Arguments& arguments,
                                                        const Mdp& mdp) {
  const std::string given = arguments.text("--weighting").value_or("behaviour");
  if (given == "behaviour") return std::nullopt;
  if (given == "uniform") return std::vector<Rational>(mdp.state_count(), 1);
  if (lists_numbers(given)) return list_argument(arguments, "--weighting");
  Notices notices;
  StateDistribution shares = read_start(given, mdp, notices);
  print_notices(notices);
  if (!shares.is_exact()) throw InputError("--weighting holds formulas; give fractions");
  return shares;
}

/// The model and the question that the arguments ask.
struct LinearInputs {
  explicit LinearInputs(const Arguments& arguments)
      : subject(arguments),
        given(subject.settings(true)),
        run(experiment_of(subject.model(), TableUse::none, given)),
        question{.policy = run.policy,
                 .discount = run.discount,
                 .start = run.start,
                 .behaviour = run.behaviour,
                 .weighting = weighting_argument(arguments, subject.mdp()),
                 .step_size = given.step_size,
                 .steps = given.steps,
                 .digits = digits_argument(arguments)} {
    // Unlike that of an estimator, this lambda is 0 unless it is stated.
    const std::optional<Settings>& probe = subject.model().probe;
    if (given.lambda || (probe && probe->lambda)) question.lambda = run.lambda;
    FeatureTable table = features_argument(arguments, subject.model(), require_linear_width);
    names = std::move(table.names);
    question.features = std::move(table.rows);
    question.weights = list_argument(arguments, "--weights", names.size())
                           .value_or(std::vector<Rational>(names.size()));
    require_well_formed(subject.mdp(), question);
  }

  Subject subject;
  Settings given;
  /// With the settings of the probe where none is given.
  Experiment run;
  LinearQuestion question;
  std::vector<std::string> names;
};

void add_linear_fit(Sheet& sheet, const std::string& name, const std::optional<LinearFit>& fit,
                    const Axis& features, const Axis& states) {
  auto& results = sheet.results;
  const bool unique = fit && fit->free_directions.empty();
  results.push_back({name + "s", std::string(!fit ? "none" : unique ? "one" : "many")});
  if (!fit) return;
  const bool values_agree = std::ranges::all_of(fit->values, [](auto& x) { return x.has_value(); });
  results.push_back({name + "_values_unique", values_agree});
  if (fit->error) results.push_back({name + "_error", scalar(*fit->error)});
  results.push_back({name, cells({features}, fit->weights)});
  results.push_back({name + "_values", cells({states}, fit->values)});
}

void add_free_directions(Sheet& sheet, const std::string& name, const LinearFit& fit,
                         const Axis& features) {
  if (fit.free_directions.empty()) return;
  const Axis directions = numbered_axis(name + "_direction", fit.free_directions.size());
  sheet.results.push_back(
      {name + "_directions", matrix_cells({directions, features}, fit.free_directions)});
}

std::vector<SheetEntry> linear_settings(const LinearInputs& inputs, const Axis& features) {
  const Mdp& mdp = inputs.subject.mdp();
  const LinearQuestion& question = inputs.question;
  std::vector<SheetEntry> settings = {
      {"gamma", scalar(question.discount)},
      {"lambda", scalar(question.lambda)},
      {"weighted_by", std::string(question.weighting ? "given weights" : "behaviour")},
      {"policy", pair_cells(mdp, question.policy)},
      {"features", matrix_cells({state_axis(mdp), features}, question.features)},
      {"weights", cells({features}, question.weights)}};
  if (question.behaviour) settings.push_back({"behaviour", pair_cells(mdp, *question.behaviour)});
  if (question.start) settings.push_back({"start", cells({state_axis(mdp)}, *question.start)});
  if (question.step_size) settings.push_back({"step_size", scalar(*question.step_size)});
  if (question.steps) settings.push_back({"steps", static_cast<long>(*question.steps)});
  return settings;
}

/// Features that depend on each other only up to rounding give weights that nearly cancel.
void note_cancelling_weights(const LinearQuestion& question, const LinearValues& truth) {
  Rational terms;
  Rational values;
  for (std::size_t state = 0; state < truth.v.size(); ++state) {
    values = std::max(values, truth.v[state].magnitude());
    for (std::size_t j = 0; j < question.features[state].size(); ++j) {
      terms = std::max<Rational>(
          terms, abs(question.features[state][j]) * truth.projection.weights[j].magnitude());
    }
  }
  if (values == 0 || terms < 100'000 * values) return;
  Notices notices = {
      "the features nearly depend on each other, so the weights are huge and no learner in floats "
      "will reach them; if rounding is the cause, drop a feature or write fractions"};
  print_notices(notices);
}

Sheet linear_truth(const Arguments& arguments) {
  refuse_options(arguments, {"--row-steps", "--convention"}, "a command without rows");
  const LinearInputs inputs(arguments);
  if (inputs.given.time_limit.value_or(0) != 0) {
    throw InputError(
        "A and b are those of episodes that no time limit cuts; --time-limit goes with --check, "
        "--plan and --sample");
  }
  const Mdp& mdp = inputs.subject.mdp();
  const LinearValues truth = linear_values(mdp, inputs.question);
  note_cancelling_weights(inputs.question, truth);
  const Axis features{"feature", inputs.names};
  const Axis states = state_axis(mdp);
  Sheet sheet{
      fmt::format("Linear TD(lambda), {}-policy. Of many solutions, the one nearest to the "
                  "weights is given.",
                  inputs.question.behaviour ? "off" : "on")};
  sheet.mdp = inputs.subject.stored_mdp(most_stored_case_outcomes);
  sheet.settings = linear_settings(inputs, features);
  auto& results = sheet.results;
  results.push_back({"small_steps", std::string(fate_name(truth.small_steps))});
  if (truth.at_step_size) {
    results.push_back({"at_step_size", std::string(fate_name(*truth.at_step_size))});
  }
  results.push_back({"b", cells({features}, truth.b)});
  results.push_back({"weighting", cells({states}, truth.weighting)});
  results.push_back({"v", cells({states}, truth.v)});
  add_linear_fit(sheet, "fixed_point", truth.fixed_point, features, states);
  add_linear_fit(sheet, "projection", truth.projection, features, states);
  results.push_back({"expected_update", cells({features}, truth.expected_update)});
  if (truth.weights_after) {
    results.push_back({"weights_after", cells({features}, *truth.weights_after)});
  }
  if (truth.fixed_point) add_free_directions(sheet, "fixed_point", *truth.fixed_point, features);
  add_free_directions(sheet, "projection", truth.projection, features);
  results.push_back({"A", matrix_cells({features, {"column", inputs.names}}, truth.a)});
  return sheet;
}

/// With the declared conventions, and any --fault. `inputs` must outlive it.
LinearExperiment linear_experiment(const Arguments& arguments, const LinearInputs& inputs) {
  refuse_options(arguments, {"--weighting", "--step-size", "--steps"},
                 "rows, which follow the behaviour at frozen weights");
  const LinearQuestion& question = inputs.question;
  const Mdp& mdp = inputs.subject.mdp();
  LinearExperiment experiment{{&mdp, question.policy, question.discount, question.start}};
  Experiment& run = experiment.run;
  run.behaviour = question.behaviour;
  run.lambda = question.lambda;
  run.steps =
      arguments.count("--row-steps", 1, most_learner_steps).value_or(usual_linear_row_steps);
  run.time_limit = inputs.run.time_limit;
  note_probed_time_limit(arguments, run);
  for (const FaultForm& form : declared_forms(arguments, linear_td_faults())) {
    run = with_form(run, form);
  }
  for (const std::vector<Rational>& row : question.features) {
    for (const Rational& entry : row) experiment.features.push_back(to_double(entry));
  }
  for (const Rational& weight : question.weights) experiment.weights.push_back(to_double(weight));
  return experiment;
}

RowClaim linear_claim(const Arguments& arguments) {
  const LinearInputs inputs(arguments);
  RowClaim claim = linear_update_claim(linear_experiment(arguments, inputs));
  claim.names = inputs.names;
  return claim;
}

ReferenceRows linear_reference(const Arguments& arguments) {
  const LinearInputs inputs(arguments);
  return {inputs.names, linear_update_sampler(linear_experiment(arguments, inputs))};
}

std::vector<SelfcheckTrial> linear_trials() {
  const Arguments arguments({{"MODEL", {"boyan"}},
                             {"--lambda", {"0.8"}},
                             {"--weights", {"-6,9,-3,12"}},
                             {"--row-steps", {"12"}}});
  const LinearInputs inputs(arguments);
  LinearExperiment experiment = linear_experiment(arguments, inputs);
  const RowClaim claim = linear_update_claim(experiment);
  const MeanReport right = judge_sampled(claim, linear_update_sampler(experiment), 4000);
  const Fault& fault = fault_named("target-not-detached", part::semi_gradient);
  experiment.run = with_fault(experiment.run, fault).front();
  const MeanReport wrong = judge_sampled(claim, linear_update_sampler(experiment), 4000);
  return {{"boyan", "linear TD(lambda)", "mean test", Verdict::pass, right.verdict},
          faulty_trial("boyan", "linear TD(lambda)", "mean test", wrong, fault)};
}

std::vector<MethodExample> linear_examples() {
  const auto baird = [](const std::string& discount) {
    return std::map<std::string, std::string>{{"MODEL", "baird"},
                                              {"--gamma", discount},
                                              {"--policy", "target"},
                                              {"--behaviour", "behaviour"},
                                              {"--weights", "1,1,1,1,1,1,10,1"},
                                              {"--step-size", "0.01"},
                                              {"--steps", "1000"}};
  };
  return {{"baird", baird("0.99")},
          {"baird-boundary", baird("15/17")},
          {"baird-stable", baird("0.88")},
          {"boyan",
           {{"MODEL", "boyan"}, {"--lambda", "0.5"}, {"--step-size", "0.5"}, {"--steps", "10"}}},
          {"random-walk",
           {{"MODEL", "random-walk:states=19"},
            {"--features",
             "0,0,0;1,0,0;1,0,0;1,0,0;1,0,0;1,0,0;1,0,0;0,1,0;0,1,0;0,1,0;0,1,0;0,1,0;0,1,0;0,1,0;"
             "0,0,1;0,0,1;0,0,1;0,0,1;0,0,1;0,0,1;0,0,0"},
            {"--lambda", "0.8"}}},
          {"short-corridor",
           {{"MODEL", "short-corridor"},
            {"--policy", "near-best"},
            {"--behaviour", "uniform"},
            {"--lambda", "0.5"},
            {"--weights", "-5"}}}};
}

}  // namespace

DeepMethod linear_method() {
  std::vector<Parameter> parameters = model_parameters();
  parameters.insert(
      parameters.end(),
      {{"--features",
        "A file with state,f1,f2,...; or a row for each state, as in '1,0;0,1' (default: the "
        "model's own)"},
       {"--behaviour", "The policy that acts, where --policy is evaluated off-policy"},
       {"--lambda", "The decay of the traces, from 0 to 1 (default: 0)"},
       {"--weighting",
        "Of the states: behaviour (default), uniform, a file with state,probability, or a list"},
       {"--weights", "Where updates begin, or are frozen, as in 1,2,3 (default: zeros)"},
       {"--step-size", "Decide whether expected updates of this size diverge"},
       {"--steps", "Give the weights after so many expected updates"},
       {"--row-steps", "The steps of the run that makes one row (default: 20)"},
       {"--time-limit", "Truncate the episodes of a row after this many steps"}});
  return {.name = "linear",
          .summary = "Linear TD(lambda): its fixed point, and whether it diverges",
          .parameters = std::move(parameters),
          .truth = linear_truth,
          .examples = linear_examples(),
          .trials = linear_trials,
          .claim = linear_claim,
          .sampler = linear_reference};
}

}  // namespace rloracle::cli
