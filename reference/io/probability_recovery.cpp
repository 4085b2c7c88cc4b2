#include "rloracle/io/probability_recovery.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "rloracle/core/model_size.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/core/running_sum.hpp"

namespace rloracle {
namespace {

/// From this many digits on, a decimal may be a rounded float; from the next, a spreadsheet's.
constexpr long rounded_digits = 6;
constexpr long spreadsheet_digits = 9;
/// No double needs more digits than this.
constexpr long double_digits = 17;
constexpr std::size_t short_distribution = 100;
constexpr std::size_t most_remembered = 1 << 16;

constexpr double float32_epsilon = 0x1p-23;
constexpr double float64_epsilon = 0x1p-52;

Rational total_of(const std::vector<Rational>& values) {
  RunningSum sum;
  for (const Rational& value : values) sum.add(value);
  return sum.total();
}

/// The number that a finite float prints as.
template <class Float>
Rational printed_value(Float x) {
  std::array<char, 32> text{};
  char* end = std::to_chars(text.data(), &text.back(), x, std::chars_format::scientific).ptr;
  const char* mark = std::find(text.data(), end, 'e');
  long exponent = std::strtol(mark + 1, nullptr, 10) + 1;
  long digits = 0;
  for (const char c : std::string_view(text.data(), mark)) {
    if (c < '0') continue;
    digits = 10 * digits + (c - '0');
    --exponent;
  }
  Rational result(x < 0 ? -digits : digits);
  if (exponent > 0) return result * power_of_ten(exponent);
  mpz_ui_pow_ui(mpq_denref(raw(result)), 10, -exponent);
  mpq_canonicalize(raw(result));
  return result;
}

/// Whether the number is how a float32 prints, by itself or widened to a double.
bool prints_float32(const Rational& value, double wide) {
  if (std::abs(wide) > 2) return false;
  const auto narrow = static_cast<float>(wide);
  if (narrow == wide) return true;
  // Reading the float's text back rules out nearly every double, without a fraction.
  std::array<char, 32> text{};
  double read = 0;
  std::from_chars(text.data(), std::to_chars(text.data(), &text.back(), narrow).ptr, read);
  return read == wide && printed_value(narrow) == value;
}

/// False only if no fraction with a denominator up to `most` is within `reach` of x, for x from 0
/// to 2 and reach < 1 / (4 most²). By Legendre's theorem such a fraction is a convergent.
bool may_be_near_fraction(double x, double reach, double most) {
  constexpr double scale = 0x1p62;
  auto top = static_cast<std::uint64_t>(x * scale);
  auto bottom = static_cast<std::uint64_t>(scale);
  for (double q = 0, q_before = 1;;) {
    const std::uint64_t term = top / bottom;
    top = std::exchange(bottom, top % bottom);
    q_before = std::exchange(q, static_cast<double>(term) * q + q_before);
    if (q > most) return false;
    if (static_cast<double>(bottom) <= 2 * reach * q * scale) return true;
  }
}

std::string brief(const Rational& x) {
  if (denominator(x) <= 1000 && abs(x) <= 1000) return to_text(x);
  std::string text = to_significant(x, 25);
  if (text.find('e') == text.npos && text.find('.') != text.npos) {
    text.erase(text.find_last_not_of('0') + 1);
  }
  return text;
}

}  // namespace

Rational simplest_between(Rational lower, Rational upper) {
  // The continued fractions of the two ends, up to where they part.
  Integer top = 1, bottom = 0, top_before = 0, bottom_before = 1;
  for (;;) {
    Integer term = round_up(lower);
    const bool last = term <= upper;
    if (!last) --term;
    top_before = std::exchange(top, term * top + top_before);
    bottom_before = std::exchange(bottom, term * bottom + bottom_before);
    if (last) return fraction(top, bottom);
    lower = 1 / (std::exchange(upper, 1 / (lower - term)) - term);
  }
}

Index ProbabilityRecovery::add(const Rational& value, std::string_view text) {
  if (text.find('/') != text.npos || text.find_first_of(".eE") == text.npos) {
    return add({value, Origin::fraction});
  }
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  std::string_view exponent_text = text.substr(std::min(mantissa.size() + 1, text.size()));
  if (exponent_text.starts_with('+')) exponent_text.remove_prefix(1);
  long exponent = 0;
  std::from_chars(exponent_text.data(), exponent_text.data() + exponent_text.size(), exponent);
  const auto digits_from = [&](std::size_t first) {
    return std::ranges::count_if(mantissa.substr(std::min(first, mantissa.size())),
                                 [](char c) { return c != '.'; });
  };
  const long decimals = digits_from(mantissa.find('.'));
  const long significant = digits_from(mantissa.find_first_of("123456789"));
  const long places = decimals - exponent;
  const bool spells_double = significant > double_digits && value > 0 && value <= 1 &&
                             2 * abs(to_rational(to_double(value)) - value) <= power(10, -places);
  if (value < 1) printed_digits_ = std::max(printed_digits_, significant);
  return add({value, Origin::decimal, std::min(places, std::max(decimals, significant)), places,
              spells_double, std::nullopt, significant});
}

Index ProbabilityRecovery::add(double value) { return add({to_rational(value), Origin::float64}); }

Index ProbabilityRecovery::add(float value) { return add({to_rational(value), Origin::float32}); }

Index ProbabilityRecovery::add(Entry entry) {
  entry.nearest = to_double(entry.value);
  entry.may_be_float32 =
      entry.origin == Origin::float32 || (entry.digits >= rounded_digits && !entry.padded &&
                                          prints_float32(entry.value, entry.nearest));
  rounded_export_ = rounded_export_ && rounded_fraction(entry);
  ShortEntry& words = short_entries_.emplace_back();
  if (entry.origin < Origin::float32 && entry.digits < spreadsheet_digits && !entry.spells_double &&
      entry.value >= 0 && entry.value <= 1 && bit_length(mpq_denref(raw(entry.value))) <= 32) {
    words.numerator = mpz_get_ui(mpq_numref(raw(entry.value)));
    words.denominator = mpz_get_ui(mpq_denref(raw(entry.value)));
  }
  entries_.push_back(std::move(entry));
  return static_cast<Index>(entries_.size() - 1);
}

const ProbabilityRecovery::Tolerance& ProbabilityRecovery::tolerance(const Entry& entry) {
  const bool is_rounded = entry.origin == Origin::decimal && entry.digits >= rounded_digits;
  const double epsilon = entry.origin == Origin::fraction ? 0
                         : entry.may_be_float32           ? float32_epsilon
                                                          : float64_epsilon;
  const auto places = is_rounded ? std::optional(entry.places) : std::nullopt;
  const auto [place, is_new] = tolerances_.try_emplace({epsilon, places});
  Tolerance& found = place->second;
  if (!is_new) return found;
  found.reach = std::max(to_rational(epsilon), places ? power(10, -*places) : Rational());
  found.nearest = to_double(found.reach);
  found.most_denominator = found.reach * power_of_ten(14) > 1 ? 1'000 : 1'000'000;
  return found;
}

/// The entry itself unless a simple fraction is near.
const Rational& ProbabilityRecovery::simplest_near(const Entry& entry) {
  if (entry.simplest) return *entry.simplest;
  if (entry.origin == Origin::fraction) return entry.value;
  const auto& [reach, rough_reach, most] = tolerance(entry);
  // Most entries of a dense table are near no simple fraction, which words show far sooner.
  if (rough_reach < 0.2 / most / most && !may_be_near_fraction(entry.nearest, rough_reach, most)) {
    return entry.value;
  }
  if (entry.value <= reach) return entry.value;
  const Rational simplest = simplest_between(entry.value - reach, entry.value + reach);
  return entry.simplest.emplace(denominator(simplest) <= most ? simplest : entry.value);
}

/// The fraction with a denominator up to 100 that a long decimal, or its double, was rounded from.
/// Any other entry stands for itself.
std::optional<Rational> ProbabilityRecovery::rounded_fraction(const Entry& entry) {
  if (entry.digits < spreadsheet_digits || entry.value <= 0 || entry.value > 1) return entry.value;
  const Rational half_unit = power(10, -entry.places) / 2;
  const Rational reach = half_unit + to_rational(float64_epsilon);
  if (entry.value <= reach) return std::nullopt;
  const Rational simplest = simplest_between(entry.value - reach, entry.value + reach);
  if (denominator(simplest) > 100) return std::nullopt;
  const bool rounds = abs(simplest - entry.value) <= half_unit ||
                      abs(to_rational(to_double(simplest)) - entry.value) <= half_unit;
  return rounds ? std::optional(simplest) : std::nullopt;
}

Rational ProbabilityRecovery::shortest_decimal(const Entry& entry) {
  if (entry.origin < Origin::float32) return entry.value;
  return entry.origin == Origin::float64 ? printed_value(entry.nearest)
                                         : printed_value(static_cast<float>(entry.nearest));
}

std::optional<ProbabilityRecovery::Settled> ProbabilityRecovery::work_out(
    std::span<const Index> entries) {
  std::vector<Rational> values(entries.size());
  const auto sums_to_one = [&](auto&& candidate) {
    std::ranges::transform(entries, values.begin(),
                           [&](Index i) -> decltype(auto) { return candidate(entries_[i]); });
    return total_of(values) == 1;
  };
  bool from_floats = false;
  bool spelt_doubles = true;
  RunningSum sum;
  for (const Index i : entries) {
    if (entries_[i].value < 0) return std::nullopt;
    from_floats = from_floats || entries_[i].origin >= Origin::float32;
    spelt_doubles = spelt_doubles && (entries_[i].spells_double || entries_[i].value == 0);
    sum.add(entries_[i].value);
  }
  const Rational total = sum.total();

  Settled settled{{}, Change::recovered};
  if (total == 1 && !from_floats && !spelt_doubles) {
    if (!rounded_export_ || !sums_to_one([](const Entry& x) { return *rounded_fraction(x); })) {
      sums_to_one([](const Entry& x) { return x.value; });
    }
  } else if (total > 2) {
    return std::nullopt;
  } else if (!sums_to_one([&](const Entry& x) -> const Rational& { return simplest_near(x); }) &&
             !(from_floats && sums_to_one(shortest_decimal))) {
    RunningSum slack;
    for (const Index i : entries) slack.add(tolerance(entries_[i]).reach);
    if (total == 0 || abs(total - 1) > slack.total()) return std::nullopt;
    for (std::size_t k = 0; k < entries.size(); ++k) {
      mpq_div(raw(values[k]), raw(entries_[entries[k]].value), raw(total));
    }
    settled.change = Change::rescaled;
  }

  // Dividing by the sum changes the largest entry most.
  const bool is_rescaled = settled.change == Change::rescaled;
  const Index largest = std::ranges::max(entries, [&](Index i, Index j) {
    const Entry& x = entries_[i];
    const Entry& y = entries_[j];
    return is_rescaled && (x.nearest == y.nearest ? x.value < y.value : x.nearest < y.nearest);
  });
  bool changed = false;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    settled.pooled.push_back(pool_.intern(values[k]));
    if ((is_rescaled && entries[k] != largest) || values[k] == entries_[entries[k]].value) continue;
    changed = true;
    largest_change_ = std::max(largest_change_, abs(values[k] - entries_[entries[k]].value));
  }
  if (!changed) settled.change = Change::none;
  return settled;
}

