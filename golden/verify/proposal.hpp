#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "rloracle/verify/sums.hpp"

// What all proofs from a certificate have in common.
namespace rloracle::verifier {

/// Exact numbers by state that are offered as a solution, or as close to one.
struct Proposal {
  std::string name;
  Balls x;
};

inline constexpr const char* too_far = "it is too far from a solution to prove anything";

[[nodiscard]] Proposal certified(const Golden& golden, const std::string& name);
/// An exact file's own values serve as their certificate.
[[nodiscard]] Proposal proposed(const Golden& golden, Quantity quantity);

/// The size of image - x at the state, which in an exact file must be 0.
[[nodiscard]] Ball checked_residual(const Golden& golden, const Proposal& proposal, Index state,
                                    Ball image, std::string_view equation);

/// 0 ± bound, rounded up to the proposal's shortest denominator, so that one long entry cannot
/// lengthen all the others.
[[nodiscard]] Ball error_ball(const Proposal& proposal, Ball bound);

/// Any w that is 0 at the stops, and elsewhere has w >= 0 and w >= 1 + P w, bounds the expected
/// steps to a stop or to the end. Returns its greatest entry.
[[nodiscard]] Ball witnessed_steps(const Mdp& mdp, const Policy& policy, const Proposal& w,
                                   const std::vector<bool>& stops);

/// A true occupancy is about as long as those that flow into it. One long number with many
/// successors would otherwise make a small file fill the memory.
void require_proportionate(const Mdp& mdp, const Rational& discount, const Policy& policy,
                           const Proposal& d);

/// The greatest of 0 and the exact numbers that any thread offers.
class Greatest {
 public:
  void offer(const Ball& x) {
    if (x.middle.sign() <= 0) return;
    const std::lock_guard lock(guard_);
    if (compare(x.middle, x.denominator, top_.middle, top_.denominator) > 0) top_ = x;
  }
  [[nodiscard]] const Ball& value() const { return top_; }

 private:
  std::mutex guard_;
  Ball top_;
};

}  // namespace rloracle::verifier
