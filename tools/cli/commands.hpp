#pragma once

#include "rloracle/cli/command.hpp"

namespace rloracle::cli {

// Each is defined in the file of its name.

// solving
Command solve_command();
Command iterate_command();

// golden files
Command golden_command();
Command verify_command();

// checks
Command sample_command();
Command plan_command();
Command check_command();
Command replay_command();
Command transitions_command();
Command accuracy_command();
Command episodes_command();
Command expectation_command();
Command vectors_command();
Command selfcheck_command();
Command evidence_command();

// catalogue
Command cases_command();
Command claims_command();
Command update_command();

/// In the order of --help.
[[nodiscard]] std::vector<Command> all_commands();

}  // namespace rloracle::cli
