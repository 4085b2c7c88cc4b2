#pragma once

#include <optional>
#include <vector>

#include "rloracle/cli/command.hpp"
#include "rloracle/core/solution.hpp"

// The arguments that several commands share. The readers print their own notices.

namespace rloracle::cli {

/// MODEL, --gamma, --policy and --start.
[[nodiscard]] std::vector<Parameter> model_parameters();
/// Those, and --horizon, --average, --exact, --digits and --show.
[[nodiscard]] std::vector<Parameter> question_parameters();

/// MODEL, with --start in place of its own start distribution.
[[nodiscard]] Model model_argument(const Arguments& arguments);
/// --gamma, or else the model's own discount.
[[nodiscard]] Rational discount_argument(const Arguments& arguments, const Model& model);
/// --policy, or else the uniform policy. Empty for "optimal".
[[nodiscard]] std::optional<Policy> policy_argument(const Arguments& arguments, const Model& model);
/// From all of the above that the command takes. Without --show, the quantities are v and q, or
/// with --average the gain and the bias.
[[nodiscard]] Question question_argument(const Arguments& arguments, const Model& model);

/// A number that fills a table counts for each entry, as it would in a file. Throws LimitError.
void require_few_copies(const Rational& x, std::size_t count);

/// Throws InputError if the output is a file that one of the parameters names.
void refuse_overwriting_inputs(const Arguments& arguments, const std::vector<Parameter>& inputs,
                               const std::string& output = "--out");

}  // namespace rloracle::cli
