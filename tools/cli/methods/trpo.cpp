#include "rloracle/cli/methods/feature_inputs.hpp"
#include "rloracle/cli/methods/methods.hpp"
#include "rloracle/cli/methods/policy_inputs.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/io/table_reader.hpp"
#include "rloracle/judge/methods/step_check.hpp"

namespace rloracle::cli {
namespace {

constexpr long most_step_tries = 200;
/// A larger Fisher matrix is left out of the sheet.
constexpr Index most_shown_parameters = 128;

std::vector<AdvantageSample> samples_argument(const Arguments& arguments, const Mdp& mdp) {
  std::vector<AdvantageSample> samples;
  if (const std::string given = *arguments.text("--samples"); !lists_numbers(given)) {
    Notices notices;
    const NumberAllowance allowance;
    TableReader table(InputFile(given), {{"state"}, {"action"}, {"advantage"}}, notices);
    while (table.next()) {
      const auto pair = mdp.find_pair(table.label(0, mdp.states(), "state"),
                                      table.label(1, mdp.actions(), "action"));
      if (!pair) table.fail(1, "this action is not available in the state");
      samples.push_back({*pair, table.number(2)});
    }
    print_notices(notices);
    return samples;
  }
  const auto is_index = [](const Rational& x, Index count) {
    return denominator(x) == 1 && x >= 0 && x < count;
  };
  const auto rows = *matrix_argument(arguments, "--samples");
  for (const std::vector<Rational>& row : rows) {
    std::optional<Index> pair;
    if (row.size() == 3 && is_index(row[0], mdp.state_count()) &&
        is_index(row[1], mdp.actions().size())) {
      pair = mdp.find_pair(static_cast<Index>(numerator(row[0])),
                           static_cast<Index>(numerator(row[1])));
    }
    if (!pair) {
      throw InputError(
          fmt::format("--samples: row {} is not the index of a state, that of an available action, "
                      "and an advantage",
                      samples.size() + 1));
    }
    samples.push_back({*pair, row[2]});
  }
  return samples;
}

TrustSettings trust_settings_argument(const Arguments& arguments) {
  TrustSettings settings;
  settings.kl_limit = arguments.number("--kl-limit", above_zero()).value_or(settings.kl_limit);
  settings.damping = arguments.number("--damping").value_or(settings.damping);
  settings.shrink = arguments.number("--shrink", above_zero(1)).value_or(settings.shrink);
  settings.tries = arguments.count("--tries", 1, most_step_tries).value_or(settings.tries);
  settings.reversed_kl = !declared_forms(arguments, step_faults()).empty();
  return settings;
}

struct TrustInputs {
  explicit TrustInputs(const Arguments& arguments)
      : subject(arguments),
        experiment(experiment_of(subject.model(), TableUse::none, subject.settings(true))),
        parameters(parametrisation_argument(arguments, subject.model())),
        settings(trust_settings_argument(arguments)),
        surrogate(arguments.has("--samples")
                      ? batch_surrogate(subject.mdp(), experiment.policy,
                                        samples_argument(arguments, subject.mdp()))
                      : expected_surrogate(subject.mdp(), experiment.policy, experiment.discount,
                                           experiment.required_start())) {}

