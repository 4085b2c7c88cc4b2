#include "rloracle/sampling/table_samplers.hpp"

#include <algorithm>
#include <memory>

#include "rloracle/rules/linear_steps.hpp"
#include "rloracle/rules/updates.hpp"
#include "rloracle/sampling/alias_tables.hpp"

namespace rloracle {
namespace {

/// LinearSteps in floating point, each drawn with one random word.
template <class Real>
class StepDraws {
 public:
  using Range = AliasTables::Range;

  struct Drawn {
    Real reward;
    Index entry;
    /// The one entry that is read; that after the table, which holds 0, if none is.
    Index read;
    /// Of `terms_`, where several are.
    Range terms;
    /// Of the next node, as in a LinearRun; unset if the node is yet to be drawn.
    std::array<Range, 2> onward;
    Index next;
    bool restarts;
    /// 0 if the clock is reset, and otherwise all ones.
    Index clock_mask;
  };

  StepDraws(const Experiment& experiment, std::size_t entries)
      : discount(static_cast<Real>(to_double(experiment.discount))), table(entries + 1) {
    std::ranges::transform(experiment.table, table.begin(), [](const Rational& value) {
      return static_cast<Real>(to_double(value));
    });
  }

  Range add(const std::vector<LinearStep>& exact) {
    std::vector<Rational> chances;
    for (const LinearStep& step : exact) {
      chances.push_back(step.probability);
      Drawn drawn{.reward = static_cast<Real>(to_double(step.reward)),
                  .entry = step.entry,
                  .read = step.reads.size() == 1 ? step.reads[0].index
                                                 : static_cast<Index>(table.size() - 1),
                  .next = step.next,
                  .restarts = step.restarts,
                  .clock_mask = step.resets_clock ? 0 : ~Index{0}};
      if (step.reads.size() > 1) {
        drawn.terms = {static_cast<Index>(terms_.size()), static_cast<Index>(step.reads.size())};
        for (const Weighted& term : step.reads)
          terms_.emplace_back(term.index, to_double(term.weight));
      }
      steps.push_back(drawn);
    }
    return tables_.add(chances);
  }

  [[nodiscard]] const Drawn& draw(Range range, RandomStream& random) const {
    return steps[tables_.draw(range, random)];
  }

  /// Whether the step bootstraps is already settled in what it reads.
  template <bool Averages>
  [[nodiscard]] Step<Real> seen(const Drawn& step, const Real* values) const {
    Real next = values[step.read];
    for (Index k = 0; Averages && k < step.terms.count; ++k) {
      const auto& [entry, weight] = terms_[step.terms.first + k];
      next += weight * values[entry];
    }
    return {values[step.entry], step.reward, next};
  }

  Real discount;
  std::vector<Real> table;
  std::vector<Drawn> steps;

 private:
  AliasTables tables_;
  std::vector<std::pair<Index, Real>> terms_;
};

template <class Real>
class TableRuns {
 public:
  TableRuns(const Experiment& experiment, const LinearRun& run)
      : draws_(experiment, std::size_t{experiment.mdp->state_count()} * run.width),
        reported_(run.reported),
        steps_(experiment.steps),
        last_age_(static_cast<Index>(run.time_limit - 1)),
        step_size_(static_cast<Real>(to_double(experiment.step_size))) {
    std::vector<Onward> nodes;
    nodes.reserve(run.steps.size());
    for (const auto& steps : run.steps)
      nodes.push_back({draws_.add(steps[0]), draws_.add(steps[1])});
    for (const std::vector<Weighted>& restart : run.restarts) {
      std::vector<Rational> chances;
      for (const Weighted& node : restart) {
        chances.push_back(node.weight);
        first_nodes_.push_back(nodes[node.index]);
      }
      restarts_.push_back(restart_tables_.add(chances));
    }
    for (auto& step : draws_.steps) {
      step.onward = step.restarts ? first_nodes_[restarts_[step.next].first] : nodes[step.next];
      step.restarts = step.restarts && restarts_[step.next].count > 1;
    }
  }

  template <bool Averages, bool Blends>
  void run(RandomStream& random, std::vector<Real>& table, std::span<double> row) const {
    table = draws_.table;
    Real* values = table.data();
    const Real discount = draws_.discount;
    const Real size = step_size_;
    Index age = 0;
    AliasTables::Range range = restart(0, random)[last_age_ == 0 ? 1 : 0];
    for (std::size_t left = steps_; left > 0; --left) {
      const auto& drawn = draws_.draw(range, random);
      const Step<Real> step = draws_.template seen<Averages>(drawn, values);
      values[drawn.entry] = Blends ? (1 - size) * step.value + size * td_target(step, discount)
                                   : td_update(step, discount, size);
      age = (age + 1) & drawn.clock_mask;
      range =
          (drawn.restarts ? restart(drawn.next, random) : drawn.onward)[age == last_age_ ? 1 : 0];
    }
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = values[reported_[i]];
  }

 private:
  using Onward = std::array<AliasTables::Range, 2>;

  const Onward& restart(Index which, RandomStream& random) const {
    return first_nodes_[restart_tables_.draw(restarts_[which], random)];
  }

  StepDraws<Real> draws_;
  AliasTables restart_tables_;
  std::vector<AliasTables::Range> restarts_;
  std::vector<Onward> first_nodes_;
  std::vector<Index> reported_;
  std::size_t steps_;
  /// Without a time limit, an age that no run reaches.
  Index last_age_;
  Real step_size_;
};

template <class Real>
Sampler table_sampler_in(const Experiment& experiment, Bootstrap bootstrap) {
  using Runs = TableRuns<Real>;
  auto run = &Runs::template run<false, false>;
  if (bootstrap == Bootstrap::policy_mean) run = &Runs::template run<true, false>;
  if (experiment.coding.other_form) run = &Runs::template run<true, true>;
  return [run, runs = std::make_shared<const Runs>(experiment, linear_run(experiment, bootstrap)),
          table = std::vector<Real>()](RandomStream& random, std::span<double> row) mutable {
    ((*runs).*run)(random, table, row);
  };
}

template <class Real>
Sampler td_error_sampler_in(const Experiment& experiment, Bootstrap bootstrap, bool two_tables) {
  const Mdp& mdp = *experiment.mdp;
  const auto draws = std::make_shared<StepDraws<Real>>(
      experiment, std::size_t{mdp.state_count()} * mdp.actions().size() * (two_tables ? 2 : 1));
  std::vector<AliasTables::Range> columns;
  for (const auto& steps : frozen_steps(experiment, bootstrap, two_tables)) {
    columns.push_back(draws->add(steps));
  }
  return [draws, columns, other_form = experiment.coding.other_form](RandomStream& random,
                                                                     std::span<double> row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Step<Real> step =
          draws->template seen<true>(draws->draw(columns[i], random), draws->table.data());
      row[i] = other_form ? (step.reward - step.value) + draws->discount * step.next_value
                          : td_error(step, draws->discount);
    }
  };
}

}  // namespace

Sampler table_sampler(const Experiment& experiment, Bootstrap bootstrap) {
  return (experiment.coding.float32 ? table_sampler_in<float>
                                    : table_sampler_in<double>)(experiment, bootstrap);
}

Sampler td_error_sampler(const Experiment& experiment, Bootstrap bootstrap, bool two_tables) {
  return (experiment.coding.float32
              ? td_error_sampler_in<float>
              : td_error_sampler_in<double>)(experiment, bootstrap, two_tables);
}

}  // namespace rloracle
