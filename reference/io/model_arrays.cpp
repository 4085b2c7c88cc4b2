#include "rloracle/io/model_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/formula.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/io/drafts.hpp"
#include "rloracle/io/input_file.hpp"

namespace rloracle {
namespace {

std::size_t length_of(const NumberArray& numbers) {
  return std::visit([](const auto& entries) { return entries.size(); }, numbers);
}

std::string text_at(const NumberArray& numbers, std::size_t k) {
  return std::visit([&](const auto& entries) { return fmt::format("{}", entries[k]); }, numbers);
}

/// Gives each distinct number of an array the index that `intern` returns for its first place.
class DistinctNumbers {
 public:
  // What `intern` may return for a probability of 0, and for a reward of -inf.
  static constexpr Index zero = std::numeric_limits<Index>::max() - 1;
  static constexpr Index minus_infinity = zero;

  DistinctNumbers(const NumberArray& numbers, std::function<Index(std::size_t)> intern)
      : numbers_(numbers), intern_(std::move(intern)) {}

  Index operator[](std::size_t k) {
    if (const auto* doubles = std::get_if<0>(&numbers_)) return of_float((*doubles)[k], k);
    if (const auto* floats = std::get_if<1>(&numbers_)) return of_float((*floats)[k], k);
    return known_.get(std::get<2>(numbers_)[k], [&] { return intern_(k); });
  }

 private:
  Index of_float(double number, std::size_t k) {
    const std::string_view bytes(reinterpret_cast<const char*>(&number), sizeof(number));
    return known_.get(bytes, [&] { return intern_(k); });
  }

  const NumberArray& numbers_;
  std::function<Index(std::size_t)> intern_;
  TextCache known_;
};

/// Throws an Error whose message can follow the number's name.
Real real_of_text(const std::string& text) {
  if (const auto number = try_parse_number(text)) return Real(*number);
  const std::string_view bare = std::string_view(text).substr(text.starts_with('-') ? 1 : 0);
  if (bare == "nan" || bare == "inf") throw InputError(fmt::format("is {}; give a number", text));
  try {
    return parse_formula(text);
  } catch (const Error& error) {
    throw InputError(fmt::format("is {}: {}", quoted_text(text), error.what()));
  }
}

/// An entry of `draft`, or DistinctNumbers::zero.
Index array_probability(DraftProbabilities& draft, const NumberArray& numbers, std::size_t k) {
  return std::visit(
      [&]<class Number>(std::span<const Number> entries) {
        const Number& number = entries[k];
        if constexpr (std::floating_point<Number>) {
          if (number == 0) return DistinctNumbers::zero;
          if (std::isfinite(number)) return draft.entry(number);
        }
        const std::string text = fmt::format("{}", number);
        const Real value = real_of_text(text);
        if (value.sign() == 0) return DistinctNumbers::zero;
        const bool is_formula = !try_parse_number(text);
        return draft.entry(
            text, [&] { return is_formula ? std::optional(value) : std::nullopt; },
            [&](const std::string&) { return value.nearby(); });
      },
      numbers);
}

Index checked_index(std::int64_t index, const Labels& labels, std::string_view name,
                    std::string_view kind) {
  if (index >= 0 && index < labels.size()) return static_cast<Index>(index);
  fail_at(name, 0,
          fmt::format("there is no {} {}; they count from 0 to {}", kind, index,
                      std::int64_t{labels.size()} - 1));
}

std::string pair_text(const Labels& states, Index state, const Labels& actions, Index action) {
  return fmt::format("state {}, action {}", quoted_text(states[state]),
                     quoted_text(actions[action]));
}

class ArrayReader {
 public:
  ArrayReader(ModelArrays& arrays, Notices& notices)
      : arrays_(arrays), draft_(arrays.name, builder_.probabilities, &notices) {
    builder_.states = std::move(arrays.states);
    builder_.actions = std::move(arrays.actions);
  }

  Mdp read() && {
    require_consistent();
    std::vector<bool> terminal(builder_.states.size());
    for (const std::int64_t state : arrays_.terminal) terminal[state_at(state)] = true;
    std::vector<bool> settled = terminal;
    const auto outcomes = static_cast<double>(arrays_.next_states.size());
    std::size_t next_report = 0;
    builder_.rows.reserve(arrays_.next_states.size());
    for (const Index row : rows_in_order()) {
      if (builder_.rows.size() >= next_report) {
        report_progress("reading", static_cast<double>(builder_.rows.size()), outcomes);
        next_report = builder_.rows.size() + 1024;
      }
      const auto state = static_cast<Index>(arrays_.row_states[row]);
      if (!terminal[state] && add_row(row)) settled[state] = true;
    }
    std::vector<Index> stuck;
    for (Index state = 0; state < settled.size(); ++state) {
      if (!settled[state]) stuck.push_back(state);
    }
    if (!stuck.empty()) {
      fail(
          fmt::format("no action is available in state {}; give one, or name the state as terminal",
                      name_some(builder_.states, stuck)));
    }
    draft_.report();
    return std::move(builder_).build();
  }

