// Backwards, each cell of the lattice gets its mass and its share of the mean advantage. Forwards,
// each step of a rollout gets its distribution over nodes. Their products give the means.

#include "rloracle/rollouts/step_means.hpp"

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/rollouts/advantage_lattice.hpp"
#include "rloracle/rules/rollouts.hpp"
#include "rloracle/rules/tabular_learner.hpp"

namespace rloracle {
namespace {

constexpr long longest_exact_bits = 2000;
/// Transitions times steps, where each step counts for some more: a few seconds.
constexpr double most_step_mean_work = 1e7;
constexpr std::size_t work_of_a_step = 100;

/// Terms in any order, for a matrix.
class LooseMatrix {
 public:
  LooseMatrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(Index(columns)) {}

  void add(std::size_t row, std::size_t column, const Rational& value) {
    if (value != 0) rows_[row][Index(column)] += value;
  }
  [[nodiscard]] SparseMatrix build() const {
    MatrixBuilder builder(columns_);
    for (const auto& row : rows_) {
      for (const auto& [column, value] : row) {
        if (value != 0) builder.add(column, value);
      }
      builder.end_row();
    }
    return std::move(builder).build();
  }

 private:
  std::vector<std::map<Index, Rational>> rows_;
  Index columns_;
};

class StepMeanSolver {
 public:
  StepMeanSolver(const Experiment& experiment, bool with_signs, long bits)
      : experiment_(experiment),
        bits_(bits),
        chain_(experiment,
               experiment.rollouts ? std::optional(rollout_steps(experiment)) : std::nullopt),
        lattice_(chain_, experiment, with_signs) {
    const std::size_t edges = lattice_.layers.back().edges.size();
    if (double(edges + work_of_a_step) * double(rollout_steps(experiment)) > most_step_mean_work) {
      throw LimitError(fmt::format(
          "{} steps of {} transitions are too many; lower --n, --rollouts or --time-limit",
          rollout_steps(experiment), edges));
    }
    for (std::size_t k = 0; k < chain_.links.size(); ++k) {
      const RolloutChain::Link& link = chain_.links[k];
      if (k == 0 || link.from != nodes_.back() || link.pair != chain_.links[k - 1].pair) {
        nodes_.insert(nodes_.end(), kinds, link.from);
        pairs_.push_back(link.pair);
      }
      choice_of_.push_back(pairs_.size() - 1);
      unit_ = std::max({unit_, abs(link.error), abs(link.last_error)});
    }
    unit_ = power(2, magnitude_bits(unit_ * experiment.lookahead));
  }

  [[nodiscard]] StepMeans means() const {
    const std::size_t length = experiment_.lookahead;
    const std::size_t pair_count = experiment_.mdp->pair_count();
    LooseMatrix moves(chain_.size(), chain_.size());
    for (const auto& link : chain_.links) moves.add(link.to, link.from, link.probability);
    const SparseMatrix forward = moves.build();
    LooseMatrix merges(kinds * pair_count, nodes_.size());
    const Rational share = fraction(1, rollout_steps(experiment_));
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
      const Index pair = pairs_[k / kinds];
      if (pair != no_index) merges.add(k % kinds * pair_count + pair, k, share);
    }

    const std::vector<EnclosureVector> tables = choice_tables();
    Spread here = beginnings(forward);
    EnclosureVector total(nodes_.size());
    for (std::size_t left = length; left > 0; --left) {
      total = kept(total + gather(here.shares, nodes_) * tables[std::min(left, tables.size()) - 1]);
      here = moved(forward, here);
      report_progress("rollout steps", double(length - left), double(length));
    }
    std::vector<Enclosure> all = apply(merges.build(), total).enclosures();
    if (here.drift != 0) widen(all, tables, here.drift * share * length);
    const auto part = [&](std::size_t kind) {
      const auto first = all.begin() + static_cast<long>(kind * pair_count);
      return std::vector<Enclosure>(first, first + static_cast<long>(pair_count));
    };
    return {part(0), part(1), part(2)};
  }

 private:
  /// A choice, which is a node with a pair, has an entry for its chance, its gains and its losses.
  static constexpr std::size_t kinds = 3;

  [[nodiscard]] EnclosureVector kept(EnclosureVector x) const {
    const bool is_long = std::ranges::any_of(x.scales(), [&](const Scale& scale) {
      return scale.radius != 0 || bit_length(scale.denominator) > longest_exact_bits;
    });
    return is_long ? shortened(std::move(x), Accuracy{bits_}) : std::move(x);
  }

  /// Exact numbers by node, whose errors sum to `drift` at most. A step of the chain cannot raise
  /// that sum, whereas it can raise the largest error many times over.
  struct Spread {
    EnclosureVector shares;
    Rational drift;
  };

  [[nodiscard]] static Spread spread(const EnclosureVector& x, const Rational& drift) {
    return {centres(x), drift + x.radius() * x.size()};
  }
  [[nodiscard]] Spread moved(const SparseMatrix& forward, const Spread& here) const {
    const EnclosureVector next = apply(forward, here.shares);
    return spread(here.drift == 0 ? kept(next) : shortened(next, Accuracy{bits_}), here.drift);
  }