  Subject subject;
  Experiment experiment;
  Parametrisation parameters;
  TrustSettings settings;
  Surrogate surrogate;
};

Sheet comparison_sheet(const Arguments& arguments) {
  refuse_options(arguments,
                 {"--features", "--jacobian", "--samples", "--kl-limit", "--damping", "--shrink",
                  "--tries", "--convention"},
                 "a comparison with --new-policy");
  const Subject subject(arguments);
  const Experiment old = subject.experiment(0);
  const Policy fresh = subject.policy("--new-policy");
  const PolicyComparison truth = compare_policies(subject.mdp(), old.policy, fresh, old.discount,
                                                  old.required_start(), digits_argument(arguments));
  Sheet sheet = policy_sheet("Two policies, and what the surrogate predicts.", subject, old, {});
  sheet.settings.push_back({"new_policy", pair_cells(subject.mdp(), fresh)});
  const auto divergence = [](std::string name, const std::optional<Enclosure>& kl) -> SheetEntry {
    if (kl) return {std::move(name), scalar(*kl)};
    return {std::move(name), std::string("infinite")};
  };
  sheet.results = {{"J", scalar(truth.objective)},
                   {"new_J", scalar(truth.new_objective)},
                   {"difference", scalar(truth.new_objective - truth.objective)},
                   {"advantage_sum", scalar(truth.advantage_sum)},
                   {"predicted_gain", scalar(truth.predicted_gain)},
                   divergence("kl", truth.kl),
                   divergence("reversed_kl", truth.reversed_kl)};
  return sheet;
}

Cells fisher_cells(const NaturalDirection& natural, const std::vector<std::string>& names) {
  Cells result{{{"row", names}, {"column", names}}};
  result.values.resize(names.size() * names.size(), Enclosure(0));
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const auto& [j, x] : natural.fisher[i]) result.values[i * names.size() + j] = x;
  }
  return result;
}

Sheet trpo_truth(const Arguments& arguments) {
  refuse_options(arguments, {"--tolerance"}, "a command without --check");
  if (arguments.has("--new-policy")) return comparison_sheet(arguments);
  const TrustInputs inputs(arguments);
  const auto& [subject, experiment, parameters, settings, surrogate] = inputs;
  const Mdp& mdp = subject.mdp();
  const TrustStep step =
      trust_step(surrogate, parameters.features, settings, digits_argument(arguments));
  Sheet sheet = policy_sheet("One step of TRPO.", subject, experiment, parameters);
  sheet.settings.insert(sheet.settings.end(), {{"from_samples", arguments.has("--samples")},
                                               {"kl_limit", scalar(settings.kl_limit)},
                                               {"reversed_kl", settings.reversed_kl},
                                               {"damping", scalar(settings.damping)},
                                               {"shrink", scalar(settings.shrink)},
                                               {"tries", static_cast<long>(settings.tries)}});
  const Axis tries = numbered_axis("try", step.tried.size());
  const auto tried = [&](Enclosure TrialPolicy::* part) {
    return cells({tries}, step.tried | std::views::transform(part));
  };
  sheet.results = {{"full_length", scalar(step.full_length)},
                   {"accepted", step.accepted},
                   {"kl", scalar(step.result.kl)},
                   {"gain", scalar(step.result.gain)},
                   {"tried_kl", tried(&TrialPolicy::kl)},
                   {"tried_gain", tried(&TrialPolicy::gain)},
                   {"gradient", parameters.by_parameter(mdp, step.natural.gradient)},
                   {"natural_gradient", parameters.by_parameter(mdp, step.natural.direction)},
                   {"step", parameters.by_parameter(mdp, step.step)},
                   {"new_policy", pair_cells(mdp, step.result.probabilities)},
                   {"state_weights", cells({state_axis(mdp)}, surrogate.state_weights)}};
  if (parameters.features.parameters <= most_shown_parameters) {
    sheet.results.push_back({"fisher", fisher_cells(step.natural, parameters.names)});
  }
  return sheet;
}

