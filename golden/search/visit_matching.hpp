#pragma once

#include "rloracle/search/search_check.hpp"

namespace rloracle::games {

/// What a user's search gave at one position.
struct SearchedPosition {
  Index position;
  VisitCounts visits;
  long simulations;
};

/// How far a search accounts for the counts.
struct VisitFit {
  /// One at which every way of breaking ties was tried in vain. The scan stops there.
  const SearchedPosition* refuted = nullptr;
  /// If the usual rules for ties give all the counts, the one that gives most.
  std::optional<FaultForm> rule;
  /// Positions that those rules miss, but some other way of breaking ties gives.
  std::size_t by_other_ties = 0;
  std::size_t undecided = 0;
  const SearchedPosition* first_undecided = nullptr;

  [[nodiscard]] bool complete() const { return refuted == nullptr && undecided == 0; }
};

/// Compares searches with one user's counts.
class VisitMatcher {
 public:
  VisitMatcher(const Guide& guide, std::span<const VisitCounts> visits, double value_rounding);

  /// The latest in the game come first, since their ties are few.
  [[nodiscard]] const std::vector<SearchedPosition>& searched() const { return searched_; }
  [[nodiscard]] VisitCounts counts_at(const SearchedPosition& at,
                                      const SearchSettings& settings) const;
  /// Tries about `effort` simulations on the ties of each position.
  [[nodiscard]] VisitFit fit(const SearchSettings& settings, long effort) const;

 private:
  enum class Outcome { found, refuted, undecided };

  [[nodiscard]] ScoreDoubt doubt_at(const SearchedPosition& at,
                                    const SearchSettings& settings) const;
  [[nodiscard]] Outcome try_all_ties(const SearchedPosition& at, const SearchSettings& settings,
                                     long effort) const;

  const Guide& guide_;
  double value_rounding_;
  double largest_value_ = 1;
  std::vector<SearchedPosition> searched_;
};

/// The declared form of puct-ties, or else all of them.
[[nodiscard]] std::vector<FaultForm> tie_rules(const Variation& variation);

}  // namespace rloracle::games