  /// By what the drift can do to each mean, unless that is 0 wherever a rollout begins.
  void widen(std::vector<Enclosure>& means, const std::vector<EnclosureVector>& tables,
             const Rational& drift) const {
    Rational largest;
    std::vector<bool> moves(means.size());
    for (const EnclosureVector& table : tables) {
      largest = std::max(largest, table.magnitude());
      for (Index k = 0; k < table.size(); ++k) {
        if (pairs_[k / kinds] == no_index || is_exactly_zero(table, k)) continue;
        moves[k % kinds * experiment_.mdp->pair_count() + pairs_[k / kinds]] = true;
      }
    }
    for (std::size_t k = 0; k < means.size(); ++k) {
      if (moves[k]) means[k] = means[k].widened(drift * largest).rounded_outward(bits_);
    }
  }

  /// By node: how many of the rollouts begin there.
  [[nodiscard]] Spread beginnings(const SparseMatrix& forward) const {
    if (!experiment_.rollouts) {
      return spread(kept(chain_.steady_beginnings(experiment_.lookahead, bits_ / 3)), 0);
    }
    Spread here{over_one_denominator(chain_.start)};
    EnclosureVector total = here.shares;
    for (std::size_t t = 1; t <= rollout_steps(experiment_) - experiment_.lookahead; ++t) {
      here = moved(forward, here);
      if (t % experiment_.lookahead == 0) total = kept(total + here.shares);
    }
    return spread(total, here.drift * *experiment_.rollouts);
  }

  /// From the mass and the advantage of each later cell, which alternate: those of this layer's
  /// cells, and the entries of the choices.
  [[nodiscard]] std::pair<SparseMatrix, SparseMatrix> layer_matrices(std::size_t number) const {
    const AdvantageLattice::Layer& layer = lattice_.layers[number];
    const std::size_t later =
        2 * (chain_.size() + (number == 0 ? 0 : lattice_.layers[number - 1].part_of.size()));
    LooseMatrix cells(2 * (chain_.size() + layer.part_of.size()), later);
    LooseMatrix choices(nodes_.size(), later);
    const Rational fade = experiment_.discount * experiment_.lambda;
    for (const AdvantageLattice::Edge& edge : layer.edges) {
      const RolloutChain::Link& link = chain_.links[edge.link];
      const std::size_t mass = 2 * std::size_t{edge.later_cell};
      const Rational own = link.probability * (number == 0 ? link.last_error : link.error) / unit_;
      const Rational carried = number > 0 && link.carries ? link.probability * fade : Rational(0);
      const auto add_advantage = [&](LooseMatrix& matrix, std::size_t row) {
        matrix.add(row, mass, own);
        matrix.add(row, mass + 1, carried);
      };
      const std::size_t choice = kinds * choice_of_[edge.link];
      choices.add(choice, mass, link.probability / unit_);
      add_advantage(choices, choice + (edge.is_loss ? 2 : 1));
      cells.add(2 * std::size_t{edge.cell}, mass, link.probability);
      add_advantage(cells, 2 * std::size_t{edge.cell} + 1);
      if (edge.cell != link.from) cells.add(2 * std::size_t{link.from}, mass, link.probability);
    }
    return {cells.build(), choices.build()};
  }

  /// The choices' entries, by the steps left, from 1 on. The last table serves from there on.
  [[nodiscard]] std::vector<EnclosureVector> choice_tables() const {
    std::vector<Rational> at_end(2 * std::size_t{chain_.size()});
    for (std::size_t k = 0; k < at_end.size(); k += 2) at_end[k] = unit_;
    EnclosureVector later(at_end);
    // No advantage looks past the end of its episode.
    const bool is_cut = experiment_.time_limit &&
                        !experiment_.variation.has(fault::autoreset_dummy_step) &&
                        !reads_later_episodes(experiment_.variation);
    const std::size_t count = is_cut ? std::min(experiment_.lookahead, *experiment_.time_limit + 1)
                                     : experiment_.lookahead;
    std::vector<EnclosureVector> tables;
    std::optional<std::pair<SparseMatrix, SparseMatrix>> matrices;
    while (tables.size() < count) {
      if (tables.size() < lattice_.layers.size()) matrices = layer_matrices(tables.size());
      tables.push_back(apply(matrices->second, later));
      later = kept(apply(matrices->first, later));
    }
    return tables;
  }

  const Experiment& experiment_;
  long bits_;
  RolloutChain chain_;
  AdvantageLattice lattice_;
  /// What a mass of 1 is stored as. It is so large that a step stretches errors by 1 + 1/n at most.
  Rational unit_ = 1;
  /// By entry of a choice, by choice, and by link.
  std::vector<Index> nodes_;
  std::vector<Index> pairs_;
  std::vector<std::size_t> choice_of_;
};

}  // namespace

StepMeans step_means(const Experiment& experiment, bool with_signs, long bits) {
  return StepMeanSolver(experiment, with_signs, bits).means();
}

}  // namespace rloracle
