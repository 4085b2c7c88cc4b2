#pragma once

#include <set>
#include <string>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/model.hpp"
#include "rloracle/core/solution.hpp"
#include "rloracle/io/output_file.hpp"

namespace rloracle {

/// v, q and, given a start distribution, the gradient wherever it is offered.
[[nodiscard]] std::set<Quantity> default_golden_quantities(const Question& question);

/// Solves the question and returns the text of its golden file, which parse_golden reads and
/// verify proves. Throws what `solve` throws.
[[nodiscard]] std::string generate_golden(const Model& model, const Question& question);

/// The same, streamed. Returns the file's digits, or nothing if it is exact. Given the recipe that
/// built it, a huge model is stored by name.
std::optional<long> write_golden(Sink& sink, const Model& model, const Question& question,
                                 const std::optional<CaseRecipe>& recipe = std::nullopt);

}  // namespace rloracle
