// With x = (table / bound, 1), a step applies x ← A x. A cell c is a node of the run with the age
// of its episode, and M(c) = E[x xᵀ 1{in c}] obeys M'(z) = Σ p A M(c) Aᵀ over the steps that lead
// to z.
//
// Rounding errors. `bound` is chosen so that no row of any |A| sums to more than 1 + 1/T. In the
// norm Σ_c max_ij |M_ij(c)| a step then stretches by (1 + 1/T)² at most, all T steps by e² < 8, and
// M starts at norm 1. If no term meets more than k roundings of relative size u in all, the result
// is within 8 ((1 + u)^k - 1) < 16 k u, which leaves ample room for underflow. In fixed point
// with unit u, a product is off by 4u, and by 8u for its rounded weight; so n products that feed
// one entry, over all cells and steps, put the result within 96 n u.

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <type_traits>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/moments/linear_update.hpp"
#include "rloracle/moments/moments.hpp"
#include "rloracle/moments/table_arithmetic.hpp"
#include "rloracle/rules/linear_steps.hpp"

namespace rloracle {
namespace {

/// Multiply-adds in doubles: about a minute.
constexpr double max_table_work = 6e10;
constexpr double max_table_entries = 3e7;

std::size_t packed(std::size_t i, std::size_t j) {
  return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j);
}

/// The steps from one node that agree in all but their rewards, with their updates' weighted sums
/// and sums of products. Slots number the entries that are ever updated; the slot after them holds
/// x's constant 1.
template <class Real>
struct Bundle {
  /// A node or, if `restarts`, a restart.
  Index next = 0;
  bool restarts = false;
  bool resets_clock = false;
  /// The slots that the update reads. The first is the one that it writes.
  std::vector<Index> reads;
  Real probability{};
  std::vector<Real> linear;
  std::vector<Real> quadratic;
};

/// As LinearRun::steps, and ordered by the slot that they write.
template <class Real>
using Bundles = std::vector<std::array<std::vector<Bundle<Real>>, 2>>;

/// M for one cell, as a packed triangle that zeros pad to whole blocks.
template <class Real>
struct MomentCell {
  static constexpr std::size_t block = 4;

  std::vector<Real> entries;
  /// Otherwise all entries are 0.
  bool reached = false;

  void add_multiple(const Real& factor, const MomentCell& other) {
    if constexpr (std::is_same_v<Real, double>) {
      // Loading a block before storing it lets the compiler use vector instructions.
      const double weight = factor;
      for (std::size_t k = 0; k < entries.size(); k += block) {
        double* own = &entries[k];
        const double* more = &other.entries[k];
        const std::array sums = {own[0] + weight * more[0], own[1] + weight * more[1],
                                 own[2] + weight * more[2], own[3] + weight * more[3]};
        std::tie(own[0], own[1], own[2], own[3]) = std::tuple_cat(sums);
      }
    } else {
      for (std::size_t k = 0; k < entries.size(); ++k) {
        multiply_add(entries[k], factor, other.entries[k]);
      }
    }
    reached = true;
  }
  void clear() {
    std::ranges::fill(entries, Real(0));
    reached = false;
  }
};

class TableRecursion {
 public:
  TableRecursion(const Experiment& experiment, Bootstrap bootstrap)
      : experiment_(experiment),
        run_(linear_run(experiment, bootstrap)),
        ages_(std::max<std::size_t>(run_.time_limit, 1)),
        slot_(std::size_t{experiment.mdp->state_count()} * run_.width) {
    for (const auto& steps : run_.steps) {
      for (const LinearStep& step : steps[0]) {
        if (slot_[step.entry]) continue;
        slot_[step.entry] = last_++;
        updated_.push_back(step.entry);
      }
    }
    const auto ages = static_cast<double>(ages_);
    if (ages * static_cast<double>(run_.steps.size()) * std::pow(last_ + 1.0, 2) >
        max_table_entries)
      refuse();
    for (Index i = 0; i <= last_; ++i) {
      for (Index j = 0; j <= last_; ++j) places_.push_back(static_cast<Index>(packed(i, j)));
    }
    choose_bound();
    std::size_t count = 0;
    std::size_t widest = 0;
    std::map<std::pair<bool, Index>, std::size_t> arrivals;
    for (const auto& steps : run_.steps) {
      bundles_.push_back({bundle(steps[0]), bundle(steps[1])});
      count += std::max(bundles_.back()[0].size(), bundles_.back()[1].size()) + 2;
      for (const auto& list : bundles_.back()) {
        for (const Bundle<Rational>& one : list) {
          // A step that is cut has one age; another that resets the clock arrives from every age.
          const bool is_cut = &list == &bundles_.back()[1];
          arrivals[{one.restarts, one.next}] += one.resets_clock && !is_cut ? ages_ : 1;
          widest = std::max(widest, one.quadratic.size());
        }
      }
    }
    work_ = static_cast<double>(experiment.steps) * ages * static_cast<double>(count) *
            (std::pow(last_ + 8.0, 2) / 2 + std::sqrt(widest) * last_);
    // A term may pass through a restart and then a node in one step.
    const std::size_t terms = std::ranges::max(arrivals | std::views::values);
    roundings_ =
        Rational(2 * terms + widest + 12) * (experiment.steps + 1) + ages_ * run_.steps.size();
    std::size_t products = ages_ * count * widest;
    for (const std::vector<Weighted>& restart : run_.restarts) products += restart.size();
    products_ = Rational(products) * (experiment.steps + 1);
  }

