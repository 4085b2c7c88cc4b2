#include <algorithm>

#include "rloracle/cli/methods/methods.hpp"
#include "rloracle/judge/methods/gaussian_claim.hpp"
#include "rloracle/rules/gaussian_faults.hpp"
#include "rloracle/rules/named.hpp"
#include "rloracle/sampling/gaussian_sampler.hpp"

namespace rloracle::cli {
namespace {

using gaussian::Regulator;
using gaussian::Reinforce;

/// A kind of task, with the options that make its probe.
struct GaussianKind {
  std::string_view name;
  /// Giving this option starts a task of the user's own, and leaves the probe out.
  std::string defining;
  std::map<std::string, std::string> probe;
  double tolerance;
};

GaussianKind gaussian_kind(const Arguments& arguments) {
  const std::vector<GaussianKind> kinds = {
      {"bandit",
       "--target",
       {{"--target", "1,-1"}, {"--cost", "1,1/2;1/2,1"}, {"--mean", "-1,2"}, {"--std", "2,3/4"}},
       1},
      {"lqr",
       "--dynamics",
       {{"--dynamics", "1,1/2;0,1"},
        {"--control", "1/2;1"},
        {"--state-cost", "1/4"},
        {"--action-cost", "2"},
        {"--noise", "1/16"},
        {"--start-mean", "1,-2"},
        {"--start-covariance", "1/16"},
        {"--gain", "1/2,-2"},
        {"--std", "3"},
        {"--gamma", "2/3"},
        {"--horizon", "3"}},
       40}};
  return named(kinds, arguments.text("TASK").value_or(""), "task", &GaussianKind::name);
}

const std::vector<std::string> bandit_options = {"--target", "--cost", "--mean"};
const std::vector<std::string> regulator_options = {
    "--dynamics",         "--control", "--state-cost", "--action-cost", "--noise",  "--start-mean",
    "--start-covariance", "--gain",    "--offset",     "--gamma",       "--horizon"};

/// One number stands for all.
gaussian::Numbers gaussian_list(const Arguments& given, const std::string& name, std::size_t size,
                                int otherwise) {
  gaussian::Numbers list = list_argument(given, name).value_or(gaussian::Numbers{otherwise});
  if (list.size() != 1) return *list_argument(given, name, size);
  list.resize(size, Rational(list[0]));
  return list;
}

/// One line of numbers is the diagonal.
gaussian::Rows gaussian_square(const Arguments& given, const std::string& name, std::size_t size,
                               int otherwise) {
  if (const auto rows = matrix_argument(given, name); rows && rows->size() > 1) return *rows;
  const gaussian::Numbers diagonal = gaussian_list(given, name, size, otherwise);
  gaussian::Rows rows(size, gaussian::Numbers(size));
  for (std::size_t i = 0; i < size; ++i) rows[i][i] = diagonal[i];
  return rows;
}

void require_few_dimensions(std::size_t count) {
  constexpr std::size_t most = 200;
  if (count > most)
    throw LimitError(
        fmt::format("a state or an action has at most {} dimensions, not {}", most, count));
}

Regulator bandit_argument(const Arguments& given) {
  refuse_options(given, regulator_options, "a bandit");
  const gaussian::Numbers target = *list_argument(given, "--target");
  const std::size_t size = target.size();
  require_few_dimensions(size);
  return gaussian::bandit(target, gaussian_square(given, "--cost", size, 1),
                          gaussian_list(given, "--mean", size, 0),
                          gaussian_list(given, "--std", size, 1));
}

Regulator regulator_argument(const Arguments& given) {
  refuse_options(given, bandit_options, "a regulator");
  if (!given.has("--control") || !given.has("--gamma")) {
    throw InputError("with --dynamics, give --control and --gamma too");
  }
  Regulator task{.dynamics = *matrix_argument(given, "--dynamics"),
                 .control = *matrix_argument(given, "--control")};
  const std::size_t n = task.states();
  const std::size_t m = task.control[0].size();
  require_few_dimensions(std::max(n, m));
  task.state_cost = gaussian_square(given, "--state-cost", n, 1);
  task.action_cost = gaussian_square(given, "--action-cost", m, 1);
  task.target.resize(m);
  task.noise = gaussian_square(given, "--noise", n, 0);
  task.start_mean = gaussian_list(given, "--start-mean", n, 0);
  task.start_covariance = gaussian_square(given, "--start-covariance", n, 1);
  task.gain = matrix_argument(given, "--gain").value_or(gaussian::Rows(m, gaussian::Numbers(n)));
  task.offset = gaussian_list(given, "--offset", m, 0);
  task.deviation = gaussian_list(given, "--std", m, 1);
  task.discount = *given.number("--gamma");
  if (const long steps = given.count("--horizon", 0, 1'000'000).value_or(0)) task.horizon = steps;
  return task;
}

/// What the arguments ask about.
struct GaussianCall {
  explicit GaussianCall(const Arguments& arguments);

