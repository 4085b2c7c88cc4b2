#pragma once

#include <bit>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include <boost/endian/conversion.hpp>

namespace rloracle {

/// Feeds the parser and counts lines, which its SAX interface does not. The parser copies each
/// character twice, and most of a golden file is digits, so the feed withholds what cannot make the
/// text invalid: plain ASCII in a string, decimals after the first, space after a separator, and
/// the plain strings or numbers that follow their like in an array.
class JsonFeed {
 public:
  /// The string's closing zero ends every search.
  explicit JsonFeed(const std::string& text)
      : begin_(text.c_str()), place_(begin_), end_(begin_ + text.size()) {}

  /// Only the end has no feed.
  struct Cursor {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    JsonFeed* feed = nullptr;

    char operator*() const { return *feed->place_; }
    Cursor& operator++() {
      feed->advance();
      return *this;
    }
    bool operator==(const Cursor& /*end*/) const { return feed->place_ == feed->end_; }
  };

  [[nodiscard]] char last() const { return last_; }
  /// That of the last character.
  [[nodiscard]] std::uint32_t line() const { return line_; }
  /// The content of the last string, if that was withheld.
  [[nodiscard]] std::string_view plain_string() const { return plain_string_; }
  /// The whole of the last number that has a point.
  [[nodiscard]] std::string_view decimal() const { return decimal_; }

  /// After a string in an array: withholds a comma and a plain string, if those come next.
  bool take_next_string() {
    if (*place_ != ',') return false;
    std::uint32_t line = line_;
    const char* quote = after_space(place_ + 1, line);
    if (*quote != '"') return false;
    const char* stop = after_plain(quote + 1);
    if (*stop != '"') return false;
    plain_string_ = {quote + 1, stop};
    place_ = stop + 1;
    line_ = line;
    return true;
  }

  /// After a number in an array, where the parser has read one character more: if that is a comma,
  /// withholds a short number and its own comma. Returns the number, or nothing.
  std::string_view take_next_number() {
    constexpr std::ptrdiff_t longest = 40;
    if (last_ != ',') return {};
    const char* stop = place_ + (*place_ == '-' ? 1 : 0);
    if (!is_digit(*stop)) return {};
    stop = *stop == '0' ? stop + 1 : after_digits(stop);
    if (stop[0] == '.' && is_digit(stop[1])) stop = after_digits(stop + 1);
    if (stop[0] == 'e' && stop[1] == '-' && is_digit(stop[2])) stop = after_digits(stop + 2);
    const std::string_view number(place_, stop);
    if (*stop != ',' || stop - place_ > longest || number == "-0") return {};
    line_ += std::exchange(line_ends_, 0);
    place_ = after_space(stop + 1, line_ends_);
    return number;
  }

 private:
  static bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static bool is_in_number(char c) {
    return is_digit(c) || c == '-' || c == '+' || c == 'e' || c == 'E';
  }

  static const char* after_digits(const char* place) {
    while (is_digit(*place)) ++place;
    return place;
  }

  static const char* after_space(const char* place, std::uint32_t& lines) {
    for (; *place == ' ' || *place == '\n' || *place == '\r' || *place == '\t'; ++place) {
      lines += *place == '\n' ? 1 : 0;
    }
    return place;
  }

  /// The first control code, quotation mark, backslash or byte beyond ASCII.
  [[nodiscard]] const char* after_plain(const char* place) const {
    constexpr std::uint64_t each = 0x0101010101010101;
    for (; end_ - place >= 8; place += 8) {
      const auto x = boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(place));
      // A borrow can mark a plain byte, but only after the first that is not.
      const std::uint64_t marked =
          (x | (x - ' ' * each) | ((x ^ '"' * each) - each) | ((x ^ '\\' * each) - each)) &
          0x80 * each;
      if (marked != 0) return place + std::countr_zero(marked) / 8;
    }
    while (static_cast<signed char>(*place) >= ' ' && *place != '"' && *place != '\\') ++place;
    return place;
  }

  /// Just after the first decimal.
  void withhold_decimals() {
    const char* start = place_ - 2;
    while (start != begin_ && is_in_number(start[-1])) --start;
    const char* exponent = after_digits(place_);
    const char* stop = exponent;
    while (is_in_number(*stop)) ++stop;
    decimal_ = {start, stop};
    // Under a positive exponent the decimals decide whether it overflows.
    if (stop == exponent || exponent[1] == '-') place_ = exponent;
  }

  [[gnu::always_inline]] void advance() {
    line_ += std::exchange(line_ends_, 0);
    const char before = std::exchange(last_, *place_++);
    if (in_string_) {
      in_string_ = escaped_ || last_ != '"';
      escaped_ = !escaped_ && last_ == '\\';
    } else if (last_ == '"') {
      in_string_ = true;
      const char* stop = after_plain(place_);
      plain_string_ = {place_, *stop == '"' ? stop : place_};
      place_ += plain_string_.size();
    } else if (last_ == ',' || last_ == ' ' || last_ == '\n') {
      line_ends_ = last_ == '\n' ? 1 : 0;
      place_ = after_space(place_, line_ends_);
    } else if (before == '.' && is_digit(last_)) {
      withhold_decimals();
    }
  }

  const char* begin_;
  const char* place_;
  const char* end_;
  std::string_view plain_string_;
  std::string_view decimal_;
  std::uint32_t line_ = 1;
  /// From the last character to the next.
  std::uint32_t line_ends_ = 0;
  char last_ = ' ';
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace rloracle
