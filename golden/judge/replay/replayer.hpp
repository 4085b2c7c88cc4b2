#pragma once

#include <array>
#include <cstdint>

#include "rloracle/judge/replay/replay.hpp"
#include "rloracle/rules/learner_setup.hpp"
#include "rloracle/statistics/printed_digits.hpp"

namespace rloracle {

class Branches;

/// The reference's final table under one set of rules, beside the user's.
struct Comparison {
  std::vector<double> expected;
  /// The entry that uses most of its bound, that bound, and the share used.
  std::size_t worst = 0;
  double bound = 0;
  double share = 0;
  /// Among the entries that were updated: the widest bound, and the largest size.
  double widest = 0;
  double scale = 0;
  Timing timing;

  [[nodiscard]] bool agrees() const { return share <= 1; }
  [[nodiscard]] bool is_narrow() const { return widest <= scale / 100; }
};

/// Replays one log under any rules.
class Replayer {
 public:
  /// `input` outlives the replayer.
  Replayer(const Learner& learner, const Mdp& mdp, const ReplayInput& input);

  [[nodiscard]] const std::vector<Experience>& steps() const { return steps_; }

  /// Which short numbers count as rounded. Without doubt, an initial table with fewer digits than
  /// the final one is exact, and whole numbers had decimals that were all 0.
  enum class Doubt : std::uint8_t { none, initial_digits, whole_numbers };

  /// The best of the ways in which a correct program may have run.
  [[nodiscard]] Comparison compare(LearnerSetup setup, Doubt doubt = Doubt::none) const;

  /// The discount that brings the tables nearest, by Gauss-Newton. It must move several entries,
  /// since one could be fitted whatever its fault.
  [[nodiscard]] std::optional<double> fit_discount(LearnerSetup setup) const;

  [[nodiscard]] bool initial_looks_typed() const;
  [[nodiscard]] bool initial_is_whole() const;
  [[nodiscard]] bool final_is_whole() const;
  /// Whether the entries that moved fill the bits of float16 or bfloat16, and no more.
  [[nodiscard]] bool final_is_half_precision() const;

 private:
  [[nodiscard]] Comparison run(const LearnerSetup& setup, Branches& branches, Doubt doubt) const;
  [[nodiscard]] std::size_t table_of(std::size_t entry) const {
    return entry < first_size_ ? 0 : 1;
  }

  const ReplayInput& input_;
  std::vector<Experience> steps_;
  std::size_t first_size_;
  std::array<PrintedDigits, 2> initial_digits_;
  std::array<PrintedDigits, 2> final_digits_;
};

}  // namespace rloracle
