#include "rloracle/approximation/linear_values.hpp"

#include <cmath>
#include <map>

#include "rloracle/approximation/stability.hpp"
#include "rloracle/approximation/td_system.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/linear/solve.hpp"
#include "rloracle/values/evaluation.hpp"

namespace rloracle::approximation {
namespace {

/// Fractions are given if the engine's are this short, in bits over all states, and those of A, in
/// bits over all entries. Where rounding cannot settle a sign, they may be `stretch` times longer.
constexpr double short_fractions = 1e5;
constexpr double stretch = 30;
/// The same for each of the weights after many steps.
constexpr long short_weight_bits = 2048;
constexpr long largest_weight_bits = 33'220;  // 10^10000
constexpr int precision_rounds = 4;

template <class Entry>
Vector<Entry> at_pivots(const Vector<Entry>& x, const Echelon<Rational>& span) {
  Vector<Entry> result;
  result.reserve(span.pivots.size());
  for (const std::size_t pivot : span.pivots) result.push_back(x[pivot]);
  return result;
}

/// The C of R' C R.
Matrix<Enclosure> core_of(const WeightEquations& equations) {
  Matrix<Enclosure> core = at_pivots(equations.matrix, equations.span);
  for (Vector<Enclosure>& row : core) row = at_pivots(row, equations.span);
  return core;
}

/// Of their common denominator, and the longest numerator; the entries are exact.
long bits_of(const Matrix<Enclosure>& entries) {
  Integer common = 1;
  long longest = 0;
  for (const Vector<Enclosure>& row : entries) {
    for (const Enclosure& entry : row) {
      common = lcm(common, denominator(entry.lower));
      longest = std::max(longest, bit_length(numerator(entry.lower)));
    }
  }
  return std::max(longest, bit_length(common));
}

/// Works out the answers from one system, in one arithmetic.
template <class Number>
class DenseWork {
 public:
  DenseWork(const LinearQuestion& question, const TdProblem& problem, const TdSystem& system,
            long bits)
      : question_(question), problem_(problem), system_(system), number_{bits} {
    weights_ = number_(question.weights);
    weights_.resize(system.td.side.size());
  }

  /// All but the weights after many steps.
  [[nodiscard]] LinearValues answers() const {
    const WeightEquations& td = system_.td;
    LinearValues result{system_.weighting.enclosures(), system_.v.enclosures(), td.matrix, td.side,
                        fit(td)};
    Vector<Number> update = number_(td.side);
    add_multiple<Number>(update, -1, product(number_(td.matrix), weights_));
    result.expected_update = enclosures_of(update);

    // The weights move only along the rows of R, so they share the fate of u = R w.
    const Matrix<Number> g = number_(product(td.span.rows, transposed(td.span.rows)));
    const Matrix<Number> core = number_(core_of(td));
    result.small_steps = result.fixed_point ? fate_of<Number>(g, core, 0) : Fate::diverges;
    if (question_.step_size) {
      // A finite step spirals outward where the flow circles.
      result.at_step_size = result.small_steps == Fate::converges
                                ? fate_of(g, core, number_(*question_.step_size))
                                : Fate::diverges;
    }
    result.projection = fit(system_.least_squares).value();  // last, since a fate may be refused
    return result;
  }

  /// By repeated squaring of the map w -> M w + c.
  [[nodiscard]] Vector<Enclosure> weights_after(std::size_t steps) const {
    const Number step_size = number_(question_.step_size.value());
    Matrix<Number> m = identity<Number>(weights_.size());
    Vector<Number> c(weights_.size());
    add_multiple(c, step_size, number_(system_.td.side));
    for (std::size_t i = 0; i < m.size(); ++i) {
      add_multiple<Number>(m[i], -step_size, number_(system_.td.matrix[i]));
    }
    const auto advance = [&](Vector<Number>& x) {
      Vector<Number> next = product(m, x);
      add_multiple<Number>(next, 1, c);
      x = std::move(next);
    };
    Vector<Number> w = weights_;
    for (std::size_t left = steps; left > 0; left /= 2) {
      if (left % 2 == 1) advance(w);
      if (left == 1) break;
      advance(c);
      m = product(m, m);
      require_in_range(m);
      report_progress("stepping", std::log2(steps) - std::log2(left), std::log2(steps));
    }
    return enclosures_of(w);
  }

