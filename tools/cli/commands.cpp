#include "rloracle/cli/commands.hpp"

#include "rloracle/cli/methods/methods.hpp"

namespace rloracle::cli {

std::vector<Command> all_commands() {
  std::vector<Command> commands = {solve_command(),    iterate_command(),   golden_command(),
                                   verify_command(),   sample_command(),    plan_command(),
                                   check_command(),    replay_command(),    transitions_command(),
                                   accuracy_command(), episodes_command(),  expectation_command(),
                                   vectors_command(),  selfcheck_command(), evidence_command(),
                                   cases_command(),    claims_command(),    update_command()};
  for (const DeepMethod& method : all_methods()) commands.push_back(method_command(method));
  return commands;
}

}  // namespace rloracle::cli
