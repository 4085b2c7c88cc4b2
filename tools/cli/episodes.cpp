#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/judge/expectation/episode_files.hpp"

namespace rloracle::cli {
namespace {

Status run_episodes(const Arguments& arguments) {
  const Estimation asked(arguments);
  const ExpectationCheck check(asked.estimator, asked.experiment);
  OutputFile output(arguments.text("--out").value_or("-"));
  (arguments.json() ? write_episode_json : write_episode_table)(output, check);
  output.commit();
  return Status::success;
}

}  // namespace

Command episodes_command() {
  std::vector<Parameter> parameters = subject_parameters();
  parameters.push_back({"--estimator", "One that is made from whole episodes, such as reinforce",
                        Parameter::required});
  for (const Parameter& setting : setting_parameters()) parameters.push_back(setting);
  parameters.push_back(convention_parameter());
  parameters.push_back({"--out", "The file for the list (default: standard output)"});
  return {"episodes", "List every episode of a small model, for expectation", parameters,
          run_episodes};
}

}  // namespace rloracle::cli
