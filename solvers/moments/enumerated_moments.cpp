#include "rloracle/core/errors.hpp"
#include "rloracle/moments/episode_moments.hpp"
#include "rloracle/rules/episode_estimate.hpp"
#include "rloracle/rules/episode_list.hpp"

namespace rloracle {

Moments enumerated_moments(EpisodeRule rule, const Experiment& experiment) {
  if (reads_later_episodes(experiment.variation)) {
    throw LimitError("estimates that read other episodes cannot be listed one by one");
  }
  const EpisodeList list(rule, experiment, EpisodeList::unordered);
  EpisodeEstimate<Rational> estimate(rule, experiment);
  std::vector<Rational> means(episode_columns(rule, experiment).size());
  std::vector<Rational> squares(means.size());
  for (const EpisodeList::Group& group : list.groups()) {
    std::size_t column = begins_at_each_state(rule) ? group.origin : 0;
    for (const Rational& value : estimate(list.members(group))) {
      if (value != 0) {
        const Rational weighted = group.probability * value;
        means[column] += weighted;
        squares[column] += weighted * value;
      }
      ++column;
    }
  }

  const bool has_root = experiment.variation.has(fault::data_dependent_scaling["deviation"]);
  Moments moments;
  for (std::size_t i = 0; i < means.size(); ++i) {
    // Each estimate is then off by a relative 2^-deviation_bits, and E|x| <= 1 + E x².
    const Rational error = has_root ? (1 + squares[i]) * power(2, 3 - deviation_bits) : Rational(0);
    moments.mean.push_back(Enclosure(means[i]).widened(error));
    Enclosure variance = Enclosure(Rational(squares[i] - means[i] * means[i])).widened(error);
    variance.lower = std::max(variance.lower, Rational(0));
    moments.variance.push_back(variance);
  }
  return moments;
}

}  // namespace rloracle
