#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "rloracle/core/enclosure.hpp"
#include "rloracle/core/policy.hpp"

// Semi-gradient TD(λ) for the estimate x(s)'w: Sutton and Barto, 2nd ed., sections 9.4, 11.2, 12.9.
namespace rloracle {

inline constexpr std::size_t most_features = 128;
inline constexpr std::size_t most_features_in_root_test = 48;
inline constexpr long most_expected_updates = 1'000'000'000;

/// Throws LimitError past most_features. Readers call it before they read the numbers.
void require_linear_width(std::size_t features);

struct LinearQuestion {
  /// By state, all of one length.
  std::vector<std::vector<Rational>> features;
  Policy policy;
  Rational discount;
  std::optional<StateDistribution> start;
  /// What acts, if not `policy`.
  std::optional<Policy> behaviour;
  Rational lambda = 0;
  /// By state, in any scale. By default, the behaviour's long-run share of steps, with restarts.
  std::optional<std::vector<Rational>> weighting;
  /// Where the updates begin; all 0 if empty.
  std::vector<Rational> weights;
  std::optional<Rational> step_size;
  /// Needs a step size.
  std::optional<std::size_t> steps;
  /// Of the results that are no fractions.
  long digits = 30;
};

/// What becomes of the weights under expected updates.
enum class Fate {
  /// From all initial weights.
  converges,
  /// They stay bounded, and from almost all initial weights never settle.
  oscillates,
  /// From almost all initial weights they grow without bound.
  diverges,
};
[[nodiscard]] std::string_view fate_name(Fate fate);

/// The weights that solve some linear equations.
struct LinearFit {
  /// The solution nearest to the question's weights.
  std::vector<Enclosure> weights;
  /// A basis of what may be added to it; empty if it is the only one.
  std::vector<std::vector<Enclosure>> free_directions;
  /// By state: x(s)'w, or nothing where the solutions disagree. A terminal state has 0.
  std::vector<std::optional<Enclosure>> values;
  /// Σ d(s) (x(s)'w - v(s))², unless a value in that sum is missing.
  std::optional<Enclosure> error;
};

struct LinearValues {
  /// d, which sums to 1 over the states with actions.
  std::vector<Enclosure> weighting;
  std::vector<Enclosure> v;
  /// A = X'D (I - γλP)⁻¹ (I - γP) X and b = X'D (I - γλP)⁻¹ r, for the P and r of the policy.
  std::vector<std::vector<Enclosure>> a;
  std::vector<Enclosure> b;
  /// Of A w = b; empty if that has no solution.
  std::optional<LinearFit> fixed_point;
  /// The least error.
  LinearFit projection;
  /// b - A w, at the question's weights.
  std::vector<Enclosure> expected_update;
  /// Of dw/dt = b - A w, the limit of small step sizes.
  Fate small_steps = Fate::converges;
  /// Of w <- w + α (b - A w), and its result after the question's steps.
  std::optional<Fate> at_step_size;
  std::optional<std::vector<Enclosure>> weights_after;
};

/// Numbers are fractions where those are short, and otherwise have the digits asked for. Ranks and
/// fates are proven in either case. Throws InputError for a malformed question, DomainError where
/// v, the weighting or the traces do not exist, and LimitError past the limits above.
[[nodiscard]] LinearValues linear_values(const Mdp& mdp, const LinearQuestion& question);

/// The checks of its input that linear_values begins with.
void require_well_formed(const Mdp& mdp, const LinearQuestion& question);

}  // namespace rloracle