std::optional<ProbabilityRecovery::Settled> ProbabilityRecovery::work_out_narrowed(
    std::span<const Index> entries) {
  std::vector<Index> narrowed;
  for (const Index i : entries) {
    const double wide = entries_[i].nearest;
    if (entries_[i].value != 0 && entries_[i].origin != Origin::float64) return std::nullopt;
    if (std::abs(wide) > 2 || static_cast<float>(wide) != wide) return std::nullopt;
    narrowed.push_back(entries_[i].value == 0 ? i : add(static_cast<float>(wide)));
  }
  return work_out(narrowed);
}

ProbabilityRecovery::Entry ProbabilityRecovery::with_zeros_restored(const Entry& entry) const {
  const bool is_one = entry.value == 1;  // printed without a point, and rounded from below
  if (!is_one && (entry.origin != Origin::decimal || entry.value == 0)) return entry;
  if (entry.digits >= printed_digits_) return entry;
  const long places = printed_digits_ + (is_one ? 0 : entry.places - entry.significant);
  return {.value = entry.value,
          .origin = Origin::decimal,
          .digits = printed_digits_,
          .places = places,
          .padded = true};
}

std::optional<ProbabilityRecovery::Settled> ProbabilityRecovery::work_out_printed(
    std::span<const Index> entries) {
  if (printed_digits_ < rounded_digits) return std::nullopt;
  std::vector<Entry> restored;
  bool from_float32 = true;
  for (const Index i : entries) {
    const Entry& entry = restored.emplace_back(with_zeros_restored(entries_[i]));
    if (entry.value < 0 || entry.value > 2) return std::nullopt;
    if (entry.value != 0 && entry.origin != Origin::decimal) return std::nullopt;
    const Rational narrow = to_rational(static_cast<float>(to_double(entry.value)));
    from_float32 = from_float32 && 2 * abs(narrow - entry.value) <= power(10, -entry.places);
  }
  const bool was_rounded_export = rounded_export_;
  std::vector<Index> added;
  for (Entry& entry : restored) added.push_back(add(std::move(entry)));
  std::optional<Settled> settled = work_out(added);
  if (!settled && from_float32) {
    for (Index& i : added) i = add(static_cast<float>(entries_[i].nearest));
    settled = work_out(added);
  }
  rounded_export_ = was_rounded_export;
  return settled;
}

