#include "rloracle/io/json_value.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/json_document.hpp"

namespace rloracle {

const JsonValue::Node& JsonValue::node() const { return document_->nodes[index_]; }

inline const JsonValue::Node& JsonValue::require(Kind wanted) const {
  if (kind() != wanted) refuse_kind(wanted);
  return node();
}

void JsonValue::refuse_kind(Kind wanted) const {
  constexpr std::array names = {"null",     "true or false", "a number",
                                "a string", "an array",      "an object"};
  fail(fmt::format("expected {}, but found {}", names[static_cast<std::size_t>(wanted)],
                   names[static_cast<std::size_t>(kind())]));
}

JsonValue::Kind JsonValue::kind() const { return node().kind; }

bool JsonValue::boolean() const { return require(Kind::boolean).size != 0; }

std::string_view JsonValue::string() const { return document_->text(require(Kind::string)); }

std::string_view JsonValue::text() const {
  return is_number() ? document_->text(node()) : string();
}

Rational JsonValue::rational() const {
  const std::string_view written = is_string() ? string() : document_->text(require(Kind::number));
  try {
    return parse_number(written);
  } catch (const Error& error) {
    fail(error.what());
  }
}

double JsonValue::nearest_double() const {
  const std::string_view written = document_->text(require(Kind::number));
  double result = 0;
  const auto status = std::from_chars(written.data(), written.data() + written.size(), result);
  if (status.ec == std::errc{}) return result;
  const std::optional<double> extreme = beyond_doubles(written);
  return extreme ? *extreme : to_double(rational());
}

long JsonValue::count(long least, long most) const {
  const Rational value = rational();
  if (!is_number() || denominator(value) != 1 || value < least || value > most) {
    fail(fmt::format("expected a whole number from {} to {}", least, most));
  }
  return static_cast<long>(numerator(value));
}

std::size_t JsonValue::size() const { return require(Kind::array).size; }

JsonValue JsonValue::operator[](std::size_t index) const {
  if (index >= size()) fail(fmt::format("expected more than {} entries", size()));
  return {document_, node().first + index};
}

JsonValue::Glance JsonValue::glance(std::size_t index) const {
  if (index >= size()) fail(fmt::format("expected more than {} entries", size()));
  const Node& entry = document_->nodes[node().first + index];
  if (entry.kind == Kind::string || entry.kind == Kind::number) {
    return {entry.kind, document_->text(entry)};
  }
  return {entry.kind, entry.kind == Kind::boolean && entry.size != 0 ? "1" : ""};
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> result;
  result.reserve(size());
  for (std::size_t k = 0; k < size(); ++k) result.push_back((*this)[k]);
  return result;
}

void JsonValue::require_size(std::size_t length) const {
  if (size() != length) fail(fmt::format("expected {} entries, but found {}", length, size()));
}

std::vector<JsonValue> JsonValue::items(std::size_t length) const {
  require_size(length);
  return items();
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  const Node& object = require(Kind::object);
  for (std::size_t k = object.first; k < object.first + object.size; k += 2) {
    if (document_->text(document_->nodes[k]) == key) return JsonValue(document_, k + 1);
  }
  return std::nullopt;
}

JsonValue JsonValue::at(std::string_view key) const {
  if (auto member = find(key)) return std::move(*member);
  fail(fmt::format("the key {} is missing", quoted_text(key)));
}

std::vector<std::pair<std::string_view, JsonValue>> JsonValue::members() const {
  const Node& object = require(Kind::object);
  std::vector<std::pair<std::string_view, JsonValue>> result;
  for (std::size_t k = object.first; k < object.first + object.size; k += 2) {
    result.emplace_back(document_->text(document_->nodes[k]), JsonValue(document_, k + 1));
  }
  return result;
}

void JsonValue::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : members()) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    value.fail(fmt::format("unknown key; the keys here are {}{}", fmt::join(keys, ", "),
                           suggestion(key, keys)));
  }
}

const std::string& JsonValue::file() const { return document_->name; }

std::size_t JsonValue::line() const { return node().line; }

std::string JsonValue::path() const {
  const std::vector<Node>& nodes = document_->nodes;
  std::string result;
  std::size_t child = index_;
  for (std::size_t k = child + 1; k < nodes.size(); ++k) {
    const Node& parent = nodes[k];
    if (parent.kind < Kind::array || child < parent.first || child >= parent.first + parent.size) {
      continue;
    }
    result.insert(0, parent.kind == Kind::array
                         ? fmt::format("[{}]", child - parent.first)
                         : "." + printable(document_->text(nodes[child - 1]).substr(0, 60)));
    child = k;
  }
  return result.starts_with('.') ? result.substr(1) : result;
}

void JsonValue::fail(std::string_view message) const {
  const std::string place = path();
  fail_at(file(), line(), fmt::format("{}{}{}", place, place.empty() ? "" : ": ", message));
}

}  // namespace rloracle
