// The moments of TD(0)'s table V. With x = (V, 1), an outcome replaces x by A x, where A differs
// from the identity in one row. The recursion carries M(s) = E[x xᵀ; the learner is in s] in fixed
// point, with one rounding per entry and step.

#include <algorithm>

#include "rloracle/core/accuracy.hpp"
#include "rloracle/verify/three_words.hpp"
#include "rloracle/verify/truth.hpp"

namespace rloracle::verifier {
namespace {

/// An outcome, with V(state) becoming keep · V(state) + next · V(next_state) + pay.
template <class Number>
struct Td0Move {
  Index state;
  Index next_state;
  bool terminated;
  Number chance;
  Number keep;
  Number next;
  Number pay;
};

/// All that a step does, with the common denominators of its numbers.
struct Td0Step {
  Td0Step(const Golden& golden, const Rational& rate) : start(*golden.question.start) {
    const Mdp& mdp = golden.model.mdp;
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      if (!golden.question.policy->takes(pair)) continue;
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        include({mdp.state_of(pair), outcome.next_state, outcome.terminated,
                 (*golden.question.policy)[pair] * mdp.probability(outcome), 1 - rate,
                 outcome.terminated ? 0 : rate * golden.question.discount,
                 rate * mdp.reward(outcome)});
      }
    }
    for (const Td0Move<Rational>& move : moves) {
      chance_scale = lcm(chance_scale, denominator(move.chance));
      for (const Rational* x : {&move.keep, &move.next, &move.pay}) {
        row_scale = lcm(row_scale, denominator(*x));
      }
    }
    for (const Rational& share : start) start_scale = lcm(start_scale, denominator(share));
  }

  /// Outcomes of several actions that update alike are one move.
  void include(Td0Move<Rational> move) {
    largest_pay = std::max(largest_pay, round_up(abs(move.pay)));
    const auto alike = std::ranges::find_if(moves, [&](const Td0Move<Rational>& other) {
      return other.state == move.state && other.terminated == move.terminated &&
             other.pay == move.pay && (move.terminated || other.next_state == move.next_state);
    });
    if (alike == moves.end()) return moves.push_back(std::move(move));
    alike->chance += move.chance;
  }

  [[nodiscard]] Integer scale() const { return start_scale * chance_scale * row_scale * row_scale; }

  const StateDistribution& start;
  std::vector<Td0Move<Rational>> moves;
  Integer largest_pay;
  Integer start_scale = 1;
  Integer chance_scale = 1;
  Integer row_scale = 1;
};

std::size_t triangle_place(std::size_t i, std::size_t j) {
  return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j);
}

/// The recursion in whole numbers of units.
template <class Whole>
class Td0Recursion {
 public:
  /// `first` is x before the first step.
  Td0Recursion(const Td0Step& step, const std::vector<Rational>& first, const Integer& unit)
      : one_(static_cast<Index>(step.start.size())),
        row_scale_(static_cast<Factor>(step.row_scale)),
        scale_(static_cast<Factor>(step.scale())),
        m_(one_ + 1, Matrix(triangle_place(one_, one_) + 1)),
        later_(m_),
        row_(one_ + 1) {
    const auto whole = [](const Rational& x) { return static_cast<Factor>(numerator(x)); };
    for (const Td0Move<Rational>& move : step.moves) {
      // An episode that ends meets the scale of the start when the next begins.
      const Integer scale = step.chance_scale * (move.terminated ? 1 : step.start_scale);
      moves_.push_back({move.state, move.next_state, move.terminated, whole(move.chance * scale),
                        whole(move.keep * step.row_scale), whole(move.next * step.row_scale),
                        whole(move.pay * step.row_scale)});
    }
    for (Index state = 0; state < one_; ++state) {
      start_.push_back(whole(step.start[state] * step.start_scale));
      for (Index i = 0; i <= one_ && step.start[state] != 0; ++i) {
        for (Index j = 0; j <= i; ++j) {
          m_[state][triangle_place(i, j)] =
              Whole{round_down(step.start[state] * first[i] * first[j] * unit)};
        }
      }
    }
  }

  /// E[x xᵀ] after so many steps, as a triangle.
  [[nodiscard]] std::vector<Integer> after(std::size_t steps) {
    for (std::size_t step = 0; step < steps; ++step) advance();
    std::vector<Integer> total(m_[0].size());
    for (Index state = 0; state < one_; ++state) {
      for (std::size_t k = 0; k < total.size(); ++k) total[k] += static_cast<Integer>(m_[state][k]);
    }
    return total;
  }

