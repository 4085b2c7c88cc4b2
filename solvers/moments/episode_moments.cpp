// Each estimator as a sum of ChainSums. A prime marks the value from the next step on.

#include "rloracle/moments/episode_moments.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/moments/chain_sums.hpp"
#include "rloracle/rules/returns.hpp"
#include "rloracle/rules/tabular_learner.hpp"

namespace rloracle {
namespace {

/// Columns times outcomes, for the estimators in which each column has systems of its own.
constexpr std::size_t max_column_work = 2'000'000;
constexpr std::size_t longest_solved_lookahead = 100;

class EstimatorSums {
 public:
  using Link = ChainSums::Link;
  using Sum = ChainSums::Sum;
  using Terms = ChainSums::Terms;
  using Phase = EpisodeStream::Phase;

  EstimatorSums(EpisodeRule rule, const Experiment& experiment, const Scores& scores,
                ChainSums& sums)
      : rule_(rule),
        e_(experiment),
        variation_(experiment.variation),
        scores_(scores),
        sums_(sums) {
    if (rule == EpisodeRule::ordinary_is) {
      shared_ = weighted_return();
    } else if (rule == EpisodeRule::n_step) {
      shared_ = n_step_error();
    } else if (rule == EpisodeRule::lambda_return || rule == EpisodeRule::actor_critic) {
      const Rational trace = rule == EpisodeRule::lambda_return ? e_.lambda : Rational(0);
      shared_ = sums_.define(
          constant([&](const Link& link) { return td_error(step(link), e_.discount, variation_); }),
          uncut(trace * e_.discount));
    } else {
      shared_ = sums_.define(rewards(), uncut(e_.discount));
    }
    if (is_gradient(rule)) weigh_scores();
    if (variation_.has(fault::done_flag_off_by_one)) waiting_ = {waiting(false), waiting(true)};
  }

  /// The estimate in the column of this state, pair or parameter.
  Sum column(Index i) {
    if (begins_at_each_state(rule_)) return shared_;
    sums_.begin_column();
    const Sum own = is_gradient(rule_) ? gradient(i) : over_visits(i);
    if (!variation_.has(fault::done_flag_off_by_one)) return own;
    return sums_.define({{own, waiting_[1]}}, waiting_[0]);
  }

 private:
  [[nodiscard]] Step<Rational> step(const Link& link) const {
    return {e_.entry(link.state), *link.reward,   e_.entry(link.bootstrapped),
            link.arc->terminated, link.truncated, link.follows_termination};
  }
  [[nodiscard]] bool is_cut(const Link& link) const {
    return cuts<fault::return_crosses_episode>(
        Step<int>{0, 0, 0, link.arc->terminated, link.truncated, link.follows_termination},
        variation_);
  }
  [[nodiscard]] Terms constant(const std::function<Rational(const Link&)>& value) const {
    return {{ChainSums::one, sums_.factor(value)}};
  }
  [[nodiscard]] Terms rewards() const {
    return constant([](const Link& link) { return *link.reward; });
  }
  [[nodiscard]] Terms minus_values() const {
    return constant([&](const Link& link) { return -e_.entry(link.state); });
  }
  /// `value` on the links that a return runs past.
  [[nodiscard]] ChainSums::Factor uncut(const Rational& value) const {
    return sums_.factor([&](const Link& link) { return is_cut(link) ? Rational(0) : value; });
  }
  /// `value` on the links that stay within the episode.
  [[nodiscard]] ChainSums::Factor within(const Rational& value) const {
    return sums_.factor([&](const Link& link) { return link.ends() ? Rational(0) : value; });
  }

  /// 1 on those links of the episode before that end it, or on those that do not.
  [[nodiscard]] ChainSums::Factor waiting(bool ends) const {
    return sums_.factor([&](const Link& link) {
      return Rational(link.phase == Phase::before && link.ends() == ends ? 1 : 0);
    });
  }

  /// With W = ρ W', and W' = 1 at the end, X = W G obeys X = r W + γ ρ X'.
  Sum weighted_return() {
    const std::vector<Rational> ratios = importance_ratios(e_);
    const auto ratio = [&](bool ends, const Rational& times) {
      return sums_.factor([&](const Link& link) {
        return link.ends() == ends ? ratios[link.arc->pair] * times : Rational(0);
      });
    };
    const Sum weight = sums_.define({{ChainSums::one, ratio(true, 1)}}, ratio(false, 1));
    return sums_.define(ChainSums::scaled(rewards().at(ChainSums::one), sums_.terms(weight)),
                        ratio(false, e_.discount));
  }

