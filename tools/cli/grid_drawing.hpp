#pragma once

#include "rloracle/core/model.hpp"
#include "rloracle/core/solution.hpp"
#include "rloracle/io/output_file.hpp"

namespace rloracle::cli {

/// Draws v on the model's grid, with arrows for the optimal actions or the policy's likeliest
/// ones. Draws nothing without a grid that fits a wide terminal, or without v.
void draw_grid(Sink& sink, const Model& model, const Question& question, const Solution& solution);

}  // namespace rloracle::cli
