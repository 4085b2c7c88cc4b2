#include <algorithm>

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/core/real_node.hpp"

namespace rloracle {
namespace {

constexpr std::size_t deepest_formula = 2'000;
constexpr long longest_fraction_bits = 100'000;

long fraction_bits(const Rational& x) {
  return bit_length(mpq_numref(raw(x))) + bit_length(mpq_denref(raw(x)));
}

void require_short_fraction(const Integer& bits) {
  if (bits <= longest_fraction_bits) return;
  throw LimitError("a fraction in a formula may have at most 30,000 digits");
}

Real folded_to(const Rational& value) {
  require_short_fraction(fraction_bits(value));
  return Real(value);
}

bool is_just(const Real& x, int value) { return x.is_rational() && x.nearby() == value; }

Real formula_of(RealOperation operation, std::vector<Real> operands) {
  auto node = std::make_shared<Real::Node>();
  node->operation = operation;
  node->hash = static_cast<std::size_t>(operation);
  for (const Real& operand : operands) {
    node->depth = std::max(node->depth, operand.node().depth + 1);
    boost::hash_combine(node->hash, operand.hash());
  }
  if (node->depth > deepest_formula) {
    throw LimitError(fmt::format("a formula may chain at most {} operations", deepest_formula));
  }
  node->operands = std::move(operands);
  evaluate_node(*node);
  return Real(std::move(node));
}

/// base^exponent, if it is a fraction. A negative base needs a whole exponent.
std::optional<Rational> rational_power(Rational base, const Rational& exponent) {
  if (denominator(exponent) > longest_fraction_bits) return std::nullopt;
  const auto degree = static_cast<unsigned long>(denominator(exponent));
  for (mpz_ptr part : {mpq_numref(raw(base)), mpq_denref(raw(base))}) {
    if (mpz_root(part, part, degree) == 0) return std::nullopt;
  }
  const Integer bits = abs(numerator(exponent)) * (fraction_bits(base) - 1);
  require_short_fraction(bits);
  NumberAllowance::spend(0.3 * static_cast<double>(bits));
  return power(base, static_cast<long>(numerator(exponent)));
}

/// How tightly the text holds together: 0 for a sum, 1 for a product, 2 for a call or an integer.
int binding_of(const Real& x) {
  if (x.is_rational()) return x.sign() < 0 ? 0 : denominator(x.nearby()) == 1 ? 2 : 1;
  const RealOperation operation = x.node().operation;
  if (operation <= RealOperation::subtract || !x.node().spelling.empty()) return 0;
  return operation >= RealOperation::exp ? 2 : 1;
}

void append_formula(std::string& text, const Real& x, int least_binding) {
  if (text.size() > longest_formula) return;
  const Real::Node& node = x.node();
  const bool bracketed = binding_of(x) < least_binding;
  if (bracketed) text += '(';
  if (x.is_rational()) {
    text += to_text(x.nearby());
  } else if (!node.spelling.empty()) {
    text += node.spelling;
  } else if (node.operands.size() == 1) {
    text += node.operation == RealOperation::exp ? "exp(" : "log(";
    append_formula(text, node.operands[0], 0);
    text += ')';
  } else {
    constexpr std::array signs = {"", " + ", " - ", "*", "/", "^"};
    const int binding = node.operation == RealOperation::raise ? 2 : binding_of(x);
    append_formula(text, node.operands[0], binding);
    text += signs[static_cast<std::size_t>(node.operation)];
    append_formula(text, node.operands[1], std::min(binding + 1, 2));
  }
  if (bracketed) text += ')';
}

}  // namespace

Real::Real(const Rational& value)
    : node_(std::make_shared<Node>(Node{.nearby = value, .hash = std::hash<Rational>{}(value)})) {}

bool Real::is_rational() const { return node_->operation == RealOperation::none; }
const Rational& Real::nearby() const { return node_->nearby; }
std::size_t Real::hash() const { return node_->hash; }

std::string Real::text() const {
  if (is_rational()) return to_text(nearby());
  std::string result;
  append_formula(result, *this, 0);
  if (result.size() <= longest_formula) return result;
  throw LimitError(fmt::format("a formula would take over {} characters", longest_formula));
}

Real Real::spelt(std::string spelling) const {
  if (is_rational()) return *this;
  auto copy = std::make_shared<Node>(*node_);
  copy->spelling = std::move(spelling);
  return Real(std::move(copy));
}

bool same_formula(const Real& x, const Real& y) {
  if (&x.node() == &y.node()) return true;
  return x.hash() == y.hash() && x.node().operation == y.node().operation &&
         (!x.is_rational() || x.nearby() == y.nearby()) &&
         std::ranges::equal(x.node().operands, y.node().operands, same_formula);
}

Real operator+(const Real& x, const Real& y) {
  if (x.is_rational() && y.is_rational()) return folded_to(x.nearby() + y.nearby());
  if (x.sign() == 0 || y.sign() == 0) return x.sign() == 0 ? y : x;
  return formula_of(RealOperation::add, {x, y});
}

Real operator-(const Real& x, const Real& y) {
  if (x.is_rational() && y.is_rational()) return folded_to(x.nearby() - y.nearby());
  if (y.sign() == 0) return x;
  return same_formula(x, y) ? Real() : formula_of(RealOperation::subtract, {x, y});
}

Real operator*(const Real& x, const Real& y) {
  if (x.is_rational() && y.is_rational()) return folded_to(x.nearby() * y.nearby());
  if (x.sign() == 0 || is_just(y, 1)) return x;
  if (y.sign() == 0 || is_just(x, 1)) return y;
  return formula_of(RealOperation::multiply, {x, y});
}

Real operator/(const Real& x, const Real& y) {
  if (y.sign() == 0) throw DomainError("it divides by 0");
  if (x.is_rational() && y.is_rational()) return folded_to(x.nearby() / y.nearby());
  if (x.sign() == 0 || is_just(y, 1)) return x;
  return same_formula(x, y) ? Real(1) : formula_of(RealOperation::divide, {x, y});
}

Real raised(const Real& base, const Real& exponent) {
  if (exponent.sign() == 0 || is_just(base, 1)) return Real(1);
  if (base.sign() == 0 && exponent.sign() < 0) throw DomainError("it divides by 0");
  if (base.sign() == 0 || is_just(exponent, 1)) return base;
  if (base.sign() < 0 && (!exponent.is_rational() || denominator(exponent.nearby()) != 1)) {
    throw DomainError("it takes a root of a negative number");
  }
  if (abs(exponent.nearby()) > 1'000'000) throw LimitError("an exponent may be at most 1000000");
  if (base.is_rational() && exponent.is_rational()) {
    if (const auto value = rational_power(base.nearby(), exponent.nearby())) return Real(*value);
  }
  return formula_of(RealOperation::raise, {base, exponent});
}

Real square_root(const Real& x) { return raised(x, Real(fraction(1, 2))); }

Real exponential(const Real& x) {
  return x.sign() == 0 ? Real(1) : formula_of(RealOperation::exp, {x});
}

Real logarithm(const Real& x) {
  if (x.sign() <= 0) throw DomainError("it takes the logarithm of a number that is not positive");
  if (x.node().operation == RealOperation::exp) return x.node().operands[0];
  return is_just(x, 1) ? Real() : formula_of(RealOperation::log, {x});
}

}  // namespace rloracle
