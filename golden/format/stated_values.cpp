#include "rloracle/format/stated_values.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"

namespace rloracle {
namespace {

/// Appends the digits' values, as GMP's conversion takes them. False unless there are only digits.
bool append_digits(std::vector<unsigned char>& values, std::string_view text) {
  const std::size_t had = values.size();
  values.resize(had + text.size());
  unsigned char* value = values.data() + had;
  unsigned char largest = 0;
  for (const char c : text) largest = std::max(largest, *value++ = c - '0');
  return !text.empty() && largest <= 9;
}

void set_from_digits(Integer& x, std::span<const unsigned char> digits) {
  while (!digits.empty() && digits.front() == 0) digits = digits.subspan(1);
  constexpr std::size_t digits_in_limb = GMP_NUMB_BITS * 3 / 10;
  if (digits.empty()) return mpz_set_ui(raw(x), 0);
  mp_limb_t* limbs =
      mpz_limbs_write(raw(x), static_cast<mp_size_t>(digits.size() / digits_in_limb + 2));
  mpz_limbs_finish(raw(x), mpn_set_str(limbs, digits.data(), digits.size(), 10));
}

/// One cell of a table: an entry of an array, or else the value itself.
struct Cell {
  const JsonValue& holder;
  std::optional<std::size_t> index;

  [[nodiscard]] JsonValue value() const { return index ? holder[*index] : holder; }
  [[nodiscard]] bool is_null() const {
    return index ? holder.glance(*index).kind == JsonValue::Kind::null : holder.is_null();
  }
  [[nodiscard]] std::string_view string() const {
    if (!index) return holder.string();
    const JsonValue::Glance entry = holder.glance(*index);
    return entry.kind == JsonValue::Kind::string ? entry.text : value().string();
  }
};

/// Reads "-7", "7/2" or "3.50" with no gcd. An exponent could make a short text a huge number.
class QuotientReader {
 public:
  /// Sets the numerator, and returns the denominator, which lasts until the next call.
  const Integer& read(const Cell& cell, Integer& top) {
    const std::string_view text = cell.string();
    const std::size_t first = text.starts_with('-') ? 1 : 0;
    const auto mark = static_cast<std::size_t>(
        std::ranges::find_if(text, [](char c) { return c == '/' || c == '.'; }) - text.begin());
    const std::string_view rest = text.substr(std::min(mark + 1, text.size()));
    const bool is_fraction = mark < text.size() && text[mark] == '/';
    digits_.clear();
    if (!append_digits(digits_, text.substr(first, mark - first)) ||
        (mark < text.size() && !append_digits(digits_, rest))) {
      cell.value().fail(
          fmt::format("{} is not an integer, a fraction or a plain decimal", quoted_text(text)));
    }
    set_from_digits(top, std::span(digits_).first(is_fraction ? mark - first : digits_.size()));
    if (first == 1) mpz_neg(raw(top), raw(top));
    if (!is_fraction) {
      if (std::exchange(places_, rest.size()) != rest.size()) unit_ = power_of_ten(places_);
      return unit_;
    }
    if (std::exchange(bottom_text_, rest) != rest) {
      set_from_digits(bottom_, std::span(digits_).last(rest.size()));
    }
    if (bottom_.is_zero()) cell.value().fail("the denominator is 0");
    return bottom_;
  }

  StatedNumber exact(const Cell& cell) {
    StatedNumber x;
    x.denominator = read(cell, x.lower);
    x.upper = x.lower;
    return x;
  }

  StatedNumber ends(const Cell& lower, const Cell& upper) {
    StatedNumber x;
    x.denominator = read(lower, x.lower);
    if (const Integer& other = read(upper, x.upper); other != x.denominator) {
      x.lower *= other;
      x.upper *= x.denominator;
      x.denominator *= other;
    }
    return x;
  }

 private:
  std::vector<unsigned char> digits_;
  // Neighbouring entries mostly share their denominator.
  std::size_t places_ = 0;
  Integer unit_ = 1;
  std::string_view bottom_text_;
  Integer bottom_;
};

/// The cells of one array of a quantity, row by row.
class Cells {
 public:
  Cells(const JsonValue& json, const Mdp& mdp, Shape shape)
      : rows_(shape == Shape::by_pair ? json.items(mdp.state_count()) : std::vector{json}) {
    if (shape == Shape::scalar) return;
    width_ = shape == Shape::by_pair ? mdp.actions().size() : mdp.state_count();
    for (const JsonValue& row : rows_) row.require_size(*width_);
  }

  [[nodiscard]] std::size_t size() const { return rows_.size() * width_.value_or(1); }
  [[nodiscard]] Cell operator[](std::size_t i) const {
    return width_ ? Cell{rows_[i / *width_], i % *width_} : Cell{rows_[0]};
  }

 private:
  std::vector<JsonValue> rows_;
  std::optional<std::size_t> width_;
};

}  // namespace

StatedValues read_stated_values(const JsonValue& json, const Mdp& mdp, Shape shape,
                                bool exact_only) {
  const bool exact = exact_only || json.find("exact");
  using Keys = std::vector<std::string>;
  json.allow_only(exact ? Keys{"float", "exact"} : Keys{"float", "lower", "upper"});
  const Cells floats(json.at("float"), mdp, shape);
  const Cells lower(json.at(exact ? "exact" : "lower"), mdp, shape);
  const Cells upper(json.at(exact ? "exact" : "upper"), mdp, shape);

  StatedValues values{shape};
  values.numbers.resize(floats.size());
  values.floats.resize(floats.size());
  parallel_for(floats.size(), 256, [&](std::size_t begin, std::size_t end) {
    QuotientReader reader;
    for (std::size_t i = begin; i < end; ++i) {
      if (!floats[i].is_null()) values.floats[i] = floats[i].value().nearest_double();
      if (lower[i].is_null() && upper[i].is_null()) continue;
      values.numbers[i] = exact ? reader.exact(lower[i]) : reader.ends(lower[i], upper[i]);
    }
  });
  return values;
}

std::vector<StatedNumber> read_number_list(const JsonValue& json, std::size_t length) {
  json.require_size(length);
  std::vector<StatedNumber> numbers(length);
  parallel_for(length, 256, [&](std::size_t begin, std::size_t end) {
    QuotientReader reader;
    for (std::size_t i = begin; i < end; ++i) numbers[i] = reader.exact({json, i});
  });
  return numbers;
}

std::vector<Enclosure> StatedValues::enclosures(const Mdp& mdp) const {
  const bool by_pair = shape == Shape::by_pair;
  std::vector<Enclosure> result(by_pair ? mdp.pair_count() : numbers.size());
  for (Index i = 0; i < result.size(); ++i) {
    const auto& number =
        numbers[by_pair ? std::size_t{mdp.state_of(i)} * mdp.actions().size() + mdp.action_of(i)
                        : i];
    if (!number) throw InputError("the golden file has a null where a number belongs");
    result[i] = number->enclosure();
  }
  return result;
}

}  // namespace rloracle