  Regulator task;
  Reinforce rule;
  /// The probe's, if nothing in it is changed.
  std::optional<double> tolerance;
};

GaussianCall::GaussianCall(const Arguments& arguments) {
  const GaussianKind kind = gaussian_kind(arguments);
  std::map<std::string, std::vector<std::string>> texts;
  for (const auto& options : {bandit_options, regulator_options, {"--std"}}) {
    for (const std::string& name : options) {
      if (arguments.has(name)) texts[name] = arguments.texts(name);
    }
  }
  if (texts.empty()) tolerance = kind.tolerance;
  if (!arguments.has(kind.defining)) {
    for (const auto& [name, text] : kind.probe) texts.try_emplace(name, 1, text);
  }
  const Arguments given(std::move(texts));
  task = kind.name == "bandit" ? bandit_argument(given) : regulator_argument(given);

  rule.baseline = arguments.number("--baseline").value_or(0);
  rule.has_offset = task.states() == 0 || arguments.has("--offset");
  const std::array<std::string_view, 2> parameters = {"log-std", "std"};
  rule.in_deviation = named(parameters, arguments.text("--parameter").value_or("log-std"),
                            "--parameter", std::identity()) == "std";
  for (const std::string& name : arguments.texts("--convention")) {
    rule = gaussian::mutant_named(task, rule, name, true).rule;
  }
}

/// The axes of a task's parameters.
struct GaussianAxes {
  explicit GaussianAxes(const Regulator& task)
      : state(numbered_axis("state_dimension", task.states())),
        action(numbered_axis("action_dimension", task.actions())) {}

  static Cells matrix(const Axis& down, Axis across, const gaussian::Rows& rows) {
    if (across.name == down.name) across.name += "_2";
    return cells({down, across}, rows | std::views::join);
  }