  /// A bound on every half-width.
  template <class Real>
  [[nodiscard]] Rational radius() const {
    return 4 * error<Real>() * std::max(bound_, Rational(bound_ * bound_));
  }

  template <class Real>
  [[nodiscard]] Moments run() const {
    if constexpr (std::is_same_v<Real, Rational>) {
      const auto steps = static_cast<double>(experiment_.steps);
      if (work_ * (500 + 100 * steps) > max_table_work) refuse();
    } else if (work_ * Arithmetic<Real>::cost > max_table_work) {
      refuse();
    }
    const std::vector<Real> total = second_moments<Real>();
    const auto entry = [&](Index i, Index j) {
      return Enclosure(Arithmetic<Real>::exact(total[packed(i, j)])).widened(error<Real>());
    };
    Moments moments;
    for (const Index reported : run_.reported) {
      Enclosure mean = experiment_.entry(reported);
      Enclosure variance;
      if (const std::optional<Index> i = slot_[reported]) {
        mean = entry(*i, last_) * bound_;
        variance = entry(*i, *i) * Rational(bound_ * bound_) - mean * mean;
        variance.lower = std::max(variance.lower, Rational(0));
      }
      moments.mean.push_back(mean);
      moments.variance.push_back(variance);
    }
    return moments;
  }

 private:
  [[noreturn]] void refuse() const {
    throw LimitError(fmt::format(
        "the moments of a table of {} entries after {} steps would take too long; use a smaller "
        "model, fewer steps or a shorter time limit, or judge a log with replay",
        last_, experiment_.steps));
  }

  template <class Real>
  [[nodiscard]] Rational error() const {
    if constexpr (std::is_same_v<Real, Rational>) {
      return 0;
    } else if constexpr (requires { Real::limb_bits; }) {
      return 96 * products_ * power(2, -Real::bits);
    } else {
      // Conversions go through two doubles, which carry 100 bits and more.
      const long bits = std::is_floating_point_v<Real> ? std::min(Arithmetic<Real>::bits, 100L)
                                                       : Arithmetic<Real>::bits;
      return 16 * roundings_ * power(2, -bits);
    }
  }

  /// A row sums to at most 1 - a (1 - γ) + a |r| / bound, as no initial entry exceeds the bound.
  void choose_bound() {
    const Rational initial = largest_magnitude(experiment_.table);
    const Rational reward = largest_magnitude(experiment_.mdp->rewards().values());
    Rational reach = experiment_.step_size * reward * experiment_.steps;
    if (experiment_.discount < 1) reach = std::min(reach, reward / (1 - experiment_.discount));
    bound_ = std::max(initial, reach);
    if (bound_ == 0) bound_ = 1;
  }