 private:
  static void require_in_range(const Matrix<Number>& m) {
    if constexpr (std::is_same_v<Number, ScaledBall>) {
      for (const Vector<Number>& row : m) {
        for (const Number& entry : row) {
          if (entry.exponent() <= largest_weight_bits || entry.sign() == 0) continue;
          throw LimitError(
              "the expected updates diverge, and so many of them magnify the weights more than "
              "10^10000 times; take fewer steps");
        }
      }
    }
  }

  /// Every solution is one of C u = c placed at R's pivots, plus a w with R w = 0.
  [[nodiscard]] std::optional<LinearFit> fit(const WeightEquations& equations) const {
    const std::size_t width = weights_.size();
    const Echelon<Rational>& span = equations.span;
    const auto placed = [&](const Vector<Number>& u) {
      Vector<Number> w(width);
      for (std::size_t i = 0; i < u.size(); ++i) w[span.pivots[i]] = u[i];
      return w;
    };
    const SolutionSet<Number> reduced =
        solutions(number_(core_of(equations)), number_(at_pivots(equations.side, span)));
    if (!reduced.particular) return std::nullopt;

    Matrix<Rational> directions = null_space(span, width);
    for (const Vector<Number>& u : reduced.free_directions) {
      Vector<Rational>& direction = directions.emplace_back();
      for (const Enclosure& entry : enclosures_of(placed(u))) {
        if (!entry.is_exact()) throw Undecided{};
        direction.push_back(entry.lower);
      }
    }
    LinearFit result{
        enclosures_of(nearest_point(placed(*reduced.particular), number_(directions), weights_))};
    for (const auto& direction : directions) {
      result.free_directions.push_back(enclosures_of(direction));
    }
    add_values(result);
    return result;
  }

  void add_values(LinearFit& fit) const {
    const EnclosureVector values = problem_.estimates(fit.weights);
    for (Enclosure& value : values.enclosures()) fit.values.emplace_back(std::move(value));
    bool error_is_unique = true;
    for (const Vector<Enclosure>& direction : fit.free_directions) {
      const EnclosureVector change = problem_.estimates(direction);
      for (Index state = 0; state < change.size(); ++state) {
        if (is_exactly_zero(change, state)) continue;
        fit.values[state].reset();
        error_is_unique = error_is_unique && !system_.weighted[state];
      }
    }
    if (!error_is_unique) return;
    const EnclosureVector miss = values - system_.v;
    const StateDistribution ones(miss.size(), Rational(1));
    fit.error = start_average(ones, system_.weighting * miss * miss)[0];
  }

  const LinearQuestion& question_;
  const TdProblem& problem_;
  const TdSystem& system_;
  Arithmetic<Number> number_;
  Vector<Number> weights_;
};

/// Throws Undecided at a number that is wider than the accuracy allows.
struct WidthTest {
  Rational radius;

  void operator()(const Enclosure& x) const {
    if (x.is_exact() || x.width() <= radius) return;
    if (x.width() > radius * std::min(abs(x.lower), abs(x.upper)) || x.contains(0)) {
      throw Undecided{};
    }
  }
  void operator()(const LinearFit& fit) const { all(fit.weights, fit.values, fit.error); }
  void operator()(const LinearValues& x) const {
    all(x.weighting, x.v, x.a, x.b, x.fixed_point, x.projection, x.expected_update);
  }
  template <class Entry>
  void operator()(const std::optional<Entry>& x) const {
    if (x) (*this)(*x);
  }
  template <class Entry>
  void operator()(const std::vector<Entry>& x) const {
    for (const Entry& entry : x) (*this)(entry);
  }
  void all(const auto&... parts) const { ((*this)(parts), ...); }
};

/// Tries short fractions, then balls of rising precision, and last long fractions.
class LinearSolver {
 public:
  LinearSolver(const Mdp& mdp, const LinearQuestion& question)
      : question_(question),
        problem_(mdp, question),
        accuracy_(Accuracy::digits(question.digits)),
        require_narrow_{accuracy_.radius()} {}

