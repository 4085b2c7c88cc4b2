// With x = (V / bound, 1), an arc applies x ← A x, so M(s) = E[x xᵀ 1{S = s}] obeys
// M'(z) = Σ p A M(s) Aᵀ over the arcs that lead to z. Termination leads to the start.
//
// Rounding errors. `bound` is chosen so that no row of any |A| sums to more than 1 + 1/T. In the
// norm Σ_s max_ij |M_ij(s)| a step then stretches by (1 + 1/T)² at most, all T steps by e² < 8, and
// M starts at norm 1. If no term meets more than k roundings of relative size u in all, the result
// is within 8 ((1 + u)^k - 1) < 16 k u, which leaves ample room for underflow.

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/moments/linear_update.hpp"
#include "rloracle/moments/moments.hpp"

namespace rloracle {
namespace {

template <unsigned Digits>
using LongFloat = boost::multiprecision::number<boost::multiprecision::gmp_float<Digits>,
                                                boost::multiprecision::et_off>;

/// Multiply-adds in doubles: about a minute.
constexpr double max_td0_work = 6e10;
constexpr double max_td0_entries = 3e7;

/// An arithmetic's relative error, 2^-bits, and its cost beside that of doubles.
template <class Real>
struct Arithmetic {
  static constexpr long bits = std::numeric_limits<Real>::digits - 2;
  static constexpr double cost = std::is_same_v<Real, double> ? 1 : 5;

  static Real from(const Rational& x) {
    const double head = to_double(x);
    return Real(head) + Real(to_double(x - to_rational(head)));
  }
  static Rational exact(const Real& x) {
    const auto head = static_cast<double>(x);
    return to_rational(head) + to_rational(static_cast<double>(x - head));
  }
};

template <unsigned Digits>
struct Arithmetic<LongFloat<Digits>> {
  static constexpr long bits = Digits * 33 / 10 - 4;
  static constexpr double cost = Digits * 2;

  static LongFloat<Digits> from(const Rational& x) {
    LongFloat<Digits> real;
    mpf_set_q(real.backend().data(), raw(x));
    return real;
  }
  static Rational exact(const LongFloat<Digits>& x) {
    Rational number;
    mpq_set_f(raw(number), x.backend().data());
    return number;
  }
};

template <>
struct Arithmetic<Rational> {
  static Rational from(const Rational& x) { return x; }
  static Rational exact(const Rational& x) { return x; }
};

std::size_t packed(std::size_t i, std::size_t j) {
  return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j);
}

/// The arcs from one state to one slot, with their updates' weighted sums and sums of products.
/// Slots number the states that are visited; the slot after them holds x's constant 1 and, as a
/// destination, the restart.
template <class Real>
struct Bundle {
  Index to = 0;
  /// The slots that the update reads.
  std::array<Index, 3> reads{};
  Real probability{};
  std::array<Real, 3> linear{};
  std::array<Real, 9> quadratic{};
};

class Td0Recursion {
 public:
  explicit Td0Recursion(const Experiment& experiment)
      : experiment_(experiment), restart_(restart_distribution(experiment)) {
    if (experiment.step_size < 0 || experiment.step_size > 1) {
      throw DomainError("the step size must be from 0 to 1");
    }
    const Chain chain = chain_from(experiment, support(restart_));
    slot_.resize(chain.size());
    for (Index state = 0; state < chain.size(); ++state) {
      if (chain[state].empty()) continue;
      slot_[state] = static_cast<Index>(visited_.size());
      visited_.push_back(state);
    }
    last_ = static_cast<Index>(visited_.size());
    if (std::pow(last_ + 1.0, 3) > max_td0_entries) refuse();
    choose_bound();
    std::size_t arrivals = 0;
    for (const Index state : visited_) {
      bundles_.push_back(bundle(state, chain[state]));
      arrivals += bundles_.back().size();
    }
    const auto steps = static_cast<double>(experiment.steps);
    work_ = steps * static_cast<double>(arrivals + 2 * last_) * (last_ + 8.0) * (last_ + 8.0) / 2;
    std::vector<long> terms(last_ + 1);
    for (const auto& from : bundles_) {
      for (const Bundle<Rational>& bundle : from) ++terms[bundle.to];
    }
    // A term may pass through the restart and then a state in one step.
    roundings_ = Rational(2 * std::ranges::max(terms) + 20) * (experiment.steps + 1) + last_;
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
      if (work_ * (500 + 100 * steps) > max_td0_work) refuse();
    } else if (work_ * Arithmetic<Real>::cost > max_td0_work) {
      refuse();
    }
    const std::vector<Real> total = second_moments<Real>();
    const auto entry = [&](Index i, Index j) {
      return Enclosure(Arithmetic<Real>::exact(total[packed(i, j)])).widened(error<Real>());
    };
    Moments moments;
    for (const Index state : experiment_.columns_among(experiment_.mdp->state_count())) {
      Enclosure mean = experiment_.entry(state);
      Enclosure variance;
      if (const std::optional<Index> i = slot_[state]) {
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
        "the moments of TD(0) on {} states after {} steps would take too long; use a smaller model "
        "or fewer steps, or judge a log with replay",
        last_, experiment_.steps));
  }

