#include "rloracle/format/stated_values.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"

namespace rloracle {
namespace {

bool all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// Reads "-7", "7/2" or "3.50" with no gcd. An exponent could make a short text a huge number.
void read_quotient(const JsonValue& json, Integer& top, Integer& bottom) {
  const std::string_view text = json.string();
  const auto mark = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char c) { return c == '/' || c == '.'; }) - text.begin());
  const std::string_view whole = text.substr(0, mark);
  const std::string_view rest = text.substr(std::min(mark + 1, text.size()));
  if (!all_digits(whole.substr(whole.starts_with('-') ? 1 : 0)) ||
      (mark < text.size() && !all_digits(rest))) {
    json.fail(
        fmt::format("{} is not an integer, a fraction or a plain decimal", quoted_text(text)));
  }
  thread_local std::string digits;
  if (mark < text.size() && text[mark] == '/') {
    mpz_set_str(raw(bottom), digits.assign(rest).c_str(), 10);
    if (bottom.is_zero()) json.fail("the denominator is 0");
    digits.assign(whole);
  } else {
    mpz_ui_pow_ui(raw(bottom), 10, rest.size());
    digits.assign(whole).append(rest);
  }
  mpz_set_str(raw(top), digits.c_str(), 10);
}

StatedNumber read_exact(const JsonValue& json) {
  StatedNumber x;
  read_quotient(json, x.lower, x.denominator);
  x.upper = x.lower;
  return x;
}

StatedNumber read_ends(const JsonValue& lower, const JsonValue& upper) {
  StatedNumber x;
  thread_local Integer upper_denominator;
  read_quotient(lower, x.lower, x.denominator);
  read_quotient(upper, x.upper, upper_denominator);
  if (upper_denominator != x.denominator) {
    x.lower *= upper_denominator;
    x.upper *= x.denominator;
    x.denominator *= upper_denominator;
  }
  return x;
}

std::vector<JsonValue> cells_of(const JsonValue& json, const Mdp& mdp, Shape shape) {
  if (shape == Shape::scalar) return {json};
  std::vector<JsonValue> rows = json.items(mdp.state_count());
  if (shape == Shape::by_state) return rows;
  std::vector<JsonValue> cells;
  for (const JsonValue& row : rows) {
    for (JsonValue& cell : row.items(mdp.actions().size())) cells.push_back(std::move(cell));
  }
  return cells;
}

}  // namespace

StatedValues read_stated_values(const JsonValue& json, const Mdp& mdp, Shape shape,
                                bool exact_only) {
  const bool exact = exact_only || json.find("exact");
  using Keys = std::vector<std::string>;
  json.allow_only(exact ? Keys{"float", "exact"} : Keys{"float", "lower", "upper"});
  const std::vector<JsonValue> floats = cells_of(json.at("float"), mdp, shape);
  const std::vector<JsonValue> lower = cells_of(json.at(exact ? "exact" : "lower"), mdp, shape);
  const std::vector<JsonValue> upper =
      exact ? std::vector<JsonValue>{} : cells_of(json.at("upper"), mdp, shape);

  StatedValues values{shape};
  values.numbers.resize(floats.size());
  values.floats.resize(floats.size());
  parallel_for(floats.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (!floats[i].is_null()) values.floats[i] = floats[i].nearest_double();
      if (lower[i].is_null() && (exact || upper[i].is_null())) continue;
      values.numbers[i] = exact ? read_exact(lower[i]) : read_ends(lower[i], upper[i]);
    }
  });
  return values;
}

std::vector<StatedNumber> read_number_list(const JsonValue& json, std::size_t length) {
  const std::vector<JsonValue> items = json.items(length);
  std::vector<StatedNumber> numbers(length);
  parallel_for(length, 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) numbers[i] = read_exact(items[i]);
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
