#include "rloracle/judge/methods/linear_rows.hpp"

#include <algorithm>
#include <cmath>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"

namespace rloracle {
namespace {

constexpr double most_trace_work = 3e8;

/// Of one feature's trace z and its sum S = Σ δz, each times the indicator of being at a node.
struct TraceMoments {
  double z = 0;
  double zz = 0;
  double s = 0;
  double sz = 0;
  double ss = 0;
};

/// Carries those moments forward through a run. At frozen weights δ depends on the transition
/// alone, so a step maps (z, S) affinely. A node is a state and a phase: the steps taken in the
/// episode, or else that the last step terminated.
class TraceRecursion {
 public:
  TraceRecursion(const LinearExperiment& experiment, const Experiment& acting)
      : experiment_(experiment),
        width_(experiment.weights.size()),
        states_(experiment.run.mdp->state_count()),
        limit_(experiment.run.time_limit <= experiment.run.steps ? experiment.run.time_limit
                                                                 : std::nullopt),
        after_termination_(limit_.value_or(1)),
        moves_(states_) {
    const StateDistribution restart = restart_distribution(acting);
    const std::vector<Index> origins = support(restart);
    for (const Index state : origins) starts_.emplace_back(state, to_double(restart[state]));
    const Chain chain = chain_from(acting, origins);
    for (Index state = 0; state < states_; ++state) {
      for (const Arc& arc : chain[state]) {
        moves_[state].push_back({to_double(arc.probability), to_double(arc.reward), arc.pair,
                                 arc.next_state, arc.terminated});
      }
      move_count_ += chain[state].size();
    }
  }

  /// At most so many terms are added up in one step.
  [[nodiscard]] double terms_per_step() const {
    const std::size_t phases = after_termination_ + (limit_ ? starts_.size() : 0);
    return static_cast<double>(move_count_ + states_) * static_cast<double>(phases);
  }

  /// By feature, after the last step. With `absolute`, every term counts by its size, which bounds
  /// what rounding can do.
  [[nodiscard]] std::vector<TraceMoments> totals(const Experiment& form, bool absolute) const {
    const LinearTdRule rule(form);
    const Pass pass{rule, values(absolute), absolute,
                    form.variation.has(fault::bootstrap_from_reset_observation)};
    Layer now = empty_layer();
    for (const auto& [state, chance] : starts_) now.chances[node(0, state)] = chance;
    for (std::size_t t = 0; t < form.steps; ++t) now = advanced(now, pass);
    std::vector<TraceMoments> sums(width_);
    for (std::size_t k = 0; k < now.moments.size(); ++k) {
      sums[k % width_].s += now.moments[k].s;
      sums[k % width_].ss += now.moments[k].ss;
    }
    return sums;
  }

 private:
  struct Move {
    double chance;
    double reward;
    Index pair;
    Index next_state;
    bool terminated;
  };
  /// By node, and the moments then by feature.
  struct Layer {
    std::vector<double> chances;
    std::vector<TraceMoments> moments;
  };
  struct Pass {
    const LinearTdRule& rule;
    std::vector<double> values;
    bool absolute;
    bool reads_reset_state;
  };

  /// Each phase has one node past its states, in which ended episodes wait for the restart.
  [[nodiscard]] std::size_t node(std::size_t phase, Index state) const {
    return phase * (states_ + 1) + state;
  }
  [[nodiscard]] Layer empty_layer() const {
    const std::size_t nodes = node(after_termination_ + 1, 0);
    return {std::vector<double>(nodes), std::vector<TraceMoments>(nodes * width_)};
  }

  [[nodiscard]] std::vector<double> values(bool absolute) const {
    std::vector<double> by_state(states_);
    for (std::size_t k = 0; k < experiment_.features.size(); ++k) {
      const double term = experiment_.features[k] * experiment_.weights[k % width_];
      by_state[k / width_] += absolute ? std::abs(term) : term;
    }
    return by_state;
  }

  [[nodiscard]] Layer advanced(const Layer& now, const Pass& pass) const {
    Layer next = empty_layer();
    for (std::size_t phase = 0; phase <= after_termination_; ++phase) {
      for (Index state = 0; state < states_; ++state) {
        if (now.chances[node(phase, state)] != 0) leave(now, phase, state, pass, next);
      }
    }
    for (const std::size_t phase : {std::size_t{0}, after_termination_}) {
      const std::size_t waiting = node(phase, states_);
      for (const auto& [state, chance] : starts_) {
        carry(next, waiting, chance, {.carried = 1, .decay = 1}, state, false, next,
              node(phase, state));
      }
      std::fill_n(&next.moments[waiting * width_], width_, TraceMoments{});
    }
    return next;
  }