  template <class Real>
  [[nodiscard]] Rational error() const {
    if constexpr (std::is_same_v<Real, Rational>) {
      return 0;
    } else {
      // Conversions go through two doubles, which carry 100 bits and more.
      const long bits = std::is_floating_point_v<Real> ? std::min(Arithmetic<Real>::bits, 100L)
                                                       : Arithmetic<Real>::bits;
      return 16 * roundings_ * power(2, -bits);
    }
  }

  /// A row sums to at most 1 - a (1 - γ) + a |r| / bound. An entry that is never updated counts as
  /// part of the reward.
  void choose_bound() {
    const Rational initial = largest_magnitude(experiment_.table);
    Rational reward = largest_magnitude(experiment_.mdp->rewards().values());
    if (experiment_.variation.ignores_termination) reward += initial;
    Rational reach = experiment_.step_size * reward * experiment_.steps;
    if (experiment_.discount < 1) reach = std::min(reach, reward / (1 - experiment_.discount));
    bound_ = std::max(initial, reach);
    if (bound_ == 0) bound_ = 1;
  }

  [[nodiscard]] std::vector<Bundle<Rational>> bundle(Index state,
                                                     const std::vector<Arc>& arcs) const {
    std::map<std::pair<Index, Index>, Bundle<Rational>> merged;
    for (const Arc& arc : arcs) {
      LinearUpdate update = linear_update(experiment_, arc);
      if (!slot_[arc.next_state]) {
        update.constant += update.next * experiment_.entry(arc.next_state);
        update.next = 0;
      }
      const Index next = update.next == 0 ? last_ : *slot_[arc.next_state];
      const Index to = arc.terminated ? last_ : *slot_[arc.next_state];
      const std::array<Rational, 3> row = {update.own, update.next, update.constant / bound_};
      Bundle<Rational>& bundle = merged[{to, next}];
      bundle.to = to;
      bundle.reads = {*slot_[state], next, last_};
      bundle.probability += arc.probability;
      for (std::size_t k = 0; k < 3; ++k) bundle.linear[k] += arc.probability * row[k];
      for (std::size_t k = 0; k < 9; ++k) {
        bundle.quadratic[k] += arc.probability * row[k / 3] * row[k % 3];
      }
    }
    std::vector<Bundle<Rational>> bundles;
    bundles.reserve(merged.size());
    for (const auto& entry : merged) bundles.push_back(entry.second);
    return bundles;
  }

  template <class Real>
  static void add_multiple(std::vector<Real>& sum, const Real& factor, const std::vector<Real>& x) {
    for (std::size_t k = 0; k < x.size(); ++k) sum[k] += factor * x[k];
  }

