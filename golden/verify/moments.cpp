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
  for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] * y[i];
  return sum;
}

Column times(const Square& matrix, const Column& x) {
  Column product;
  for (const Column& row : matrix) product.push_back(dot(row, x));
  return product;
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
        closed_(gamma_ == 1 ? in_closed_class(mdp_, policy_) : std::vector<bool>(size_)) {
    const std::vector<std::string> names = visit_table_names(gamma_);
    visits_ = checked_visits(names.front(), gamma_);
    visits2_ = names.size() == 1 ? visits_ : checked_visits(names.back(), gamma_ * gamma_);
    v_ = times(visits_, means([&](const Outcome& o) { return mdp_.reward(o); }));
    square_ = times(visits2_, means([&](const Outcome& o) {
                      return mdp_.reward(o) * (mdp_.reward(o) + 2 * gamma_ * next(v_, o));
                    }));
  }

  [[nodiscard]] DerivedMoments of_return() const {
    Column variance(size_);
    for (Index s = 0; s < size_; ++s) variance[s] = square_[s] - v_[s] * v_[s];
    return {as_balls(v_), as_balls(variance)};
  }

  [[nodiscard]] DerivedMoments of_reinforce(bool baseline) const {
    DerivedMoments moments;
    for (Index pair = 0; pair < mdp_.pair_count(); ++pair) add_coordinate(moments, pair, baseline);
    return moments;
  }

 private:
  static Rational next(const Column& x, const Outcome& outcome) {
    return outcome.terminated ? Rational(0) : x[outcome.next_state];
  }

  /// Σ π p term(pair, outcome) over one step from the state.
  template <class Term>
  [[nodiscard]] Rational mean(Index state, const Term& term) const {
    Rational sum;
    for (const Index pair : mdp_.pairs(state)) {
      for (const Outcome& outcome : mdp_.outcomes(pair)) {
        sum += policy_[pair] * mdp_.probability(outcome) * term(pair, outcome);
      }
    }
    return sum;
  }

  template <class Term>
  [[nodiscard]] Column means(const Term& term) const {
    Column column;
    for (Index state = 0; state < size_; ++state) {
      column.push_back(mean(state, [&](Index, const Outcome& outcome) { return term(outcome); }));
    }
    return column;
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
      const Column later = means([&](const Outcome& outcome) { return next(column, outcome); });
      for (Index from = 0; from < size_; ++from) {
        const bool moves = !mdp_.is_terminal(from) && !closed_[from];
        if (column[from] == (moves ? (from == to ? 1 : 0) + weight * later[from] : 0)) continue;
        object_at(mdp_, "certificate." + name, from, "these are not the expected visits");
      }
    }
    return table;
  }

  /// With X the estimate from a state on, G the return, ψ the score and e the reward less the
  /// baseline, X = ψ (e + γ G') + γ X'. This finds g = E[X], then k = E[X G], then E[X²].
  void add_coordinate(DerivedMoments& moments, Index coordinate, bool baseline) const {
    const Index own = mdp_.state_of(coordinate);  // ψ is 0 in every other state
    const Rational& y = gamma_;
    const auto psi = [&](Index pair) { return (pair == coordinate ? 1 : 0) - policy_[coordinate]; };
    const auto excess = [&](const Outcome& o) { return mdp_.reward(o) - (baseline ? v_[own] : 0); };

    Column source(size_);
    source[own] = mean(own, [&](Index pair, const Outcome& o) {
      return psi(pair) * (excess(o) + y * next(v_, o));
    });
    const Column g = times(visits_, source);

    source = means([&](const Outcome& o) { return y * mdp_.reward(o) * next(g, o); });
    source[own] += mean(own, [&](Index pair, const Outcome& o) {
      const Rational e = excess(o);
      const Rational& r = mdp_.reward(o);
      return psi(pair) * (e * r + y * (e + r) * next(v_, o) + y * y * next(square_, o));
    });
    const Column k = times(visits2_, source);

    source.assign(size_, 0);
    source[own] = mean(own, [&](Index pair, const Outcome& o) {
      const Rational e = excess(o);
      return psi(pair) * psi(pair) * (e * e + 2 * y * e * next(v_, o) + y * y * next(square_, o)) +
             2 * y * psi(pair) * (e * next(g, o) + y * next(k, o));
    });
    const Rational first = dot(*golden_.question.start, g);
    const Rational second = dot(*golden_.question.start, times(visits2_, source));
    moments.mean.push_back(Ball::of(first));
    moments.variance.push_back(Ball::of(second - first * first));
  }

  const Golden& golden_;
  const Mdp& mdp_;
  const Policy& policy_;
  const Rational& gamma_;
  Index size_;
  std::vector<bool> closed_;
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
