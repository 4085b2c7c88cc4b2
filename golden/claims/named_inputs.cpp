#include "rloracle/claims/named_inputs.hpp"

#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/cell_text.hpp"

namespace rloracle {

NamedInputs NamedInputs::parse(std::string_view text) {
  std::string tight = boost::replace_all_copy(std::string(text), "\u00a0", " ");
  for (std::size_t before = 0; before != tight.size();) {
    before = tight.size();
    boost::replace_all(tight, " =", "=");
    boost::replace_all(tight, "= ", "=");
  }
  NamedInputs inputs;
  std::istringstream stream(tight);
  for (std::string word; stream >> word;) {
    const std::size_t equals = word.find('=');
    inputs.set(word.substr(0, equals), equals == word.npos ? "true" : word.substr(equals + 1));
  }
  return inputs;
}

void NamedInputs::set(std::string_view name, std::string_view text) {
  if (!typed_.emplace(folded(name), Typed{std::string(name), std::string(text)}).second) {
    throw InputError(fmt::format("{} is given twice; keep one", printable(spelt(name))));
  }
}

bool NamedInputs::has(std::string_view name) {
  return typed_.contains(asked_.emplace(folded(name), spelt(name)).first->first);
}

bool NamedInputs::flag(std::string_view name) {
  if (!has(name)) return false;
  const std::string& text = typed_.at(folded(name)).text;
  if (const auto value = parse_flag(text)) return *value;
  throw InputError(fmt::format("{} is true or false, not {}", spelt(name), quoted_text(text)));
}

std::vector<std::string> NamedInputs::words(std::string_view name) {
  if (!has(name)) {
    throw InputError(fmt::format("{0} is missing; give it as {0}{1}VALUE", spelt(name),
                                 prefix_.empty() ? "=" : " "));
  }
  std::vector<std::string> list;
  std::istringstream stream(typed_.at(folded(name)).text + ",");
  for (std::string word; std::getline(stream, word, ',');) list.emplace_back(trimmed(word));
  return list;
}

std::vector<Rational> NamedInputs::numbers(std::string_view name) {
  std::vector<Rational> list;
  for (const std::string& word : words(name)) {
    const std::optional<Rational> value = try_parse_number(plain_number(word).text);
    if (!value) {
      throw InputError(fmt::format("{}: {} is not a number; write a decimal or a fraction",
                                   spelt(name), quoted_text(word)));
    }
    list.push_back(*value);
  }
  return list;
}

Rational NamedInputs::number(std::string_view name) {
  if (words(name).size() != 1) {
    throw InputError(fmt::format(
        "{} takes one number, not {}; write decimals with a point, and part settings by spaces",
        spelt(name), quoted_text(typed_.at(folded(name)).text)));
  }
  return numbers(name)[0];
}

long NamedInputs::count(std::string_view name, long least, long most) {
  const Rational value = number(name);
  if (denominator(value) != 1 || value < least || value > most) {
    throw InputError(fmt::format("{} must be a whole number from {} to {}, not {}", spelt(name),
                                 least, most, quoted_text(words(name)[0])));
  }
  return static_cast<long>(numerator(value));
}

void NamedInputs::require_all_used(std::string_view user) const {
  for (const auto& [key, typed] : typed_) {
    if (asked_.contains(key)) continue;
    std::vector<std::string> known;
    known.reserve(asked_.size());
    for (const auto& entry : asked_) known.push_back(entry.second);
    throw InputError(
        fmt::format("{} has no use here for {}; {}{}", user, quoted_text(spelt(typed.name)),
                    known.empty() ? "leave it out" : "it takes ", fmt::join(known, ", ")));
  }
}

}  // namespace rloracle
