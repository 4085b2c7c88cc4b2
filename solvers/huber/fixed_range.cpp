#include "rloracle/huber/fixed_range.hpp"

#include <bit>

#include <fmt/format.h>

#include "rloracle/huber/huber_backup.hpp"
#include "rloracle/linear/solve.hpp"
#include "rloracle/rules/experiment.hpp"
#include "rloracle/rules/losses.hpp"

namespace rloracle {
namespace {

/// Bits of the values times outcomes, up to which an exact backup takes about a second.
constexpr double modest_backup = 2e7;
constexpr std::size_t proposal_work = 50'000'000;
constexpr std::size_t most_proposal_steps = 20'000;
constexpr std::size_t exact_work = 200'000;
constexpr std::size_t least_exact_steps = 20;
constexpr std::size_t most_exact_steps = 500;

/// Newton's method on the pieces, which alone may cycle. Whenever it stops gaining, it goes back to
/// the best point so far and takes plain backups, which always gain, for longer than the time
/// before. Near γ = 1 they gain little, so from then on most steps go only half the way.
/// Returns the first result that `is_done`, or else the best.
template <class Scalar, class Newton, class Done>
auto settle(HuberBackup<Scalar>& backup, std::vector<Scalar> start, const Newton& newton,
            const Done& is_done, std::size_t most_steps) {
  constexpr std::size_t first_patience = 4;
  auto now = backup(std::move(start));
  auto best = now;
  std::size_t patience = first_patience;
  std::size_t stale = 0;
  std::size_t plain = 0;
  for (std::size_t step = 0; !is_done(now); ++step) {
    if (step == most_steps) return best;
    if (stale == patience) {
      now = best;
      plain = patience * patience / first_patience;
      patience *= 2;
      stale = 0;
    }
    if (plain > 0) {
      --plain;
      now = backup(std::move(now.next_v));
    } else {
      std::vector<Scalar> v = newton(now.piece);
      // A run of half steps that lengthens reaches the pieces between those of a cycle.
      if (patience > first_patience && !std::has_single_bit(stale + 1)) {
        for (std::size_t i = 0; i < v.size(); ++i) v[i] = (v[i] + now.v[i]) / 2;
      }
      ++stale;
      now = backup(std::move(v));
    }
    if (now.residual < best.residual) {
      best = now;
      stale = 0;
    }
  }
  return now;
}

class HuberSolver {
 public:
  struct End {
    std::vector<Enclosure> q;
    std::vector<Index> chosen;
    /// It is exact, and the other end too.
    bool is_only = false;
  };

  HuberSolver(const Mdp& mdp, const Rational& discount, const Rational& delta, long digits)
      : mdp_(mdp),
        discount_(discount),
        size_(largest_magnitude(mdp.rewards().values()) / (1 - discount)),
        // No error at a fixed point is larger than twice the size, so nothing is lost.
        delta_(std::min(delta, Rational(2 * size_ + 1))),
        goal_(Accuracy::digits(digits).finer(2)) {}

  End solve(RootEnd end) {
    HuberBackup<Rational> backup(mdp_, discount_, delta_, end);
    const std::optional<HuberPiece> proposed = propose(end);
    const auto is_proven = [&](const HuberBackup<Rational>::Result& result) {
      return result.residual == 0 || (!stays_exact_ && radius(result) <= goal_.radius());
    };
    const auto result = settle(
        backup, proposed ? values_in(*proposed) : std::vector<Rational>(mdp_.state_count()),
        [&](const HuberPiece& piece) { return values_in(piece); }, is_proven,
        std::clamp(exact_work / mdp_.outcome_count(), least_exact_steps, most_exact_steps));
    if (!is_proven(result)) {
      throw LimitError("the Huber fixed point was not found in time; give a smaller discount");
    }
    End found{.chosen = result.piece.chosen, .is_only = result.residual == 0};
    const Rational error = radius(result);
    for (Index pair = 0; pair < mdp_.pair_count(); ++pair) {
      if (!confirm_root(backup, result, pair, end)) found.is_only = false;
      const Enclosure q = Enclosure(result.q[pair]).widened(error);
      found.q.push_back(error == 0 ? q : q.rounded_outward(*goal_.bits));
    }
    return found;
  }

 private:
  /// v is within residual / (1 - γ) of the fixed point, and q is one contraction nearer.
  [[nodiscard]] Rational radius(const HuberBackup<Rational>::Result& result) const {
    return discount_ * result.residual / (1 - discount_);
  }