  [[nodiscard]] std::vector<Bundle<Rational>> bundle(const std::vector<LinearStep>& steps) const {
    std::map<std::tuple<std::vector<Index>, Index, bool, bool>, Bundle<Rational>> merged;
    for (const LinearStep& step : steps) {
      const LinearUpdate update = linear_update(experiment_, step.reward);
      std::vector<Index> reads = {*slot_[step.entry], last_};
      std::vector<Rational> row = {update.own, update.constant / bound_};
      for (const Weighted& read : step.reads) {
        if (slot_[read.index]) {
          reads.push_back(*slot_[read.index]);
          row.emplace_back(update.next * read.weight);
        } else {
          row[1] += update.next * read.weight * experiment_.entry(read.index) / bound_;
        }
      }
      const std::size_t size = row.size();
      Bundle<Rational>& sum = merged[{reads, step.next, step.restarts, step.resets_clock}];
      if (sum.reads.empty()) {
        sum = {step.next,
               step.restarts,
               step.resets_clock,
               reads,
               0,
               std::vector<Rational>(size),
               std::vector<Rational>(size * size)};
      }
      sum.probability += step.probability;
      for (std::size_t k = 0; k < size; ++k) {
        const Rational weighted = step.probability * row[k];
        sum.linear[k] += weighted;
        for (std::size_t j = 0; j < size; ++j) sum.quadratic[k * size + j] += weighted * row[j];
      }
    }
    std::vector<Bundle<Rational>> bundles;
    bundles.reserve(merged.size());
    for (auto& entry : merged) bundles.push_back(std::move(entry.second));
    return bundles;
  }

  template <class Real>
  [[nodiscard]] Bundles<Real> converted_bundles() const {
    const auto convert = Arithmetic<Real>::from;
    Bundles<Real> bundles(bundles_.size());
    for (std::size_t k = 0; k < 2 * bundles.size(); ++k) {
      for (const Bundle<Rational>& exact : bundles_[k / 2][k % 2]) {
        Bundle<Real> one{exact.next, exact.restarts, exact.resets_clock, exact.reads,
                         convert(exact.probability)};
        std::ranges::transform(exact.linear, std::back_inserter(one.linear), convert);
        std::ranges::transform(exact.quadratic, std::back_inserter(one.quadratic), convert);
        bundles[k / 2][k % 2].push_back(std::move(one));
      }
    }
    return bundles;
  }

  /// Cells go by age and then by node; the restarts come last.
  [[nodiscard]] std::size_t first_restart() const { return ages_ * run_.steps.size(); }
  template <class Real>
  [[nodiscard]] std::size_t destination(const Bundle<Real>& bundle, std::size_t age) const {
    if (bundle.restarts) return first_restart() + bundle.next;
    const bool ages = run_.time_limit > 0 && !bundle.resets_clock;
    return (ages ? age + 1 : 0) * run_.steps.size() + bundle.next;
  }

  /// Where a row's entries lie in a packed triangle.
  [[nodiscard]] const Index* places_of(Index row) const {
    return &places_[std::size_t{row} * (last_ + 1)];
  }

  /// Adds the row and the column of p A M Aᵀ that the update changes. `sums` is room for a row.
  template <class Real>
  void add_written(const Bundle<Real>& bundle, const std::vector<Real>& own,
                   std::vector<Real>& sums, std::vector<Real>& target) const {
    const std::vector<Index>& reads = bundle.reads;
    const Real zero{};
    std::ranges::fill(sums, zero);
    for (std::size_t k = 0; k < reads.size(); ++k) {
      const Index* places = places_of(reads[k]);
      const Real& weight = bundle.linear[k];
      for (std::size_t j = 0; j < sums.size(); ++j) multiply_add(sums[j], weight, own[places[j]]);
    }
    Real& square = sums[reads[0]] = zero;
    auto weight = bundle.quadratic.begin();
    for (const Index i : reads) {
      for (const Index j : reads) multiply_add(square, *weight++, own[places_of(i)[j]]);
    }
    const Index* written = places_of(reads[0]);
    for (std::size_t j = 0; j < sums.size(); ++j) target[written[j]] += sums[j];
  }

  /// Adds what the steps from one cell carry to `next`, and empties `own`. `row` is room for a row.
  template <class Real>
  void advance(const std::vector<Bundle<Real>>& bundles, std::size_t age, MomentCell<Real>& own,
               std::vector<Real>& row, std::vector<MomentCell<Real>>& next) const {
    for (const Bundle<Real>& bundle : bundles) {
      add_written(bundle, own.entries, row, next[destination(bundle, age)].entries);
    }
    std::ranges::fill(row, Real(0));
    for (auto bundle = bundles.begin(); bundle != bundles.end();) {
      const Index written = bundle->reads[0];
      const auto exchange_row = [&, places = places_of(written)] {
        for (std::size_t j = 0; j < row.size(); ++j)
          std::ranges::swap(row[j], own.entries[places[j]]);
      };
      exchange_row();
      for (; bundle != bundles.end() && bundle->reads[0] == written; ++bundle) {
        next[destination(*bundle, age)].add_multiple(bundle->probability, own);
      }
      if (bundle != bundles.end()) exchange_row();
    }
    own.clear();
  }

