// E averages one step from a state, and a prime marks the next state, or 0 after termination. With
// ψ the score of one logit and e = r - b(s), each line is a linear system:
//
//   v = E[r + γ v']                               the return G
//   u = E[r² + 2γ r v' + γ² u']                   G² (Sobel, 1982)
//   g = E[ψ (e + γ v') + w g']                    REINFORCE's sum X
//   k = E[ψ (e r + γ (e + r) v' + γ² u') + w r g' + w γ k']           X G
//   h = E[ψ² (e² + 2γ e v' + γ² u') + 2 w ψ (e g' + γ k') + w² h']    X²

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/moments/chain_sums.hpp"
#include "rloracle/moments/moments.hpp"
#include "rloracle/rules/updates.hpp"
#include "rloracle/values/second_moment.hpp"

namespace rloracle {
namespace {

/// Columns times arcs: each column costs three solves.
constexpr std::size_t max_reinforce_work = 2'000'000;

using Values = std::vector<Enclosure>;

Enclosure ahead(const Values& values, const Arc& arc) {
  return arc.terminated ? Enclosure() : values[arc.next_state];
}

void append(Moments& moments, const Enclosure& mean, const Enclosure& square) {
  Enclosure variance = square - mean * mean;
  variance.lower = std::max(variance.lower, Rational(0));
  moments.mean.push_back(mean);
  moments.variance.push_back(variance);
}

/// Repeats `compute` with more guard bits until its results are as narrow as asked.
template <class Compute>
Moments to_accuracy(const Accuracy& accuracy, Compute compute) {
  const auto fits = [&](const Enclosure& x) { return x.width() <= 2 * accuracy.radius(); };
  for (long guard = 40;; guard *= 2) {
    Moments moments = compute(accuracy.finer(guard));
    if (std::ranges::all_of(moments.mean, fits) && std::ranges::all_of(moments.variance, fits)) {
      return moments;
    }
  }
}

struct ReturnMoments {
  Values v;
  Values u;

  ReturnMoments(const Chain& chain, const Rational& discount, const Accuracy& accuracy)
      : v(ChainSums(chain, discount, accuracy).of([](Index, const Arc& arc) {
          return Enclosure(arc.reward);
        })) {
    const SecondMoment moment(
        static_cast<Index>(chain.size()), discount, [&](Index state, auto add) {
          for (const Arc& arc : chain[state]) {
            add(arc.terminated ? no_index : arc.next_state, arc.probability, arc.reward);
          }
        });
    u = ChainSums(chain, discount * discount, accuracy).of(moment.first_step(EnclosureVector(v)));
  }
};

class ReinforceSystems {
 public:
  ReinforceSystems(const Experiment& experiment, const Chain& chain, const Accuracy& accuracy)
      : experiment_(experiment),
        gamma_(experiment.discount),
        w_(step_weight(gamma_, experiment.variation)),
        returns_(chain, gamma_, accuracy),
        g_sums_(chain, w_, accuracy),
        k_sums_(chain, w_ * gamma_, accuracy),
        h_sums_(chain, w_ * w_, accuracy) {}

  /// g and h, averaged over the start.
  [[nodiscard]] std::pair<Enclosure, Enclosure> solve(Index pair) const {
    const Index home = experiment_.mdp->state_of(pair);
    const Rational baseline = experiment_.entry(home);
    const auto score = [&](const Arc& arc) {
      return softmax_score(arc.pair == pair, experiment_.policy[pair]);
    };
    // E[(x + γ G') (y + γ G')].
    const auto product = [&](const Arc& arc, const Rational& x, const Rational& y) {
      return Rational(x * y) + Rational(gamma_ * (x + y)) * ahead(returns_.v, arc) +
             Rational(gamma_ * gamma_) * ahead(returns_.u, arc);
    };
    const Values g = g_sums_.of([&](Index state, const Arc& arc) {
      if (state != home) return Enclosure();
      return score(arc) *
             discounted_return<Enclosure>(arc.reward - baseline, ahead(returns_.v, arc), gamma_);
    });
    const Values k = k_sums_.of([&](Index state, const Arc& arc) {
      Enclosure term = arc.reward == 0 ? Enclosure() : Rational(w_ * arc.reward) * ahead(g, arc);
      if (state == home) term += score(arc) * product(arc, arc.reward - baseline, arc.reward);
      return term;
    });
    const Values h = h_sums_.of([&](Index state, const Arc& arc) {
      if (state != home) return Enclosure();
      const Rational e = arc.reward - baseline;
      return score(arc) * (score(arc) * product(arc, e, e) +
                           Rational(2 * w_) * (e * ahead(g, arc) + gamma_ * ahead(k, arc)));
    });
    std::pair<Enclosure, Enclosure> averages;
    for (const Index state : support(*experiment_.start)) {
      averages.first += (*experiment_.start)[state] * g[state];
      averages.second += (*experiment_.start)[state] * h[state];
    }
    return averages;
  }

 private:
  const Experiment& experiment_;
  Rational gamma_;
  Rational w_;
  ReturnMoments returns_;
  ChainSums g_sums_;
  ChainSums k_sums_;
  ChainSums h_sums_;
};

}  // namespace

Moments return_moments(const Experiment& experiment, const Accuracy& accuracy) {
  const std::vector<Index> states = experiment.columns_among(experiment.mdp->state_count());
  const Chain chain = episode_chain(experiment, states, experiment.discount == 1);
  return to_accuracy(accuracy, [&](const Accuracy& finer) {
    const ReturnMoments returns(chain, experiment.discount, finer);
    Moments moments;
    for (const Index state : states) append(moments, returns.v[state], returns.u[state]);
    return moments;
  });
}

Moments reinforce_moments(const Experiment& experiment, const Accuracy& accuracy) {
  const std::vector<Index> pairs = experiment.columns_among(experiment.mdp->pair_count());
  if (pairs.size() * experiment.mdp->outcome_count() > max_reinforce_work) {
    throw LimitError(fmt::format(
        "the moments of REINFORCE for {} columns and {} outcomes would take too long; keep their "
        "product within {} by giving fewer columns",
        pairs.size(), experiment.mdp->outcome_count(), max_reinforce_work));
  }
  const Chain chain = episode_chain(experiment, support(experiment.required_start()),
                                    step_weight(experiment.discount, experiment.variation) == 1);
  return to_accuracy(accuracy, [&](const Accuracy& finer) {
    const ReinforceSystems systems(experiment, chain, finer);
    std::vector<std::pair<Enclosure, Enclosure>> solved(pairs.size());
    parallel_for(pairs.size(), 1,
                 [&](std::size_t i, std::size_t) { solved[i] = systems.solve(pairs[i]); });
    Moments moments;
    for (const auto& column : solved) append(moments, column.first, column.second);
    return moments;
  });
}

}  // namespace rloracle