bool ProbabilityRecovery::settle_short(std::span<Index> entries) {
  std::uint64_t top = 0;
  std::uint64_t bottom = 1;
  for (const Index i : entries) {
    const ShortEntry& x = short_entries_[i];
    if (x.denominator == 0) return false;
    if (bottom % x.denominator != 0) {
      const std::uint64_t factor = x.denominator / std::gcd<std::uint64_t>(bottom, x.denominator);
      top *= factor;
      bottom *= factor;
    }
    if (bottom >> 32 != 0) return false;
    top += x.numerator * (bottom / x.denominator);
    if (top > bottom) return false;
  }
  if (top != bottom) return false;
  for (Index& i : entries) {
    std::optional<Index>& pooled = short_entries_[i].pooled;
    if (!pooled) pooled = pool_.intern(entries_[i].value);
    i = *pooled;
  }
  return true;
}

std::optional<std::string> ProbabilityRecovery::settle(std::span<Index> entries) {
  if (settle_short(entries)) return std::nullopt;
  const std::string_view key(reinterpret_cast<const char*>(entries.data()), entries.size_bytes());
  auto place = known_.find(key);
  if (place == known_.end()) {
    const auto value = [&](std::size_t k) -> auto& { return entries_[entries[k]].value; };
    if (entries.size() > short_distribution &&
        long_fraction_bits(entries.size(), value) > most_fraction_bits) {
      return "would take more than 1 GiB over their common denominator; write them as decimals";
    }
    std::optional<Settled> settled = work_out(entries);
    if (!settled) settled = work_out_narrowed(entries);
    if (!settled) settled = work_out_printed(entries);
    if (!settled) return refusal(entries);
    if (known_.size() == most_remembered) known_.clear();
    place = known_.emplace(key, std::move(*settled)).first;
  }
  std::ranges::copy(place->second.pooled, entries.begin());
  if (place->second.change == Change::recovered) ++recovered_;
  if (place->second.change == Change::rescaled) ++rescaled_;
  return std::nullopt;
}

