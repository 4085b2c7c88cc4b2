#include "rloracle/sampling/logged_run.hpp"

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/rules/minibatch_learner.hpp"
#include "rloracle/sampling/simulator.hpp"

namespace rloracle {
namespace {

/// The arithmetic of an ordinary program, for TabularLearner.
template <class Float>
struct PlainTable {
  using Number = Float;

  std::vector<Float> values;
  bool last_of_ties;

  [[nodiscard]] Float at(std::size_t entry) const { return values[entry]; }
  [[nodiscard]] static Float reward(double value) { return static_cast<Float>(value); }
  [[nodiscard]] static Float rounded(Float x, std::size_t /*roundings*/) { return x; }
  [[nodiscard]] static Float kept(Float x) { return x; }
  [[nodiscard]] Float greatest(const std::vector<std::size_t>& entries) const {
    return at(std::ranges::max(entries, {}, [&](std::size_t entry) { return at(entry); }));
  }
  [[nodiscard]] std::vector<std::size_t> may_be_greatest(std::vector<std::size_t> entries) const {
    const Float most = greatest(entries);
    std::erase_if(entries, [&](std::size_t entry) { return at(entry) < most; });
    return entries;
  }
  [[nodiscard]] Float one_of(const std::vector<Float>& options) const {
    return last_of_ties ? options.back() : options.front();
  }
  void assign(const std::vector<Assignment<Float>>& changes) {
    for (const auto& change : changes) values[change.entry] = change.value;
  }
};

template <class Float>
class LearnerRun {
 public:
  LearnerRun(const Experiment& experiment, const LearnerSetup& setup, std::uint64_t seed)
      : experiment_(experiment),
        setup_(setup),
        mdp_(*experiment.mdp),
        environment_(acting(experiment, setup.learner)),
        starts_({}, restart_distribution(experiment)),
        random_(seed, 0),
        table_{{}, experiment.coding.last_of_ties},
        rules_(setup, table_) {
    for (std::size_t i = 0; i < setup.learner.size(mdp_); ++i) {
      table_.values.push_back(static_cast<Float>(
          i < experiment.table.size() ? to_double(experiment.table[i]) : 1 + random_.uniform()));
    }
    if (setup.learner.takes_minibatches()) {
      const std::vector<Float> copy = table_.values;
      table_.values.insert(table_.values.end(), copy.begin(), copy.end());
      minibatch_rules_.emplace(setup, table_);
    }
  }

  LoggedRun run(const RewardDistortion& distortion) {
    LoggedRun run{.initial = learnt_values()};
    Experience last{.resumed = choose(starts_.draw_start(random_))};
    for (std::size_t step = 0, age = 1; step < experiment_.steps; ++step, ++age) {
      const Choice from = last.resumed;
      const Outcome& outcome =
          environment_.draw_outcome(*mdp_.find_pair(from.state, *from.action), random_);
      Experience now{
          .from = from,
          .reward = environment_.reward(outcome),
          .next = choose(outcome.next_state),
          .terminated = outcome.terminated,
          .truncated = age == experiment_.time_limit,
          .follows_termination = last.terminated,
          .updates_second = setup_.learner.method == Method::two_tables && random_.below(2) == 1};
      now.resumed = setup_.variation.has(fault::sarsa_next_action_redrawn)
                        ? choose(outcome.next_state)
                        : now.next;
      if (now.ends()) {
        now.resumed = choose(starts_.draw_start(random_));
        age = 0;
      }
      last = now;
      if (minibatch_rules_) {
        learn_from_buffer(now, step, distortion, run.log);
        continue;
      }
      run.log.push_back(now);
      if (distortion) now.reward = distortion(now.reward);
      rules_.learn(now);
      if (setup_.learner.method == Method::actor_critic) last.resumed = choose(last.resumed.state);
    }
    rules_.finish();
    run.final = learnt_values();
    return run;
  }

