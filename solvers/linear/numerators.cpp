#include "rloracle/linear/numerators.hpp"

#include "rloracle/linear/lifting.hpp"
#include "rloracle/linear/reconstruction.hpp"

namespace rloracle::linear {

NumeratorPlan::NumeratorPlan(const Graph& pattern) {
  const Index size = pattern.size();
  const Graph rows_using = reversed(pattern, size);
  std::vector<Index> unknown_count(size);
  std::vector<Index> unknown_xor(size);  // names the unknown once only one is left
  for (Index row = 0; row < size; ++row) {
    unknown_count[row] = static_cast<Index>(pattern[row].size() + 1);
    unknown_xor[row] = row;
    for (const Index column : pattern[row]) unknown_xor[row] ^= column;
  }
  std::vector<bool> known(size);
  std::vector<Index> ready;
  const auto learn = [&](Index unknown, Index from_row) {
    steps.push_back({unknown, from_row});
    known[unknown] = true;
    const auto tell = [&](Index row) {
      unknown_xor[row] ^= unknown;
      if (--unknown_count[row] == 1) ready.push_back(row);
    };
    tell(unknown);
    for (const Index row : rows_using[unknown]) tell(row);
  };
  for (Index seed = 0; seed < size; ++seed) {
    if (known[seed]) continue;
    seeds.push_back(seed);
    learn(seed, no_index);
    while (!ready.empty()) {
      const Index row = ready.back();
      ready.pop_back();
      if (unknown_count[row] == 1) learn(unknown_xor[row], row);
    }
  }
}

namespace {

template <class Number>
class Recovery {
 public:
  Recovery(const IntegerSystem<Number>& system, const EnclosureVector& b, Integer denominator)
      : system_(system), b_(b), result_{std::vector<Integer>(b.size()), std::move(denominator)} {}

  bool read_seed(Index unknown, const Expansion& seeds, std::size_t seed) {
    const long noise_bits = bit_length(result_.denominator) + digit_bits;
    const std::size_t steps = seeds.steps_to_reach(noise_bits + seed_guard_bits - digit_bits);
    const long exponent = seeds.exponent(steps);
    seeds.assemble(digits_, seed, steps);
    set_product(sum_, raw(digits_), result_.denominator);
    const std::optional<Integer> missing = reconstruct_denominator(sum_, exponent, noise_bits);
    if (!missing) return false;
    if (*missing != 1) {
      if (!extend_denominator(*missing)) return false;
      sum_ *= *missing;
    }
    mpz_fdiv_q_2exp(raw(sum_), raw(sum_), exponent - 1);
    mpz_cdiv_q_2exp(raw(result_.numerators[unknown]), raw(sum_), 1);
    return true;
  }

  /// Makes the row hold exactly, by the value of its one unknown, which is still zero.
  bool solve_row(Index row, Index unknown) {
    Integer factor = system_.diagonal[row];
    for (const Index k : system_.pattern.edges(row)) {
      if (system_.pattern.target[k] == unknown) factor = -system_.coefficient[k];
    }
    Integer& numerator = result_.numerators[unknown];
    for (;;) {
      find_residual(row);
      mpz_tdiv_qr(raw(numerator), raw(sum_), raw(sum_), raw(factor));
      if (sum_ == 0) return true;
      numerator = 0;
      if (!extend_denominator(abs(factor) / gcd(factor, sum_))) return false;
    }
  }

  bool holds(Index row) {
    find_residual(row);
    return sum_ == 0;
  }

  Fractions take() { return std::move(result_); }

 private:
  void find_residual(Index row) {
    set_product(sum_, b_.numerator(row), result_.denominator);
    add_product(sum_, raw(result_.numerators[row]), -system_.diagonal[row]);
    for (const Index k : system_.pattern.edges(row)) {
      add_product(sum_, raw(result_.numerators[system_.pattern.target[k]]), system_.coefficient[k]);
    }
  }

  /// The projection misses a small prime now and then; a wrong denominator lacks something always.
  bool extend_denominator(const Integer& factor) {
    constexpr int most_extensions = 32;
    if (++extensions_ > most_extensions) return false;
    result_.denominator *= factor;
    for (Integer& numerator : result_.numerators) numerator *= factor;
    return true;
  }

  const IntegerSystem<Number>& system_;
  const EnclosureVector& b_;
  Fractions result_;
  Integer digits_;
  Integer sum_;
  int extensions_ = 0;
};

}  // namespace

template <class Number>
std::optional<Fractions> recover_fractions(const IntegerSystem<Number>& system,
                                           const EnclosureVector& b, const NumeratorPlan& plan,
                                           const Expansion& seeds, Integer denominator) {
  Recovery<Number> recovery(system, b, std::move(denominator));
  std::vector<bool> made_to_hold(system.size());
  std::size_t seed = 0;
  for (const auto [unknown, row] : plan.steps) {
    if (row == no_index) {
      if (!recovery.read_seed(unknown, seeds, seed++)) return std::nullopt;
    } else {
      if (!recovery.solve_row(row, unknown)) return std::nullopt;
      made_to_hold[row] = true;
    }
  }
  for (Index row = 0; row < system.size(); ++row) {
    if (!made_to_hold[row] && !recovery.holds(row)) return std::nullopt;
  }
  return recovery.take();
}

template std::optional<Fractions> recover_fractions(const IntegerSystem<Word>&,
                                                    const EnclosureVector&, const NumeratorPlan&,
                                                    const Expansion&, Integer);
template std::optional<Fractions> recover_fractions(const IntegerSystem<Integer>&,
                                                    const EnclosureVector&, const NumeratorPlan&,
                                                    const Expansion&, Integer);

}  // namespace rloracle::linear
