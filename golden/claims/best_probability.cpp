#include "rloracle/claims/best_probability.hpp"

#include <boost/math/tools/polynomial.hpp>
#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle {
namespace {

using Polynomial = boost::math::tools::polynomial<Rational>;

Polynomial root_at(const Rational& point) { return {-point, Rational(1)}; }

Polynomial derivative_of(const Polynomial& f) { return f.size() > 1 ? f.prime() : Polynomial(); }

Enclosure polynomial_over(const Polynomial& f, const Enclosure& x) {
  Enclosure sum;
  for (std::size_t k = f.size(); k-- > 0;) sum = sum * x + f[k];
  return sum;
}

int sign_at(const Polynomial& f, const Rational& x) { return polynomial_over(f, x).lower.sign(); }

Policy sharing_policy(const Mdp& mdp, Index action, const Rational& p) {
  std::vector<Rational> shares(mdp.pair_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Index state = mdp.state_of(pair);
    const auto count = static_cast<long>(mdp.pairs(state).size());
    if (count == 1 || !mdp.find_pair(state, action)) {
      shares[pair] = fraction(1, count);
    } else {
      shares[pair] = mdp.action_of(pair) == action ? p : (1 - p) / (count - 1);
    }
  }
  return {mdp, shares};
}

/// J(p) as a quotient. By Cramer's rule both degrees are at most the number of states n, so 2n + 1
/// values determine it, and Euclid's algorithm finds it (Cauchy interpolation).
std::pair<Polynomial, Polynomial> objective_quotient(const Mdp& mdp, Question question,
                                                     Index action) {
  const Index n = mdp.state_count();
  question.quantities = {Quantity::objective};
  question.digits.reset();
  question.exact = true;
  Polynomial through;
  Polynomial nodes(Rational(1));
  for (Index k = 1; k <= 2 * n + 1; ++k) {
    const Rational p = fraction(k, 2 * n + 2);
    question.policy = sharing_policy(mdp, action, p);
    const Enclosure objective = solve(mdp, question).values.at(Quantity::objective)[0];
    through +=
        nodes * ((objective - polynomial_over(through, p)) / polynomial_over(nodes, p)).lower;
    nodes *= root_at(p);
  }
  Polynomial divisor(Rational(1));
  Polynomial earlier;
  while (through.size() > n + 1) {
    const auto [quotient, remainder] = quotient_remainder(nodes, through);
    nodes = std::exchange(through, remainder);
    earlier = std::exchange(divisor, earlier - quotient * divisor);
  }
  return {through, divisor};
}

/// The distinct roots between 0 and 1, neither of which is one, by Sturm's theorem.
int roots_in_unit_interval(Polynomial f) {
  int count = 0;
  std::array last = {sign_at(f, 0), sign_at(f, 1)};
  for (Polynomial next = derivative_of(f); !next.is_zero();) {
    for (const int end : {0, 1}) {
      if (sign_at(next, end) != -last.at(end)) continue;
      last.at(end) *= -1;
      count += end == 0 ? 1 : -1;
    }
    f = std::exchange(next, -(f % next));
  }
  return count;
}

}  // namespace

BestProbability best_probability(const Mdp& mdp, Question question, Index action, long bits) {
  if (mdp.state_count() > most_states_alike) {
    throw LimitError(
        fmt::format("the best shared probability is found for up to {} states", most_states_alike));
  }
  const auto [above, below] = objective_quotient(mdp, std::move(question), action);
  // It has the sign of dJ/dp inside the interval.
  Polynomial slope = derivative_of(above) * below - above * derivative_of(below);
  if (slope.is_zero()) throw DomainError("J is the same at every probability of that action");
  while (sign_at(slope, 0) == 0) slope /= root_at(0);
  while (sign_at(slope, 1) == 0) slope /= -root_at(1);
  if (sign_at(slope, 0) < 0 || sign_at(slope, 1) > 0 || roots_in_unit_interval(slope) != 1) {
    throw DomainError(
        "J has no single peak between the probabilities 0 and 1; claim the J of a "
        "policy in place of the best one");
  }
  Enclosure peak(Rational(0), Rational(1));
  for (long bit = 0; bit < bits && !peak.is_exact(); ++bit) {
    const Rational middle = peak.midpoint();
    const int sign = sign_at(slope, middle);
    if (sign >= 0) peak.lower = middle;
    if (sign <= 0) peak.upper = middle;
  }
  return {peak, polynomial_over(above, peak) / polynomial_over(below, peak)};
}

}  // namespace rloracle
