#include "rloracle/search/visit_matching.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/vectors/bounded_float.hpp"

namespace rloracle::games {
namespace {

/// Earlier positions have more ties still, so past this many the rules alone are tried.
constexpr std::size_t most_undecided_positions = 12;

/// Every sequence of choices at ties, in turn. Each run repeats the last one up to a choice that
/// has an alternative left.
class TieChoices {
 public:
  Index choose(const Tie& tie) {
    if (used_ == choices_.size()) choices_.push_back({0, tie.moves.size()});
    return tie.moves[choices_[used_++].taken];
  }
  /// False when there is no other sequence.
  bool advance() {
    used_ = 0;
    while (!choices_.empty() && ++choices_.back().taken == choices_.back().count)
      choices_.pop_back();
    return !choices_.empty();
  }

 private:
  struct Choice {
    std::size_t taken;
    std::size_t count;
  };

  std::vector<Choice> choices_;
  std::size_t used_ = 0;
};

}  // namespace

VisitMatcher::VisitMatcher(const Guide& guide, std::span<const VisitCounts> visits,
                           double value_rounding)
    : guide_(guide), value_rounding_(value_rounding) {
  for (const double value : guide.values)
    largest_value_ = std::max(largest_value_, std::abs(value));
  for (auto index = static_cast<Index>(visits.size()); index-- > 0;) {
    const long total = std::accumulate(visits[index].begin(), visits[index].end(), 0L);
    if (total > most_simulations) {
      throw LimitError(fmt::format("the search at {} has {} simulations; use at most {}",
                                   positions().at(index).label, total, most_simulations));
    }
    if (total > 0) searched_.push_back({index, visits[index], total});
  }
  if (searched_.empty()) throw InputError("no move has a visit; give the counts of some search");
}

VisitCounts VisitMatcher::counts_at(const SearchedPosition& at,
                                    const SearchSettings& settings) const {
  PuctSearch search(guide_, at.position, settings);
  search.run_to(at.simulations);
  return search.visits();
}

// A mean of n values in float32, summed or kept running, is within about n roundings of the
// largest. The rest of a score, and a softmax before it, take fewer than 64. A policy's table
// has six digits or more, so writing and rescaling it move a prior by less than 1e-5.
ScoreDoubt VisitMatcher::doubt_at(const SearchedPosition& at,
                                  const SearchSettings& settings) const {
  const auto n = static_cast<double>(at.simulations);
  const double of_mean = (n + 64) * vectors::float32_unit * largest_value_ + value_rounding_;
  return {settings.variation.has(fault::puct_total_for_mean) ? n * of_mean : of_mean,
          64 * vectors::float32_unit + 1e-5};
}

VisitMatcher::Outcome VisitMatcher::try_all_ties(const SearchedPosition& at,
                                                 const SearchSettings& settings,
                                                 long effort) const {
  const bool declared = settings.variation.has(fault::puct_ties);
  TieChoices choices;
  // Where the guide has a say, rounding may have broken the tie before the declared rule could.
  const std::function break_tie = [&](const Tie& tie) {
    const bool ruled = declared && tie.whatever_the_guide;
    return ruled ? tie.broken_by(settings.variation) : choices.choose(tie);
  };
  for (long left = effort + 4 * at.simulations; left > 0;) {
    PuctSearch search(guide_, at.position, settings, doubt_at(at, settings));
    VisitCounts unspent = at.visits;
    long done = 0;
    while (done < at.simulations && unspent[search.simulate(break_tie)]-- > 0) ++done;
    if (done == at.simulations) return Outcome::found;
    if (!choices.advance()) return Outcome::refuted;
    left -= done + 1;
  }
  return Outcome::undecided;
}

VisitFit VisitMatcher::fit(const SearchSettings& settings, long effort) const {
  struct Tried {
    FaultForm rule;
    std::size_t misses = 0;
  };
  std::vector<Tried> rules;
  for (const FaultForm rule : tie_rules(settings.variation)) rules.push_back({rule});
  VisitFit fit;
  for (const SearchedPosition& at : searched_) {
    report_progress("comparing searches", static_cast<double>(&at - searched_.data()),
                    static_cast<double>(searched_.size()));
    // The rule that has missed least is tried first.
    std::ranges::stable_sort(rules, {}, &Tried::misses);
    const bool by_rule = std::ranges::any_of(rules, [&](Tried& tried) {
      SearchSettings ruled = settings;
      ruled.variation.add(tried.rule);
      const bool same = counts_at(at, ruled) == at.visits;
      tried.misses += same ? 0 : 1;
      return same;
    });
    if (by_rule) continue;
    const Outcome outcome = fit.undecided < most_undecided_positions
                                ? try_all_ties(at, settings, effort)
                                : Outcome::undecided;
    if (outcome == Outcome::refuted) return {.refuted = &at};
    if (outcome == Outcome::found) ++fit.by_other_ties;
    if (outcome == Outcome::undecided && fit.undecided++ == 0) fit.first_undecided = &at;
  }
  if (fit.complete() && fit.by_other_ties == 0) fit.rule = rules.front().rule;
  return fit;
}

std::vector<FaultForm> tie_rules(const Variation& variation) {
  for (const FaultForm form : variation.forms()) {
    if (form.is(fault::puct_ties)) return {form};
  }
  return forms_of({&fault::puct_ties}, place::game);
}

}  // namespace rloracle::games