std::string ProbabilityRecovery::refusal(std::span<const Index> entries) const {
  Rational total;
  std::vector<Rational> meant;
  std::string hint;
  for (const Index i : entries) {
    const Entry& entry = entries_[i];
    const Rational shown = shortest_decimal(entry);
    if (shown < 0) return fmt::format("include {}, which is negative", brief(shown));
    total += shown;
    const Rational unit = power(10, -std::clamp(entry.places, 0L, 20L));
    const bool cut = entry.origin == Origin::decimal && entry.digits >= 2 && entry.value > unit;
    meant.push_back(cut && entry.value < 1
                        ? simplest_between(entry.value - unit * 3 / 4, entry.value + unit * 3 / 4)
                        : entry.value);
    if (hint.empty() && meant.back() != entry.value) {
      hint = fmt::format("if {} stands for {}, write the fraction",
                         to_decimal(entry.value, std::min(entry.places, 20L)), brief(meant.back()));
    }
  }
  if (total == 100) {
    hint = "if they are percentages, add a % sign to each";
  } else if (total_of(meant) != 1) {
    hint = total < 1 ? "look for a missing or misspelt row" : "look for a repeated or wrong row";
  }
  return fmt::format("sum to {}, not 1; {}", brief(total), hint);
}

void ProbabilityRecovery::report(std::string_view source, Notices& notices) const {
  if (recovered_ + rescaled_ == 0) return;
  const auto counted = [](std::size_t count, std::string_view how) {
    return count == 0 ? "" : fmt::format("{} distribution{} {}", count, count == 1 ? "" : "s", how);
  };
  notices.push_back(fmt::format(
      "{}: rounded probabilities: {}{}{}; the largest change is {}", source,
      counted(recovered_, "read as simple fractions"), recovered_ > 0 && rescaled_ > 0 ? ", " : "",
      counted(rescaled_, "divided by the sum"), to_significant(largest_change_, 2)));
}

}  // namespace rloracle
