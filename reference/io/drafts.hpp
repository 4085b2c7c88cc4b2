#pragma once

#include <string>
#include <vector>

#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/io/probability_recovery.hpp"
#include "rloracle/io/text_cache.hpp"

// What a table and a JSON file have in common once their cells are read: rows that must add up to
// distributions, and messages that name the line.

namespace rloracle {

/// The probabilities of one file. With Notices, those that came from floats are recovered; without,
/// each is taken as written.
class DraftProbabilities {
 public:
  DraftProbabilities(std::string file, NumberPool& pool, Notices* notices)
      : file_(std::move(file)), pool_(pool), recovery_(pool), notices_(notices) {}

  /// The entries of the texts so far.
  TextCache texts;

  /// The entry for a text. If it is new, `formula` returns its value if it is one; otherwise
  /// `read` does, and may restate the text.
  template <class Formula, class Read>
  [[gnu::always_inline]] Index entry(std::string_view text, Formula formula, Read read) {
    return texts.get(text, [&] {
      if (const std::optional<Real> number = formula()) return entry(*number);
      std::string plain(text);
      const Rational value = read(plain);
      return recovery_.add(value, notices_ != nullptr ? plain : "");
    });
  }
  /// The entry for a number that is to be taken as it is.
  Index entry(const Real& number);
  /// The entry for a finite float or double.
  template <std::floating_point Float>
  Index entry(Float number) {
    return recovery_.add(number);
  }
  Index certain() {
    return texts.get("1", [&] { return recovery_.add(1, ""); });
  }
  /// Makes pool indices of the entries, or throws; `place` gives their line and their owner.
  template <class Place>
  void settle(std::span<Index> entries, Place place) {
    if (const auto problem = settle_entries(entries)) refuse(place(), *problem);
  }
  void report() const;

 private:
  /// Marks the entry of a formula, which is otherwise its index in the pool.
  static constexpr Index formula_mark = Index{1} << 31;

  [[nodiscard]] std::optional<std::string> settle_entries(std::span<Index> entries);
  [[noreturn]] void refuse(const std::pair<std::size_t, std::string>& place,
                           std::string_view problem) const;

  std::string file_;
  NumberPool& pool_;
  ProbabilityRecovery recovery_;
  Notices* notices_;
};

class ModelDraft {
 public:
  ModelDraft(const std::string& file, Notices* notices)
      : probabilities(file, builder.probabilities, notices), file_(file), notices_(notices) {}

  MdpBuilder builder;
  DraftProbabilities probabilities;
  TextCache rewards;

  /// Until finish, a row's probability is an entry of `probabilities`.
  [[gnu::always_inline]] void add(const MdpBuilder::Row& row, std::size_t line) {
    const std::size_t lead = line - builder.rows.size();
    if (leads_.empty() || leads_.back().second != lead)
      leads_.emplace_back(builder.rows.size(), lead);
    // Field by field, since a copy of the whole would wait for the stores that made it.
    MdpBuilder::Row& added = builder.rows.emplace_back();
    added.state = row.state;
    added.action = row.action;
    added.outcome.next_state = row.outcome.next_state;
    added.outcome.probability = row.outcome.probability;
    added.outcome.reward = row.outcome.reward;
    added.outcome.terminated = row.outcome.terminated;
  }
  [[nodiscard]] std::size_t line_of(std::size_t row) const;
  /// `declared` says that the file lists its states, so that one without rows is no slip.
  [[nodiscard]] Mdp finish(bool declared) &&;

 private:
  void settle_state(std::span<Index> rows, std::vector<Index>& entries);
  void report_open_ends(const std::vector<Index>& first_row) const;

  std::string file_;
  Notices* notices_;
  /// From each of these rows on, the line is the row's number plus this lead.
  std::vector<std::pair<std::size_t, std::size_t>> leads_;
};

/// Probabilities by state or by pair, none given twice.
class ShareDraft {
 public:
  ShareDraft(const std::string& file, const Mdp& mdp, Notices* notices)
      : probabilities(file, pool, notices), file_(file), mdp_(mdp) {}

  NumberPool pool;
  DraftProbabilities probabilities;

  void add_start(Index state, Index entry, std::size_t line);
  /// The state must have actions. An unavailable action may be given the probability 0.
  void add_choice(Index state, Index action, Index entry, std::size_t line);
  /// In place of add_choice throughout. Without a logit, the action is never taken.
  void add_logit(Index state, Index action, const std::optional<Real>& logit, std::size_t line);
  /// `line` is where the whole starts.
  [[nodiscard]] StateDistribution start(std::size_t line) &&;
  [[nodiscard]] Policy policy(std::size_t line) &&;

 private:
  struct Share {
    Index state;
    Index action;
    Index entry;
    std::size_t line;
  };

  void sort_distinct(bool with_action);
  /// Leaves indices into the pool in place of the entries.
  void settle(std::span<Share> shares, bool of_policy);
  /// The same for one state's logits.
  void settle_logits(std::span<Share> shares);

  std::string file_;
  const Mdp& mdp_;
  std::vector<Share> shares_;
  /// By entry.
  std::vector<std::optional<Real>> logits_;
};

}  // namespace rloracle
