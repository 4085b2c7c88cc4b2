#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "rloracle/core/mdp.hpp"
#include "rloracle/rules/updates.hpp"

// Given the values v of the states, a pair's equation Σ p clip(target - x, -δ, δ) = 0 has an
// interval of roots x. Either end is monotone in the targets and moves with a shift of them all, so
// as a function of v it contracts by γ. Its one fixed point is the least, or the greatest, of all.
namespace rloracle {

enum class RootEnd : std::int8_t { least = 1, greatest = -1 };

/// A region of v in which the backup is linear.
struct HuberPiece {
  /// By state: the greedy pair.
  std::vector<Index> chosen;
  /// By outcome: 1 or -1 if its error is clipped to δ or -δ, and 0 if not. Each pair has a 0.
  std::vector<std::int8_t> clipped;
};

[[nodiscard]] inline std::size_t outcome_place(const Mdp& mdp, const Outcome& outcome) {
  return static_cast<std::size_t>(&outcome - mdp.outcomes(0).data());
}

template <class Scalar>
[[nodiscard]] Scalar as_scalar(const Rational& x) {
  if constexpr (std::is_same_v<Scalar, double>) {
    return to_double(x);
  } else {
    return x;
  }
}

/// One backup of every pair, in doubles to propose a piece or in fractions to accept it.
template <class Scalar>
class HuberBackup {
 public:
  struct Result {
    std::vector<Scalar> v;
    std::vector<Scalar> q;
    /// By state: max q.
    std::vector<Scalar> next_v;
    /// The largest |next_v - v|.
    Scalar residual{};
    HuberPiece piece;
  };

  HuberBackup(const Mdp& mdp, const Rational& discount, const Rational& delta, RootEnd end)
      : mdp_(mdp),
        discount_(as_scalar<Scalar>(discount)),
        delta_(as_scalar<Scalar>(delta)),
        sign_(static_cast<int>(end)) {
    for (const Rational& p : mdp.probabilities().values()) chances_.push_back(as_scalar<Scalar>(p));
    for (const Rational& r : mdp.rewards().values()) rewards_.push_back(as_scalar<Scalar>(r));
  }

  [[nodiscard]] Scalar target(const Outcome& outcome, const std::vector<Scalar>& v) const {
    const Scalar& reward = rewards_[outcome.reward];
    return outcome.terminated ? reward
                              : discounted_return(reward, v[outcome.next_state], discount_);
  }

  [[nodiscard]] Result operator()(std::vector<Scalar> v) {
    using std::abs;
    Result result{
        .q = std::vector<Scalar>(mdp_.pair_count()),
        .next_v = std::vector<Scalar>(v.size()),
        .piece = {std::vector<Index>(v.size()), std::vector<std::int8_t>(mdp_.outcome_count())}};
    for (Index state = 0; state < v.size(); ++state) {
      if (mdp_.is_terminal(state)) continue;
      for (const Index pair : mdp_.pairs(state)) result.q[pair] = root(pair, v, result.piece);
      const Index best = *std::ranges::max_element(
          mdp_.pairs(state), [&](Index a, Index b) { return result.q[a] < result.q[b]; });
      result.piece.chosen[state] = best;
      result.next_v[state] = result.q[best];
      result.residual = std::max<Scalar>(result.residual, abs(result.q[best] - v[state]));
    }
    result.v = std::move(v);
    return result;
  }

 private:
  struct Target {
    Scalar value;
    const Outcome* outcome;
  };

  /// Raises x past the points at which a target comes within δ of it or falls behind, until the
  /// sum is no longer positive. The greatest root is the least for the negated targets.
  Scalar root(Index pair, const std::vector<Scalar>& v, HuberPiece& piece) {
    if (mdp_.outcomes(pair).size() == 1) return target(mdp_.outcomes(pair)[0], v);
    targets_.clear();
    for (const Outcome& outcome : mdp_.outcomes(pair)) {
      targets_.push_back({target(outcome, v) * sign_, &outcome});
    }
    std::ranges::sort(targets_, {}, &Target::value);
    const std::size_t count = targets_.size();
    // Doubles take a sum for 0 where probabilities may balance exactly.
    const Scalar nearly_zero = std::is_same_v<Scalar, double> ? delta_ / (1L << 42) : Scalar(0);
    // The targets from `first` to before `last` are within δ. The sum is
    // total - mass x + δ balance, with x and the targets counted from `origin`.
    std::size_t first = 0;
    std::size_t last = 0;
    Scalar origin(0);
    Scalar mass(0);
    Scalar total(0);
    Scalar balance(1);
    for (;;) {
      const bool enters = last < count && (first == last || targets_[last].value - delta_ <=
                                                                targets_[first].value + delta_);
      const Target& met = targets_[enters ? last : first];
      if (first == last) origin = met.value;
      const Scalar place = met.value - origin;
      const Scalar x = enters ? place - delta_ : place + delta_;
      const bool is_final = !enters && first + 1 == count;
      if (first < last && (is_final || total - mass * x + delta_ * balance <= nearly_zero)) break;
      const Scalar& chance = chances_[met.outcome->probability];
      const Scalar change = enters ? chance : -chance;
      mass += change;
      total += change * place;
      balance -= chance;
      ++(enters ? last : first);
      if (first == last) mass = total = 0;
      if (last - first == count) balance = 0;
    }
    for (std::size_t k = 0; k < count; ++k) {
      const int side = k < first ? -sign_ : k < last ? 0 : sign_;
      piece.clipped[outcome_place(mdp_, *targets_[k].outcome)] = static_cast<std::int8_t>(side);
    }
    // A root lies among the targets, which keeps doubles finite.
    const Scalar x = origin + (total + delta_ * balance) / mass;
    return (x > targets_[0].value ? std::min(x, targets_.back().value) : targets_[0].value) * sign_;
  }

  const Mdp& mdp_;
  Scalar discount_;
  Scalar delta_;
  int sign_;
  std::vector<Scalar> chances_;
  std::vector<Scalar> rewards_;
  std::vector<Target> targets_;
};

}  // namespace rloracle
