#include "rloracle/judge/black_box/transition_check.hpp"

#include <cmath>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/values/reachable_pairs.hpp"

namespace rloracle {

TransitionCheck::TransitionCheck(const Mdp& mdp, const Policy& policy,
                                 const std::optional<StateDistribution>& start,
                                 std::optional<std::size_t> time_limit,
                                 const TransitionOptions& options)
    : mdp_(&mdp), finder_(mdp), draws_(mdp.pair_count()), so_far_{.options = options} {
  const std::vector<double> chances = mdp.probabilities().doubles();
  const std::vector<bool> reachable = reachable_pairs(mdp, policy, start, time_limit);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    draws_[pair].required = reachable[pair];
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      draws_[pair].chances.push_back(chances[outcome.probability]);
    }
  }

  so_far_.options.tests_start = options.tests_start && start;
  if (so_far_.options.tests_start) {
    Draws& starts = draws_.emplace_back();
    // An episode that begins in a terminal state leaves no row.
    for (const Rational& share : restart_distribution({&mdp, policy, 1, start})) {
      starts.chances.push_back(to_double(share));
    }
    starts.required = time_limit.has_value();
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      starts.required |=
          draws_[pair].required && std::ranges::any_of(mdp.outcomes(pair), &Outcome::terminated);
    }
  }
  for (Draws& draws : draws_) draws.hits.resize(draws.chances.size());
}

void TransitionCheck::add(const LoggedStep& step) {
  ++so_far_.transitions;
  // The first row is not counted as a start, since a log may begin within an episode.
  const bool begins = last_ && (last_->terminated || last_->truncated);
  jumps_ = jumps_ || (last_ && !begins && last_->next_state != step.state);
  last_ = step;
  if (begins && so_far_.options.tests_start) {
    ++draws_.back().hits[step.state];
    so_far_.starts = ++draws_.back().trials;
  }
  if (so_far_.impossible_row != 0) return;
  OutcomeFinder::Match match = finder_.find(step);
  if (match.outcome == nullptr) {
    so_far_.impossible_row = so_far_.transitions;
    so_far_.objection = std::move(match.objection);
    return;
  }
  if (match.is_coarse) note_coarse_reward(step, match);
  ++draws_[match.pair].hits[match.outcome - mdp_->outcomes(match.pair).data()];
  ++draws_[match.pair].trials;
}

void TransitionCheck::note_coarse_reward(const LoggedStep& step,
                                         const OutcomeFinder::Match& match) {
  draws_[match.pair].blurred |=
      std::ranges::count(mdp_->outcomes(match.pair), step.next_state, &Outcome::next_state) > 1;
  if (!reward_need_.empty()) return;
  reward_need_ = fmt::format(
      "rewards in full digits: transition {} has {} for the model's {}; if that is not rounded, "
      "the "
      "environment differs",
      so_far_.transitions, step.reward, match.reward);
}

std::string TransitionCheck::describe(std::size_t source, std::size_t outcome) const {
  const Mdp& mdp = *mdp_;
  if (source == mdp.pair_count()) {
    return "a start in state " + quoted_text(mdp.states()[static_cast<Index>(outcome)]);
  }
  const auto pair = static_cast<Index>(source);
  const Outcome& step = mdp.outcomes(pair)[outcome];
  return fmt::format("{} {} state {} with reward {:g}", mdp.describe_pair(pair),
                     step.terminated ? "ends in" : "leads to",
                     quoted_text(mdp.states()[step.next_state]), to_double(mdp.reward(step)));
}

/// Each outcome that could err by chance has an equal share of α.
bool TransitionCheck::finds_wrong_frequency(TransitionReport& report) const {
  double tests = 0;
  double most = -std::numeric_limits<double>::infinity();
  for (std::size_t source = 0; source < (jumps_ ? mdp_->pair_count() : draws_.size()); ++source) {
    const Draws& draws = draws_[source];
    for (std::size_t k = 0; k < draws.chances.size(); ++k) {
      const double chance = draws.chances[k];
      if (chance > 0 && chance < 1) ++tests;
      const Frequency seen{draws.hits[k], draws.trials};
      if (seen.share() == chance || seen.trials == 0 || draws.blurred) continue;
      const double evidence = log_evidence_against(chance, seen);
      if (evidence <= most) continue;
      most = evidence;
      report.worst = describe(source, k);
      report.expected = chance;
      report.observed = seen;
    }
  }
  return most >= std::log(std::max(tests, 1.0) / report.options.rates.false_fail);
}

/// A PASS needs every outcome to pass, so one wrong probability stops it with chance 1 - β, and β
/// is not shared out. What the model does not allow counts as one more outcome, of probability 0.
double TransitionCheck::Draws::trials_lacking(const TransitionOptions& options) const {
  double lacking = 0;
  for (std::size_t k = 0; k <= chances.size(); ++k) {
    const double chance = k < chances.size() ? chances[k] : 0;
    const Frequency seen{k < hits.size() ? hits[k] : 0, trials};
    if (shows_within(chance, options.tolerance, options.rates.false_pass, seen)) continue;
    const double planned =
        trials_to_show_within(chance, options.tolerance, options.rates.false_pass);
    lacking = std::max({lacking, planned - static_cast<double>(trials), std::ceil(planned / 4)});
  }
  return lacking;
}

void TransitionCheck::list_needs(TransitionReport& report) const {
  if (!reward_need_.empty()) report.needs.push_back(reward_need_);
  std::optional<Index> neediest;
  double most = 0;
  for (Index pair = 0; pair < mdp_->pair_count(); ++pair) {
    if (!draws_[pair].required) continue;
    ++report.pairs;
    const double lacking = draws_[pair].trials_lacking(report.options);
    if (lacking == 0) ++report.pairs_shown;
    if (lacking <= most) continue;
    most = lacking;
    neediest = pair;
  }
  if (neediest) {
    report.needs.push_back(
        fmt::format("more steps from {} of the pairs; about {:.0f} more from {}, which has {}",
                    report.pairs - report.pairs_shown, most, mdp_->describe_pair(*neediest),
                    draws_[*neediest].trials));
  }
  if (!report.options.tests_start || (!draws_.back().required && report.starts == 0)) return;
  if (jumps_) {
    report.needs.emplace_back(
        "one environment's steps in order with every reset marked, or else no test of the start");
  } else if (const double lacking = draws_.back().trials_lacking(report.options); lacking > 0) {
    report.needs.push_back(fmt::format("about {:.0f} more episodes, for the start", lacking));
  }
}

TransitionReport TransitionCheck::report() const {
  if (so_far_.transitions == 0) throw InputError("the log has no row; write one for each step");
  TransitionReport report = so_far_;
  list_needs(report);
  if (report.impossible_row != 0 || finds_wrong_frequency(report)) {
    report.verdict = Verdict::fail;
    report.needs.clear();
  } else if (report.needs.empty()) {
    report.verdict = Verdict::pass;
  }
  return report;
}

}  // namespace rloracle
