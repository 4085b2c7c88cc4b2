#include "rloracle/linear/exact_block.hpp"

#include <random>

#include "rloracle/core/progress.hpp"
#include "rloracle/linear/lifting.hpp"
#include "rloracle/linear/reconstruction.hpp"
#include "rloracle/linear/solve.hpp"

namespace rloracle::linear {
namespace {

/// Fraction-free elimination (Bareiss 1968): every division is exact.
template <class Number>
Fractions eliminate_densely(const IntegerSystem<Number>& system, const EnclosureVector& b) {
  const Index size = system.size();
  std::vector<Integer> table(std::size_t{size} * (size + 1));
  const auto at = [&](Index row, Index column) -> Integer& {
    return table[row * (size + 1) + column];
  };
  for (Index row = 0; row < size; ++row) {
    at(row, row) = system.diagonal[row];
    mpz_set(raw(at(row, size)), b.numerator(row));
    for (const Index k : system.pattern.edges(row)) {
      at(row, system.pattern.target[k]) = -system.coefficient[k];
    }
  }
  for (Index k = 0; k < size; ++k) {
    if (at(k, k) <= 0) throw std::logic_error("a linear system is singular");
    for (Index row = k + 1; row < size; ++row) {
      for (Index column = k + 1; column <= size; ++column) {
        Integer& entry = at(row, column);
        entry *= at(k, k);
        mpz_submul(raw(entry), raw(at(row, k)), raw(at(k, column)));
        if (k > 0 && !entry.is_zero()) mpz_divexact(raw(entry), raw(entry), raw(at(k - 1, k - 1)));
      }
    }
  }
  Fractions x{std::vector<Integer>(size), at(size - 1, size - 1)};
  x.numerators.back().swap(at(size - 1, size));
  for (Index row = size - 1; row-- > 0;) {
    Integer& sum = at(row, size) *= x.denominator;
    for (Index column = row + 1; column < size; ++column) {
      mpz_submul(raw(sum), raw(at(row, column)), raw(x.numerators[column]));
    }
    mpz_divexact(raw(x.numerators[row]), raw(sum), raw(at(row, row)));
  }
  return x;
}

/// A random combination of the unknowns. Its denominator is nearly always their common one, so one
/// continued fraction serves them all.
class Projection {
 public:
  static constexpr long weight_bits = 32;

  Projection(Index size, std::minstd_rand& random) : weights_(size) {
    for (Word& weight : weights_) weight = static_cast<Word>(random());
  }

  void append(long shift, const std::vector<Word>& digits) {
    DoubleWord sum = 0;
    for (std::size_t i = 0; i < digits.size(); ++i) sum += DoubleWord{weights_[i]} * digits[i];
    if (!value_.is_zero()) value_ <<= shift;
    mpz_add(raw(value_), raw(value_), DoubleWordView(sum));
  }

  [[nodiscard]] long noise_bits() const {
    return digit_bits + weight_bits + bit_length(std::ssize(weights_));
  }
  [[nodiscard]] const Integer& value() const { return value_; }

 private:
  std::vector<Word> weights_;
  Integer value_;
};

/// Lifts until the denominator shows. Tries short ones first: symmetric models have them.
template <class Number, class Real>
std::optional<Fractions> lift_to_fractions(const IntegerSystem<Number>& system,
                                           const EnclosureVector& b, double most_bits,
                                           ApproximateSolver<Real>& solver,
                                           std::minstd_rand& random) {
  constexpr double short_bits = 256;
  const double bound = system.determinant_bits_bound();
  const NumeratorPlan plan(system.pattern);
  Lifting<Number, Real> lifting(system, solver, b);
  Projection projection(system.size(), random);
  Expansion seeds;
  const auto exponent_for = [&](double bits) {
    return 2 * std::lround(bits + 1) + projection.noise_bits() + reconstruction_margin;
  };

  double expected = bound;
  for (double bits = std::min(bound, 96.0);;) {
    do {
      const std::optional<long> shift = lifting.step();
      if (!shift) return std::nullopt;
      projection.append(*shift, lifting.digits());
      if (static_cast<double>(lifting.exponent() - *shift) < bound + seed_guard_bits) {
        std::vector<Word> digits(plan.seeds.size());
        for (std::size_t k = 0; k < digits.size(); ++k) digits[k] = lifting.digits()[plan.seeds[k]];
        seeds.append(*shift, std::move(digits));
      }
      report_progress("lifting", static_cast<double>(lifting.exponent()), 2 * expected);
    } while (lifting.exponent() < exponent_for(bits));

    if (auto denominator = reconstruct_denominator(projection.value(), lifting.exponent(),
                                                   projection.noise_bits())) {
      if (auto x = recover_fractions(system, b, plan, seeds, std::move(*denominator))) return x;
    }
    if (bits >= bound) return std::nullopt;
    expected = std::min(bound, bound + solver.log2_determinant().value_or(0) + 1);
    if (expected > most_bits && bits >= std::min(short_bits, most_bits)) {
      throw TooLarge("the exact answer is too large");
    }
    bits = std::min(2 * bits, bits < expected ? expected : bound);
  }
}

}  // namespace

template <class Number>
Fractions solve_block_exactly(const IntegerSystem<Number>& system, const EnclosureVector& b,
                              double most_bits) {
  if (system.size() <= 8) return eliminate_densely(system, b);
  const double bound = system.determinant_bits_bound();
  // Lifting would have to work through every digit of a long right-hand side.
  long longest = 0;
  for (Index i = 0; i < b.size(); ++i) longest = std::max(longest, bit_length(b.numerator(i)));
  if (system.size() <= 40 && static_cast<double>(longest) > 4 * bound) {
    return eliminate_densely(system, b);
  }
  std::minstd_rand random;
  const double solves = 2 * std::min(bound, most_bits) / 48 + 3;
  return with_enough_precision(system, solves, [&]<class Real>(ApproximateSolver<Real>& solver) {
    // Wide floats on entries of over 1,000 digits could take hours to show that no short answer
    // exists.
    if (!std::is_same_v<Real, double> && bound > 4 * most_bits && bound > 4096.0 * system.size()) {
      throw TooLarge("the exact answer is too large");
    }
    return lift_to_fractions(system, b, most_bits, solver, random);
  });
}

template Fractions solve_block_exactly(const IntegerSystem<Word>&, const EnclosureVector&, double);
template Fractions solve_block_exactly(const IntegerSystem<Integer>&, const EnclosureVector&,
                                       double);

}  // namespace rloracle::linear
