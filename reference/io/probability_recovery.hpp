#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rloracle/core/model.hpp"

namespace rloracle {

/// The fraction of least denominator in [lower, upper], for 0 < lower <= upper.
[[nodiscard]] Rational simplest_between(Rational lower, Rational upper);

/// Turns probabilities that passed through floats back into distributions that sum to exactly 1.
/// docs/files.md states the rule. Add all the entries of one source, then settle each distribution.
class ProbabilityRecovery {
 public:
  /// Settled probabilities go into `pool`.
  explicit ProbabilityRecovery(NumberPool& pool) : pool_(pool) {}

  // Each returns the number of a new entry, which any number of distributions may share.
  /// `text` is `value` in the form that parse_number takes.
  Index add(const Rational& value, std::string_view text);
  /// These throw DomainError unless the number is finite.
  Index add(double value);
  Index add(float value);

  [[nodiscard]] const Rational& written(Index entry) const { return entries_[entry].value; }

  /// Replaces one distribution's entries by indices into the pool. If they are no distribution, it
  /// returns the cause and remedy, worded to follow "the probabilities of ...".
  [[nodiscard]] std::optional<std::string> settle(std::span<Index> entries);

  /// Adds one line if any probability was changed.
  void report(std::string_view source, Notices& notices) const;

 private:
  enum class Origin : std::uint8_t { fraction, decimal, float32, float64 };

  struct Entry {
    Rational value;
    Origin origin;
    /// Of a decimal: how many digits it shows, and that its last one is worth 10^-places.
    long digits = 0;
    long places = 0;
    /// It spells out a double in more digits than one needs, as numpy.savetxt does.
    bool spells_double = false;
    /// What simplest_near found: many distributions share an entry.
    mutable std::optional<Rational> simplest;
    /// Of a decimal: its digits from the first that is not 0.
    long significant = 0;
    /// Its last digits are zeros that the text left out, which are no sign of a float32.
    bool padded = false;
    /// `add` sets these two.
    double nearest = 0;
    bool may_be_float32 = false;
  };

  /// How far an entry may be from what was meant, and how simple that must then be.
  struct Tolerance {
    Rational reach;
    double nearest = 0;
    int most_denominator = 0;
  };

  /// An entry that stands as written wherever its distribution sums to 1, in short numbers.
  struct ShortEntry {
    std::uint32_t numerator = 0;
    /// 0 for any other entry.
    std::uint32_t denominator = 0;
    std::optional<Index> pooled;
  };

  enum class Change : std::uint8_t { none, recovered, rescaled };

  struct Settled {
    std::vector<Index> pooled;
    Change change;
  };

  [[nodiscard]] const Tolerance& tolerance(const Entry& entry);
  [[nodiscard]] const Rational& simplest_near(const Entry& entry);
  [[nodiscard]] static std::optional<Rational> rounded_fraction(const Entry& entry);
  [[nodiscard]] static Rational shortest_decimal(const Entry& entry);
  /// The usual case, in machine words. False if it does not apply.
  [[nodiscard]] bool settle_short(std::span<Index> entries);
  [[nodiscard]] std::optional<Settled> work_out(std::span<const Index> entries);
  /// The same for doubles that were float32 before they were widened; empty for any others.
  [[nodiscard]] std::optional<Settled> work_out_narrowed(std::span<const Index> entries);
  /// The same for text that printf rounded to a number of significant digits, and whose trailing
  /// zeros it dropped.
  [[nodiscard]] std::optional<Settled> work_out_printed(std::span<const Index> entries);
  [[nodiscard]] Entry with_zeros_restored(const Entry& entry) const;
  [[nodiscard]] std::string refusal(std::span<const Index> entries) const;
  Index add(Entry entry);

  NumberPool& pool_;
  std::deque<Entry> entries_;
  std::vector<ShortEntry> short_entries_;
  /// The most significant digits that a decimal has shown.
  long printed_digits_ = 0;
  /// Every long decimal so far is a small fraction, rounded.
  bool rounded_export_ = true;
  /// By the bytes of the entries' numbers: big models repeat a few distributions.
  TextMap<Settled> known_;
  /// By the float type's epsilon and a rounded decimal's places.
  std::map<std::pair<double, std::optional<long>>, Tolerance> tolerances_;
  std::size_t recovered_ = 0;
  std::size_t rescaled_ = 0;
  Rational largest_change_;
};

}  // namespace rloracle
