#include "rloracle/sampling/gaussian_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <boost/random/normal_distribution.hpp>

namespace rloracle::gaussian {
namespace {

using Doubles = std::vector<double>;

/// Boost's ziggurat is the same everywhere, and its values pass through no library function.
double standard_normal(RandomStream& random) {
  struct Engine {
    using result_type = std::uint64_t;  // NOLINT(readability-identifier-naming): Boost names it
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
    result_type operator()() const { return stream.next(); }
    RandomStream& stream;
  } engine{random};
  return boost::random::normal_distribution<double>()(engine);
}

Doubles rounded(const Numbers& numbers) {
  Doubles result(numbers.size());
  std::ranges::transform(numbers, result.begin(), [](const Rational& x) { return to_double(x); });
  return result;
}

std::vector<Doubles> rounded(const Rows& rows) {
  std::vector<Doubles> result(rows.size());
  std::ranges::transform(rows, result.begin(), [](const Numbers& row) { return rounded(row); });
  return result;
}

/// Each source's direction at one standard deviation.
std::vector<Doubles> spreads_of(const Rows& covariance) {
  const std::vector<Source> sources = *sources_of(covariance);
  std::vector<Doubles> spreads;
  for (const Source& source : sources) {
    for (double& entry : spreads.emplace_back(rounded(source.direction)))
      entry *= std::sqrt(to_double(source.variance));
  }
  return spreads;
}

void add_noise(Doubles& x, const std::vector<Doubles>& spreads, RandomStream& random) {
  for (const Doubles& spread : spreads) {
    const double z = standard_normal(random);
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += z * spread[i];
  }
}

double weighted_sum(const Doubles& weights, const Doubles& x) {
  return std::inner_product(weights.begin(), weights.end(), x.begin(), 0.0);
}

double cost_of(const std::vector<Doubles>& matrix, const Doubles& x) {
  double cost = 0;
  for (std::size_t i = 0; i < x.size(); ++i) cost += x[i] * weighted_sum(matrix[i], x);
  return cost;
}

class EpisodeSampler {
 public:
  EpisodeSampler(const Regulator& task, const Reinforce& rule)
      : dynamics_(rounded(task.dynamics)),
        control_(rounded(task.control)),
        state_cost_(rounded(task.state_cost)),
        action_cost_(rounded(task.action_cost)),
        gain_(rounded(task.gain)),
        noise_(spreads_of(task.noise)),
        start_noise_(spreads_of(task.start_covariance)),
        start_(rounded(task.start_mean)),
        offset_(rounded(task.offset)),
        target_(rounded(task.target)),
        columns_(columns_of(task, rule)),
        action_(task.actions()),
        miss_(task.actions()) {
    for (const Score& score : scores_of(task, rule)) {
      scores_.push_back({std::sqrt(to_double(score.variance)), to_double(score.linear),
                         to_double(score.square), to_double(score.constant)});
    }
    for (const Weight& weight : weights_of(task, rule)) {
      steps_.push_back({rounded(weight.of_reward), to_double(weight.constant), start_, action_});
    }
    rewards_.resize(steps_.size());
  }

  void operator()(RandomStream& random, std::span<double> row) {
    for (std::size_t t = 0; t < steps_.size(); ++t) take_step(t, random);
    std::ranges::fill(row, 0);
    for (const Step& step : steps_) {
      const double weight = weighted_sum(step.of_reward, rewards_) + step.constant;
      for (std::size_t k = 0; k < row.size(); ++k) row[k] += weight * score(columns_[k], step);
    }
  }

 private:
  struct RoundedScore {
    double deviation;
    double linear;
    double square;
    double constant;
  };
  struct Step {
    Doubles of_reward;
    double constant;
    Doubles state;
    /// The action less its mean.
    Doubles exploration;
  };

  void take_step(std::size_t t, RandomStream& random) {
    Doubles& x = steps_[t].state;
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] = t == 0 ? start_[i]
                    : weighted_sum(dynamics_[i], steps_[t - 1].state) +
                          weighted_sum(control_[i], action_);
    }
    add_noise(x, t == 0 ? start_noise_ : noise_, random);
    for (std::size_t i = 0; i < action_.size(); ++i) {
      steps_[t].exploration[i] = scores_[i].deviation * standard_normal(random);
      action_[i] = weighted_sum(gain_[i], x) + offset_[i] + steps_[t].exploration[i];
      miss_[i] = action_[i] - target_[i];
    }
    rewards_[t] = -cost_of(state_cost_, x) - cost_of(action_cost_, miss_);
  }

  [[nodiscard]] double score(const Column& column, const Step& step) const {
    const RoundedScore& own = scores_[column.action];
    const double e = step.exploration[column.action];
    if (!column.feature) return own.square * e * e - own.constant;
    return own.linear * e * (*column.feature < step.state.size() ? step.state[*column.feature] : 1);
  }

  std::vector<Doubles> dynamics_, control_, state_cost_, action_cost_, gain_, noise_, start_noise_;
  Doubles start_, offset_, target_;
  std::vector<Column> columns_;
  std::vector<RoundedScore> scores_;
  std::vector<Step> steps_;
  Doubles action_, miss_, rewards_;
};

}  // namespace

Sampler reinforce_sampler(const Regulator& task, const Reinforce& rule) {
  require_valid(task);
  return EpisodeSampler(task, rule);
}

}  // namespace rloracle::gaussian
