#include "rloracle/linear/enclosing_solve.hpp"

#include "rloracle/core/progress.hpp"
#include "rloracle/linear/expansion.hpp"
#include "rloracle/linear/lifting.hpp"
#include "rloracle/linear/vectors.hpp"

namespace rloracle::linear {
namespace {

template <class Number>
class EnclosingSolve {
 public:
  EnclosingSolve(const SparseMatrix& p, const Entries<Number>& entries, const EnclosureVector& b)
      : b_(b), norm_(p.norm()) {
    const Graph& pattern = p.pattern();
    const Components components = strong_components(pattern);
    std::vector<Index> place(pattern.size(), no_index);
    for (const Index component : live_components(pattern, components, b)) {
      for (const Index row : components.members[component]) {
        place[row] = static_cast<Index>(rows_.size());
        rows_.push_back(row);
      }
      system_.block_ends.push_back(static_cast<Index>(rows_.size()));
    }
    system_.pattern.target.reserve(pattern.target.size());
    system_.coefficient.reserve(pattern.target.size());
    for (const Index row : rows_) {
      row_denominator_.push_back(entries.denominator[row]);
      system_.diagonal.push_back(entries.denominator[row]);
      for (const Index k : pattern.edges(row)) {
        if (pattern.target[k] == row) {
          system_.diagonal.back() -= entries.coefficient[k];
        } else if (place[pattern.target[k]] != no_index) {
          system_.pattern.target.push_back(place[pattern.target[k]]);
          system_.coefficient.push_back(entries.coefficient[k]);
        }
      }
      system_.pattern.end_list();
      if (system_.diagonal.back() <= 0) throw std::logic_error("a linear system is singular");
    }
  }

  EnclosureVector run(long bits) {
    if (rows_.empty()) return EnclosureVector(b_.size());
    const double solves = static_cast<double>(std::max(bits, 0L)) / 44 + (norm_ < 1 ? 1 : 2);
    return with_enough_precision(system_, solves, [&](auto& solver) {
      const std::optional<Rational> steps = norm_ < 1 ? 1 / (1 - norm_) : bound_steps(solver);
      return steps ? refine(solver, *steps, bits) : std::nullopt;
    });
  }

 private:
  /// Lifts until each |r_i| / denominator_i is below 2^(exponent - bits).
  template <class Real>
  bool lift(Lifting<Number, Real>& lifting, Expansion& digits, long bits) const {
    for (long missing = digit_bits; missing > 0 || lifting.exponent() < 0;) {
      const std::optional<long> shift = lifting.step(double(std::max(missing + 6, 16L)));
      if (!shift) return false;
      digits.append(*shift, lifting.digits());
      const std::optional<long> residual = lifting.residual_bits(row_denominator_);
      missing = residual ? *residual - lifting.exponent() + bits : 0;
      report_progress("refining", static_cast<double>(bits - missing), static_cast<double>(bits));
    }
    return true;
  }

  /// A bound on ‖(I - P)⁻¹‖, the expected steps to the end. A positive t with (I - P) t >= 1/2
  /// proves that the series converges, and that the norm is at most 2 max t.
  template <class Real>
  std::optional<Rational> bound_steps(ApproximateSolver<Real>& solver) const {
    EnclosureVector ones(rows_.size());
    Integer entry;
    for (Index i = 0; i < ones.size(); ++i) {
      ones.set(i, raw(entry = row_denominator_[i]), EnclosureVector::integers);
    }
    Lifting<Number, Real> lifting(system_, solver, ones);
    Expansion digits;
    if (!lift(lifting, digits, 1)) return std::nullopt;
    Integer largest;
    for (Index i = 0; i < ones.size(); ++i) {
      digits.assemble(entry, i, digits.steps());
      if (entry <= 0) throw std::logic_error("a linear system's series diverges");
      if (entry > largest) largest = entry;
    }
    return Rational((largest >> lifting.exponent()) + 1) * 2;
  }

  /// b's midpoints over one denominator, rounded to `bits` unless they already share one.
  [[nodiscard]] EnclosureVector live_part_of_b(long bits) const {
    EnclosureVector live = gather(b_, rows_);
    Index shared = no_index;
    for (Index i = 0; i < live.size(); ++i) {
      if (live.numerator(i).sign() == 0) continue;
      if (shared == no_index) shared = live.scale_index(i);
      if (shared != live.scale_index(i)) return shortened(std::move(live), Accuracy{bits});
    }
    return live;
  }

  template <class Real>
  std::optional<EnclosureVector> refine(ApproximateSolver<Real>& solver, const Rational& steps,
                                        long bits) const {
    const long residual_bits = bits + magnitude_bits(steps) + 2;
    const EnclosureVector b = live_part_of_b(residual_bits);
    EnclosureVector scaled(b.size());
    Integer entry;
    Index of_b = EnclosureVector::integers;
    for (Index i = 0; i < b.size(); ++i) {
      if (b.numerator(i).sign() != 0) of_b = b.scale_index(i);
      set_product(entry, b.numerator(i), row_denominator_[i]);
      scaled.set(i, raw(entry), EnclosureVector::integers);
    }
    const Scale& below = b.scales()[of_b];

    Lifting<Number, Real> lifting(system_, solver, scaled);
    Expansion digits;
    if (!lift(lifting, digits, residual_bits + 1 - bit_length(below.denominator))) return {};
    // The radius is a whole number of units, so the unit must be fine enough as well.
    const long padding =
        std::max(0L, bits + 3 - lifting.exponent() - bit_length(below.denominator));
    const Integer denominator = below.denominator << (lifting.exponent() + padding);
    const std::optional<long> residual = lifting.residual_bits(row_denominator_);
    const Rational left_over =
        b.radius() * denominator + (residual ? power(2, *residual + padding) : Rational(0));

    EnclosureVector x(b_.size());
    x.reserve_limbs(rows_.size() * (mpz_size(raw(denominator)) + 1));
    const Index scale = x.add_scale({denominator, round_up(steps * left_over), 2 * below.primes});
    for (Index i = 0; i < b.size(); ++i) {
      digits.assemble(entry, i, digits.steps());
      if (padding > 0) entry <<= padding;
      x.set(rows_[i], raw(entry), scale);
    }
    return x;
  }

  const EnclosureVector& b_;
  Rational norm_;
  std::vector<Index> rows_;  // of P, in the system's order
  std::vector<Number> row_denominator_;
  IntegerSystem<Number> system_;
};

}  // namespace

EnclosureVector enclose_solution(const SparseMatrix& p, const EnclosureVector& b, long bits) {
  return p.visit([&](const auto& entries) { return EnclosingSolve(p, entries, b).run(bits); });
}

}  // namespace rloracle::linear
