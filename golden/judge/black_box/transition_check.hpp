#pragma once

#include <string>
#include <vector>

#include "rloracle/judge/replay/log.hpp"
#include "rloracle/statistics/frequency_test.hpp"
#include "rloracle/statistics/mean_test.hpp"

namespace rloracle {

struct TransitionOptions {
  /// A PASS shows every probability to be nearer than this to the model's.
  double tolerance = 0.05;
  ErrorRates rates;
  /// Whether the rows that follow ends of episodes are held to the start distribution.
  bool tests_start = true;
};

struct TransitionReport {
  Verdict verdict = Verdict::inconclusive;
  TransitionOptions options;
  std::size_t transitions = 0;
  std::size_t starts = 0;
  /// The pairs that a PASS must cover, and those of them that are shown to be within the tolerance.
  std::size_t pairs = 0;
  std::size_t pairs_shown = 0;
  /// The first row that the model does not allow: its number from 1, and what differs.
  std::size_t impossible_row = 0;
  std::string objection;
  /// The outcome with the most evidence against its probability, in words; empty if there is none.
  std::string worst;
  double expected = 0;
  Frequency observed;
  /// After INCONCLUSIVE, what would give a verdict.
  std::vector<std::string> needs;
};

/// Judges an environment by a log of its steps, in constant memory. However actions were chosen,
/// the outcomes of one pair are independent draws, so both error rates hold under any policy and
/// however often the report is looked at.
class TransitionCheck {
 public:
  /// A PASS must cover the pairs that the policy can reach within the time limit.
  TransitionCheck(const Mdp& mdp, const Policy& policy,
                  const std::optional<StateDistribution>& start,
                  std::optional<std::size_t> time_limit, const TransitionOptions& options);

  void add(const LoggedStep& step);
  /// Throws InputError if nothing was added.
  [[nodiscard]] TransitionReport report() const;

 private:
  /// The outcomes of one pair, or the first states of episodes.
  struct Draws {
    std::vector<double> chances;
    std::vector<std::size_t> hits;
    std::size_t trials = 0;
    bool required = false;
    /// A coarse reward left it open which outcome occurred.
    bool blurred = false;

    /// 0 if every probability is shown to be within the tolerance.
    [[nodiscard]] double trials_lacking(const TransitionOptions& options) const;
  };

  void note_coarse_reward(const LoggedStep& step, const OutcomeFinder::Match& match);
  [[nodiscard]] std::string describe(std::size_t source, std::size_t outcome) const;
  [[nodiscard]] bool finds_wrong_frequency(TransitionReport& report) const;
  void list_needs(TransitionReport& report) const;

  const Mdp* mdp_;
  OutcomeFinder finder_;
  /// By pair, and then the start if it is tested.
  std::vector<Draws> draws_;
  TransitionReport so_far_;
  std::optional<LoggedStep> last_;
  /// What the first reward that was too coarse to confirm the model's calls for.
  std::string reward_need_;
  /// A row began elsewhere than the one before ended, so first states cannot be told from others.
  bool jumps_ = false;
};

}  // namespace rloracle