  /// The rewards and the bootstrap of m steps follow from those of m - 1.
  Sum n_step_error() {
    std::size_t n = e_.lookahead;
    if (!reads_later_episodes(variation_)) n = std::min(n, e_.time_limit.value_or(n));
    if (n > longest_solved_lookahead) {
      throw LimitError(fmt::format("exact moments need --n or --time-limit to be at most {}",
                                   longest_solved_lookahead));
    }
    const auto bootstrap = [&](bool everywhere) {
      return constant([&](const Link& link) {
        if (!everywhere && !is_cut(link)) return Rational(0);
        const Step<Rational> last = step(link);
        return n_step_return<Rational>({&last, 1}, 1, e_.discount, variation_) - last.reward;
      });
    };
    const bool discounts = !variation_.has(fault::nstep_bootstrap_discount);
    const Terms own_reward = rewards();
    const Terms own_read = bootstrap(false);
    const ChainSums::Factor later_reward = uncut(e_.discount);
    const ChainSums::Factor later_read = discounts ? later_reward : uncut(1);
    Terms paid = own_reward;
    Terms read = bootstrap(true);
    for (std::size_t m = 2; m <= n; ++m) {
      paid = ChainSums::added(own_reward, {{sums_.define(paid), later_reward}});
      read = ChainSums::added(own_read, {{sums_.define(read), later_read}});
    }
    return sums_.define(ChainSums::added(ChainSums::added(paid, read), minus_values()));
  }

  /// X = [S = s] G + X', which for a first visit stops there.
  Sum over_visits(Index state) {
    const auto here = sums_.factor([&](const Link& link) { return Rational(link.state == state); });
    const bool stops = rule_ == EpisodeRule::first_visit;
    return sums_.define(ChainSums::scaled(here, sums_.terms(shared_)),
                        sums_.factor([&](const Link& link) {
                          return Rational(link.ends() || (stops && link.state == state) ? 0 : 1);
                        }));
  }

  void weigh_scores() {
    const bool whole = variation_.has(fault::whole_episode_return);
    inside_ = within(1);
    carry_ = whole ? inside_ : within(step_weight(e_.discount, variation_));
    if (rule_ == EpisodeRule::reinforce) weight_ = minus_values();
    if (!whole) weight_ = ChainSums::added(weight_, sums_.terms(shared_));
    if (!variation_.has(fault::samples_cross_paired)) return;
    all_weights_ = sums_.define(weight_, carry_);
    if (!whole) return;
    const Sum length = sums_.define(constant([](const Link&) { return Rational(1); }), carry_);
    all_weights_ = total(all_weights_, sums_.product(length, shared_));
  }

  /// X = ψ (G - b) + w X', or with δ for G - b.
  Sum gradient(Index column) {
    const ChainSums::Factor score = sums_.factor([&](const Link& link) {
      if (!scores_.empty()) return scores_[column][link.arc->pair];
      return link.state == e_.mdp->state_of(column)
                 ? softmax_score(link.arc->pair == column, e_.policy[column])
                 : Rational();
    });
    const auto all_scores = [&] { return sums_.define({{ChainSums::one, score}}, inside_); };
    if (variation_.has(fault::samples_cross_paired))
      return sums_.product(all_scores(), all_weights_);
    const Sum paired = sums_.define(ChainSums::scaled(score, weight_), carry_);
    return variation_.has(fault::whole_episode_return)
               ? total(paired, sums_.product(all_scores(), shared_))
               : paired;
  }

  Sum total(Sum x, Sum y) { return sums_.define(ChainSums::added(sums_.terms(x), sums_.terms(y))); }

