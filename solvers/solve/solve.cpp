#include "rloracle/solve/solve.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "rloracle/core/model_size.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/linear/solve.hpp"
#include "rloracle/solve/answers.hpp"
#include "rloracle/solve/formula_inputs.hpp"
#include "rloracle/solve/size_limits.hpp"

namespace rloracle {
namespace {

/// Products and differences lose a few bits, how many depending on the values. So it measures the
/// widths, and starts again with more bits in the rare case that the first guess was short.
Solution solve_to_digits(const Mdp& mdp, const Question& question, long digits) {
  Accuracy goal = Accuracy::digits(digits);
  long extra_bits = 0;
  for (const Quantity quantity : question.quantities) {
    if (quantity != Quantity::v && quantity != Quantity::q) extra_bits = 32;
  }
  for (;;) {
    Accuracy accuracy = goal.finer(extra_bits);
    accuracy.size_limit = size_that_fits_memory();
    Solution solution = answer(mdp, question, accuracy);
    Rational widest;
    for (const auto& entry : solution.values) widest = std::max(widest, entry.second.radius());
    if (widest <= goal.radius()) {
      solution.digits = digits;
      return solution;
    }
    extra_bits += magnitude_bits(widest / goal.radius()) + 4;
  }
}

void require_within_reach(const Mdp& mdp, const Question& question) {
  constexpr double most_answer_digits = 1e9;
  constexpr double most_horizon_work = 1e12;
  require_short_fractions(mdp, question);
  const auto digits = static_cast<double>(question.digits.value_or(default_digits));
  const double entries = double(mdp.state_count()) + mdp.pair_count();
  if (digits > 100 && digits * entries > most_answer_digits) {
    throw LimitError(fmt::format("a model of this size allows {:.0f} digits; ask for fewer",
                                 std::max(100.0, std::floor(most_answer_digits / entries))));
  }
  if (!question.horizon) return;
  // The steps stop once the discount has put the rest below the last digit.
  const double fading = -std::log10(to_double(question.discount));
  auto steps = static_cast<double>(*question.horizon);
  if (fading > 0) steps = std::min(steps, (digits + 20) / fading);
  if (steps * double(mdp.outcome_count()) * std::max(1.0, digits / 100) > most_horizon_work) {
    throw LimitError(
        fmt::format("a horizon of {} steps would take hours on this model; give a shorter one or "
                    "none, or ask for fewer digits",
                    *question.horizon));
  }
}

}  // namespace

void require_well_formed(const Mdp& mdp, const Question& question) {
  if (question.discount < 0 || question.discount > 1) {
    throw InputError(
        fmt::format("the discount is {}; it must be from 0 to 1", to_text(question.discount)));
  }
  if (question.exact && question.digits) throw InputError("ask for --exact or --digits, not both");
  if (question.digits && (*question.digits < 1 || *question.digits > most_digits)) {
    throw LimitError(fmt::format("the digits must be from 1 to {}", most_digits));
  }
  if (question.horizon && (*question.horizon < 1 || *question.horizon > longest_horizon)) {
    throw LimitError(fmt::format("the horizon must be from 1 to {}", longest_horizon));
  }
  if (question.start && question.start->size() != mdp.state_count()) {
    throw InputError("the start distribution must have one entry per state");
  }
  for (const Quantity quantity : question.quantities) {
    if (info(quantity).needs_start && !question.start) {
      throw InputError(
          fmt::format("{} depends on where episodes start; give --start", info(quantity).name));
    }
  }
  require_within_reach(mdp, question);
}

Solution solve(const Mdp& mdp, const Question& question) {
  require_well_formed(mdp, question);
  if (has_formulas(mdp, question)) {
    if (question.exact) {
      throw InputError(
          "the input holds formulas that are not plainly rational, so the answer is no fraction; "
          "ask for proven digits with --digits N");
    }
    return solve_formulas(mdp, question, question.digits.value_or(default_digits), solve_to_digits);
  }
  if (question.digits) return solve_to_digits(mdp, question, *question.digits);
  if (question.exact) {
    try {
      return answer(mdp, question, {.size_limit = size_that_fits_memory()});
    } catch (const TooLarge&) {
      refuse_exact_answer();
    }
  }
  constexpr double least_bits_per_state = 100;
  try {
    if (mdp.state_count() * least_bits_per_state < modest_size) {
      return answer(mdp, question, {.size_limit = modest_size});
    }
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): digits follow
  }
  return solve_to_digits(mdp, question, default_digits);
}

}  // namespace rloracle
