#pragma once

#include "rloracle/core/model.hpp"
#include "rloracle/core/solution.hpp"
#include "rloracle/io/output_file.hpp"

namespace rloracle::cli {

/// A solution for people to read: a table by state, a table by pair, and the single numbers.
void write_solution_text(Sink& sink, const Model& model, const Question& question,
                         const Solution& solution);

}  // namespace rloracle::cli
