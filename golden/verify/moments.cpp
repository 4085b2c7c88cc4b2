// Moments of returns and of REINFORCE. Each solves (I - wP) x = b for w = γ or γ², so the two
// inverses in the certificate, once checked, give all of them by multiplication.

#include "rloracle/core/errors.hpp"
#include "rloracle/format/layout.hpp"
#include "rloracle/verify/claims.hpp"
#include "rloracle/verify/graph.hpp"
#include "rloracle/verify/truth.hpp"

namespace rloracle::verifier {
namespace {

using Column = std::vector<Rational>;
using Square = std::vector<Column>;

Rational dot(const Column& x, const Column& y) {
  Rational sum;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!x[i].is_zero() && !y[i].is_zero()) sum += x[i] * y[i];
  }
  return sum;
}

Column times(const Square& matrix, const Column& x) {
  Column product;
  for (const Column& row : matrix) product.push_back(dot(row, x));
  return product;
}

Column column_of(const Square& matrix, Index j) {
  Column column;
  for (const Column& row : matrix) column.push_back(row[j]);
  return column;
}

Balls as_balls(const Column& numbers) {
  Balls balls;
  for (const Rational& x : numbers) balls.push_back(Ball::of(x));
  return balls;
}

class EpisodeMoments {
 public:
  explicit EpisodeMoments(const Golden& golden)
      : golden_(golden),
        mdp_(golden.model.mdp),
        policy_(*golden.question.policy),
        gamma_(golden.question.discount),
        size_(mdp_.state_count()),
        closed_(gamma_ == 1 ? in_closed_class(mdp_, policy_) : std::vector<bool>(size_)),
        moves_(size_, Column(size_)),
        paid_moves_(moves_) {
    Column rewards(size_);
    Column squared_rewards(size_);
    for (Index pair = 0; pair < mdp_.pair_count(); ++pair) {
      const Index state = mdp_.state_of(pair);
      for (const Outcome& outcome : mdp_.outcomes(pair)) {
        const Rational chance = policy_[pair] * mdp_.probability(outcome);
        const Rational paid = chance * mdp_.reward(outcome);
        rewards[state] += paid;
        squared_rewards[state] += paid * mdp_.reward(outcome);
        if (outcome.terminated) continue;
        moves_[state][outcome.next_state] += chance;
        paid_moves_[state][outcome.next_state] += paid;
      }
    }
    const std::vector<std::string> names = visit_table_names(gamma_);
    visits_ = checked_visits(names.front(), gamma_);
    visits2_ = names.size() == 1 ? visits_ : checked_visits(names.back(), gamma_ * gamma_);
    v_ = times(visits_, rewards);
    for (Index s = 0; s < size_; ++s) squared_rewards[s] += 2 * gamma_ * dot(paid_moves_[s], v_);
    square_ = times(visits2_, squared_rewards);
  }

  [[nodiscard]] DerivedMoments of_return() const {
    Column variance(size_);
    for (Index s = 0; s < size_; ++s) variance[s] = square_[s] - v_[s] * v_[s];
    return {as_balls(v_), as_balls(variance)};
  }

  [[nodiscard]] DerivedMoments of_reinforce(bool baseline) const {
    DerivedMoments moments;
    for (Index state = 0; state < size_; ++state) {
      if (!mdp_.is_terminal(state)) add_coordinates(moments, state, baseline ? v_[state] : 0);
    }
    return moments;
  }

 private:
  static Rational next(const Column& x, const Outcome& outcome) {
    return outcome.terminated ? Rational(0) : x[outcome.next_state];
  }

  /// For each action of the state, π Σ p term(outcome).
  template <class Term>
  [[nodiscard]] Column by_action(Index state, const Term& term) const {
    Column shares;
    for (const Index pair : mdp_.pairs(state)) {
      Rational sum;
      for (const Outcome& outcome : mdp_.outcomes(pair)) {
        sum += mdp_.probability(outcome) * term(outcome);
      }
      shares.push_back(policy_[pair] * sum);
    }
    return shares;
  }

  /// N = I + w P N among the states that still move, and 0 elsewhere.
  [[nodiscard]] Square checked_visits(const std::string& name, const Rational& weight) const {
    Square table(size_, Column(size_));
    for (Index to = 0; to < size_; ++to) {
      Column column(size_);
      for (Index from = 0; from < size_; ++from) {
        const StatedNumber& x = golden_.certificate.at(name)[std::size_t{from} * size_ + to];
        table[from][to] = column[from] = fraction(x.lower, x.denominator);
      }
      const Column later = times(moves_, column);
      for (Index from = 0; from < size_; ++from) {
        const bool moves = !mdp_.is_terminal(from) && !closed_[from];
        if (column[from] == (moves ? (from == to ? 1 : 0) + weight * later[from] : 0)) continue;
        object_at(mdp_, "certificate." + name, from, "these are not the expected visits");
      }
    }
    return table;
  }

