// Interval arithmetic on formulas. Every operation is rounded outward, so an interval contains the
// true value, and one of higher precision lies inside it.

#include <algorithm>
#include <map>
#include <unordered_map>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/real_node.hpp"

namespace rloracle {
namespace {

constexpr long first_precision = 192;
constexpr long last_precision = 24'576;
constexpr long nearby_bits = 136;
/// A little over 10^5000.
constexpr long largest_exponent = 16'610;

FloatInterval around(const Rational& x, long precision) {
  FloatInterval result(precision);
  mpfr_set_q(result.lower.get(), raw(x), MPFR_RNDD);
  mpfr_set_q(result.upper.get(), raw(x), MPFR_RNDU);
  return result;
}

/// For a function that is monotone in each argument, as ours are where neither changes sign.
FloatInterval over_corners(decltype(&mpfr_add) function, const FloatInterval& x,
                           const FloatInterval& y, long precision) {
  FloatInterval result(precision);
  mpfr_set_inf(result.lower.get(), 1);
  mpfr_set_inf(result.upper.get(), -1);
  BigFloat corner(precision);
  for (const BigFloat* a : {&x.lower, &x.upper}) {
    for (const BigFloat* b : {&y.lower, &y.upper}) {
      const bool inexact = function(corner.get(), a->get(), b->get(), MPFR_RNDD) != 0;
      mpfr_min(result.lower.get(), result.lower.get(), corner.get(), MPFR_RNDD);
      if (inexact) mpfr_nextabove(corner.get());
      mpfr_max(result.upper.get(), result.upper.get(), corner.get(), MPFR_RNDU);
    }
  }
  return result;
}

FloatInterval increasing(decltype(&mpfr_exp) function, const FloatInterval& x, long precision) {
  FloatInterval result(precision);
  function(result.lower.get(), x.lower.get(), MPFR_RNDD);
  function(result.upper.get(), x.upper.get(), MPFR_RNDU);
  return result;
}

/// Evaluates at one precision, each part once.
class Evaluator {
 public:
  explicit Evaluator(long precision) : precision_(precision) {}

  FloatInterval compute(const Real::Node& node) {
    if (node.operation >= RealOperation::raise) {  // takes as long as reading so many digits
      NumberAllowance::spend(static_cast<double>(precision_ * precision_) / 1000);
    }
    const auto binary = [&](decltype(&mpfr_add) function) {
      return over_corners(function, part(node.operands[0]), part(node.operands[1]), precision_);
    };
    switch (node.operation) {
      case RealOperation::add:
        return binary(mpfr_add);
      case RealOperation::subtract:
        return binary(mpfr_sub);
      case RealOperation::multiply:
        return binary(mpfr_mul);
      case RealOperation::divide:
        return binary(mpfr_div);
      case RealOperation::raise:
        if (node.operands[1].is_rational() && 2 * node.operands[1].nearby() == 1) {
          return increasing(mpfr_sqrt, part(node.operands[0]), precision_);
        }
        return binary(mpfr_pow);
      case RealOperation::exp:
        return increasing(mpfr_exp, part(node.operands[0]), precision_);
      case RealOperation::log:
        return increasing(mpfr_log, part(node.operands[0]), precision_);
      default:
        return around(node.nearby, precision_);
    }
  }

  const FloatInterval& part(const Real& x) {
    const Real::Node& node = x.node();
    if (node.bounds && node.bounds->lower.precision() >= precision_) return *node.bounds;
    if (const auto known = known_.find(&node); known != known_.end()) return known->second;
    return known_.emplace(&node, compute(node)).first->second;
  }

 private:
  long precision_;
  std::unordered_map<const Real::Node*, FloatInterval> known_;
};

/// A number within a relative 2^-bits of every member, if the interval is narrow enough.
std::optional<Rational> pinned(const FloatInterval& x, long bits) {
  if (!mpfr_regular_p(x.lower.get()) || !mpfr_regular_p(x.upper.get())) return std::nullopt;
  BigFloat width(32);
  mpfr_sub(width.get(), x.upper.get(), x.lower.get(), MPFR_RNDU);
  if (!mpfr_zero_p(width.get()) &&
      mpfr_get_exp(width.get()) > mpfr_get_exp(x.lower.get()) - bits - 3) {
    return std::nullopt;
  }
  BigFloat shortened(bits + 2);
  mpfr_set(shortened.get(), x.lower.get(), MPFR_RNDN);
  Rational result;
  mpfr_get_q(raw(result), shortened.get());
  return result;
}

void require_moderate(const FloatInterval& x) {
  const auto exponent = [](const BigFloat& end) {
    if (mpfr_regular_p(end.get())) return static_cast<long>(mpfr_get_exp(end.get()));
    return mpfr_zero_p(end.get()) ? -2 * largest_exponent : 2 * largest_exponent;
  };
  const auto [least, most] = std::minmax({exponent(x.lower), exponent(x.upper)});
  if (most < -largest_exponent ||
      (least > largest_exponent && mpfr_sgn(x.lower.get()) == mpfr_sgn(x.upper.get()))) {
    throw LimitError("a formula and its parts must be 0, or from 1e-5000 to 1e5000 in size");
  }
}

}  // namespace

void evaluate_node(Real::Node& node) {
  long precision = first_precision;
  for (const Real& operand : node.operands) {
    const std::optional<FloatInterval>& bounds = operand.node().bounds;
    if (bounds) precision = std::max(precision, bounds->lower.precision());
  }
  for (; precision <= last_precision; precision *= 2) {
    const FloatInterval bounds = Evaluator(precision).compute(node);
    const bool may_be_zero = mpfr_sgn(bounds.lower.get()) * mpfr_sgn(bounds.upper.get()) <= 0;
    const bool can_cancel =
        node.operation <= RealOperation::subtract || node.operation == RealOperation::log;
    if (may_be_zero && can_cancel) continue;
    require_moderate(bounds);
    if (auto value = pinned(bounds, nearby_bits)) {
      node.nearby = std::move(*value);
      node.bounds = bounds;
      return;
    }
  }
  throw LimitError("a formula or a part of it cannot be told from 0; if it is 0, write 0");
}

std::vector<Rational> approximations(std::span<const Real> numbers, long bits) {
  std::map<long, Evaluator> evaluators;
  std::vector<Rational> result;
  result.reserve(numbers.size());
  for (const Real& x : numbers) {
    if (x.is_rational() || bits <= nearby_bits) {
      result.push_back(x.nearby());
      continue;
    }
    // The precision that gave the nearby value shows how many bits this formula loses.
    std::optional<Rational> value = pinned(*x.node().bounds, bits);
    for (long spare = x.node().bounds->lower.precision() - nearby_bits; !value; spare *= 2) {
      Evaluator& evaluator = evaluators.try_emplace(spare, bits + spare).first->second;
      value = pinned(evaluator.compute(x.node()), bits);
    }
    result.push_back(std::move(*value));
  }
  return result;
}

}  // namespace rloracle
