#include "rloracle/judge/replay/log.hpp"

#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/io/input_file.hpp"
#include "rloracle/rules/experiment.hpp"
#include "rloracle/statistics/printed_digits.hpp"

namespace rloracle {
namespace {

std::string no_such_action(const Mdp& mdp, Index state, Index action) {
  return fmt::format(
      "the model has no action {} in state {}; log only steps that the environment really took",
      quoted_text(mdp.actions()[action]), quoted_text(mdp.states()[state]));
}

/// A reward may be a difference of larger terms, such as 1 - 0.99, and then has their errors.
bool is_rounding_of(double logged, double exact, double largest_reward) {
  const double error = std::abs(logged - exact);
  if (error <= 0x1p-18 * largest_reward) return true;
  PrintedDigits digits;
  digits.see(logged);
  return error <= digits.error(std::abs(exact)) * (1 + 0x1p-10);
}

/// 'a', 'b', '0', '1' or '2', for a cell such as "A", "Q_b", "q2" or "1.0".
char table_code(std::string_view cell) {
  std::string code;
  if (cell.ends_with(".0")) cell.remove_suffix(2);
  for (const unsigned char letter : cell) {
    if (letter != ' ' && letter != '_') code.push_back(static_cast<char>(std::tolower(letter)));
  }
  if (code.starts_with('q')) code.erase(0, 1);
  return code.size() == 1 ? code[0] : '?';
}

}  // namespace

OutcomeFinder::OutcomeFinder(const Mdp& mdp)
    : mdp_(&mdp),
      rewards_(mdp.rewards().doubles()),
      largest_reward_(to_double(largest_magnitude(mdp.rewards().values()))) {}

OutcomeFinder::Match OutcomeFinder::find(const LoggedStep& step) const {
  const Mdp& mdp = *mdp_;
  const std::optional<Index> pair = mdp.find_pair(step.state, step.action);
  if (!pair) return {.objection = no_such_action(mdp, step.state, step.action)};
  bool reaches = false;
  Match nearest{.pair = *pair};
  for (const Outcome& outcome : mdp.outcomes(*pair)) {
    if (outcome.next_state != step.next_state) continue;
    reaches = true;
    if (outcome.terminated != step.terminated) continue;
    const double reward = rewards_[outcome.reward];
    if (nearest.outcome == nullptr ||
        std::abs(reward - step.reward) < std::abs(nearest.reward - step.reward)) {
      nearest = {&outcome, *pair, reward};
    }
  }
  if (nearest.outcome != nullptr && is_rounding_of(step.reward, nearest.reward, largest_reward_)) {
    nearest.is_coarse = std::abs(step.reward - nearest.reward) >
                        std::abs(nearest.reward) / 1000 + 0x1p-44 * largest_reward_;
    return nearest;
  }

  const std::string route = fmt::format("from {} to state {}", mdp.describe_pair(*pair),
                                        quoted_text(mdp.states()[step.next_state]));
  if (!reaches) {
    return {.objection = fmt::format("the model has no step {}; log the true next state, before "
                                     "any reset, and no row for the reset itself",
                                     route)};
  }
  if (nearest.outcome == nullptr) {
    return {.objection = fmt::format("in the model, the step {} {}; log the environment's own "
                                     "flag, and a time limit as truncated",
                                     route, step.terminated ? "does not terminate" : "terminates")};
  }
  return {.objection = fmt::format("the reward is {}, but the model's nearest for the step {} is "
                                   "{}; log the environment's own reward",
                                   step.reward, route, nearest.reward)};
}

void Log::append(const LoggedStep& step) {
  const OutcomeFinder::Match match = finder_.find(step);
  if (match.outcome == nullptr) throw InputError(match.objection);
  reward_error_ = std::max(reward_error_, std::abs(match.reward - step.reward));
  Experience row{.from = {step.state, step.action},
                 .reward = match.reward,
                 .next = {step.next_state, step.next_action},
                 .terminated = step.terminated,
                 .truncated = step.truncated};
  if (step.next_action && !row.ends() && !mdp_->find_pair(step.next_state, *step.next_action)) {
    throw InputError(no_such_action(*mdp_, step.next_state, *step.next_action));
  }
  if (!steps_.empty()) {
    const Experience& last = steps_.back();
    row.follows_termination = last.terminated;
    if (!first_jump_ && !last.ends() && last.next.state != step.state) first_jump_ = steps_.size();
  }
  if (!step.updated_table.empty()) tables_.push_back(table_code(step.updated_table));
  steps_.push_back(row);
}

std::vector<Experience> Log::experiences(const Learner& learner) const {
  if (steps_.empty()) throw InputError("the log has no row; write one for each step");
  const bool lacks_next_action = learner.bootstrap == Bootstrap::next_action &&
                                 std::ranges::none_of(steps_, [](const Experience& step) {
                                   return step.next.action.has_value();
                                 });
  const bool looks_across_rows = learner.method != Method::one_step &&
                                 learner.method != Method::two_tables &&
                                 !learner.takes_minibatches();
  if (first_jump_ && (looks_across_rows || lacks_next_action)) {
    throw InputError(fmt::format(
        "transition {} of the log does not begin where the one before ended; {} needs the steps "
        "of one environment in order, with every reset marked as terminated or truncated{}",
        *first_jump_ + 1, learner.name,
        lacks_next_action ? ", or else the column next_action" : ""));
  }
  std::vector<Experience> steps = steps_;
  for (std::size_t t = 0; t < steps.size(); ++t) {
    Experience& step = steps[t];
    const bool is_last = t + 1 == steps.size();
    if (step.ends()) {
      // The log does not say where the episode after it begins; most tasks have one start.
      step.resumed = is_last ? Choice{steps[0].from.state} : steps[t + 1].from;
    } else {
      step.resumed = is_last || first_jump_ ? step.next : steps[t + 1].from;
    }
  }
  if (learner.method == Method::two_tables) assign_tables(steps);
  return steps;
}

void Log::assign_tables(std::vector<Experience>& steps) const {
  const auto all_among = [&](const char* codes) {
    return tables_.size() == steps.size() && tables_.find_first_not_of(codes) == std::string::npos;
  };
  for (const char* codes : {"ab", "01", "12"}) {
    if (!all_among(codes) || all_among("1")) continue;
    for (std::size_t t = 0; t < steps.size(); ++t) steps[t].updates_second = tables_[t] == codes[1];
    return;
  }
  throw InputError(
      "double Q-learning needs the log's column updated_table; in every row, write A for the first "
      "table or B for the second");
}

Log read_checked_log(const std::string& path, const Mdp& mdp, Notices& notices) {
  Log log(mdp);
  read_log(path, mdp, notices, [&](const LoggedStep& step) {
    try {
      log.append(step);
    } catch (const InputError& error) {
      fail_at(printable(path), step.line, error.what());
    }
  });
  return log;
}

LoggedStep logged_step(const Experience& experience) {
  return {experience.from.state,  *experience.from.action,
          experience.reward,      experience.next.state,
          experience.terminated,  experience.truncated,
          experience.next.action, experience.updates_second ? "B" : "A"};
}

}  // namespace rloracle