  /// The v that the piece's linear equations give: a greedy pair's value is the mean of its
  /// targets that are not clipped, moved by those that are.
  [[nodiscard]] EnclosureVector solve_piece(const HuberPiece& piece,
                                            const Accuracy& accuracy) const {
    MatrixBuilder matrix(mdp_.state_count());
    std::vector<Rational> constants(mdp_.state_count());
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      const auto outcomes =
          mdp_.is_terminal(state) ? std::span<const Outcome>() : mdp_.outcomes(piece.chosen[state]);
      Rational mass;
      for (const Outcome& outcome : outcomes) {
        if (piece.clipped[outcome_place(mdp_, outcome)] == 0) mass += mdp_.probability(outcome);
      }
      for (const Outcome& outcome : outcomes) {
        const std::int8_t side = piece.clipped[outcome_place(mdp_, outcome)];
        const Rational share = mdp_.probability(outcome) / mass;
        constants[state] += share * (side == 0 ? mdp_.reward(outcome) : side * delta_);
        if (side == 0 && !outcome.terminated && discount_ != 0) {
          matrix.add(outcome.next_state, discount_ * share);
        }
      }
      matrix.end_row();
    }
    return solve_linear(std::move(matrix).build(), EnclosureVector(constants), accuracy);
  }

  std::vector<Rational> values_in(const HuberPiece& piece) {
    if (stays_exact_) {
      const double limit =
          modest_backup * mdp_.state_count() / static_cast<double>(mdp_.outcome_count());
      try {
        return solve_piece(piece, {.size_limit = std::min(limit, modest_size)}).midpoints();
      } catch (const TooLarge&) {
        stays_exact_ = false;
      }
    }
    return solve_piece(piece, goal_.finer(magnitude_bits(1 / (1 - discount_)) + 4)).midpoints();
  }

  /// Nothing if the values are beyond the range of doubles.
  [[nodiscard]] std::optional<HuberPiece> propose(RootEnd end) const {
    const long size_bits = magnitude_bits(size_);
    if (std::abs(size_bits) > 900) return std::nullopt;
    HuberBackup<double> backup(mdp_, discount_, delta_, end);
    const auto newton = [&](const HuberPiece& piece) {
      const EnclosureVector v = solve_piece(piece, {std::max(1L, 50 - size_bits)});
      std::vector<double> doubles(v.size());
      for (Index state = 0; state < v.size(); ++state) doubles[state] = v.nearest_double(state);
      return doubles;
    };
    const auto is_settled = [&](const HuberBackup<double>::Result& result) {
      return result.residual <= std::ldexp(1.0, static_cast<int>(size_bits) - 44);
    };
    return settle(backup, std::vector<double>(mdp_.state_count()), newton, is_settled,
                  std::min(proposal_work / mdp_.outcome_count(), most_proposal_steps))
        .piece;
  }

  /// Checks by the definition that the pair's value is that end of its roots, and returns whether
  /// it is the other end too. The sum changes on one side if an error is still unclipped there.
  [[nodiscard]] bool confirm_root(const HuberBackup<Rational>& backup,
                                  const HuberBackup<Rational>::Result& result, Index pair,
                                  RootEnd end) const {
    Rational slope;
    bool is_least = false;
    bool is_greatest = false;
    for (const Outcome& outcome : mdp_.outcomes(pair)) {
      const Rational error = backup.target(outcome, result.v) - result.q[pair];
      slope += mdp_.probability(outcome) * clipped<Rational>(error, -delta_, delta_);
      is_least = is_least || (-delta_ <= error && error < delta_);
      is_greatest = is_greatest || (-delta_ < error && error <= delta_);
    }
    if (slope != 0 || !(end == RootEnd::least ? is_least : is_greatest)) {
      throw std::logic_error("a Huber backup is not the root that it should be");
    }
    return is_least && is_greatest;
  }

  const Mdp& mdp_;
  Rational discount_;
  /// A bound on every value at a fixed point.
  Rational size_;
  Rational delta_;
  Accuracy goal_;
  bool stays_exact_ = true;
};

}  // namespace

FixedRange huber_fixed_range(const Mdp& mdp, const Rational& discount, const Rational& delta,
                             long digits) {
  if (discount < 0 || discount >= 1) {
    throw DomainError("the Huber fixed point needs a discount from 0 to below 1; give one");
  }
  if (delta <= 0) throw DomainError("the Huber loss needs a delta above 0; give one");
  if (!mdp.is_exact()) {
    throw InputError("the Huber fixed point needs a model without formulas; write fractions");
  }
  if (mdp.outcome_count() > most_huber_outcomes) {
    throw LimitError(
        fmt::format("the Huber fixed point is found for at most {} outcomes, not {}; "
                    "give a smaller model",
                    most_huber_outcomes, mdp.outcome_count()));
  }
  HuberSolver solver(mdp, discount, delta, digits);
  HuberSolver::End least = solver.solve(RootEnd::least);
  std::vector<Enclosure> greatest = least.is_only ? least.q : solver.solve(RootEnd::greatest).q;
  return {std::move(least.q), std::move(greatest), std::move(least.chosen)};
}

}  // namespace rloracle