 private:
  [[noreturn]] void fail(std::string_view message) const { fail_at(arrays_.name, 0, message); }

  [[nodiscard]] Index state_at(std::int64_t index) const {
    return checked_index(index, builder_.states, arrays_.name, "state");
  }

  [[nodiscard]] std::string row_text(Index row) const {
    return pair_text(builder_.states, arrays_.row_states[row], builder_.actions,
                     arrays_.row_actions[row]);
  }

  void require_consistent() {
    const std::size_t rows = arrays_.row_states.size();
    const std::size_t outcomes = arrays_.next_states.size();
    if (std::max(rows, outcomes) >= std::size_t{1} << 31) {
      throw LimitError("the arrays have 2^31 entries or more; give a smaller model");
    }
    const IndexArray first = arrays_.first_outcome;
    if (arrays_.row_actions.size() != rows || first.size() != rows + 1 || first.front() != 0 ||
        !std::ranges::is_sorted(first) || std::cmp_not_equal(first.back(), outcomes) ||
        length_of(arrays_.probabilities) != outcomes ||
        length_of(arrays_.rewards) != (arrays_.rewards_by_outcome ? outcomes : rows) ||
        (!arrays_.terminated.empty() && arrays_.terminated.size() != outcomes)) {
      fail("the lengths of the arrays do not fit each other");
    }
    for (Labels* labels : {&builder_.states, &builder_.actions}) {
      if (!std::ranges::is_sorted(labels->order_integers()))
        fail("integer labels must be in order");
    }
  }

  /// By state and then by action, with no pair twice.
  [[nodiscard]] std::vector<Index> rows_in_order() const {
    std::vector<Index> first(builder_.states.size() + 1);
    for (const std::int64_t state : arrays_.row_states) ++first[state_at(state) + 1];
    std::partial_sum(first.begin(), first.end(), first.begin());
    std::vector<Index> order(arrays_.row_states.size());
    for (Index row = 0; row < order.size(); ++row) {
      checked_index(arrays_.row_actions[row], builder_.actions, arrays_.name, "action");
      order[first[arrays_.row_states[row]]++] = row;
    }
    const auto pair_of = [&](Index row) {
      return std::pair(arrays_.row_states[row], arrays_.row_actions[row]);
    };
    if (!std::ranges::is_sorted(order, {}, pair_of)) std::ranges::stable_sort(order, {}, pair_of);
    const auto twice = std::ranges::adjacent_find(order, {}, pair_of);
    if (twice != order.end()) {
      fail(fmt::format("{} is given in rows {} and {}; keep one", row_text(twice[0]), twice[0],
                       twice[1]));
    }
    return order;
  }

  /// The index of the k-th number, which belongs to this row and, if one is given, next state.
  Index number_at(DistinctNumbers& numbers, std::size_t k, std::string_view kind, Index row,
                  std::optional<Index> next) const {
    try {
      return numbers[k];
    } catch (const LimitError&) {
      throw;
    } catch (const Error& error) {
      fail(fmt::format("the {} of {}{} {}", kind, row_text(row),
                       next ? ", next state " + quoted_text(builder_.states[*next]) : "",
                       error.what()));
    }
  }