  EpisodeRule rule_;
  const Experiment& e_;
  const Variation& variation_;
  const Scores& scores_;
  ChainSums& sums_;
  /// What every column is made of: a return, or an error.
  Sum shared_;
  /// Of a step's score.
  Terms weight_;
  ChainSums::Factor carry_;
  ChainSums::Factor inside_;
  std::array<ChainSums::Factor, 2> waiting_;
  Sum all_weights_ = ChainSums::one;
};

/// With rewards of one sign, every term of E X² is positive, so a divergent series proves it
/// infinite. With both signs, terms could cancel.
[[noreturn]] void refuse_infinite_variance(const Experiment& experiment, Index state) {
  const auto [least, most] = std::ranges::minmax(experiment.mdp->rewards().values());
  throw LimitError(
      fmt::format("from state {} the variance of the {} is infinite, so no mean test applies; give "
                  "--time-limit, "
                  "or a --behaviour nearer to the target policy",
                  quoted_text(experiment.mdp->states()[state]),
                  least >= 0 || most <= 0 ? "estimate" : "importance weights"));
}

std::vector<Index> scored_columns(EpisodeRule rule, const Experiment& experiment,
                                  const Scores& scores) {
  return scores.empty() ? episode_columns(rule, experiment)
                        : experiment.columns_among(scores.size());
}

Moments moments_of_sums(EpisodeRule rule, const Experiment& experiment, const EpisodeStream& stream,
                        const Scores& scores, const Accuracy& accuracy) {
  ChainSums sums(stream, accuracy);
  EstimatorSums estimator(rule, experiment, scores, sums);
  const std::vector<Index> columns = scored_columns(rule, experiment, scores);
  const Rational share = fraction(1, episodes_per_estimate(rule, experiment));
  Moments moments;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const ChainSums::Sum estimate = estimator.column(columns[i]);
    std::span entries = stream.entries();
    if (begins_at_each_state(rule)) entries = entries.subspan(i, 1);
    const auto expected = [&](ChainSums::Sum sum) {
      const ChainSums::Means& means = sums.mean(sum);
      Enclosure average;
      for (const auto& [node, chance] : entries) {
        if (means.diverges[node] && is_off_policy(rule)) {
          refuse_infinite_variance(experiment, columns[i]);
        }
        if (means.diverges[node]) throw DomainError("the sum never ends; use a discount below 1");
        average += chance * means.values[node];
      }
      return average;
    };
    const Enclosure mean = expected(estimate);
    Enclosure variance = share * (expected(sums.product(estimate, estimate)) - mean * mean);
    variance.lower = std::max(variance.lower, Rational(0));
    moments.mean.push_back(mean);
    moments.variance.push_back(variance);
  }
  return moments;
}

}  // namespace

bool has_linear_moments(EpisodeRule rule, const Variation& variation) {
  // Any other fault has its moments from the estimate itself, episode by episode.
  const Variation unsolved = variation.without(
      fault::terminal_bootstrapped, fault::truncation_as_termination,
      fault::bootstrap_from_reset_observation, fault::bootstrap_from_current_state,
      fault::done_flag_off_by_one, fault::autoreset_dummy_step, fault::return_crosses_episode,
      fault::nstep_bootstrap_discount, fault::reward_shifted, fault::ratio_inverted,
      fault::gamma_t_dropped, fault::whole_episode_return, fault::samples_cross_paired);
  return rule != EpisodeRule::weighted_is && rule != EpisodeRule::every_visit &&
         !compares_group(rule) && unsolved.empty();
}

Moments solved_moments(EpisodeRule rule, const Experiment& experiment, const Accuracy& accuracy,
                       const Scores& scores) {
  const std::size_t columns = scored_columns(rule, experiment, scores).size();
  const auto require_modest = [&](std::size_t outcomes) {
    if (begins_at_each_state(rule) || columns * outcomes <= max_column_work) return;
    throw LimitError(fmt::format(
        "exact moments for {} columns and {} outcomes, counted at each step up to any time limit, "
        "would take too long; keep their product within {} by giving fewer columns",
        columns, outcomes, max_column_work));
  };
  require_modest(experiment.mdp->outcome_count());
  const EpisodeStream stream(rule, experiment);
  require_modest(stream.links().size());

  const auto fits = [&](const Enclosure& x) { return x.width() <= 2 * accuracy.radius(); };
  for (long guard = 40;; guard *= 2) {
    Moments moments = moments_of_sums(rule, experiment, stream, scores, accuracy.finer(guard));
    if (std::ranges::all_of(moments.mean, fits) && std::ranges::all_of(moments.variance, fits)) {
      return moments;
    }
  }
}

Moments return_moments(const Experiment& experiment, const Accuracy& accuracy) {
  return solved_moments(EpisodeRule::plain_return, experiment, accuracy);
}

Moments reinforce_moments(const Experiment& experiment, const Accuracy& accuracy) {
  return solved_moments(EpisodeRule::reinforce, experiment, accuracy);
}

}  // namespace rloracle