  void leave(const Layer& now, std::size_t phase, Index state, const Pass& pass,
             Layer& next) const {
    const std::size_t clock = (phase == after_termination_ ? 0 : phase) + 1;
    for (const Move& move : moves_[state]) {
      Experience step{.from = {state},
                      .reward = move.reward,
                      .next = {move.next_state},
                      .terminated = move.terminated,
                      .truncated = clock == limit_,
                      .follows_termination = phase == after_termination_};
      const auto take = [&](double chance, std::size_t to) {
        TraceStep terms = pass.rule.step(step, move.pair, [&](Index s) { return pass.values[s]; });
        if (pass.absolute) {
          terms.error = std::abs(move.reward) + pass.values[state] + pass.values[move.next_state];
        }
        carry(now, node(phase, state), chance, terms, state, pass.absolute, next, to);
      };
      if (!step.ends()) {
        take(move.chance, node(limit_ ? clock : 0, move.next_state));
      } else if (step.terminated || !pass.reads_reset_state) {
        take(move.chance, node(step.terminated ? after_termination_ : 0, states_));
      } else {
        for (const auto& [resumed, chance] : starts_) {
          step.resumed = {resumed};
          take(move.chance * chance, node(0, resumed));
        }
      }
    }
  }

  void carry(const Layer& source, std::size_t from, double chance, const TraceStep& step,
             Index state, bool absolute, Layer& target, std::size_t to) const {
    const double mass = source.chances[from];
    const double a = step.carried;
    const double e = step.error;
    const std::span<const double> x = experiment_.features_of(state);
    const std::span<const double> onward = experiment_.features_of(step.target_state);
    target.chances[to] += chance * mass;
    for (std::size_t j = 0; j < width_; ++j) {
      const TraceMoments old = source.moments[from * width_ + j];
      const double slope = x[j] - step.target_slope * onward[j];
      const double c = step.fresh * (absolute ? std::abs(slope) : slope);
      // z' = a z + c, and S' = S + e z'.
      const double z = a * old.z + c * mass;
      const double zz = a * (a * old.zz + 2 * c * old.z) + c * c * mass;
      const double sz = a * old.sz + c * old.s;
      TraceMoments& sum = target.moments[to * width_ + j];
      sum.z += chance * step.decay * z;
      sum.zz += chance * step.decay * step.decay * zz;
      sum.s += chance * (old.s + e * z);
      sum.sz += chance * step.decay * (sz + e * zz);
      sum.ss += chance * (old.ss + e * (2 * sz + e * zz));
    }
  }

  const LinearExperiment& experiment_;
  std::size_t width_;
  Index states_;
  /// Empty if it cuts no episode of the run.
  std::optional<std::size_t> limit_;
  std::size_t after_termination_;
  std::vector<std::vector<Move>> moves_;
  std::size_t move_count_ = 0;
  std::vector<std::pair<Index, double>> starts_;
};

/// Whether the experiment plainly lacks what the fault acts on.
bool is_beside_the_point(const Fault& fault, const Experiment& run) {
  return ((fault.needs & trait::time_limit) != 0 && !run.time_limit) ||
         ((fault.parts & part::ratio) != 0 && !run.behaviour) ||
         ((fault.parts & part::trace) != 0 && run.lambda == 0);
}

}  // namespace

RowClaim linear_update_claim(const LinearExperiment& experiment) {
  const Experiment& run = experiment.run;
  const TraceRecursion recursion(experiment, experiment.acting());
  const auto steps = static_cast<double>(run.steps);
  const auto width = static_cast<double>(experiment.weights.size());
  if (steps * recursion.terms_per_step() * width > most_trace_work) {
    throw LimitError(
        "the moments of such rows are out of reach; take fewer --row-steps, a shorter --time-limit "
        "or fewer features");
  }

  // The recursion only adds and multiplies, so its error is at most the length of the longest chain
  // of roundings, times the unit, times the same recursion on absolute values.
  const std::vector<TraceMoments> sizes = recursion.totals(run, true);
  const double slack = 0x1p-51 * (steps + 1) * (2 * (recursion.terms_per_step() + width) + 64);
  const auto columns_of = [&](const Experiment& form) {
    std::vector<Hypothesis> columns;
    for (const TraceMoments& sum : recursion.totals(form, false)) {
      const TraceMoments& size = sizes[columns.size()];
      const double variance = std::max(0.0, sum.ss - sum.s * sum.s) + 4 * slack * size.ss;
      if (!std::isfinite(sum.ss + variance)) return std::vector<Hypothesis>();
      columns.push_back({sum.s / steps, std::sqrt(variance) / steps, slack * size.s / steps});
    }
    return columns;
  };

  RowClaim claim{.estimator = "linear-td", .expected = columns_of(run)};
  if (claim.expected.empty()) {
    throw DomainError(
        "the variance of such rows overflows; take fewer --row-steps, or smaller weights");
  }
  claim.arithmetic = {
      .roundings = steps,
      .cancelling_terms = (width + steps + 8) / 4,
      .input_size = std::sqrt(std::ranges::max(sizes, {}, &TraceMoments::ss).ss) / steps};
  std::vector<Experiment> forms;
  for (const Fault* fault : linear_td_faults()) {
    for (Experiment& form : with_fault(run, *fault)) {
      claim.forms.push_back({fault, claim.expected, to_double(form.discount), form.variation});
      forms.push_back(std::move(form));
    }
  }
  parallel_for(forms.size(), 1, [&](std::size_t k, std::size_t) {
    FaultPlan& plan = claim.forms[k];
    if (!is_beside_the_point(*plan.fault, run)) plan.columns = columns_of(forms[k]);
  });
  return claim;
}

}  // namespace rloracle
