// The checks, on rows and logs that are in memory or in files.

#include "checks.hpp"

#include <nanobind/stl/tuple.h>

#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/methods/methods.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/judge/expectation/episode_files.hpp"
#include "rloracle/rules/named.hpp"

namespace rloracle::python {
namespace {

using cli::Arguments;
using cli::Estimation;
/// A file's name, or the numbers, row after row.
using Source = std::variant<std::string, InputArray<double>>;

cli::RowSource rows_of(const Source& rows) {
  if (const auto* path = std::get_if<std::string>(&rows)) return *path;
  return span_of(std::get<1>(rows));
}

cli::LogSource log_of(const Source& log) {
  if (const auto* path = std::get_if<std::string>(&log)) return *path;
  const std::span<const double> numbers = span_of(std::get<1>(log));
  return cli::LogInMemory{numbers.size() / log_width, [numbers](std::size_t row, const Mdp& mdp) {
                            return logged_step(logged_transition(numbers, row, mdp));
                          }};
}

cli::Report list_episodes(const Arguments& arguments) {
  const Estimation asked(arguments);
  const ExpectationCheck check(asked.estimator, asked.experiment);
  Sink sink;
  write_episode_json(sink, check);
  return cli::report_of(Verdict::pass,
                        fmt::format("{}: {} rows of {} episodes", asked.estimator.name,
                                    check.rows().size(), check.episodes().size()),
                        sink.text());
}

constexpr long most_values = 1L << 30;

cli::DeepMethod method_named(std::string_view name) {
  return named(cli::all_methods(), name, "method", &cli::DeepMethod::name);
}

auto method_rows(const Arguments& arguments, std::string_view name) {
  const cli::DeepMethod method = method_named(name);
  if (method.sampler == nullptr) throw std::invalid_argument("this method has no sampler");
  std::vector<std::string> names;
  const std::vector<double> rows = released(arguments, [&] {
    const cli::ReferenceRows reference = method.sampler(arguments);
    names = reference.names;
    std::vector<double> all;
    sample_reference(
        reference, arguments, most_values / std::ssize(names),
        [&](std::span<const double> block) { all.insert(all.end(), block.begin(), block.end()); });
    return all;
  });
  return std::tuple(names, array_of(rows));
}

std::vector<double> sampled_rows(const Arguments& arguments) {
  const Estimation asked(arguments);
  std::vector<double> rows;
  cli::RowSampling(arguments, asked, most_values / std::ssize(asked.experiment.columns))
      .run([&](std::span<const double> block) {
        rows.insert(rows.end(), block.begin(), block.end());
      });
  return rows;
}

/// The log, the initial and final tables, and whether each table has actions.
auto sampled_run(const Arguments& arguments) {
  const Learner learner = cli::learner_argument(arguments);
  const LoggedRun run = released(arguments, [&] {
    const cli::Subject subject(arguments);
    return run_learner(cli::run_as_asked(arguments, subject, learner, arguments.has("--policy")),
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

template <class Input, class... Others, class... Names>
void offer_check(nb::module_& module, const char* name,
                 cli::Report (*check)(const Arguments&, const Input&, Others...),
                 Input (*input_of)(const Source&), Names... names) {
  module.def(
      name,
      [check, input_of](const Arguments& arguments, const Source& source, Others... others) {
        return released(arguments, [&] { return check(arguments, input_of(source), others...); });
      },
      "arguments"_a, names...);
}

}  // namespace

void bind_checks(nb::module_& module) {
  offer_check(module, "check", cli::check_report, rows_of, "rows"_a);
  offer_work(module, "plan", cli::plan_report);
  offer_check(module, "replay", cli::replay_report, log_of, "log"_a);
  offer_check(module, "transitions", cli::transitions_report, log_of, "log"_a);
  offer_check(module, "accuracy", cli::accuracy_report, rows_of, "rows"_a, "by_action"_a);
  offer_work(module, "episodes", list_episodes);
  offer_check(module, "expectation", cli::expectation_report, rows_of, "estimates"_a);
  module.def(
      "method",
      [](const Arguments& arguments, std::string_view name, const std::optional<Source>& rows) {
        return released(arguments, [&] {
          return method_report(method_named(name), arguments,
                               rows ? std::optional(rows_of(*rows)) : std::nullopt);
        });
      },
      "arguments"_a, "name"_a, "rows"_a.none());
  module.def("method_rows", method_rows, "arguments"_a, "name"_a,
             "The columns' names, and the rows.");
  offer_work(module, "expected_means", expected_means);
  offer_work(module, "load_subject", cli::subject_argument);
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
}

}  // namespace rloracle::python
