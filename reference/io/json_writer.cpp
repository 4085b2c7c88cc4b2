#include "rloracle/io/json_writer.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <utf8proc.h>

#include "rloracle/core/number_text.hpp"
#include "rloracle/io/cell_text.hpp"

namespace rloracle {

JsonWriter& JsonWriter::key(std::string_view name) {
  separate(false);
  write_string(name);
  sink_.write(": ");
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  separate(true);
  write_string(text);
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  return std::isfinite(number) ? literal(DoubleText(number).view()) : null();
}

JsonWriter& JsonWriter::value(const Rational& number) { return plain_string(to_text(number)); }

JsonWriter& JsonWriter::plain_string(std::string_view text) {
  separate(true);
  sink_.put('"');
  sink_.write(text);
  sink_.put('"');
  return *this;
}

JsonWriter& JsonWriter::literal(std::string_view json) {
  separate(true);
  sink_.write(json);
  return *this;
}

JsonWriter& JsonWriter::open(char bracket, Layout layout) {
  separate(false);
  sink_.put(bracket);
  levels_.push_back({layout == one_line || (!levels_.empty() && levels_.back().on_one_line)});
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  const Level level = levels_.back();
  levels_.pop_back();
  if (!level.on_one_line && !level.empty) new_line();
  sink_.put(bracket);
  if (levels_.empty()) sink_.write("\n");
  return *this;
}

void JsonWriter::separate(bool scalar) {
  if (std::exchange(after_key_, false) || levels_.empty()) return;
  Level& level = levels_.back();
  if (std::exchange(level.empty, false)) {
    level.on_one_line |= scalar;
  } else {
    sink_.put(',');
    if (level.on_one_line) sink_.put(' ');
  }
  if (!level.on_one_line) new_line();
}

void JsonWriter::new_line() {
  sink_.put('\n');
  for (std::size_t k = 0; k < 2 * levels_.size(); ++k) sink_.put(' ');
}

void JsonWriter::write_string(std::string_view text) {
  sink_.put('"');
  std::size_t written = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte >= 0x20 && byte < 0x7f && byte != '"' && byte != '\\') continue;
    const std::size_t start = i;
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(&text[i]), std::ssize(text.substr(i)), &code);
    if (length > 0) i += length - 1;
    if (length > 0 && code >= 0xa0) continue;  // past the second block of control codes
    sink_.write(text.substr(written, start - written));
    // A byte that is not UTF-8, as in a file's name, becomes the replacement character.
    sink_.write(byte == '"' || byte == '\\' ? std::string{'\\', text[i]}
                                            : fmt::format("\\u{:04x}", length > 0 ? code : 0xfffd));
    written = i + 1;
  }
  sink_.write(text.substr(written));
  sink_.put('"');
}

}  // namespace rloracle
