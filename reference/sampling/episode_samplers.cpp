#include "rloracle/sampling/episode_samplers.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/rules/episode_estimate.hpp"
#include "rloracle/sampling/simulator.hpp"

namespace rloracle {
namespace {

/// The steps after which the rest of Σ weight^t is below 2^-60; `most` if that takes longer.
std::size_t steps_that_count(const Rational& weight, std::size_t most) {
  const double loss = to_double(1 - weight);
  const double needed = std::log(0x1p-60 * loss) / std::log1p(-loss);
  return loss > 0 && needed < static_cast<double>(most) ? static_cast<std::size_t>(needed) + 1
                                                        : most;
}

/// How far a fault reads into later episodes.
std::size_t later_steps(EpisodeRule rule, const Experiment& experiment) {
  if (!reads_later_episodes(experiment.variation)) return 0;
  if (!experiment.variation.has(fault::return_crosses_episode)) return 1;
  constexpr std::size_t longest_buffer = 10'000;
  if (rule == EpisodeRule::n_step) return std::min(experiment.lookahead, longest_buffer);
  const Rational trace = rule == EpisodeRule::lambda_return ? experiment.lambda : Rational(1);
  return steps_that_count(trace * experiment.discount, longest_buffer);
}

template <class Scalar>
class EpisodeSampler {
 public:
  EpisodeSampler(EpisodeRule rule, const Experiment& experiment)
      : simulator_(std::make_shared<const Simulator>(
            played_chain(rule, experiment),
            begins_at_each_state(rule) ? StateDistribution() : experiment.required_start())),
        estimate_(rule, experiment),
        variation_(experiment.variation),
        cut_(steps_that_count(fading(rule, experiment), max_episode_steps + 1)),
        later_steps_(later_steps(rule, experiment)),
        streams_(episodes_per_estimate(rule, experiment)),
        group_(streams_.size()) {
    cut_ = std::min(cut_, experiment.time_limit.value_or(cut_));
    if (begins_at_each_state(rule)) origins_ = episode_origins(rule, experiment);
    if (later_steps_ > 0) {
      restarts_ = std::make_shared<const Simulator>(Chain(), restart_distribution(experiment));
    }
  }

  void operator()(RandomStream& random, std::span<double> row) {
    if (origins_.empty()) {
      std::ranges::copy(estimate_from(simulator_->draw_start(random), random), row.begin());
    }
    for (std::size_t i = 0; i < origins_.size(); ++i)
      row[i] = estimate_from(origins_[i], random)[0];
  }

 private:
  /// It only grows.
  using Stream = std::vector<EpisodeStep<Scalar>>;

  std::span<const Scalar> estimate_from(Index origin, RandomStream& random) {
    for (std::size_t i = 0; i < group_.size(); ++i) {
      Stream& stream = streams_[i];
      const std::size_t length = play(origin, stream, 0, random);
      group_[i] = {{stream.data(), length}, length};
      if (later_steps_ > 0 && length > 0) [[unlikely]]
        add_neighbours(group_[i], stream, random);
    }
    return estimate_(group_);
  }

  [[gnu::noinline]] void add_neighbours(Episode<Scalar>& episode, Stream& stream,
                                        RandomStream& random) const {
    std::size_t size = episode.length;
    while (size < episode.length + later_steps_) {
      if (variation_.has(fault::return_crosses_episode["truncation"]) &&
          stream[size - 1].terminated)
        break;
      size = play(restarts_->draw_start(random), stream, size, random);
    }
    if (variation_.has(
            fault::done_flag_off_by_one)) {  // of the episode before, only the end is read
      const std::size_t end = play(restarts_->draw_start(random), stream, size, random);
      episode.follows_termination = stream[end - 1].terminated;
    }
    episode.stream = {stream.data(), size};
  }

  /// Writes one episode from place `size` on, and returns where it ends.
  std::size_t play(Index state, Stream& stream, std::size_t size, RandomStream& random) const {
    if (simulator_->arcs(state).count == 0) return size;
    const std::size_t last = size + cut_;
    for (;;) {
      if (size == stream.size()) grow(stream);
      EpisodeStep<Scalar>* const first = stream.data();
      EpisodeStep<Scalar>* const step =
          walk(*simulator_, state, first + size, first + std::min(last, stream.size()) - 1, random);
      size = step - first + 1;
      if (step->terminated) return size;
      step->truncated = size == last;
      if (step->truncated) return size;
      state = step->next_state;
    }
  }

  /// Fills steps up to a termination or `last`, and returns the last one filled. As a function of
  /// its own, it keeps its state in registers.
  [[gnu::noinline]] static EpisodeStep<Scalar>* walk(const Simulator& simulator, Index state,
                                                     EpisodeStep<Scalar>* step,
                                                     const EpisodeStep<Scalar>* last,
                                                     RandomStream& random) {
    for (AliasTables::Range arcs = simulator.arcs(state);; ++step) {
      const Simulator::Move& move = simulator.draw(arcs, random);
      arcs = move.onward;
      *step = {static_cast<Scalar>(move.reward),
               state,
               move.pair,
               move.next_state,
               move.terminated,
               false};
      if (move.terminated || step == last) return step;
      state = move.next_state;
    }
  }

  static void grow(Stream& stream) {
    if (stream.size() == max_episode_steps) {
      throw LimitError(fmt::format(
          "an episode outlasted {} steps; use a time limit, a smaller discount or a policy that "
          "ends sooner",
          max_episode_steps));
    }
    stream.resize(std::min(2 * stream.size() + 8, max_episode_steps));
  }

  std::shared_ptr<const Simulator> simulator_;
  std::shared_ptr<const Simulator> restarts_;
  EpisodeEstimate<Scalar> estimate_;
  Variation variation_;
  std::size_t cut_;
  std::size_t later_steps_;
  /// Empty if episodes begin at the start.
  std::vector<Index> origins_;
  std::vector<Stream> streams_;
  std::vector<Episode<Scalar>> group_;
};

}  // namespace

Sampler episode_sampler(EpisodeRule rule, const Experiment& experiment) {
  if (experiment.coding.float32) return EpisodeSampler<float>(rule, experiment);
  return EpisodeSampler<double>(rule, experiment);
}

}  // namespace rloracle
