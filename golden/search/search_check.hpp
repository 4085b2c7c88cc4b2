#pragma once

#include "rloracle/findings/judgement.hpp"
#include "rloracle/games/puct_search.hpp"

// Whether the visit counts of a user's search are those of PUCT. Nothing is sampled: FAIL means
// that, at some position, no way of breaking ties gives them.

namespace rloracle::games {

/// Reads names such as "puct-unvisited:loss". Throws InputError unless each is a convention of a
/// search, and none is given twice.
[[nodiscard]] Variation search_conventions(const std::vector<std::string>& names);

/// A position whose counts the declared search was not seen to give.
struct SearchMiss {
  Index position;
  VisitCounts expected;
  VisitCounts observed;
};

struct SearchReport : Judgement {
  std::size_t positions = 0;
  /// Where the ways of breaking ties were too many to try, or were not tried.
  std::size_t undecided = 0;
  std::optional<SearchMiss> miss;
  /// One or two forms with which the search would give the counts. After FAIL, `cause` is the
  /// first.
  std::vector<std::string> explanation;

  explicit operator bool() const { return verdict == Verdict::pass; }
};

/// `visits` is by position, and all 0 where there was no search. Their sum at a position is its
/// number of simulations. Throws InputError if there is no visit, and LimitError past
/// most_simulations. Besides float32's rounding, the search's values may have been
/// `value_rounding` from the guide's.
[[nodiscard]] SearchReport check_search(const Guide& guide, std::span<const VisitCounts> visits,
                                        const SearchSettings& settings = {},
                                        double value_rounding = 0);

[[nodiscard]] std::string report_text(const SearchReport& report);
[[nodiscard]] std::string report_json(const SearchReport& report);

}  // namespace rloracle::games
