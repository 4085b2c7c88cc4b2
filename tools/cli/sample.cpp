#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/learner_inputs.hpp"
#include "rloracle/cli/row_streams.hpp"
#include "rloracle/cli/sampling_inputs.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/core/errors.hpp"

namespace rloracle::cli {
namespace {

void sample_estimator(const Arguments& arguments) {
  refuse_options(arguments,
                 {"--initial-out", "--final-out", "--second-initial", "--second-initial-out",
                  "--second-final-out", "--per-visit", "--actor-step-size"},
                 "--estimator");
  refuse_options(arguments, minibatch_options(), "--estimator");
  const Estimation asked(arguments);
  const RowSampling sampling(arguments, asked, most_sampled_rows);
  write_rows(arguments, column_names(asked.estimator, asked.experiment),
             [&](const RowTaker& take) { sampling.run(take); });
}

Status run_sample(const Arguments& arguments) {
  if (arguments.has("--estimator") == arguments.has("--learner")) {
    throw InputError(fmt::format("give either --estimator ({}) or --learner ({})",
                                 estimator_names(), learner_names()));
  }
  (arguments.has("--learner") ? sample_learner : sample_estimator)(arguments);
  return Status::success;
}

}  // namespace

RowSampling::RowSampling(const Arguments& arguments, const Estimation& asked, long most_rows)
    : experiment_(with_fault_argument(arguments, asked.experiment, asked.estimator.parts)),
      sampler_(batch_means(asked.estimator.sampler(experiment_), batch_argument(arguments))),
      rows_(arguments.count("--rows", 1, most_rows).value_or(10'000)),
      seed_(seed_argument(arguments)) {}

void RowSampling::run(const std::function<void(std::span<const double>)>& take) const {
  sample_rows(sampler_, experiment_.columns.size(), rows_, seed_, take);
}

Command sample_command() {
  std::vector<Parameter> parameters = subject_parameters();
  parameters.push_back({"--estimator", "Write rows for check: one of " + estimator_names()});
  parameters.push_back({"--rows", "How many rows (default: 10000)"});
  parameters.push_back(batch_parameter());
  for (const Parameter& setting : setting_parameters()) parameters.push_back(setting);
  for (const Parameter& setting : learner_parameters()) parameters.push_back(setting);
  parameters.insert(parameters.end(),
                    {{"--learner", "Write a run for replay: one of " + learner_names()},
                     {"--buffer-size", "The transitions in DQN's ring buffer (default: 100)"},
                     {"--initial-out", "The file for a learner's initial table"},
                     {"--final-out", "The file for a learner's final table"},
                     {"--second-initial-out", "The same for its second table, if it has one"},
                     {"--second-final-out", "The file for the final second table"},
                     {"--fault", "Build in a known fault, such as terminal-bootstrapped"},
                     {"--seed", "The seed (default: 0)"},
                     {"--out", "The file for the rows or the log (default: standard output)"}});
  return {"sample", "Run a reference estimator or learner", parameters, run_sample};
}

}  // namespace rloracle::cli