 private:
  using Factor = Whole::Factor;
  /// Symmetric: the lower triangle, row by row.
  using Matrix = std::vector<Whole>;

  [[gnu::flatten]] void add_move(const Td0Move<Factor>& move, const Matrix& from, Matrix& to) {
    const Index own = move.state;
    const auto updated = [&](const auto& entry) {
      Whole sum{};
      sum.add_product(move.keep, entry(own));
      sum.add_product(move.next, entry(move.next_state));
      if (move.pay != 0) sum.add_product(move.pay, entry(one_));
      return sum;
    };
    for (Index j = 0; j <= one_; ++j) {
      row_[j] = updated([&](Index i) -> const Whole& { return from[triangle_place(i, j)]; });
    }
    to[triangle_place(own, own)].add_product(
        move.chance, updated([&](Index i) -> const Whole& { return row_[i]; }));
    const Factor in_row = move.chance * row_scale_;
    const Factor elsewhere = in_row * row_scale_;
    for (Index i = 0; i <= one_; ++i) {
      if (i == own) continue;
      to[triangle_place(own, i)].add_product(in_row, row_[i]);
      Whole* const sums = &to[triangle_place(i, 0)];
      const Whole* const terms = &from[triangle_place(i, 0)];
      for (Index j = 0; j <= i; ++j) {
        if (j != own) sums[j].add_product(elsewhere, terms[j]);
      }
    }
  }

  void advance() {
    for (Matrix& matrix : later_) std::ranges::fill(matrix, Whole{});
    for (const Td0Move<Factor>& move : moves_) {
      add_move(move, m_[move.state], later_[move.terminated ? one_ : move.next_state]);
    }
    for (Index state = 0; state < one_; ++state) {
      for (std::size_t k = 0; k < later_[state].size(); ++k) {
        if (start_[state] != 0) later_[state][k].add_product(start_[state], later_[one_][k]);
        later_[state][k].divide(scale_);
      }
    }
    m_.swap(later_);
  }

  /// The number of states, and the place of the constant 1 in x.
  Index one_;
  Factor row_scale_;
  Factor scale_;
  std::vector<Td0Move<Factor>> moves_;
  std::vector<Factor> start_;
  /// One for each state, and a last one for the episodes that have just ended.
  std::vector<Matrix> m_;
  std::vector<Matrix> later_;
  Matrix row_;
};

}  // namespace

DerivedMoments recompute_td0(const Golden& golden, const Td0Run& run, long digits) {
  const Mdp& mdp = golden.model.mdp;
  const Index one = mdp.state_count();
  const Td0Step step(golden, run.step_size);
  // A's entries outside its last column are nonnegative and add up to at most 1 in a row. So a
  // step passes errors on without growth, save for what the last column adds from lower moments.
  const Integer steps = run.steps + 1;
  const Integer growth = 1 + steps * step.largest_pay;
  const Integer error = 2 * steps * one * growth * growth;
  const Integer table_size = growth + round_up(abs(run.initial));
  const Integer unit =
      Integer(1) << (*Accuracy::digits(digits).bits + 16 + bit_length(error * table_size));

  std::vector<Rational> first(one + 1, 1);
  for (Index i = 0; i < one; ++i) first[i] = mdp.is_terminal(i) ? 0 : run.initial;
  // No entry of M passes table_size² by a unit, and no factor passes growth times the scale.
  const bool fits =
      bit_length(2 * unit * table_size * table_size * step.scale()) <= ThreeWords::bits &&
      bit_length(growth * step.scale()) < 63;
  const std::vector<Integer> m = fits ? Td0Recursion<ThreeWords>(step, first, unit).after(run.steps)
                                      : Td0Recursion<AnyWords>(step, first, unit).after(run.steps);
  DerivedMoments moments{Balls(one), Balls(one)};
  for (Index i = 0; i < one; ++i) {
    if (mdp.is_terminal(i)) continue;
    const Ball& mean = moments.mean[i] = {m[triangle_place(i, one)], error, unit};
    moments.variance[i] = Ball{m[triangle_place(i, i)], error, unit} - mean * mean;
  }
  return moments;
}

}  // namespace rloracle::verifier
