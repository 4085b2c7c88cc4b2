// The moments of TD(0)'s table V. With x = (V, 1), an outcome replaces x by A x, where A differs
// from the identity in one row. The recursion carries M(s) = E[x xᵀ; the learner is in s] in fixed
// point, with one rounding per entry and step.

#include <algorithm>

#include "rloracle/core/accuracy.hpp"
#include "rloracle/verify/truth.hpp"

namespace rloracle::verifier {
namespace {

/// An outcome, with V(state) becoming keep · V(state) + next · V(next_state) + pay.
struct Td0Move {
  Index state;
  Index next_state;
  bool terminated;
  Rational chance;
  Rational keep;
  Rational next;
  Rational pay;
};

class Td0Recursion {
 public:
  Td0Recursion(const Golden& golden, const Td0Run& run)
      : mdp_(golden.model.mdp),
        start_(*golden.question.start),
        run_(run),
        one_(mdp_.state_count()) {
    const Rational& rate = run.step_size;
    for (Index pair = 0; pair < mdp_.pair_count(); ++pair) {
      if (!golden.question.policy->takes(pair)) continue;
      for (const Outcome& outcome : mdp_.outcomes(pair)) {
        include({mdp_.state_of(pair), outcome.next_state, outcome.terminated,
                 (*golden.question.policy)[pair] * mdp_.probability(outcome), 1 - rate,
                 outcome.terminated ? 0 : rate * golden.question.discount,
                 rate * mdp_.reward(outcome)});
      }
    }
    // From here on the numbers of a move are integers, over these two scales.
    for (const Td0Move& move : moves_) {
      chance_scale_ = lcm(chance_scale_, denominator(move.chance));
      for (const Rational* x : {&move.keep, &move.next, &move.pay}) {
        row_scale_ = lcm(row_scale_, denominator(*x));
      }
    }
    for (Td0Move& move : moves_) {
      move.chance *= chance_scale_;
      for (Rational* x : {&move.keep, &move.next, &move.pay}) *x *= row_scale_;
    }
  }

  [[nodiscard]] DerivedMoments moments(long digits) const {
    // A's entries outside its last column are nonnegative and add up to at most 1 in a row. So a
    // step passes errors on without growth, save for what the last column adds from lower moments.
    const Integer steps = run_.steps + 1;
    const Integer growth = 1 + steps * largest_pay_;
    const Integer error = 2 * steps * one_ * growth * growth;
    const Integer table_size = growth + round_up(abs(run_.initial));
    const Integer unit = Integer(1)
                         << (*Accuracy::digits(digits).bits + 16 + bit_length(error * table_size));

    std::vector<Matrix> m = first_matrices(unit);
    std::vector<Matrix> later = m;
    for (std::size_t step = 0; step < run_.steps; ++step) {
      advance(m, later);
      m.swap(later);
    }
    DerivedMoments moments{Balls(one_), Balls(one_)};
    for (Index i = 0; i < one_; ++i) {
      if (mdp_.is_terminal(i)) continue;
      Ball mean{0, error, unit};
      Ball square = mean;
      for (Index state = 0; state < one_; ++state) {
        mean.middle += m[state][at(i, one_)];
        square.middle += m[state][at(i, i)];
      }
      moments.variance[i] = square - mean * mean;
      moments.mean[i] = std::move(mean);
    }
    return moments;
  }

 private:
  /// Symmetric: the lower triangle, row by row.
  using Matrix = std::vector<Integer>;

  /// Outcomes of several actions that update alike are one move.
  void include(Td0Move move) {
    largest_pay_ = std::max(largest_pay_, round_up(abs(move.pay)));
    const auto alike = std::ranges::find_if(moves_, [&](const Td0Move& other) {
      return other.state == move.state && other.terminated == move.terminated &&
             other.pay == move.pay && (move.terminated || other.next_state == move.next_state);
    });
    if (alike == moves_.end()) return moves_.push_back(std::move(move));
    alike->chance += move.chance;
  }

  static std::size_t at(std::size_t i, std::size_t j) {
    return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j);
  }

  /// One for each state, and a last one for the episodes that have just ended.
  [[nodiscard]] std::vector<Matrix> first_matrices(const Integer& unit) const {
    const auto x = [&](Index i) -> Rational {
      return i == one_ ? 1 : (mdp_.is_terminal(i) ? 0 : run_.initial);
    };
    std::vector<Matrix> m(one_ + 1, Matrix(at(one_, one_) + 1));
    for (Index state = 0; state < one_; ++state) {
      for (Index i = 0; i <= one_; ++i) {
        for (Index j = 0; j <= i; ++j) {
          m[state][at(i, j)] = round_down(start_[state] * x(i) * x(j) * unit);
        }
      }
    }
    return m;
  }

  void add_move(const Td0Move& move, const Matrix& from, Matrix& to) const {
    thread_local Matrix row;
    thread_local Integer corner;
    thread_local Integer weight;
    const auto whole = [](const Rational& x) { return mpq_numref(raw(x)); };
    const auto apply = [&](Integer& result, const auto& entry) {
      mpz_mul(raw(result), whole(move.keep), raw(entry(move.state)));
      mpz_addmul(raw(result), whole(move.next), raw(entry(move.next_state)));
      mpz_addmul(raw(result), whole(move.pay), raw(entry(one_)));
    };
    row.resize(one_ + 1);
    for (Index j = 0; j <= one_; ++j) {
      apply(row[j], [&](Index i) -> const Integer& { return from[at(i, j)]; });
    }
    apply(corner, [&](Index i) -> const Integer& { return row[i]; });

    mpz_addmul(raw(to[at(move.state, move.state)]), whole(move.chance), raw(corner));
    mpz_mul(raw(weight), whole(move.chance), raw(row_scale_));
    for (Index j = 0; j <= one_; ++j) {
      if (j != move.state) mpz_addmul(raw(to[at(move.state, j)]), raw(weight), raw(row[j]));
    }
    weight *= row_scale_;
    for (Index i = 0; i <= one_; ++i) {
      for (Index j = 0; i != move.state && j <= i; ++j) {
        if (j != move.state) mpz_addmul(raw(to[at(i, j)]), raw(weight), raw(from[at(i, j)]));
      }
    }
  }

  /// Each entry of the result is rounded twice at most, by less than a unit each time.
  void advance(const std::vector<Matrix>& m, std::vector<Matrix>& later) const {
    for (Matrix& matrix : later) std::ranges::fill(matrix, 0);
    for (const Td0Move& move : moves_) {
      add_move(move, m[move.state], later[move.terminated ? one_ : move.next_state]);
    }
    const Integer scale = chance_scale_ * row_scale_ * row_scale_;
    for (Index state = 0; state < one_; ++state) {
      const Rational& share = start_[state];
      for (std::size_t k = 0; k < later[state].size(); ++k) {
        if (share != 0) later[state][k] += later[one_][k] * numerator(share) / denominator(share);
        if (!later[state][k].is_zero()) later[state][k] /= scale;
      }
    }
  }

  const Mdp& mdp_;
  const StateDistribution& start_;
  const Td0Run& run_;
  /// The number of states, and the place of the constant 1 in x.
  Index one_;
  std::vector<Td0Move> moves_;
  Integer largest_pay_;
  Integer chance_scale_ = 1;
  Integer row_scale_ = 1;
};

}  // namespace

DerivedMoments recompute_td0(const Golden& golden, const Td0Run& run, long digits) {
  return Td0Recursion(golden, run).moments(digits);
}

}  // namespace rloracle::verifier
