// The checks, on rows and logs that are in memory or in files. Their options and small tables are
// read as the command line reads them.

#include "checks.hpp"

#include <nanobind/stl/tuple.h>

#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/inputs.hpp"
#include "rloracle/cli/learner_inputs.hpp"
#include "rloracle/cli/sampling_inputs.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/judge/episode_files.hpp"
#include "rloracle/judge/expectation_reports.hpp"
#include "rloracle/judge/judged_rows.hpp"
#include "rloracle/judge/learner_reports.hpp"
#include "rloracle/judge/row_reports.hpp"

namespace rloracle::python {
namespace {

using cli::Arguments;
using cli::Subject;
/// A file's name, or the numbers, row after row.
using Source = std::variant<std::string, InputArray<double>>;

template <class Result, class Context>
cli::Report judged(const Result& result, const Context& context) {
  return report_of(result.verdict, report_text(result, context), report_json(result, context));
}

double number_or(const Arguments& arguments, const std::string& name, double usual,
                 std::optional<int> most = std::nullopt) {
  const std::optional<Rational> given = cli::positive_argument(arguments, name, most);
  return given ? to_double(*given) : usual;
}

/// An estimator with its experiment, whose columns are all that it defines.
struct Estimation {
  explicit Estimation(const Arguments& arguments)
      : estimator(estimator_named(*arguments.text("--estimator"))),
        subject(arguments),
        experiment(subject.experiment(estimator)) {
    experiment.columns = usual_columns(estimator, subject.mdp());
  }