  Axis state;
  Axis action;
};

std::vector<SheetEntry> gaussian_settings(const Regulator& task) {
  const auto [x, a] = GaussianAxes(task);
  const auto matrix = GaussianAxes::matrix;
  if (task.states() == 0) {
    return {{"task", std::string("bandit")},
            {"target", cells({a}, task.target)},
            {"cost", matrix(a, a, task.action_cost)},
            {"mean", cells({a}, task.offset)},
            {"std", cells({a}, task.deviation)}};
  }
  std::vector<SheetEntry> settings = {{"task", std::string("lqr")},
                                      {"dynamics", matrix(x, x, task.dynamics)},
                                      {"control", matrix(x, a, task.control)},
                                      {"state_cost", matrix(x, x, task.state_cost)},
                                      {"action_cost", matrix(a, a, task.action_cost)},
                                      {"noise", matrix(x, x, task.noise)},
                                      {"start_mean", cells({x}, task.start_mean)},
                                      {"start_covariance", matrix(x, x, task.start_covariance)},
                                      {"gain", matrix(a, x, task.gain)},
                                      {"offset", cells({a}, task.offset)},
                                      {"std", cells({a}, task.deviation)},
                                      {"gamma", scalar(task.discount)}};
  if (task.horizon) settings.push_back({"horizon", static_cast<long>(*task.horizon)});
  return settings;
}

/// One entry for each kind of parameter.
void add_by_parameter(Sheet& sheet, const std::string& prefix, const Regulator& task,
                      const gaussian::Gradient& numbers) {
  const auto [x, a] = GaussianAxes(task);
  const bool is_bandit = task.states() == 0;
  if (!is_bandit)
    sheet.results.push_back({prefix + "gain", GaussianAxes::matrix(a, x, numbers.gain)});
  sheet.results.push_back({prefix + (is_bandit ? "mean" : "offset"), cells({a}, numbers.offset)});
  sheet.results.push_back({prefix + "std", cells({a}, numbers.deviation)});
  sheet.results.push_back({prefix + "log_std", cells({a}, numbers.log_deviation)});
}

/// In the shape of the gradient.
gaussian::Gradient reinforce_variances(const Regulator& task, const Rational& baseline) {
  const Reinforce rule{.baseline = baseline};
  const Moments moments = gaussian::reinforce_moments(task, rule);
  gaussian::Gradient variances{.gain = gaussian::Rows(task.actions())};
  auto next = moments.variance.begin();
  for (const gaussian::Column& column : columns_of(task, rule)) {
    const Rational& variance = (next++)->lower;
    if (column.feature) {
      (column.feature < task.states() ? variances.gain[column.action] : variances.offset)
          .push_back(variance);
    } else {
      variances.log_deviation.push_back(variance);
      variances.deviation.push_back(variance / power(task.deviation[column.action], 2));
    }
  }
  return variances;
}

Sheet gaussian_sheet(const Arguments& arguments) {
  refuse_options(arguments, {"--convention", "--batch", "--parameter"},
                 "a command without --check, --plan or --sample");
  const GaussianCall call(arguments);
  const Regulator& task = call.task;
  const gaussian::Gradient truth = gradient(task);
  Sheet sheet{
      .title =
          task.states() == 0
              ? "A Gaussian policy on the bandit with reward -(a - target)' cost (a - target)."
              : "The policy a ~ N(Kx + offset, std²) on the regulator with reward -x'Qx - a'Ra.",
      .settings = gaussian_settings(task),
      .results = {{"J", scalar(truth.objective)}}};
  add_by_parameter(sheet, "gradient_", task, truth);
  if (!task.horizon) {
    refuse_options(arguments, {"--baseline"}, "a run without a horizon");
    return sheet;
  }
  try {
    add_by_parameter(sheet, "variance_", task, reinforce_variances(task, call.rule.baseline));
    sheet.settings.push_back({"baseline", scalar(call.rule.baseline)});
  } catch (const LimitError& error) {
    Notices notices = {fmt::format("the variances of REINFORCE are left out: {}", error.what())};
    print_notices(notices);
  }
  return sheet;
}

RowClaim gaussian_claim(const Arguments& arguments) {
  const GaussianCall call(arguments);
  RowClaim claim = reinforce_claim(call.task, call.rule);
  claim.tolerance = call.tolerance;
  return claim;
}

ReferenceRows gaussian_rows(const Arguments& arguments) {
  const GaussianCall call(arguments);
  gaussian::Mutant run{.task = call.task, .rule = call.rule};
  if (const auto name = arguments.text("--fault")) run = mutant_named(call.task, call.rule, *name);
  ReferenceRows rows{.sampler = reinforce_sampler(run.task, run.rule)};
  for (const gaussian::Column& column : columns_of(run.task, run.rule))
    rows.names.push_back(column.name);
  return rows;
}

std::vector<SelfcheckTrial> gaussian_trials() {
  const std::map<std::string, std::vector<std::string>> probe = {{"TASK", {"bandit"}}};
  const Arguments arguments(probe);
  const GaussianCall call(arguments);
  const RowClaim claim = gaussian_claim(arguments);
  const gaussian::Mutant mutant = mutant_named(call.task, call.rule, "std-as-variance");
  const std::string model = "quadratic bandit";
  const MeanReport right =
      judge_sampled(claim, reinforce_sampler(call.task, call.rule), 40'000, {.tolerance = 2});
  const MeanReport faulty =
      judge_sampled(claim, reinforce_sampler(mutant.task, mutant.rule), 40'000, {.tolerance = 2});
  return {{model, claim.estimator, "check", Verdict::pass, right.verdict},
          faulty_trial(model, claim.estimator, "check", faulty, *mutant.fault)};
}

}  // namespace

DeepMethod gaussian_method() {
  return {
      .name = "gaussian",
      .summary = "Give a Gaussian policy's return and gradient on a bandit or a regulator",
      .parameters = {{"TASK", "bandit or lqr; without --target or --dynamics, the built-in probe",
                      Parameter::required},
                     {"--target", "bandit: the best action, as in 1,-1"},
                     {"--cost", "bandit: C, as in '2,1;1,2', or its diagonal (default: 1)"},
                     {"--mean", "bandit: the policy's mean (default: 0)"},
                     {"--dynamics", "lqr: A in x' = Ax + Ba + noise, as in '1,0.5;0,1'"},
                     {"--control", "lqr: B, with a row for each dimension of the state"},
                     {"--state-cost", "lqr: Q, or its diagonal (default: 1)"},
                     {"--action-cost", "lqr: R, or its diagonal (default: 1)"},
                     {"--noise", "lqr: the noise's covariance, or its diagonal (default: 0)"},
                     {"--start-mean", "lqr: the first state's mean (default: 0)"},
                     {"--start-covariance", "lqr: its covariance, or the diagonal (default: 1)"},
                     {"--gain", "lqr: K in the mean action +Kx + offset (default: 0)"},
                     {"--offset", "lqr: the offset; rows then have columns for it (default: 0)"},
                     {"--gamma", "lqr: the discount"},
                     {"--horizon", "lqr: the steps of an episode (default: 0, for no end)"},
                     {"--std", "The policy's standard deviations (default: 1)"},
                     {"--baseline",
                      "A constant that REINFORCE subtracts from each return (default: 0)"},
                     {"--parameter", "What rows hold the gradient in: log-std (default) or std"}},
      .truth = gaussian_sheet,
      .examples = {{"bandit", {{"TASK", "bandit"}}},
                   {"bandit-baseline",
                    {{"TASK", "bandit"},
                     {"--target", "1/3,0,-2"},
                     {"--cost", "3,1,0;0,2,-1;1,0,1"},
                     {"--mean", "1,-1/2,0"},
                     {"--std", "0.3,1,1.5"},
                     {"--baseline", "-10"}}},
                   {"lqr", {{"TASK", "lqr"}}},
                   {"lqr-endless", {{"TASK", "lqr"}, {"--horizon", "0"}}},
                   {"lqr-two-actions",
                    {{"TASK", "lqr"},
                     {"--dynamics", "1.1,0.5;-0.25,0.9"},
                     {"--control", "1,0.5;0,2"},
                     {"--state-cost", "2,1;0,1"},
                     {"--action-cost", "1,0.25;0.25,0.5"},
                     {"--noise", "1,0.5;0.5,0.25"},
                     {"--start-mean", "1,2"},
                     {"--start-covariance", "2,-1;-1,1"},
                     {"--gain", "-0.5,0;0.25,-0.3"},
                     {"--offset", "0.5,-1"},
                     {"--std", "0.5,1.5"},
                     {"--gamma", "0.8"},
                     {"--horizon", "2"},
                     {"--baseline", "-20"}}}},
      .trials = gaussian_trials,
      .claim = gaussian_claim,
      .sampler = gaussian_rows};
}

}  // namespace rloracle::cli
