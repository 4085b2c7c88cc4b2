#include "rloracle/core/formula.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/labels.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/core/real_node.hpp"

namespace rloracle {
namespace {

constexpr int deepest_brackets = 100;
constexpr long largest_count = 2'000;

void require_poisson_arguments(const Real& mean, const Rational& count) {
  if (mean.sign() < 0) throw DomainError("a Poisson mean cannot be negative");
  if (denominator(count) == 1 && count >= 0 && count <= largest_count) return;
  throw LimitError(fmt::format("a Poisson count is a whole number from 0 to {}", largest_count));
}

class FormulaParser {
 public:
  explicit FormulaParser(std::string_view text) : rest_(text) {}

  Real whole() {
    Real value = sum();
    if (!rest_.empty()) expected("an operator such as *");
    return value;
  }

 private:
  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void require(std::string_view token) {
    if (!take(token)) expected(quoted_text(token));
  }

  [[noreturn]] void expected(std::string_view what) const {
    throw InputError(fmt::format("expected {} {}", what,
                                 rest_.empty() ? "at the end" : "at " + quoted_text(rest_)));
  }

  Real sum() {
    for (Real value = product();;) {
      if (take("+")) {
        value = value + product();
      } else if (take("-")) {
        value = value - product();
      } else {
        return value;
      }
    }
  }

  Real product() {
    for (Real value = factor();;) {
      if (take("*")) {
        value = value * factor();
      } else if (take("/")) {
        value = value / factor();
      } else {
        return value;
      }
    }
  }

  /// As in mathematics, -2^2 is -4 and 2^3^2 is 2^9.
  Real factor() {
    if (++depth_ > deepest_brackets) {
      throw LimitError(fmt::format("a formula may nest at most {} deep", deepest_brackets));
    }
    const bool negated = take("-");
    Real value = negated ? Real() - factor() : atom();
    if (!negated && (take("^") || take("**"))) value = raised(value, factor());
    --depth_;
    return value;
  }

  Real atom() {
    if (take("(")) return closed(sum());
    if (take("sqrt(")) return square_root(closed(sum()));
    if (take("exp(")) return exponential(closed(sum()));
    if (take("log(") || take("ln(")) return logarithm(closed(sum()));
    if (take("poisson(")) return counted(poisson);
    if (take("poisson_tail(")) return counted(poisson_tail);
    return number();
  }

  Real closed(Real value) {
    require(")");
    return value;
  }

  Real counted(Real (*function)(const Real&, long)) {
    const Real mean = sum();
    require(",");
    const Real count = closed(sum());
    require_poisson_arguments(mean, count.is_rational() ? count.nearby() : Rational(-1));
    return function(mean, static_cast<long>(numerator(count.nearby())));
  }

  Real number() {
    std::size_t end = std::min(rest_.find_first_not_of("0123456789."), rest_.size());
    if (end > 0 && end + 1 < rest_.size() && (rest_[end] == 'e' || rest_[end] == 'E')) {
      end = std::min(rest_.find_first_not_of("0123456789", end + 2), rest_.size());
    }
    const std::optional<Rational> value = try_parse_number(rest_.substr(0, end));
    if (!value) expected("a number, sqrt(), exp(), log(), poisson() or poisson_tail()");
    rest_.remove_prefix(end);
    return Real(*value);
  }

  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace

Real parse_formula(std::string_view text) {
  if (text.size() > longest_formula) {
    throw LimitError(fmt::format("a formula may have at most {} characters", longest_formula));
  }
  return FormulaParser(text).whole().spelt(std::string(text));
}

Real poisson(const Real& mean, long count) {
  require_poisson_arguments(mean, count);
  Integer factorial;
  mpz_fac_ui(raw(factorial), count);
  return exponential(Real() - mean) * (raised(mean, Real(count)) / Real(Rational(factorial)));
}

Real poisson_tail(const Real& mean, long count) {
  require_poisson_arguments(mean, count);
  Real head;  // Σ mean^j / j! over j < count, by Horner's rule
  for (long j = count; j > 0; --j) head = Real(1) + head * (mean / Real(j));
  return Real(1) - exponential(Real() - mean) * head;
}

std::vector<Real> softmax(std::span<const Real> logits) {
  const Real& largest = *std::ranges::max_element(logits, {}, &Real::nearby);
  // Any shift gives the same result. A formula is subtracted only where it surely cancels.
  const Real shift = largest.is_rational() ? largest : Real(Rational(round_down(largest.nearby())));
  const bool alike =
      std::ranges::all_of(logits, [&](const Real& logit) { return same_formula(logit, largest); });
  std::vector<Real> weights;
  Real total;
  for (const Real& logit : logits) {
    weights.push_back(alike ? Real(1) : exponential(logit - shift));
    total = total + weights.back();
  }
  for (Real& weight : weights) weight = weight / total;
  return weights;
}

}  // namespace rloracle