/// By pair, from a policy's table or from an array by state and action.
std::vector<double> stepped_policy(const Arguments& arguments, const RowSource& rows,
                                   const Mdp& mdp) {
  const std::size_t width = mdp.actions().size();
  std::vector<double> by_pair(mdp.pair_count());
  if (const auto* path = std::get_if<std::string>(&rows)) {
    Notices notices;
    TableReader table(InputFile(*path), {{"state"}, {"action"}, {"probability"}}, notices);
    std::set<Index> seen;
    while (table.next()) {
      const auto pair = mdp.find_pair(table.label(0, mdp.states(), "state"),
                                      table.label(1, mdp.actions(), "action"));
      if (pair && !seen.insert(*pair).second) table.fail("this action has a row already; keep one");
      if (pair) by_pair[*pair] = table.real(2);
    }
    print_notices(notices);
    for (Index state = 0; state < mdp.state_count(); ++state) {
      const auto has_row = [&](Index pair) { return seen.contains(pair); };
      if (mdp.is_terminal(state) || std::ranges::any_of(mdp.pairs(state), has_row)) continue;
      throw InputError(fmt::format("{} has no row for state {}", table.file().name(),
                                   quoted_text(mdp.states()[state])));
    }
    return by_pair;
  }
  require_row_width(arguments, action_axis(mdp).labels);
  const std::span<const double> table = std::get<1>(rows);
  if (table.size() != mdp.state_count() * width) {
    throw InputError(fmt::format("the new policy needs the shape (states, actions) = ({}, {})",
                                 mdp.state_count(), width));
  }
  for (Index pair = 0; pair < by_pair.size(); ++pair) {
    by_pair[pair] = table[mdp.state_of(pair) * width + mdp.action_of(pair)];
  }
  return by_pair;
}

Report judge_trpo(const Arguments& arguments, const RowSource& rows) {
  refuse_options(arguments, {"--new-policy"}, "--check, whose file is the new policy");
  const TrustInputs inputs(arguments);
  const Mdp& mdp = inputs.subject.mdp();
  const auto tolerance = arguments.number("--tolerance", above_zero(1));
  return judged(check_step(inputs.surrogate, inputs.parameters.features, inputs.settings,
                           stepped_policy(arguments, rows, mdp),
                           tolerance ? to_double(*tolerance) : usual_step_tolerance),
                mdp);
}

std::vector<SelfcheckTrial> trpo_trials() {
  const Arguments arguments({{"MODEL", {"short-corridor"}}, {"--policy", {"mostly-left"}}});
  const TrustInputs inputs(arguments);
  const auto judge = [&](const Variation& variation) {
    const LogitFeatures& features = inputs.parameters.features;
    return check_step(inputs.surrogate, features, inputs.settings,
                      reference_step(inputs.surrogate, features, inputs.settings, variation));
  };
  const Fault& fault = *step_faults().front();
  return {{"short-corridor", "TRPO", "one step", Verdict::pass, judge({}).verdict},
          faulty_trial("short-corridor", "TRPO", "one step", judge({fault}), fault)};
}

}  // namespace

DeepMethod trpo_method() {
  std::vector<Parameter> parameters = policy_parameters();
  parameters.insert(
      parameters.end(),
      {{"--samples", "Take the step on this batch, a file state,action,advantage"},
       {"--kl-limit", "The limit on the mean KL divergence (default: 0.01)"},
       {"--damping", "What is added to the Fisher matrix's diagonal (default: 0)"},
       {"--shrink", "What the line search multiplies the step by (default: 0.8)"},
       {"--tries", "How many lengths the line search tries (default: 10)"},
       {"--convention", "kl-reversed, if the limit is on KL(new || old)", Parameter::repeated},
       {"--tolerance", "With --check, the share of the step that it may be off by (default: 0.02)"},
       {"--new-policy", "In place of a step, compare --policy with this one"}});
  return {
      .name = "trpo",
      .summary = "The Fisher matrix, the natural gradient and one step of TRPO",
      .parameters = parameters,
      .truth = trpo_truth,
      .judge = judge_trpo,
      .examples = {{"loop", {{"MODEL", "loop"}}},
                   {"loop-damped",
                    {{"MODEL", "loop"},
                     {"--features", "1,0;1,1;1,-2"},
                     {"--damping", "0.1"},
                     {"--convention", "kl-reversed"}}},
                   {"loop-comparison", {{"MODEL", "loop"}, {"--new-policy", "optimal"}}},
                   {"short-corridor", {{"MODEL", "short-corridor"}, {"--policy", "mostly-left"}}},
                   {"short-corridor-rejected",
                    {{"MODEL", "short-corridor"}, {"--policy", "mostly-left"}, {"--tries", "1"}}}},
      .trials = trpo_trials};
}

}  // namespace rloracle::cli