  /// Σ_c M(c) after the last step, as a packed triangle.
  template <class Real>
  [[nodiscard]] std::vector<Real> second_moments() const {
    const auto convert = Arithmetic<Real>::from;
    const Bundles<Real> bundles = converted_bundles<Real>();
    std::vector<std::vector<Real>> restarts;
    for (const std::vector<Weighted>& restart : run_.restarts) {
      std::ranges::transform(restart, std::back_inserter(restarts.emplace_back()), convert,
                             &Weighted::weight);
    }
    constexpr std::size_t block = MomentCell<Real>::block;
    MomentCell<Real> total{std::vector<Real>((packed(last_, last_) / block + 1) * block)};
    std::vector now(first_restart() + restarts.size(), total);
    auto next = now;
    std::vector<Rational> x(last_ + 1, 1);
    for (Index i = 0; i < last_; ++i) x[i] = experiment_.entry(updated_[i]) / bound_;
    for (Index i = 0; i <= last_; ++i) {
      for (Index j = 0; j <= i; ++j)
        now[first_restart()].entries[packed(i, j)] = convert(x[i] * x[j]);
    }
    std::vector<Real> row(last_ + 1);
    for (std::size_t step = 0; step < experiment_.steps; ++step) {
      for (std::size_t r = 0; r < restarts.size(); ++r) {
        for (std::size_t k = 0; k < restarts[r].size(); ++k) {
          now[run_.restarts[r][k].index].add_multiple(restarts[r][k], now[first_restart() + r]);
        }
        now[first_restart() + r].clear();
      }
      for (std::size_t cell = 0; cell < first_restart(); ++cell) {
        if (!now[cell].reached) continue;
        const std::size_t age = cell / bundles.size();
        advance(bundles[cell % bundles.size()][age + 1 == run_.time_limit ? 1 : 0], age, now[cell],
                row, next);
      }
      std::swap(now, next);
      if (step % 64 == 0) {
        report_progress("moments of the table", static_cast<double>(step),
                        static_cast<double>(experiment_.steps));
      }
    }
    for (const MomentCell<Real>& cell : now) total.add_multiple(Real(1), cell);
    return total.entries;
  }

  const Experiment& experiment_;
  LinearRun run_;
  std::size_t ages_;
  /// By entry, and the entries by slot.
  std::vector<std::optional<Index>> slot_;
  std::vector<Index> updated_;
  Index last_ = 0;
  std::vector<Index> places_;
  Bundles<Rational> bundles_;
  Rational bound_;
  Rational roundings_;
  Rational products_;
  double work_ = 0;
};

/// Whether the widths are lost beside the rows' noise, or beside the allowance for float32.
bool narrow_enough(const Moments& moments) {
  Rational variance;
  Rational size;
  Rational variance_width;
  Rational mean_width;
  for (std::size_t i = 0; i < moments.mean.size(); ++i) {
    variance = std::max(variance, moments.variance[i].lower);
    size = std::max(size, moments.mean[i].magnitude());
    variance_width = std::max(variance_width, moments.variance[i].width());
    mean_width = std::max(mean_width, moments.mean[i].width());
  }
  return mean_width <= size * power(2, -16) &&
         variance_width <= variance / 16 + size * size * power(2, -24);
}

}  // namespace

Moments table_moments(const Experiment& experiment, Bootstrap bootstrap, const Accuracy& accuracy) {
  const TableRecursion recursion(experiment, bootstrap);
  if (recursion.radius<double>() <= accuracy.radius()) return recursion.run<double>();
  if (recursion.radius<FixedPoint<2>>() <= accuracy.radius()) return recursion.run<FixedPoint<2>>();
  if (recursion.radius<FixedPoint<3>>() <= accuracy.radius()) return recursion.run<FixedPoint<3>>();
  if (recursion.radius<LongFloat<150>>() <= accuracy.radius()) {
    return recursion.run<LongFloat<150>>();
  }
  return recursion.run<Rational>();
}

Moments coarse_table_moments(const Experiment& experiment, Bootstrap bootstrap) {
  const TableRecursion recursion(experiment, bootstrap);
  Moments moments = recursion.run<double>();
  if (!narrow_enough(moments)) moments = recursion.run<long double>();
  return narrow_enough(moments) ? moments : recursion.run<LongFloat<56>>();
}

}  // namespace rloracle
