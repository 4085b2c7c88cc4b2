#include "rloracle/linear/exact_solve.hpp"

#include <map>

#include "rloracle/core/progress.hpp"
#include "rloracle/linear/cancellation.hpp"
#include "rloracle/linear/exact_block.hpp"
#include "rloracle/linear/solve.hpp"
#include "rloracle/linear/vectors.hpp"

namespace rloracle::linear {
namespace {

template <class Number>
class ExactSolve {
 public:
  ExactSolve(const Graph& pattern, const Entries<Number>& entries, const EnclosureVector& b)
      : pattern_(pattern),
        entries_(entries),
        b_(b),
        components_(strong_components(pattern)),
        place_(pattern.size()),
        x_(pattern.size()) {}

  EnclosureVector run(double size_limit) && {
    const std::vector<Index> live = live_components(pattern_, components_, b_);
    double total = 0;
    for (const Index component : live) total += double(components_.members[component].size());
    double solved = 0;
    double bits_used = 0;
    for (const Index component : live) {
      const std::span<const Index> members = components_.members[component];
      const auto size = static_cast<double>(members.size());
      reduce_rows(members);
      CommonDenominator common = denominator_of_known_terms(members);
      const EnclosureVector terms = known_terms(members, common);
      Fractions block =
          solve_block_exactly(matrix_of(members), terms, (size_limit - bits_used) / size);
      bits_used += size * static_cast<double>(store(members, terms, block, std::move(common)));
      solved += size;
      // Denominators only grow downstream, so a hopeless case shows early.
      if (bits_used > size_limit ||
          (bits_used > size_limit / 64 && bits_used / solved * total > 4 * size_limit)) {
        throw TooLarge("the exact answer is too large");
      }
      report_progress("solving", solved, total);
    }
    return std::move(x_);
  }

 private:
  static constexpr long short_primes_bits = 512;

  /// A row of the component, divided by what its entries have in common.
  struct Row {
    Number content;
    Number denominator;
    /// The row's denominator times b is b's numerator times b_top / b_bottom.
    Integer b_top;
    Integer b_bottom;
  };

  [[nodiscard]] bool is_inside(Index row, Index k) const {
    return components_.of[pattern_.target[k]] == components_.of[row];
  }

  void reduce_rows(std::span<const Index> members) {
    if (rows_.size() < members.size()) rows_.resize(members.size());
    for (Index i = 0; i < members.size(); ++i) {
      const Index member = members[i];
      place_[member] = i;
      Row& row = rows_[i];
      row.content = entries_.denominator[member];
      for (const Index k : pattern_.edges(member)) {
        if (row.content != 1) row.content = common_divisor(row.content, entries_.coefficient[k]);
      }
      row.denominator = entries_.denominator[member] / row.content;
      row.b_top = row.denominator;
      row.b_bottom = b_.scale(member).denominator;
      mpz_gcd(raw(sum_), raw(row.b_top), raw(row.b_bottom));
      mpz_divexact(raw(row.b_top), raw(row.b_top), raw(sum_));
      mpz_divexact(raw(row.b_bottom), raw(row.b_bottom), raw(sum_));
    }
  }

  CommonDenominator denominator_of_known_terms(std::span<const Index> members) {
    CommonDenominator common;
    multipliers_.clear();
    for (Index i = 0; i < members.size(); ++i) {
      const Index member = members[i];
      const Integer& below = rows_[i].b_bottom;
      if (b_.numerator(member).sign() != 0 && mpz_divisible_p(raw(common.value), raw(below)) == 0) {
        const Integer& primes = b_.scale(member).primes;
        common.include(below, std::min(below, primes));
      }
      for (const Index k : pattern_.edges(member)) {
        const Index column = pattern_.target[k];
        if (!is_inside(member, k) && multipliers_.try_emplace(x_.scale_index(column)).second) {
          common.include(x_.scale(column));
        }
      }
    }
    for (auto& [scale, multiplier] : multipliers_) {
      multiplier = common.multiplier(x_.scales()[scale].denominator);
    }
    return common;
  }