  /// With X the estimate from a state on, G the return, ψ the score and e the reward less the
  /// baseline, X = ψ (e + γ G') + γ X'. Since ψ is 0 outside the coordinate's own state,
  ///
  ///   E[X] = g n,   E[X G] = k n2 + g γ N2 (P∘r) n,   E[X²] = u n2,
  ///
  /// where n and n2 are that state's columns of the two tables, and g, k and u are means over one
  /// step from it.
  void add_coordinates(DerivedMoments& moments, Index own, const Rational& baseline) const {
    const Rational& y = gamma_;
    const Column n = column_of(visits_, own);
    const Column n2 = column_of(visits2_, own);
    const Column carried = times(visits2_, times(paid_moves_, n));
    const Rational y2 = y * y;
    const auto e = [&](const Outcome& o) { return mdp_.reward(o) - baseline; };
    // By action, the means of e + γ G', of its product with G, and of its square.
    const Column weight = by_action(own, [&](const Outcome& o) { return e(o) + y * next(v_, o); });
    const Column with_return = by_action(own, [&](const Outcome& o) {
      const Rational& r = mdp_.reward(o);
      return e(o) * r + y * (e(o) + r) * next(v_, o) + y2 * next(square_, o);
    });
    const Column squared = by_action(own, [&](const Outcome& o) {
      return e(o) * (e(o) + 2 * y * next(v_, o)) + y2 * next(square_, o);
    });
    // The mean of (e + γ G') X' is g times the first of these, plus k times the second.
    const Column per_g =
        by_action(own, [&](const Outcome& o) { return e(o) * next(n, o) + y2 * next(carried, o); });
    const Column per_k = by_action(own, [&](const Outcome& o) { return y * next(n2, o); });

    const Rational visits = dot(*golden_.question.start, n);
    const Rational visits2 = dot(*golden_.question.start, n2);
    for (const Index coordinate : mdp_.pairs(own)) {
      Column psi;
      Column psi_squared;
      for (const Index pair : mdp_.pairs(own)) {
        psi.push_back((pair == coordinate ? 1 : 0) - policy_[coordinate]);
        psi_squared.push_back(psi.back() * psi.back());
      }
      const Rational g = dot(psi, weight);
      const Rational k = dot(psi, with_return);
      const Rational u =
          dot(psi_squared, squared) + 2 * y * (g * dot(psi, per_g) + k * dot(psi, per_k));
      const Rational mean = g * visits;
      moments.mean.push_back(Ball::of(mean));
      moments.variance.push_back(Ball::of(u * visits2 - mean * mean));
    }
  }

  const Golden& golden_;
  const Mdp& mdp_;
  const Policy& policy_;
  const Rational& gamma_;
  Index size_;
  std::vector<bool> closed_;
  /// P, and P∘r: each chance times its reward.
  Square moves_;
  Square paid_moves_;
  Square visits_;
  Square visits2_;
  Column v_;
  /// E[G²].
  Column square_;
};

/// r + γ v*(s') - q*(s, a).
DerivedMoments optimal_td_errors(const Mdp& mdp, const Rational& discount, const Balls& v) {
  DerivedMoments moments{Balls(mdp.pair_count()), Balls(mdp.pair_count())};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Ball q = action_value(mdp, discount, pair, v);
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      Ball error = Ball::of(mdp.reward(outcome)) - q;
      if (!outcome.terminated) error.add(discount, v[outcome.next_state]);
      moments.variance[pair].add(mdp.probability(outcome), error * error);
    }
  }
  return moments;
}

}  // namespace

void confirm_moments(const Golden& golden, const Truth& truth) {
  if (golden.moments.empty()) return;
  const Mdp& mdp = golden.model.mdp;
  if (model_number_bits(mdp, golden.question) > max_moment_number_bits) {
    throw LimitError("moments: the model's numbers are too long for a file to hold moments");
  }
  std::optional<EpisodeMoments> episodes;
  if (golden.question.policy) episodes.emplace(golden);
  const auto derive = [&](StoredEstimator estimator, const StatedMoments& stated) {
    switch (estimator) {
      case StoredEstimator::episode_return:
        return episodes->of_return();
      case StoredEstimator::td0:
        return recompute_td0(golden, *stated.run, *stated.digits);
      case StoredEstimator::q_learning:
        return optimal_td_errors(mdp, golden.question.discount, truth.v);
      default:
        return episodes->of_reinforce(estimator == StoredEstimator::reinforce_baseline);
    }
  };
  for (const auto& [estimator, stated] : golden.moments) {
    const std::string name = "moments." + std::string(info(estimator).name);
    const Claim mean(mdp, name + ".mean", &stated.mean, stated.digits);
    const Claim variance(mdp, name + ".variance", &stated.variance, stated.digits);
    const DerivedMoments derived = derive(estimator, stated);
    for (Index i = 0; i < derived.mean.size(); ++i) {
      mean.confirm(i, derived.mean[i]);
      variance.confirm(i, derived.variance[i]);
    }
  }
}

}  // namespace rloracle::verifier
