#pragma once

#include "rloracle/core/solution.hpp"

namespace rloracle {

/// Whether the model, the policy or the start holds a number that is not plainly rational.
[[nodiscard]] bool has_formulas(const Mdp& mdp, const Question& question);

/// The question with fractions within a relative 2^-bits of its formulas; see Mdp::rounded.
[[nodiscard]] Question rounded_question(const Mdp& mdp, Question question, long bits);

}  // namespace rloracle
