#pragma once

#include <concepts>
#include <string_view>
#include <vector>

#include "rloracle/core/numbers.hpp"
#include "rloracle/io/output_file.hpp"

namespace rloracle {

/// Streams JSON in one fixed layout: an object has a member to a line, and an array is on one line
/// if it starts with a scalar. A newline follows the outermost object or array.
class JsonWriter {
 public:
  enum Layout { automatic, one_line };

  explicit JsonWriter(Sink& sink) : sink_(sink) {}

  JsonWriter& begin_object(Layout layout = automatic) { return open('{', layout); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array(Layout layout = automatic) { return open('[', layout); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& null() { return literal("null"); }
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(const std::string& text) { return value(std::string_view(text)); }
  JsonWriter& value(bool flag) { return literal(flag ? "true" : "false"); }
  /// The shortest text that reads back the same, with a point or an exponent; null if not finite.
  JsonWriter& value(double number);
  /// As a string: "7/2".
  JsonWriter& value(const Rational& number);
  template <std::integral Whole>
  JsonWriter& value(Whole number) {
    return literal(std::to_string(number));
  }
  /// A string that the caller knows to need no escapes, such as a long run of digits.
  JsonWriter& plain_string(std::string_view text);
  /// A scalar that is already JSON.
  JsonWriter& literal(std::string_view json);

  template <class Value>
  JsonWriter& member(std::string_view name, const Value& content) {
    return key(name).value(content);
  }
  template <class Range>
  JsonWriter& array(const Range& values) {
    begin_array();
    for (const auto& entry : values) value(entry);
    return end_array();
  }

 private:
  struct Level {
    bool on_one_line;
    bool empty = true;
  };

  JsonWriter& open(char bracket, Layout layout);
  JsonWriter& close(char bracket);
  void separate(bool scalar);
  void new_line();
  void write_string(std::string_view text);

  Sink& sink_;
  std::vector<Level> levels_;
  bool after_key_ = false;
};

}  // namespace rloracle
