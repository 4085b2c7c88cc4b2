// The environment, its log, and the trial of a learner.

#include <cmath>
#include <cstring>

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>

#include "checks.hpp"
#include "rloracle/cases/grid_arrows.hpp"
#include "rloracle/cli/angle.hpp"
#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/harness/trial.hpp"

namespace rloracle::python {
namespace {

void bind_env(nb::module_& module) {
  static_assert(std::is_trivially_copyable_v<Env::Position>);
  nb::class_<Env>(module, "Env")
      .def(
          "__init__",
          [](Env* self, std::shared_ptr<const Model> model, std::optional<std::size_t> time_limit,
             bool records) { new (self) Env(std::move(model), {time_limit, 0, records}); },
          "model"_a, "time_limit"_a.none(), "records"_a)
      .def("time_limit", &Env::time_limit)
      .def("seed", &Env::seed, "seed"_a, "stream"_a)
      .def("state", &Env::state)
      .def("reset", &Env::reset)
      .def("reset_to", &Env::reset_to, "state"_a)
      .def(
          "step",
          [](Env& self, Index action) {
            const Transition step = self.step(action);
            return std::tuple(step.next_state, step.reward, step.terminated, step.truncated);
          },
          "action"_a)
      .def("note_next_action", &Env::note_next_action, "action"_a)
      .def("note_updated_table", &Env::note_updated_table, "table"_a)
      .def("log", [](const Env& self) { return log_numbers(self.log()); })
      .def(
          "restart",
          [](Env& self, std::uint64_t seed, std::uint64_t stream) {
            self.position = {{seed, stream}};
            std::ignore = self.take_log();
          },
          "seed"_a, "stream"_a, "Makes it as new, with an empty log.")
      .def("position",
           [](const Env& self) { return nb::bytes(&self.position, sizeof self.position); })
      .def(
          "set_position",
          [](Env& self, const nb::bytes& position) {
            if (position.size() != sizeof self.position) {
              throw InputError("this environment was pickled by another version; make a new one");
            }
            std::memcpy(&self.position, position.data(), sizeof self.position);
          },
          "position"_a);
}

std::unique_ptr<Trial> trial_as_asked(const cli::Arguments& arguments) {
  const TrialOptions options{arguments.count("--budget", 1, most_learner_steps),
                             cli::seed_argument(arguments)};
  const cli::Subject subject(arguments);
  std::shared_ptr<const Model> model = subject.shared_model();
  if (const auto name = arguments.text("--estimator")) {
    cli::refuse_options(arguments,
                        {"--per-visit", "--actor-step-size", "--second-initial", "--precision"},
                        "--estimator");
    const Estimator estimator = estimator_named(*name);
    if (const auto angle = arguments.number("--angle", above_zero(90))) {
      cli::refuse_options(arguments, {"--tolerance", "--rounding"}, "--angle");
      return angle_trial(std::move(model), subject.experiment(estimator), estimator,
                         {cli::accuracy_options(arguments, to_double(*angle)),
                          arguments.has("--normalised"), cli::batch_argument(arguments)},
                         options);
    }
    cli::refuse_options(arguments, {"--normalised"}, "the mean test, without --angle");
    return mean_trial(std::move(model), subject.experiment(estimator), estimator,
                      subject.row_options(estimator), options);
  }
  cli::refuse_options(arguments,
                      {"--tolerance", "--rounding", "--alpha", "--beta", "--batch", "--rollouts",
                       "--entropy", "--new-policy", "--clip", "--angle", "--normalised"},
                      "--learner");
  const Learner learner = cli::learner_argument(arguments);
  return replay_trial(
      std::move(model), cli::run_as_asked(arguments, subject, learner, arguments.has("--policy")),
      learner, cli::precision_argument(arguments), !arguments.has("--steps"), options);
}

// These two give the attributes of a learner's environment, by name.

std::map<std::string, std::variant<double, std::size_t>> task_numbers(const Trial& trial) {
  const Task& task = trial.task();
  return {{"gamma", task.gamma},
          {"step_size", task.step_size},
          {"actor_step_size", task.actor_step_size},
          {"epsilon", task.epsilon},
          {"lambda_", task.lambda},
          {"n", task.n},
          {"group_size", task.group_size},
          {"rollouts", task.rollouts},
          {"entropy", task.entropy},
          {"clip", task.clip}};
}

std::map<std::string, std::vector<double>> task_tables(const Trial& trial) {
  const Task& task = trial.task();
  return {{"initial", task.initial},
          {"second_initial", task.second_initial},
          {"policy", task.policy},
          {"behaviour", task.behaviour},
          {"new_policy", task.new_policy}};
}

void bind_trial(nb::module_& module) {
  using Made = std::pair<InputArray<double>, InputArray<double>>;
  nb::class_<Trial>(module, "Trial")
      .def("numbers", task_numbers)
      .def("tables", task_tables, "Each is flat, and empty if the learner has none.")
      .def("initial_by_action", [](const Trial& self) { return self.task().initial_by_action; })
      .def("time_limit", [](const Trial& self) { return self.env_options().time_limit; })
      .def("output_by_action", &Trial::output_by_action)
      .def("runs", [](const Trial& self) { return self.report().runs; })
      .def(
          "orders",
          [](const Trial& self) {
            std::vector<std::tuple<std::uint64_t, std::uint64_t, std::size_t>> orders;
            for (const auto& [seed, stream, steps] : self.orders()) {
              orders.emplace_back(seed, stream, steps);
            }
            return orders;
          },
          "The seed, the environment's stream and the steps of each run that is wanted.")
      .def(
          "add",
          [](Trial& self, const cli::Arguments& arguments, const std::vector<Made>& made) {
            run_released([&](Notices& /*notices*/) {
              const std::optional<ThreadLimit> limit = cli::thread_limit(arguments);
              std::vector<Run> runs;
              for (const auto& [output, log] : made) {
                Run& run = runs.emplace_back();
                run.output.assign(output.data(), output.data() + output.size());
                for (std::size_t row = 0; row < log.size() / log_width; ++row) {
                  run.log.push_back(logged_transition(span_of(log), row, self.model()->mdp));
                }
              }
              self.add(runs);
            });
          },
          "arguments"_a, "outputs_and_logs"_a)
      .def("report", [](const Trial& self) {
        const LearnerReport report = self.report();
        return cli::report_of(report.verdict, report.text, report.json);
      });
  module.def(
      "trial",
      [](const cli::Arguments& arguments) {
        return released(arguments, [&] { return trial_as_asked(arguments); });
      },
      "arguments"_a);
}

}  // namespace

OutputArray<double> log_numbers(std::span<const Transition> log) {
  const auto choice = [](std::optional<Index> made) { return made ? *made : -1.0; };
  std::vector<double> numbers;
  numbers.reserve(log.size() * log_width);
  for (const Transition& step : log) {
    numbers.insert(numbers.end(),
                   {double(step.state), double(step.action), step.reward, double(step.next_state),
                    double(step.terminated), double(step.truncated), choice(step.next_action),
                    choice(step.updated_table)});
  }
  return array_of(numbers);
}

Transition logged_transition(std::span<const double> numbers, std::size_t row, const Mdp& mdp) {
  const std::span<const double> cells = numbers.subspan(row * log_width, log_width);
  const auto index = [&](std::size_t column, std::string_view name, Index count) {
    const double cell = cells[column];
    if (cell >= 0 && cell < count && cell == std::floor(cell)) return static_cast<Index>(cell);
    throw InputError(
        fmt::format("log[{}]: {} is {}; give an integer from 0 to {}", row, name, cell, count - 1));
  };
  const auto choice = [&](std::size_t column, std::string_view name, Index count) {
    const bool is_blank = cells[column] == -1 || std::isnan(cells[column]);
    return is_blank ? std::nullopt : std::optional(index(column, name, count));
  };
  return {index(0, "state", mdp.state_count()),
          index(1, "action", mdp.actions().size()),
          cells[2],
          index(3, "next_state", mdp.state_count()),
          index(4, "terminated", 2) == 1,
          index(5, "truncated", 2) == 1,
          choice(6, "next_action", mdp.actions().size()),
          choice(7, "updated_table", 2)};
}

void bind_learning(nb::module_& module) {
  bind_env(module);
  bind_trial(module);
  module.def(
      "grid_arrows",
      [](const Model& model, const cli::Solved& solved) {
        return grid_arrows(model, solved.question, solved.solution);
      },
      "model"_a, "solved"_a);
}

}  // namespace rloracle::python
