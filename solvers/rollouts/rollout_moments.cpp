// A row is a sum over steps of terms that are linear in the step's advantage, given its cell of the
// lattice. The first and second moments of such sums obey a recursion from the last step back.

#include "rloracle/rollouts/rollout_moments.hpp"

#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/rollouts/advantage_lattice.hpp"
#include "rloracle/rules/rollouts.hpp"

namespace rloracle {
namespace {

/// Edges, over all steps and columns: about a second.
constexpr double most_rollout_moment_work = 2e7;
/// Ratios come from the difference of two logarithms in float32.
const Rational least_gap_to_edge = fraction(1, 100'000);

/// A double with a bound on its error. The bound is rounded too, by far less than the half that
/// `enclosure` adds.
struct Rounded {
  double value = 0;
  double error = 0;

  /// Covers one rounding to nearest, and underflow.
  static double ulp(double x) { return std::abs(x) * 0x1p-53 + 0x1p-500; }
  static Rounded of(const Enclosure& x) {
    const double value = to_double(x.midpoint());
    return {value, to_double(x.width()) + ulp(value)};
  }
  [[nodiscard]] Enclosure enclosure() const {
    if (!std::isfinite(value + 2 * error)) {
      throw LimitError("the moments of this update overflow a double; scale the rewards down");
    }
    return Enclosure(to_rational(value)).widened(to_rational(1.5 * error));
  }

  friend Rounded operator+(const Rounded& a, const Rounded& b) {
    const double sum = a.value + b.value;
    return {sum, a.error + b.error + ulp(sum)};
  }
  friend Rounded operator*(const Rounded& a, const Rounded& b) {
    const double product = a.value * b.value;
    return {product,
            (std::abs(a.value) + a.error) * b.error + std::abs(b.value) * a.error + ulp(product)};
  }
};

/// A step's term in a sum: slope × advantage + constant, for a gain and for a loss.
struct StepTerm {
  std::array<Rounded, 2> slope{};
  std::array<Rounded, 2> constant{};
};

/// Expectations over the futures in one cell, of the step's advantage A, of two sums X and Y from
/// this step on, and of the sum of A² from this step on.
struct FutureMoments {
  Rounded mass, a, aa, x, y, xa, ya, xy, squares;

  void add(const Rounded& weight, const FutureMoments& m) {
    *this = {mass + weight * m.mass, a + weight * m.a,   aa + weight * m.aa,
             x + weight * m.x,       y + weight * m.y,   xa + weight * m.xa,
             ya + weight * m.ya,     xy + weight * m.xy, squares + weight * m.squares};
  }
};

class RolloutSums {
 public:
  /// By pair, and last for a step without one.
  using Terms = std::vector<StepTerm>;

  RolloutSums(const Experiment& experiment, bool with_signs, std::size_t sums)
      : experiment_(experiment),
        chain_(experiment, rollout_steps(experiment)),
        lattice_(chain_, experiment, with_signs),
        fade_(Rounded::of(experiment.discount * experiment.lambda)) {
    const std::size_t edges = lattice_.layers.back().edges.size();
    if (double(edges) * double(rollout_steps(experiment)) * double(sums) >
        most_rollout_moment_work) {
      throw LimitError(fmt::format(
          "the variance would take {} transitions times {} steps times {} columns, and the limit "
          "is {:g}; lower --n, --rollouts or --time-limit, or give fewer columns",
          edges, rollout_steps(experiment), sums, most_rollout_moment_work));
    }
    for (const RolloutChain::Link& link : chain_.links) {
      links_.push_back(
          {Rounded::of(link.probability), Rounded::of(link.error), Rounded::of(link.last_error)});
    }
  }

  /// gain × (A - shift) where that is positive, loss × (A - shift) where not, plus the constant.
  [[nodiscard]] StepTerm term(const Rational& gain, const Rational& loss,
                              const Enclosure& constant = 0) const {
    const Rational& shift = experiment_.advantage_shift;
    return {{Rounded::of(gain), Rounded::of(loss)},
            {Rounded::of(constant - Rational(gain * shift)),
             Rounded::of(constant - Rational(loss * shift))}};
  }
  [[nodiscard]] Terms every_step(const StepTerm& term) const {
    return Terms(experiment_.mdp->pair_count() + 1,
                 term);  // NOLINT(modernize-return-braced-init-list)
  }

  /// Over the whole run. With `apart`, XY pairs only the steps of one rollout.
  [[nodiscard]] FutureMoments moments(const Terms& x, const Terms& y, bool apart) const {
    std::vector<FutureMoments> later(chain_.size(), {.mass = {1}});
    std::vector<FutureMoments> cells;
    for (std::size_t done = 0; done < rollout_steps(experiment_); ++done) {
      const std::size_t left = done % experiment_.lookahead + 1;
      if (left == 1 && apart) {
        for (FutureMoments& cell : later) cell.x = cell.y = {};
      }
      const AdvantageLattice::Layer& layer = lattice_.layers[lattice_.layer_number(left)];
      cells.assign(chain_.size() + layer.part_of.size(), {});
      for (const AdvantageLattice::Edge& edge : layer.edges) {
        const RolloutChain::Link& link = chain_.links[edge.link];
        const Numbers& numbers = links_[edge.link];
        const std::size_t pair = std::min<std::size_t>(link.pair, x.size() - 1);
        cells[edge.cell].add(
            numbers.probability,
            before(later[edge.later_cell], left == 1 ? numbers.last_error : numbers.error,
                   left > 1 && link.carries ? fade_ : Rounded{}, x[pair], y[pair], edge.is_loss));
      }
      for (std::size_t k = 0; k < layer.part_of.size(); ++k) {
        cells[layer.part_of[k]].add({1}, cells[chain_.size() + k]);
      }
      std::swap(cells, later);
    }
    FutureMoments total;
    for (Index node = 0; node < chain_.size(); ++node) {
      if (chain_.start[node] != 0) total.add(Rounded::of(chain_.start[node]), later[node]);
    }
    return total;
  }

 private:
  struct Numbers {
    Rounded probability, error, last_error;
  };

  /// One step earlier, where A = error + fade × the next advantage.
  static FutureMoments before(const FutureMoments& next, const Rounded& error, const Rounded& fade,
                              const StepTerm& x, const StepTerm& y, bool is_loss) {
    const Rounded& x_slope = x.slope[is_loss ? 1 : 0];
    const Rounded& y_slope = y.slope[is_loss ? 1 : 0];
    const Rounded& x_constant = x.constant[is_loss ? 1 : 0];
    const Rounded& y_constant = y.constant[is_loss ? 1 : 0];
    FutureMoments m{next.mass, error * next.mass + fade * next.a};
    m.aa = error * m.a + fade * (error * next.a + fade * next.aa);
    const Rounded later_ya = error * next.y + fade * next.ya;
    m.x = x_slope * m.a + x_constant * m.mass + next.x;
    m.y = y_slope * m.a + y_constant * m.mass + next.y;
    m.xa = x_slope * m.aa + x_constant * m.a + error * next.x + fade * next.xa;
    m.ya = y_slope * m.aa + y_constant * m.a + later_ya;
    m.xy = y_slope * m.xa + y_constant * m.x + x_slope * later_ya + x_constant * next.y + next.xy;
    m.squares = m.aa + next.squares;
    return m;
  }

  const Experiment& experiment_;
  RolloutChain chain_;
  AdvantageLattice lattice_;
  Rounded fade_;
  std::vector<Numbers> links_;
};

void require_clear_of_edges(const Experiment& experiment) {
  const std::vector<Rational> ratios = rollout_ratios(experiment);
  for (Index pair = 0; pair < ratios.size(); ++pair) {
    if (abs(abs(ratios[pair] - 1) - experiment.clip) >= least_gap_to_edge) continue;
    throw DomainError(fmt::format(
        "the ratio of {} is {:.8g}, at the edge of the clip, where the gradient jumps and rounding "
        "decides it; change --clip or --new-policy",
        experiment.mdp->describe_pair(pair), to_double(ratios[pair])));
  }
}

class RolloutColumns {
 public:
  RolloutColumns(const Experiment& experiment, std::size_t count)
      : experiment_(experiment),
        slopes_(experiment),
        sums_(experiment, slopes_.depend_on_signs(), count),
        bonus_(entropy_bonus(experiment, 80)),
        steps_(rollout_steps(experiment)) {}

  /// The mean and the variance.
  [[nodiscard]] std::pair<Enclosure, Enclosure> paired(Index column) const {
    const RolloutSums::Terms row = terms(column, [&](Index pair, const Rational& score) {
      return sums_.term(score * slopes_.of_gain[pair], score * slopes_.of_loss[pair],
                        bonus_.slope[column]);
    });
    const FutureMoments m = sums_.moments(row, row, false);
    const Enclosure mean = m.x.enclosure() / steps_;
    const Enclosure variance = m.xy.enclosure() / Rational(steps_ * steps_) - mean * mean;
    return {mean, {std::max<Rational>(variance.lower, 0), variance.upper}};
  }

  /// Each score meets the mean gain and the mean loss of its rollout. The row is at most the
  /// steepest weight times the mean |A|, plus the bonus, which bounds its variance.
  [[nodiscard]] std::pair<Enclosure, Enclosure> crossed(Index column) const {
    Rational steepest;
    const auto scores = [&](const std::vector<Rational>& slopes) {
      return terms(column, [&](Index pair, const Rational& score) {
        steepest = std::max<Rational>(steepest, abs(score * slopes[pair]));
        return sums_.term(0, 0, Rational(score * slopes[pair]));
      });
    };
    const FutureMoments gains =
        sums_.moments(scores(slopes_.of_gain), sums_.every_step(sums_.term(1, 0)), true);
    const FutureMoments losses =
        sums_.moments(scores(slopes_.of_loss), sums_.every_step(sums_.term(0, 1)), true);
    const RolloutSums::Terms bonuses = terms(
        column, [&](Index, const Rational&) { return sums_.term(0, 0, bonus_.slope[column]); });
    const Enclosure mean = ((gains.xy + losses.xy).enclosure() / Rational(experiment_.lookahead) +
                            sums_.moments(bonuses, bonuses, true).x.enclosure()) /
                           steps_;
    const double deviation =
        to_double(steepest) * (std::sqrt(to_double(gains.squares.enclosure().upper / steps_)) +
                               std::abs(to_double(experiment_.advantage_shift))) +
        to_double(bonus_.slope[column].magnitude());
    return {mean, {0, power(to_rational(deviation * (1 + 0x1p-40)), 2)}};
  }

 private:
  /// `make(pair, score)` for the pairs of the column's state, and 0 for the others.
  template <class Make>
  [[nodiscard]] RolloutSums::Terms terms(Index column, Make make) const {
    RolloutSums::Terms all = sums_.every_step({});
    for (const Index pair : experiment_.mdp->pairs(experiment_.mdp->state_of(column))) {
      all[pair] = make(pair, softmax_score(pair == column, learnt_policy(experiment_)[column]));
    }
    return all;
  }

  const Experiment& experiment_;
  ClipSlopes slopes_;
  RolloutSums sums_;
  EntropyBonus bonus_;
  Rational steps_;
};

}  // namespace

Moments rollout_moments(const Experiment& experiment) {
  require_clear_of_edges(experiment);
  const std::vector<Index> columns = experiment.columns_among(experiment.mdp->pair_count());
  const RolloutColumns rows(experiment, columns.size());
  Moments moments;
  for (const Index column : columns) {
    auto [mean, variance] = experiment.variation.has(fault::samples_cross_paired)
                                ? rows.crossed(column)
                                : rows.paired(column);
    moments.mean.push_back(std::move(mean));
    moments.variance.push_back(std::move(variance));
  }
  return moments;
}

// Dividing the advantages by σ turns the update as multiplying the entropy bonus by σ does.
Experiment with_normalised_advantages(Experiment experiment) {
  experiment.advantage_shift = 0;
  const RolloutSums sums(experiment, false, 1);
  const RolloutSums::Terms advantages = sums.every_step(sums.term(1, 1));
  const FutureMoments m = sums.moments(advantages, advantages, false);
  const auto steps = static_cast<double>(rollout_steps(experiment));
  const double mean = m.x.value / steps;
  experiment.advantage_shift = to_rational(mean);
  experiment.entropy *=
      to_rational(std::sqrt(std::max(m.squares.value / steps - mean * mean, 0.0)));
  return experiment;
}

}  // namespace rloracle
