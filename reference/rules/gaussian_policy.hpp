#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rloracle/core/numbers.hpp"
#include "rloracle/rules/variation.hpp"

// A Gaussian policy on a quadratic task, and the rules of REINFORCE there.

namespace rloracle::fault {
inline constexpr Fault std_as_variance{
    .name = "std-as-variance",
    .remedy = "Use sigma = exp(log_std): divide the square by 2 sigma^2, and subtract log sigma.",
    .forms = {{"covariance"},
              {"scale"},
              {"exponentiated"},
              {"draw"},
              {"density"},
              {"exponent"},
              {"normaliser"}}};
}  // namespace rloracle::fault

namespace rloracle::gaussian {

using Numbers = std::vector<Rational>;
using Rows = std::vector<Numbers>;

/// x' = A x + B a + w with a Gaussian start and noise w, the reward -x'Qx - (a - t)'R(a - t), and
/// the policy a ~ N(K x + k, diag σ²).
struct Regulator {
  /// A and B.
  Rows dynamics;
  Rows control;
  /// Q, R and t. Only the symmetric parts matter.
  Rows state_cost;
  Rows action_cost;
  Numbers target;
  /// The covariance of w.
  Rows noise;
  Numbers start_mean;
  Rows start_covariance;
  /// K, k and σ.
  Rows gain;
  Numbers offset;
  Numbers deviation;
  Rational discount = 1;
  /// The steps of an episode; without it there is no end.
  std::optional<std::size_t> horizon;

  [[nodiscard]] std::size_t states() const { return dynamics.size(); }
  [[nodiscard]] std::size_t actions() const { return deviation.size(); }
};

/// One step and no state. The offset is the policy's mean.
[[nodiscard]] Regulator bandit(Numbers target, Rows cost, Numbers mean, Numbers deviation);

/// Throws InputError unless the sizes agree, every σ is positive, both covariances are such, and
/// the discount is from 0 to 1.
void require_valid(const Regulator& task);

/// A Gaussian's share that is `direction` times a number of this variance.
struct Source {
  Numbers direction;
  Rational variance;
};

/// Independent sources whose sum has this covariance, by LDL', which needs no square root. Empty
/// unless the matrix is symmetric and positive semidefinite.
[[nodiscard]] std::optional<std::vector<Source>> sources_of(Rows covariance);

/// How a row Σ γ^t (G_t - b) ∇log π(a_t | x_t) is made from one episode.
struct Reinforce {
  Rational baseline;
  /// The row has the gradient in σ, not in log σ.
  bool in_deviation = false;
  bool has_offset = true;
  Variation variation;
};

/// One dimension's scores, where e is the action less its mean. That of K or k is `linear` e times
/// the state's entry or 1, and that of the deviation is `square` e² - `constant`.
struct Score {
  /// Of e.
  Rational variance;
  Rational linear;
  Rational square;
  Rational constant;
};

/// Throws LimitError where e^σ would be huge.
[[nodiscard]] std::vector<Score> scores_of(const Regulator& task, const Reinforce& rule);

/// What multiplies one step's scores: Σ of_reward[u] r_u + constant.
struct Weight {
  Numbers of_reward;
  Rational constant;
};

inline constexpr std::size_t most_row_steps = 100;

/// By step. Throws DomainError without a horizon, and LimitError past most_row_steps.
[[nodiscard]] std::vector<Weight> weights_of(const Regulator& task, const Reinforce& rule);

/// An entry of a row.
struct Column {
  std::size_t action;
  /// The state's entry that the parameter multiplies, which for the offset is one past the last.
  /// Empty for the deviation.
  std::optional<std::size_t> feature;
  std::string name;
};

/// K by row, then k, then the deviations.
[[nodiscard]] std::vector<Column> columns_of(const Regulator& task, const Reinforce& rule);

/// Those that concern the task.
[[nodiscard]] Faults reinforce_faults(const Regulator& task);

}  // namespace rloracle::gaussian
