#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "rloracle/format/golden.hpp"

// What the writer, the reader and the verifier agree on: names, which parts a file has, and limits.

namespace rloracle {

inline constexpr std::string_view golden_format_name = "rloracle-golden";
inline constexpr long golden_version = 1;
inline constexpr long max_golden_digits = 50'000;

struct StoredEstimatorInfo {
  StoredEstimator estimator;
  std::string_view name;
  Shape shape;
  bool needs_start;
};

/// In the order of the enumeration.
inline constexpr std::array stored_estimators = {
    StoredEstimatorInfo{StoredEstimator::episode_return, "return", Shape::by_state, false},
    StoredEstimatorInfo{StoredEstimator::reinforce, "reinforce", Shape::by_pair, true},
    StoredEstimatorInfo{StoredEstimator::reinforce_baseline, "reinforce_baseline", Shape::by_pair,
                        true},
    StoredEstimatorInfo{StoredEstimator::td0, "td0", Shape::by_state, true},
    StoredEstimatorInfo{StoredEstimator::q_learning, "q_learning", Shape::by_pair, false},
};

[[nodiscard]] constexpr const StoredEstimatorInfo& info(StoredEstimator estimator) {
  return stored_estimators[static_cast<std::size_t>(estimator)];
}

/// Whether a file for this question may hold these moments: the model is small, there is no
/// horizon, and the estimator samples what the question is about.
[[nodiscard]] bool may_store(StoredEstimator estimator, const Mdp& mdp, const Question& question);

/// The bits that the numbers of a step need over common denominators.
[[nodiscard]] double model_number_bits(const Mdp& mdp, const Question& question);

inline constexpr long max_moment_number_bits = 1024;
inline constexpr long max_stored_td0_steps = 2'000;
inline constexpr long max_stored_td0_digits = 100;

/// The gradient or the natural gradient.
[[nodiscard]] bool asks_gradient(const Question& question);

/// Whether the proof, without a horizon, rests on the discounted or total values.
[[nodiscard]] bool needs_values(const Question& question);

/// Whether the proof, without a horizon, rests on the occupancy.
[[nodiscard]] bool needs_occupancy(const Question& question);

/// The lists, each by state, that prove the quantities. `digits` must be that of the file.
[[nodiscard]] std::vector<std::string> certificate_lists(const Question& question);

/// The tables that prove a policy's moments: its occupancy from each state at γ and, where that
/// differs, at γ².
[[nodiscard]] std::vector<std::string> visit_table_names(const Rational& discount);

/// An n >= 0 with |reward| < 2^n for every reward.
[[nodiscard]] long largest_reward_bits(const Mdp& mdp);

/// The binary places that keep a horizon's rounding errors well inside the question's digits.
[[nodiscard]] long recursion_bits(const Mdp& mdp, const Question& question);

/// Whether a horizon's steps can be repeated in bounded time and memory.
[[nodiscard]] bool is_short_recursion(const Mdp& mdp, const Question& question);

/// Throws LimitError if they cannot.
void require_short_recursion(const Mdp& mdp, const Question& question);

/// The part of the question that no file can prove once the input holds formulas, if there is one.
[[nodiscard]] std::optional<std::string> unverifiable_with_formulas(const Question& question);

}  // namespace rloracle
