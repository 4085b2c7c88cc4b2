#pragma once

#include <functional>

#include "rloracle/core/solution.hpp"

// Limits on what a small input can expand to. Each function that returns nothing throws LimitError.

namespace rloracle {

/// In bits.
[[nodiscard]] long longest_denominator(const std::vector<Rational>& numbers);

/// Of the fractions that solvers hold over common denominators: 1 GiB.
inline constexpr double most_fraction_bits = 0x1p33;
/// Of an exact recursion: its steps times the bits of its last one.
inline constexpr double most_exact_step_bits = 1e13;

/// The bits that `count` numbers take over their common denominator, `copies` times each. It is 0
/// while that denominator is short, and the count stops once it is past most_fraction_bits.
[[nodiscard]] double long_fraction_bits(std::size_t count,
                                        const std::function<const Rational&(std::size_t)>& number,
                                        double copies = 1);

/// All rewards share one denominator, as do the probabilities of each pair.
void require_short_fractions(const Mdp& mdp);
/// The discount, the policy and the start enter every row.
void require_short_fractions(const Mdp& mdp, const Question& question);

/// For whatever is laid out by state and action, with a gap where an action is not available.
void require_few_gaps(const Mdp& mdp);

/// For features, which are stored in full even where a file leaves their zeros out.
void require_few_features(std::size_t rows, std::size_t features);

}  // namespace rloracle
