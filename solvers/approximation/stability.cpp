#include "rloracle/approximation/stability.hpp"

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"

// A polynomial is its coefficients, the highest power first.
namespace rloracle::approximation {
namespace {

template <class Number>
bool is_surely_positive_definite(Matrix<Number> symmetric) {
  for (std::size_t k = 0; k < symmetric.size(); ++k) {
    const Number& pivot = symmetric[k][k];
    if (enclosure_of(pivot).lower <= 0) return false;
    for (std::size_t i = k + 1; i < symmetric.size(); ++i) {
      add_multiple<Number>(symmetric[i], -symmetric[i][k] / pivot, symmetric[k]);
      symmetric[i][k] = 0;
    }
  }
  return true;
}

/// u'G⁻¹u falls with every step exactly if A + A' - α A'GA is positive definite.
template <class Number>
bool shrinks(const Matrix<Number>& a, const Matrix<Number>& ga, const Number& step_size) {
  Matrix<Number> form = transposed(a);
  const Matrix<Number> square = step_size.is_zero() ? a : product(form, ga);
  for (std::size_t i = 0; i < a.size(); ++i) {
    add_multiple<Number>(form[i], 1, a[i]);
    add_multiple<Number>(form[i], -step_size, square[i]);
  }
  return is_surely_positive_definite(std::move(form));
}

/// From the first power of m that depends on those before it. Its repeated roots are the
/// eigenvalues that lack eigenvectors.
template <class Number>
Vector<Number> minimal_polynomial(const Matrix<Number>& m) {
  const std::size_t size = m.size();
  Matrix<Number> powers(size * size);
  Matrix<Number> raised = identity<Number>(size);
  for (std::size_t order = 0; order <= size; ++order, raised = product(raised, m)) {
    for (std::size_t k = 0; k < powers.size(); ++k) powers[k].push_back(raised[k / size][k % size]);
  }
  const Echelon<Number> form = echelon(std::move(powers));
  Vector<Number> polynomial = null_space(form, size + 1).front();
  polynomial.resize(form.pivots.size() + 1);
  std::ranges::reverse(polynomial);
  return polynomial;
}

/// Routh's test: converges if all roots have negative real parts, oscillates if the others are
/// simple and imaginary, and diverges if one has a positive real part. Empty if roots that lie
/// opposite each other are repeated. The leading coefficient is not 0.
template <class Number>
std::optional<Fate> routh_test(const Vector<Number>& polynomial) {
  const int lead = polynomial[0].sign();
  Vector<Number> upper;
  Vector<Number> lower;
  for (std::size_t i = 0; i < polynomial.size(); ++i) {
    (i % 2 == 0 ? upper : lower).push_back(polynomial[i]);
  }
  Fate fate = Fate::converges;
  for (int degree = static_cast<int>(polynomial.size()) - 1; degree > 0; --degree) {
    if (std::ranges::all_of(lower, [](const Number& x) { return x.sign() == 0; })) {
      // The upper row is the factor with the opposite roots. They are all simple and imaginary
      // exactly if it passes the test together with its derivative.
      if (std::exchange(fate, Fate::oscillates) == Fate::oscillates) return std::nullopt;
      for (std::size_t i = 0; i < lower.size(); ++i) {
        lower[i] = upper[i] * Number(degree - 2 * static_cast<int>(i));
      }
    }
    if (lower[0].sign() != lead) return Fate::diverges;
    add_multiple<Number>(upper, -upper[0] / lower[0], lower);
    upper.erase(upper.begin());
    std::swap(upper, lower);
  }
  return fate;
}

/// The fate that the roots λ of a polynomial give. |1 - αλ| < 1 exactly if μ = λ / (αλ - 2) has a
/// negative real part, which at α = 0 says that λ has a positive one. Empty if a root on the
/// boundary may be repeated, so that all depends on its eigenvectors.
template <class Number>
std::optional<Fate> fate_of_roots(Vector<Number> polynomial, const Number& step_size) {
  int at_rest = 0;
  for (; polynomial.back().sign() == 0; ++at_rest) polynomial.pop_back();

  // (1 - αμ)^n p(-2μ / (1 - αμ)), by Horner's rule.
  Vector<Number> mapped;
  Vector<Number> denominator = {1};
  for (const Number& coefficient : polynomial) {
    for (Number& term : mapped) term = term * Number(-2);
    mapped.emplace_back(0);
    add_multiple(mapped, coefficient, denominator);
    Vector<Number> next = denominator;
    next.emplace(next.begin(), 0);
    add_multiple<Number>(next, -step_size, denominator);
    denominator = std::move(next);
  }
  int flipping = 0;  // λ = 2 / α maps to infinity
  for (; mapped.front().sign() == 0; ++flipping) mapped.erase(mapped.begin());

  const std::optional<Fate> fate = routh_test(mapped);
  if (fate == Fate::diverges) return fate;
  if (!fate || at_rest > 1 || flipping > 1) return std::nullopt;
  return flipping == 1 ? Fate::oscillates : fate;
}

}  // namespace

template <class Number>
Fate fate_of(const Matrix<Number>& g, const Matrix<Number>& a, const Number& step_size) {
  const Matrix<Number> m = product(g, a);
  if (shrinks(a, m, step_size)) return Fate::converges;
  if (m.size() > most_features_in_root_test) {
    throw LimitError(fmt::format(
        "expected updates may lengthen the error here, and whether they then diverge is decided "
        "only for up to {} independent features, not {}; use fewer{}",
        most_features_in_root_test, m.size(),
        step_size.is_zero() ? "" : ", or a smaller step size"));
  }
  if (const auto fate = fate_of_roots(characteristic_polynomial(m), step_size)) return *fate;
  return fate_of_roots(minimal_polynomial(m), step_size).value_or(Fate::diverges);
}

template Fate fate_of(const Matrix<Rational>&, const Matrix<Rational>&, const Rational&);
template Fate fate_of(const Matrix<ScaledBall>&, const Matrix<ScaledBall>&, const ScaledBall&);

}  // namespace rloracle::approximation