 private:
  static Experiment acting(Experiment experiment, const Learner& learner) {
    if (learner.off_policy) {
      experiment.policy = experiment.behaviour.value_or(Policy::uniform(*experiment.mdp));
    }
    return experiment;
  }

  /// Without DQN's target copy.
  [[nodiscard]] std::vector<double> learnt_values() const {
    const auto learnt = std::span(table_.values).first(setup_.learner.size(mdp_));
    return {learnt.begin(), learnt.end()};
  }

  /// Stores the step in the ring buffer, and learns from a minibatch drawn with replacement.
  void learn_from_buffer(const Experience& now, std::size_t step,
                         const RewardDistortion& distortion, std::vector<Experience>& log) {
    const MinibatchSettings& settings = setup_.minibatches;
    if (step < settings.buffer_size) buffer_.emplace_back();
    buffer_[step % settings.buffer_size] = now;
    batch_.clear();
    while (batch_.size() < settings.batch_size) {
      log.push_back(buffer_[random_.below(static_cast<Index>(buffer_.size()))]);
      batch_.push_back(log.back());
      if (distortion) batch_.back().reward = distortion(log.back().reward);
    }
    if (experiment_.coding.other_form) std::ranges::reverse(batch_);
    minibatch_rules_->learn(batch_);
  }

  Choice choose(Index state) {
    const Learner& learner = setup_.learner;
    const IndexRange pairs = mdp_.pairs(state);
    if (pairs.empty()) return {state, 0};
    if (learner.method == Method::actor_critic) return {state, mdp_.action_of(actor_pair(state))};
    if (!learner.by_action() || learner.reads_policy()) {
      return {state, environment_.draw_action(state, random_)};
    }
    if (random_.uniform() < setup_.exploration) {
      return {state, mdp_.action_of(pairs[random_.below(static_cast<Index>(pairs.size()))])};
    }
    const auto value = [&](Index pair) {
      const std::size_t entry = state * learner.width(mdp_) + mdp_.action_of(pair);
      const Float second =
          learner.has_second_table() ? table_.at(entry + learner.first_size(mdp_)) : 0;
      return std::pair(table_.at(entry) + second, table_.last_of_ties ? pair : 0);
    };
    return {state, mdp_.action_of(std::ranges::max(pairs, {}, value))};
  }

  Index actor_pair(Index state) {
    const std::vector<Float> shares = rules_.softmax(state);
    double rest = random_.uniform();
    Index i = 0;
    for (; i + 1 < shares.size() && rest >= shares[i]; ++i) rest -= shares[i];
    return mdp_.pairs(state)[i];
  }

  const Experiment& experiment_;
  const LearnerSetup& setup_;
  const Mdp& mdp_;
  Environment environment_;
  Simulator starts_;
  RandomStream random_;
  PlainTable<Float> table_;
  TabularLearner<PlainTable<Float>> rules_;
  std::optional<MinibatchLearner<PlainTable<Float>>> minibatch_rules_;
  std::vector<Experience> buffer_;
  std::vector<Experience> batch_;
};

}  // namespace

LoggedRun run_learner(const Experiment& experiment, const Learner& learner, std::uint64_t seed,
                      const RewardDistortion& distortion) {
  LearnerSetup setup(experiment, learner);
  const std::size_t most_steps =
      most_logged_steps / (learner.takes_minibatches() ? setup.minibatches.batch_size : 1);
  if (experiment.steps > most_steps) {
    throw LimitError(fmt::format("a logged run has at most {} steps; give fewer", most_steps));
  }
  setup.blends = experiment.coding.other_form;
  if (experiment.coding.other_form) setup.timing = setup.timings().back();
  return experiment.coding.float32 ? LearnerRun<float>(experiment, setup, seed).run(distortion)
                                   : LearnerRun<double>(experiment, setup, seed).run(distortion);
}

}  // namespace rloracle
