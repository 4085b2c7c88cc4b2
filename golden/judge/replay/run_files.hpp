#pragma once

#include <span>

#include "rloracle/io/output_file.hpp"
#include "rloracle/rules/learners.hpp"

// Writes a reference learner's run in the forms that replay reads.

namespace rloracle {

void write_log(Sink& sink, const Mdp& mdp, const Learner& learner, std::span<const Experience> log);
void write_value_table(Sink& sink, const Mdp& mdp, std::span<const double> table, bool by_action);

}  // namespace rloracle