  /// Adds what the arcs from one state carry to `next`, and empties `own`.
  template <class Real>
  void advance(Index from, const std::vector<Bundle<Real>>& bundles, std::vector<Real>& own,
               std::vector<std::vector<Real>>& next) const {
    for (const Bundle<Real>& bundle : bundles) {
      std::vector<Real>& target = next[bundle.to];
      const auto term = [&](std::size_t k, Index j) {
        return bundle.linear[k] * own[packed(bundle.reads[k], j)];
      };
      for (Index j = 0; j <= last_; ++j) {
        if (j != from) target[packed(from, j)] += term(0, j) + term(1, j) + term(2, j);
      }
      Real square{};
      for (std::size_t k = 0; k < 9; ++k) {
        square += bundle.quadratic[k] * own[packed(bundle.reads[k / 3], bundle.reads[k % 3])];
      }
      target[packed(from, from)] += square;
    }
    for (Index j = 0; j <= last_; ++j) own[packed(from, j)] = 0;
    for (const Bundle<Real>& bundle : bundles)
      add_multiple(next[bundle.to], bundle.probability, own);
    std::ranges::fill(own, Real(0));
  }

  /// Σ_s M(s) after the last step, as a packed triangle.
  template <class Real>
  [[nodiscard]] std::vector<Real> second_moments() const {
    const auto convert = Arithmetic<Real>::from;
    std::vector<std::vector<Bundle<Real>>> bundles(last_);
    std::vector<Real> restart;
    std::vector<Rational> x;
    for (Index i = 0; i < last_; ++i) {
      restart.push_back(convert(restart_[visited_[i]]));
      x.push_back(experiment_.entry(visited_[i]) / bound_);
      for (const Bundle<Rational>& exact : bundles_[i]) {
        Bundle<Real> bundle{exact.to, exact.reads, convert(exact.probability)};
        std::ranges::transform(exact.linear, bundle.linear.begin(), convert);
        std::ranges::transform(exact.quadratic, bundle.quadratic.begin(), convert);
        bundles[i].push_back(bundle);
      }
    }
    x.emplace_back(1);
    std::vector now(last_ + 1, std::vector<Real>(packed(last_, last_) + 1));
    auto next = now;
    for (Index i = 0; i <= last_; ++i) {
      for (Index j = 0; j <= i; ++j) now[last_][packed(i, j)] = convert(x[i] * x[j]);
    }
    for (std::size_t step = 0; step < experiment_.steps; ++step) {
      for (Index i = 0; i < last_; ++i) {
        if (restart[i] != 0) add_multiple(now[i], restart[i], now[last_]);
        advance(i, bundles[i], now[i], next);
      }
      std::ranges::fill(now[last_], Real(0));
      std::swap(now, next);
      if (step % 64 == 0) {
        report_progress("moments of TD(0)", static_cast<double>(step),
                        static_cast<double>(experiment_.steps));
      }
    }
    for (Index i = 0; i < last_; ++i) add_multiple(now[last_], Real(1), now[i]);
    return now[last_];
  }

  const Experiment& experiment_;
  StateDistribution restart_;
  std::vector<std::optional<Index>> slot_;
  std::vector<Index> visited_;
  Index last_ = 0;
  std::vector<std::vector<Bundle<Rational>>> bundles_;
  Rational bound_;
  Rational roundings_;
  double work_ = 0;
};

/// Whether the widths are lost beside the rows' noise, or beside the rounding of float32.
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
  return mean_width <= size * power(2, -20) &&
         variance_width <= variance / 16 + size * size * power(2, -24);
}

}  // namespace

Moments td0_moments(const Experiment& experiment, const Accuracy& accuracy) {
  const Td0Recursion recursion(experiment);
  if (recursion.radius<double>() <= accuracy.radius()) return recursion.run<double>();
  if (recursion.radius<LongFloat<56>>() <= accuracy.radius()) return recursion.run<LongFloat<56>>();
  if (recursion.radius<LongFloat<150>>() <= accuracy.radius()) {
    return recursion.run<LongFloat<150>>();
  }
  return recursion.run<Rational>();
}

Moments coarse_td0_moments(const Experiment& experiment) {
  const Td0Recursion recursion(experiment);
  Moments moments = recursion.run<double>();
  if (!narrow_enough(moments)) moments = recursion.run<long double>();
  return narrow_enough(moments) ? moments : recursion.run<LongFloat<56>>();
}

}  // namespace rloracle
