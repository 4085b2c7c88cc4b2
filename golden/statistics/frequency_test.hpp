#pragma once

#include <cstddef>

// Tests on how often an event occurred in independent trials.

namespace rloracle {

struct Frequency {
  std::size_t hits = 0;
  std::size_t trials = 0;

  void add(bool happened) { *this += {happened ? 1U : 0U, 1}; }
  void operator+=(const Frequency& other) {
    hits += other.hits;
    trials += other.trials;
  }
  /// 0 without trials.
  [[nodiscard]] double share() const {
    return trials == 0 ? 0 : static_cast<double>(hits) / static_cast<double>(trials);
  }
};

/// ln Γ(x). Threads cannot share std::lgamma, which writes its sign to a global.
[[nodiscard]] double log_gamma(double x);

/// ln M, where M is the likelihood of the trials under a Beta(1/2, 1/2) mixture of chances, over
/// their likelihood under `chance`. If that is the true chance, M is a martingale that starts at 1,
/// so it ever reaches 1/α with probability at most α (Ville's inequality).
[[nodiscard]] double log_evidence_against(double chance, const Frequency& seen);

/// Whether M >= 1/β for every chance that is `tolerance` or more from `chance`.
[[nodiscard]] bool shows_within(double chance, double tolerance, double beta,
                                const Frequency& seen);

/// About how many trials shows_within needs, if `chance` is the true one.
[[nodiscard]] double trials_to_show_within(double chance, double tolerance, double beta);

/// The exact chance of so many hits or more, if each trial hits with `chance`.
[[nodiscard]] double binomial_tail(double chance, const Frequency& seen);

}  // namespace rloracle
