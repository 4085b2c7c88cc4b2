#include "rloracle/gaussian/lyapunov.hpp"

#include <stdexcept>

#include "rloracle/gaussian/algebra.hpp"

namespace rloracle::gaussian {

/// With F = γM' and C_k = Σ_{j<k} F^j C M^j, the equation gives P - F^k P M^k = C_k. Weight these
/// by a_k F^(n-k), where Σ a_k M^k = 0 by Cayley and Hamilton: (Σ a_k F^(n-k)) P = Σ a_k F^(n-k)
/// C_k. That is one system of order n in place of one of order n².
std::optional<Rows> solve_lyapunov(const Rows& m, const Rational& discount, const Rows& c) {
  const std::size_t n = m.size();
  Rows f = zeros(n, n);
  add_scaled(f, discount, transposed(m));
  const auto next = [&](const Rows& p) {
    Rows result = product(f, product(p, m));
    add_scaled(result, 1, c);
    return result;
  };
  const Numbers highest_first = dense::characteristic_polynomial(m);
  Rows both_sides = zeros(n, 2 * n);
  Rows partial = zeros(n, n);
  for (std::size_t k = 0; k <= n; ++k, partial = next(partial)) {
    both_sides = product(f, both_sides);
    for (std::size_t i = 0; i < n; ++i) {
      both_sides[i][i] += highest_first[n - k];
      for (std::size_t j = 0; j < n; ++j)
        both_sides[i][n + j] += highest_first[n - k] * partial[i][j];
    }
  }
  auto [p, pivots] = dense::echelon(both_sides);
  if (pivots.size() < n || (n > 0 && pivots.back() >= n)) return std::nullopt;
  for (Numbers& row : p) row.erase(row.begin(), row.begin() + static_cast<std::ptrdiff_t>(n));
  if (next(p) != p) throw std::logic_error("a Lyapunov equation was not met");
  return p;
}

/// For C = I and an eigenvector v, (1 - γ|λ|²) v*Pv = v*v. So P ≥ I if M is stable, and otherwise P
/// is not even semidefinite. That gap leaves room to test a short matrix within 1/2 of P - I/2.
bool is_stable(const Rows& m, const Rational& discount) {
  std::optional<Rows> p = solve_lyapunov(m, discount, dense::identity<Rational>(m.size()));
  if (!p) return false;
  const Integer grid = 2 * m.size();
  for (std::size_t i = 0; i < m.size(); ++i) {
    for (Rational& entry : (*p)[i]) entry = fraction(round_down(entry * grid), grid);
    (*p)[i][i] -= fraction(1, 2);
  }
  return sources_of(std::move(*p)).has_value();
}

}  // namespace rloracle::gaussian