  /// b and the terms of earlier components, as numerators over `common`.
  EnclosureVector known_terms(std::span<const Index> members, const CommonDenominator& common) {
    EnclosureVector terms(members.size());
    for (Index i = 0; i < members.size(); ++i) {
      const Index member = members[i];
      sum_ = 0;
      if (b_.numerator(member).sign() != 0) {
        mpz_divexact(raw(factor_), raw(common.value), raw(rows_[i].b_bottom));
        set_product(sum_, b_.numerator(member), factor_ *= rows_[i].b_top);
      }
      for (const Index k : pattern_.edges(member)) {
        if (is_inside(member, k)) continue;
        const Index column = pattern_.target[k];
        set_product(factor_, raw(multipliers_[x_.scale_index(column)]),
                    entries_.coefficient[k] / rows_[i].content);
        add_product(sum_, x_.numerator(column), factor_);
      }
      terms.set(i, raw(sum_), EnclosureVector::integers);
    }
    return terms;
  }

  const IntegerSystem<Number>& matrix_of(std::span<const Index> members) {
    system_.pattern.first.resize(1);
    system_.pattern.target.clear();
    system_.coefficient.clear();
    system_.diagonal.clear();
    system_.block_ends = {static_cast<Index>(members.size())};
    for (Index i = 0; i < members.size(); ++i) {
      system_.diagonal.push_back(rows_[i].denominator);
      for (const Index k : pattern_.edges(members[i])) {
        if (!is_inside(members[i], k)) continue;
        Number coefficient = entries_.coefficient[k] / rows_[i].content;
        if (pattern_.target[k] == members[i]) {
          system_.diagonal.back() -= coefficient;
        } else {
          system_.pattern.target.push_back(place_[pattern_.target[k]]);
          system_.coefficient.push_back(std::move(coefficient));
        }
      }
      system_.pattern.end_list();
    }
    return system_;
  }

  /// Cancels what all of the block's entries share, so that it is not carried downstream. Returns
  /// the length of the denominator.
  long store(std::span<const Index> members, const EnclosureVector& terms, Fractions& block,
             CommonDenominator common) {
    const bool is_long = members.size() > 1 && bit_length(block.denominator) > short_primes_bits;
    std::vector<Integer> suspects;
    if (is_long) suspects = suspects_of_ring(system_, common.primes);
    common.value *= block.denominator;
    mpz_lcm(raw(common.primes), raw(common.primes), raw(block.denominator));
    // Long factors from upstream seldom cancel, and are left to the batched search at the end.
    const bool is_cheap = bit_length(common.primes) <= short_primes_bits;
    if (members.size() == 1) {
      cancel(raw(block.numerators[0]), raw(common.value),
             is_cheap ? common.primes : block.denominator);
    } else {
      factor_ = is_cheap ? common.value : block.denominator;
      for (const Integer& top : block.numerators) {
        if (factor_ != 1) mpz_gcd(raw(factor_), raw(factor_), raw(top));
      }
      if (factor_ != 1) {
        for (Integer& top : block.numerators) mpz_divexact(raw(top), raw(top), raw(factor_));
        common.value /= factor_;
      }
    }
    if (common.value < common.primes) common.primes = common.value;
    const long bits = bit_length(common.value);
    if (is_long && suspects.empty()) {
      suspects = suspects_of_dead_ends(system_, terms, block.numerators);
    }
    Scale own{std::move(common.value), 0, std::move(common.primes)};
    if (!suspects.empty())
      own.suspects = std::make_shared<std::vector<Integer>>(std::move(suspects));
    const Index scale =
        own.denominator == 1 ? EnclosureVector::integers : x_.add_scale(std::move(own));
    for (Index i = 0; i < members.size(); ++i) x_.set(members[i], raw(block.numerators[i]), scale);
    return bits;
  }

  const Graph& pattern_;
  const Entries<Number>& entries_;
  const EnclosureVector& b_;
  Components components_;
  std::vector<Index> place_;  // within the component
  EnclosureVector x_;

  // Of the component in hand.
  std::vector<Row> rows_;
  std::map<Index, Integer> multipliers_;  // by scale of x_
  IntegerSystem<Number> system_;
  Integer sum_;
  Integer factor_;
};

}  // namespace

EnclosureVector solve_exactly(const SparseMatrix& p, const EnclosureVector& b, double size_limit) {
  return p.visit(
      [&](const auto& entries) { return ExactSolve(p.pattern(), entries, b).run(size_limit); });
}

}  // namespace rloracle::linear