  Estimator estimator;
  Subject subject;
  Experiment experiment;
};

void read_steps(const Source& log, const Mdp& mdp,
                const std::function<void(const LoggedStep&)>& take) {
  if (const auto* path = std::get_if<std::string>(&log)) {
    Notices notices;
    read_log(*path, mdp, notices, take);
    return cli::print_notices(notices);
  }
  const std::span<const double> numbers = span_of(std::get<1>(log));
  for (std::size_t row = 0; row < numbers.size() / log_width; ++row) {
    take(logged_step(logged_transition(numbers, row, mdp)));
  }
}

cli::Report check_rows(const Arguments& arguments, const Source& rows) {
  Estimation asked(arguments);
  std::function<std::span<const double>()> next_block;
  if (const auto* path = std::get_if<std::string>(&rows)) {
    next_block = [file = std::make_shared<JudgedRows>(*path, asked.estimator, asked.experiment)] {
      return file->next_block();
    };
  } else {
    const std::span<const double> all = span_of(std::get<1>(rows));
    const std::size_t width = asked.experiment.columns.size();
    next_block = [all, size = ((1U << 16U) / width + 1) * width, done = std::size_t{0}]() mutable {
      report_progress("checking rows", double(done), double(all.size()));
      const std::span<const double> block = all.subspan(done, std::min(size, all.size() - done));
      done += block.size();
      return block;
    };
  }
  std::span<const double> block = next_block();
  if (block.empty()) throw InputError("there is no row; give one for each sample");
  RowCheck check(asked.estimator, asked.experiment, asked.subject.row_options(asked.estimator),
                 block);
  while (!(block = next_block()).empty()) check.add(block);
  return judged(check.report(), asked.subject.mdp());
}

cli::Report plan_rows(const Arguments& arguments) {
  const Estimation asked(arguments);
  const RowPlan plan =
      RowCheck(asked.estimator, asked.experiment, asked.subject.row_options(asked.estimator))
          .plan();
  return report_of(Verdict::pass, plan_text(plan, asked.experiment),
                   plan_json(plan, asked.experiment));
}

cli::Report replay_log(const Arguments& arguments, const Source& log) {
  const Learner learner = cli::learner_argument(arguments);
  const Subject subject(arguments);
  const Settings given = subject.settings(arguments.has("--policy"));
  const Experiment experiment = learner_experiment_argument(arguments, subject, learner, given);
  require_stated_settings(subject.model(), learner, given, experiment.step_per_visit);

  ReplayInput input{
      .log = Log(subject.mdp()),
      .precision = precision_named(arguments.text("--precision").value_or("float32"))};
  const auto append = [&](LearnerTable& table, const std::string& option, bool by_action,
                          const std::vector<Rational>& of_probe) {
    if (arguments.has(option)) {
      std::ranges::copy(subject.table(option, by_action), std::back_inserter(table));
      return;
    }
    if (of_probe.empty()) throw InputError("this learner needs the table " + option + "; give it");
    for (const Rational& value : of_probe) table.emplace_back(to_double(value));
  };
  const Settings probe = subject.model().probe.value_or(Settings{});
  const bool by_action = learner.by_action();
  append(input.initial, "--initial", by_action, by_action ? probe.action_values : probe.values);
  append(input.final, "--final", by_action, {});
  if (learner.has_second_table()) {
    append(input.initial, "--second-initial", true, probe.second_action_values);
    append(input.final, "--second-final", true, {});
  }
  std::size_t row = 0;
  read_steps(log, subject.mdp(), [&](const LoggedStep& step) {
    try {
      input.log.append(step);
      ++row;
    } catch (const InputError& error) {
      if (log.index() == 0) fail_at(printable(std::get<0>(log)), step.line, error.what());
      throw InputError(fmt::format("log[{}]: {}", row, error.what()));
    }
  });
  return judged(replay(experiment, learner, input), subject.mdp());
}

cli::Report check_transitions(const Arguments& arguments, const Source& log, const Model& model) {
  const std::optional<Policy> policy = arguments.has("--policy")
                                           ? cli::policy_argument(arguments, model)
                                           : Policy::uniform(model.mdp);
  if (!policy) throw InputError("transitions solves nothing; give the policy itself");
  std::optional<std::size_t> time_limit = arguments.count("--time-limit", 0, most_learner_steps);
  if (time_limit == 0U) time_limit.reset();
  TransitionOptions options{.tests_start = !arguments.has("--no-start")};
  options.rates = cli::rates_argument(arguments, options.rates);
  options.tolerance = number_or(arguments, "--tolerance", options.tolerance, 1);
  TransitionCheck check(model.mdp, *policy, model.start, time_limit, options);
  read_steps(log, model.mdp, [&](const LoggedStep& step) { check.add(step); });
  return judged(check.report(), model.mdp);
}

cli::Report check_final_tables(const Arguments& arguments, const std::string& path) {
  const Subject subject(arguments);
  const bool optimal = arguments.text("--policy") == "optimal";
  Settings given = subject.settings(!optimal);
  if (arguments.has("--initial")) given.values = subject.exact_table("--initial", false);
  Experiment experiment = subject.experiment(accuracy_parts, TableUse::baseline, given);
  experiment.behaviour = given.behaviour;
  AccuracyOptions options{.tolerance = number_or(arguments, "--tolerance", 0)};
  options.rates = cli::rates_argument(arguments, options.rates);
  options.share = number_or(arguments, "--share", options.share, 1);
  SampleRows file(path, subject.mdp());
  std::vector<double> rows;
  for (auto row = file.next(); !row.empty(); row = file.next()) {
    rows.insert(rows.end(), row.begin(), row.end());
  }
  return judged(check_accuracy(experiment, optimal, file.columns(), rows, options), subject.mdp());
}

std::string list_episodes(const Arguments& arguments) {
  const Estimation asked(arguments);
  Sink sink;
  write_episode_json(sink, ExpectationCheck(asked.estimator, asked.experiment));
  return sink.text();
}

cli::Report check_expectation(const Arguments& arguments, const Source& estimates) {
  ExpectationOptions options{
      .float64 =
          precision_named(arguments.text("--precision").value_or("float32")).name == "float64",
      .printed = estimates.index() == 0};
  if (arguments.has("--tolerance")) options.tolerance = number_or(arguments, "--tolerance", 0);
  if (arguments.has("--rounding")) options.rounding = number_or(arguments, "--rounding", 0);
  Estimation asked(arguments);
  Notices notices;
  const std::vector<double> read =
      options.printed
          ? read_estimates(std::get<0>(estimates), asked.estimator, asked.experiment, notices)
          : std::vector<double>();
  cli::print_notices(notices);
  const ExpectationCheck check(asked.estimator, asked.experiment);
  return judged(check.judge(options.printed ? read : span_of(std::get<1>(estimates)), options),
                check);
}

std::vector<double> sampled_rows(const Arguments& arguments) {
  constexpr long most_values = 1L << 30;
  const Estimation asked(arguments);
  const Experiment experiment =
      cli::with_fault_argument(arguments, asked.experiment, asked.estimator.parts);
  const long width = std::ssize(experiment.columns);
  std::vector<double> rows;
  sample_rows(batch_means(asked.estimator.sampler(experiment), cli::batch_argument(arguments)),
              width, arguments.count("--rows", 1, most_values / width).value_or(10'000),
              cli::seed_argument(arguments), [&](std::span<const double> block) {
                rows.insert(rows.end(), block.begin(), block.end());
              });
  return rows;
}

/// The log, the initial and final tables, and whether each table has actions.
auto sampled_run(const Arguments& arguments) {
  const Learner learner = cli::learner_argument(arguments);
  const LoggedRun run = released(arguments, [&] {
    const Subject subject(arguments);
    return run_learner(cli::with_fault_argument(
                           arguments, run_as_asked(arguments, subject, learner), learner.parts()),
                       learner, cli::seed_argument(arguments));
  });
  std::vector<Transition> log;
  for (const Experience& step : run.log) {
    Transition& row =
        log.emplace_back(Transition{step.from.state, *step.from.action, step.reward,
                                    step.next.state, step.terminated, step.truncated});
    if (learner.by_action()) row.next_action = step.next.action;
    if (learner.method == Method::two_tables) row.updated_table = step.updates_second ? 1 : 0;
  }
  return std::tuple(log_numbers(log), array_of(run.initial), array_of(run.final),
                    learner.by_action());
}

std::vector<double> expected_means(const Arguments& arguments) {
  const Estimation asked(arguments);
  std::vector<double> means;
  for (const Enclosure& mean : asked.estimator.moments(asked.experiment).mean) {
    means.push_back(to_double(mean.midpoint()));
  }
  return means;
}

template <class Result, class... Inputs, class... Names>
void offer_check(nb::module_& module, const char* name,
                 Result (*work)(const Arguments&, const Inputs&...), Names... names) {
  module.def(
      name,
      [work](const Arguments& arguments, const Inputs&... inputs) {
        return released(arguments, [&] { return work(arguments, inputs...); });
      },
      "arguments"_a, names...);
}

}  // namespace

cli::Report report_of(Verdict verdict, std::string text, std::string json) {
  return {cli::status_of(verdict), [text = std::move(text)](Sink& sink) { sink.write(text); },
          [json = std::move(json)](Sink& sink) { sink.write(json); }};
}

Experiment run_as_asked(const Arguments& arguments, const Subject& subject,
                        const Learner& learner) {
  cli::refuse_options(
      arguments, {"--rows", "--batch", "--baseline", "--table", "--second-table", "--group-size"},
      "--learner");
  Settings given = subject.settings(arguments.has("--policy"));
  if (arguments.has("--initial")) {
    (learner.by_action() ? given.action_values : given.values) =
        subject.exact_table("--initial", learner.by_action());
  } else {
    cli::refuse_options(arguments, {"--second-initial"}, "a run without --initial");
  }
  if (arguments.has("--second-initial")) {
    given.second_action_values = subject.exact_table("--second-initial", true);
  }
  return learner_experiment_argument(arguments, subject, learner, given);
}

void bind_checks(nb::module_& module) {
  offer_check(module, "check", check_rows, "rows"_a);
  offer_check(module, "plan", plan_rows);
  offer_check(module, "replay", replay_log, "log"_a);
  offer_check(module, "transitions", check_transitions, "log"_a, "model"_a);
  offer_check(module, "accuracy", check_final_tables, "path"_a);
  offer_check(module, "episodes", list_episodes);
  offer_check(module, "expectation", check_expectation, "estimates"_a);
  offer_check(module, "expected_means", expected_means);
  module.def(
      "sample_rows",
      [](const Arguments& arguments) {
        return array_of(released(arguments, [&] { return sampled_rows(arguments); }));
      },
      "arguments"_a);
  module.def("sample_run", sampled_run, "arguments"_a);
  module.def(
      "estimates_pairs",
      [](std::string_view name) { return estimator_named(name).shape == Shape::by_pair; },
      "estimator"_a);
  module.def(
      "estimates_one_number",
      [](std::string_view name) {
        return begins_at_each_state(episode_rule_of(estimator_named(name)));
      },
      "estimator"_a, "Whether a row for `expectation` is a single number.");
  module.def(
      "policy_table",
      [](const Model& model, const Policy& policy) {
        return written_text([&](Sink& sink) { write_csv(sink, model.mdp, policy); });
      },
      "model"_a, "policy"_a);
  module.def(
      "load_subject",
      [](const std::string& name, const std::optional<std::string>& estimator,
         const std::optional<std::string>& learner) {
        const std::string_view probe = estimator
                                           ? estimator_named(*estimator).probe
                                           : learner_named(learner.value_or("q-learning")).probe;
        return released([&](Notices& notices) { return load_subject(name, probe, notices); });
      },
      "name_or_path"_a, "estimator"_a.none(), "learner"_a.none());
}

}  // namespace rloracle::python
