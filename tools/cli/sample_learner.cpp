#include <list>

#include <fmt/format.h>

#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/learner_inputs.hpp"
#include "rloracle/cli/sampling_inputs.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/judge/replay/run_files.hpp"

namespace rloracle::cli {

Experiment run_as_asked(const Arguments& arguments, const Subject& subject, const Learner& learner,
                        bool needs_policy) {
  refuse_options(arguments,
                 {"--rows", "--batch", "--baseline", "--table", "--second-table", "--group-size"},
                 "--learner");
  Settings given = subject.settings(needs_policy);
  if (arguments.has("--initial")) {
    (learner.by_action() ? given.action_values : given.values) =
        subject.exact_table("--initial", learner.by_action());
  } else {
    refuse_options(arguments, {"--second-initial"}, "a run without --initial");
  }
  if (arguments.has("--second-initial")) {
    given.second_action_values = subject.exact_table("--second-initial", true);
  }
  return with_fault_argument(
      arguments, learner_experiment_argument(arguments, subject, learner, given), learner.parts());
}

void sample_learner(const Arguments& arguments) {
  const Subject subject(arguments);
  const Learner learner = learner_argument(arguments);
  const bool follows_policy =
      learner.reads_policy() || (!learner.by_action() && learner.method != Method::actor_critic);
  const Experiment experiment = run_as_asked(arguments, subject, learner, follows_policy);
  std::vector<std::string> outputs = {"--out", "--initial-out", "--final-out"};
  if (learner.has_second_table()) {
    outputs.insert(outputs.end(), {"--second-initial-out", "--second-final-out"});
  }
  for (const std::string& option : outputs) {
    if (arguments.has(option)) continue;
    throw InputError(
        fmt::format("a run of {} is {} files; give {}", learner.name, outputs.size(), option));
  }
  const LoggedRun run = run_learner(experiment, learner, seed_argument(arguments));

  const Mdp& mdp = subject.mdp();
  std::list<OutputFile> files;
  const auto next_file = [&]() -> OutputFile& {
    return files.emplace_back(*arguments.text(outputs[files.size()]));
  };
  write_log(next_file(), mdp, learner, run.log);
  for (const std::vector<double>* table : {&run.initial, &run.final}) {
    write_value_table(next_file(), mdp, std::span(*table).first(learner.first_size(mdp)),
                      learner.by_action());
  }
  for (const std::vector<double>* table : {&run.initial, &run.final}) {
    if (!learner.has_second_table()) break;
    write_value_table(next_file(), mdp, std::span(*table).subspan(learner.first_size(mdp)), true);
  }
  for (OutputFile& file : files) file.commit();
  if (arguments.json()) fmt::print("{{\"transitions\": {}}}\n", run.log.size());
}

}  // namespace rloracle::cli