  /// Whether the action is available.
  bool add_row(Index row) {
    constexpr Index barred = DistinctNumbers::minus_infinity;
    Index reward = arrays_.rewards_by_outcome ? 0 : number_at(rewards_, row, "reward", row, {});
    if (reward == barred) return false;
    const auto state = static_cast<Index>(arrays_.row_states[row]);
    const auto action = static_cast<Index>(arrays_.row_actions[row]);
    const std::size_t begin = builder_.rows.size();
    std::size_t barred_outcomes = 0;
    entries_.clear();
    for (auto k = arrays_.first_outcome[row]; k < arrays_.first_outcome[row + 1]; ++k) {
      const Index next = state_at(arrays_.next_states[k]);
      const Index probability = number_at(probabilities_, k, "probability", row, next);
      if (probability == DistinctNumbers::zero) continue;
      if (arrays_.rewards_by_outcome) reward = number_at(rewards_, k, "reward", row, next);
      if (reward == barred) ++barred_outcomes;
      entries_.push_back(probability);
      builder_.rows.push_back(
          {state, action, {next, 0, reward, !arrays_.terminated.empty() && arrays_.terminated[k]}});
    }
    if (entries_.empty()) {
      fail(
          fmt::format("the probabilities of {} are all 0; for an unavailable action give the "
                      "reward -inf, or name the state as terminal",
                      row_text(row)));
    }
    if (barred_outcomes == entries_.size()) {
      builder_.rows.resize(begin);
      return false;
    }
    if (barred_outcomes > 0) {
      fail(fmt::format("only some rewards of {} are -inf; an unavailable action has no other",
                       row_text(row)));
    }
    draft_.settle(entries_, [&] { return std::pair(std::size_t{0}, row_text(row)); });
    for (std::size_t k = 0; k < entries_.size(); ++k) {
      builder_.rows[begin + k].outcome.probability = entries_[k];
    }
    return true;
  }

  const ModelArrays& arrays_;
  MdpBuilder builder_;
  DraftProbabilities draft_;
  std::vector<Index> entries_;
  DistinctNumbers probabilities_{arrays_.probabilities, [this](std::size_t k) {
                                   return array_probability(draft_, arrays_.probabilities, k);
                                 }};
  DistinctNumbers rewards_{arrays_.rewards, [this](std::size_t k) {
                             const std::string text = text_at(arrays_.rewards, k);
                             if (text == "-inf") return DistinctNumbers::minus_infinity;
                             return builder_.rewards.intern_real(real_of_text(text));
                           }};
};

/// Of a policy if there are actions, and otherwise of a start distribution.
void add_array_shares(ShareDraft& draft, const std::string& name, const Mdp& mdp, IndexArray states,
                      std::optional<IndexArray> actions, const NumberArray& probabilities) {
  if (length_of(probabilities) != states.size() ||
      actions.value_or(states).size() != states.size()) {
    fail_at(name, 0, "the lengths of the arrays do not fit each other");
  }
  DistinctNumbers entries(probabilities, [&](std::size_t k) {
    const Index entry = array_probability(draft.probabilities, probabilities, k);
    return entry == DistinctNumbers::zero ? draft.probabilities.entry(Real()) : entry;
  });
  for (std::size_t k = 0; k < states.size(); ++k) {
    const Index state = checked_index(states[k], mdp.states(), name, "state");
    if (actions && mdp.is_terminal(state)) continue;
    const Index action = actions ? checked_index((*actions)[k], mdp.actions(), name, "action") : 0;
    try {
      actions ? draft.add_choice(state, action, entries[k], 0)
              : draft.add_start(state, entries[k], 0);
    } catch (const LimitError&) {
      throw;
    } catch (const Error& error) {
      fail_at(name, 0,
              fmt::format("the probability of {} {}",
                          actions ? pair_text(mdp.states(), state, mdp.actions(), action)
                                  : "state " + quoted_text(mdp.states()[state]),
                          error.what()));
    }
  }
}

}  // namespace

Labels numbered_labels(Index count) {
  Labels labels;
  for (Index k = 0; k < count; ++k) labels.intern(fmt::format_int(k).c_str());
  return labels;
}

Mdp mdp_from_arrays(ModelArrays arrays, Notices& notices) {
  return ArrayReader(arrays, notices).read();
}

Policy policy_from_arrays(const Mdp& mdp, IndexArray states, IndexArray actions,
                          const NumberArray& probabilities, Notices& notices) {
  ShareDraft draft("policy", mdp, &notices);
  add_array_shares(draft, "policy", mdp, states, actions, probabilities);
  return std::move(draft).policy(0);
}

StateDistribution start_from_arrays(const Mdp& mdp, IndexArray states,
                                    const NumberArray& probabilities, Notices& notices) {
  ShareDraft draft("start", mdp, &notices);
  add_array_shares(draft, "start", mdp, states, std::nullopt, probabilities);
  return std::move(draft).start(0);
}

std::vector<std::optional<Rational>> values_from_array(const NumberArray& values) {
  std::vector<std::optional<Rational>> result(length_of(values));
  for (std::size_t k = 0; k < result.size(); ++k) result[k] = try_parse_number(text_at(values, k));
  return result;
}

}  // namespace rloracle
