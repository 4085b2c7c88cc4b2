#include "rloracle/io/drafts.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/formula.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/input_file.hpp"

namespace rloracle {

Index DraftProbabilities::entry(const Real& number) {
  if (number.is_rational()) return recovery_.add(number.nearby(), "");
  return pool_.intern_real(number) | formula_mark;
}

std::optional<std::string> DraftProbabilities::settle_entries(std::span<Index> entries) {
  if (pool_.is_exact() || std::ranges::max(entries) < formula_mark)
    return recovery_.settle(entries);
  NumberPool own;
  std::vector<Index> places;
  for (Index& entry : entries) {
    entry = entry >= formula_mark ? entry - formula_mark : pool_.intern(recovery_.written(entry));
    if (pool_[entry] < 0) {
      return fmt::format("include {}, which is negative", quoted_text(pool_.real(entry).text()));
    }
    places.push_back(own.intern_real(pool_.real(entry)));
  }
  RoundedPool trial(own, stand_in_bits, RoundedPool::dropped);
  return trial.settle(places) ? std::nullopt : std::optional(trial.complaint());
}

void DraftProbabilities::report() const {
  if (notices_ != nullptr) recovery_.report(file_, *notices_);
}

void DraftProbabilities::refuse(const std::pair<std::size_t, std::string>& place,
                                std::string_view problem) const {
  fail_at(file_, place.first, fmt::format("the probabilities of {} {}", place.second, problem));
}

std::size_t ModelDraft::line_of(std::size_t row) const {
  const auto starts_by = [&](const auto& lead) { return lead.first <= row; };
  return row + std::prev(std::ranges::partition_point(leads_, starts_by))->second;
}

void ModelDraft::settle_state(std::span<Index> rows, std::vector<Index>& entries) {
  const auto action_of = [&](Index row) { return builder.rows[row].action; };
  if (!std::ranges::is_sorted(rows, {}, action_of)) std::ranges::stable_sort(rows, {}, action_of);
  for (; !rows.empty(); rows = rows.subspan(entries.size())) {
    const MdpBuilder::Row& first = builder.rows[rows[0]];
    entries.clear();
    for (std::size_t k = 0; k < rows.size() && action_of(rows[k]) == first.action; ++k) {
      entries.push_back(builder.rows[rows[k]].outcome.probability);
    }
    probabilities.settle(entries, [&] {
      return std::pair(line_of(rows[0]),
                       fmt::format("state {}, action {}", quoted_text(builder.states[first.state]),
                                   quoted_text(builder.actions[first.action])));
    });
    for (std::size_t k = 0; k < entries.size(); ++k) {
      builder.rows[rows[k]].outcome.probability = entries[k];
    }
  }
}

void ModelDraft::report_open_ends(const std::vector<Index>& first_row) const {
  std::vector<bool> settled(builder.states.size());
  for (Index state = 0; state < settled.size(); ++state) {
    settled[state] = first_row[state] != first_row[state + 1];
  }
  if (std::ranges::find(settled, false) == settled.end()) return;
  std::vector<Index> open;
  std::size_t line = 0;
  for (std::size_t k = 0; k < builder.rows.size(); ++k) {
    const Outcome& outcome = builder.rows[k].outcome;
    if (outcome.terminated || settled[outcome.next_state]) continue;
    if (open.empty()) line = line_of(k);
    settled[outcome.next_state] = true;
    open.push_back(outcome.next_state);
  }
  if (open.empty()) return;
  notices_->push_back(fmt::format("{}, line {}: taken as terminal, having no rows: {}", file_, line,
                                  name_some(builder.states, open)));
}

Mdp ModelDraft::finish(bool declared) && {
  {
    // A counting sort brings each state's rows together, wherever the file has them.
    std::vector<Index> first_row(builder.states.size() + 2);
    for (const MdpBuilder::Row& row : builder.rows) ++first_row[row.state + 2];
    std::partial_sum(first_row.begin(), first_row.end(), first_row.begin());
    std::vector<Index> order(builder.rows.size());
    for (Index k = 0; k < order.size();) {
      const Index state = builder.rows[k].state;
      Index place = first_row[state + 1];
      for (; k < order.size() && builder.rows[k].state == state; ++k) order[place++] = k;
      first_row[state + 1] = place;
    }

    std::vector<Index> entries;
    std::vector<char> settled(builder.states.size());
    for (Index k = 0; k < order.size(); ++k) {
      // In the file's order, which in most files also keeps to the order of memory.
      const Index state = builder.rows[k].state;
      if (std::exchange(settled[state], 1) != 0) continue;
      settle_state({order.data() + first_row[state], order.data() + first_row[state + 1]}, entries);
    }
    probabilities.report();
    if (!declared && notices_ != nullptr) report_open_ends(first_row);
  }
  return std::move(builder).build();
}

void ShareDraft::add_start(Index state, Index entry, std::size_t line) {
  shares_.push_back({state, 0, entry, line});
}

void ShareDraft::add_choice(Index state, Index action, Index entry, std::size_t line) {
  shares_.push_back({state, action, entry, line});
}

void ShareDraft::add_logit(Index state, Index action, const std::optional<Real>& logit,
                           std::size_t line) {
  add_choice(state, action, static_cast<Index>(logits_.size()), line);
  logits_.push_back(logit);
}

void ShareDraft::settle_logits(std::span<Share> shares) {
  std::vector<Real> finite;
  for (const Share& share : shares) {
    if (const std::optional<Real>& logit = logits_[share.entry]) finite.push_back(*logit);
  }
  const auto refuse = [&](std::string_view problem) {
    fail_at(file_, shares[0].line,
            fmt::format("the logits of state {} {}", quoted_text(mdp_.states()[shares[0].state]),
                        problem));
  };
  if (finite.empty()) refuse("are all -inf; give one a number");
  try {
    finite = softmax(finite);
  } catch (const LimitError& error) {
    refuse(fmt::format("are past a limit: {}. To rule an action out, write -inf", error.what()));
  }
  auto next = finite.begin();
  for (Share& share : shares)
    share.entry = pool.intern_real(logits_[share.entry] ? *next++ : Real());
}

void ShareDraft::sort_distinct(bool with_action) {
  const auto key = [](const Share& share) { return std::pair(share.state, share.action); };
  std::ranges::stable_sort(shares_, {}, key);
  const auto twice = std::ranges::adjacent_find(shares_, {}, key);
  if (twice == shares_.end()) return;
  fail_at(file_, twice[1].line,
          fmt::format("state {}{} was already given on line {}; keep one",
                      quoted_text(mdp_.states()[twice->state]),
                      with_action ? ", action " + quoted_text(mdp_.actions()[twice->action]) : "",
                      twice->line));
}

void ShareDraft::settle(std::span<Share> shares, bool of_policy) {
  std::vector<Index> entries(shares.size());
  std::ranges::transform(shares, entries.begin(), &Share::entry);
  probabilities.settle(entries, [&] {
    return std::pair(std::ranges::min(shares, {}, &Share::line).line,
                     of_policy
                         ? "the actions in state " + quoted_text(mdp_.states()[shares[0].state])
                         : "the start states");
  });
  for (std::size_t k = 0; k < shares.size(); ++k) shares[k].entry = entries[k];
}

StateDistribution ShareDraft::start(std::size_t line) && {
  if (shares_.empty()) fail_at(file_, line, "the start distribution names no state");
  sort_distinct(false);
  settle(shares_, false);
  probabilities.report();
  if (!pool.is_exact()) {
    std::vector<Real> by_state(mdp_.state_count(), Real());
    for (const Share& share : shares_) by_state[share.state] = pool.real(share.entry);
    return StateDistribution::of_reals(std::move(by_state));
  }
  StateDistribution result(mdp_.state_count());
  for (const Share& share : shares_) result[share.state] = pool[share.entry];
  return result;
}

Policy ShareDraft::policy(std::size_t line) && {
  sort_distinct(true);
  std::vector<Index> by_pair(mdp_.pair_count(), pool.intern(0));
  std::vector<Index> omitted;
  auto end = shares_.begin();
  for (Index state = 0; state < mdp_.state_count(); ++state) {
    const auto begin = end;
    while (end != shares_.end() && end->state == state) ++end;
    if (begin == end) {
      if (!mdp_.is_terminal(state)) omitted.push_back(state);
      continue;
    }
    logits_.empty() ? settle({begin, end}, true) : settle_logits({begin, end});
    for (const Share& share : std::span(begin, end)) {
      if (const auto pair = mdp_.find_pair(state, share.action)) {
        by_pair[*pair] = share.entry;
      } else if (pool[share.entry] != 0) {
        fail_at(file_, share.line,
                fmt::format("action {} is not available in state {}; choose one that has rows",
                            quoted_text(mdp_.actions()[share.action]),
                            quoted_text(mdp_.states()[state])));
      }
    }
  }
  if (!omitted.empty()) {
    fail_at(file_, line,
            fmt::format("the policy omits {}; give an action for every state that has one",
                        name_some(mdp_.states(), omitted)));
  }
  probabilities.report();
  if (!pool.is_exact()) {
    std::vector<Real> formulas;
    formulas.reserve(by_pair.size());
    for (const Index entry : by_pair) formulas.push_back(pool.real(entry));
    return Policy::of_reals(mdp_, formulas);
  }
  std::vector<Rational> fractions(by_pair.size());
  std::ranges::transform(by_pair, fractions.begin(), [&](Index entry) { return pool[entry]; });
  return {mdp_, fractions};
}

}  // namespace rloracle