  [[nodiscard]] LinearValues solve() {
    std::optional<LinearValues> result = in_fractions(short_fractions);
    if (!result)
      result = in_balls([](const DenseWork<ScaledBall>& work) { return work.answers(); });
    if (!result) result = in_fractions(stretch * short_fractions);
    if (!result) {
      throw LimitError(
          "A is singular or on the edge of stability, or too nearly so for rounding to tell, and "
          "its fractions are too long to decide; use fewer states or features");
    }
    if (question_.steps) result->weights_after = weights_after(*question_.steps);
    return std::move(*result);
  }

 private:
  std::optional<LinearValues> in_fractions(double size_limit) {
    try {
      if (!exact_) exact_ = problem_.system({.size_limit = size_limit});
    } catch (const TooLarge&) {
      return std::nullopt;
    }
    const auto rank = static_cast<double>(exact_->td.span.pivots.size());
    if (rank * rank * static_cast<double>(bits_of(exact_->td.matrix)) > size_limit) return {};
    return DenseWork<Rational>(question_, problem_, *exact_, 0).answers();
  }

  template <class Work>
  auto in_balls(Work work) -> std::optional<std::invoke_result_t<Work, DenseWork<ScaledBall>>> {
    long spare = 64 + 2 * static_cast<long>(question_.features[0].size());
    for (int round = 0; round < precision_rounds; ++round, spare *= 4) {
      const Accuracy accuracy = accuracy_.finer(spare);
      if (!exact_ && !rounded_.contains(spare)) rounded_.emplace(spare, problem_.system(accuracy));
      try {
        const TdSystem& system = exact_ ? *exact_ : rounded_.at(spare);
        auto result = work(DenseWork<ScaledBall>(question_, problem_, system, *accuracy.bits));
        require_narrow_(result);
        return result;
      } catch (const Undecided&) {  // NOLINT(bugprone-empty-catch): the next round has more bits
      }
    }
    return std::nullopt;
  }

  Vector<Enclosure> weights_after(std::size_t steps) {
    if (exact_ && steps <= short_weight_bits) {
      const long step_bits = bits_of(exact_->td.matrix) + bits_of({{*question_.step_size}});
      const auto width = static_cast<long>(exact_->td.side.size());
      if (step_bits * static_cast<long>(steps) * std::max(1L, width / 8) <= short_weight_bits) {
        return DenseWork<Rational>(question_, problem_, *exact_, 0).weights_after(steps);
      }
    }
    auto weights =
        in_balls([&](const DenseWork<ScaledBall>& work) { return work.weights_after(steps); });
    if (weights) return std::move(*weights);
    throw LimitError(
        "so many expected updates magnify rounding too much for proven digits; take fewer steps");
  }

  const LinearQuestion& question_;
  TdProblem problem_;
  Accuracy accuracy_;
  WidthTest require_narrow_;
  std::optional<TdSystem> exact_;
  /// By spare bits.
  std::map<long, TdSystem> rounded_;
};

}  // namespace
}  // namespace rloracle::approximation

namespace rloracle {

std::string_view fate_name(Fate fate) {
  if (fate == Fate::oscillates) return "oscillates";
  return fate == Fate::converges ? "converges" : "diverges";
}

LinearValues linear_values(const Mdp& mdp, const LinearQuestion& question) {
  require_well_formed(mdp, question);
  return approximation::LinearSolver(mdp, question).solve();
}

}  // namespace rloracle
