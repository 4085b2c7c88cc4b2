#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rloracle/core/numbers.hpp"
#include "rloracle/io/input_file.hpp"

namespace rloracle {

inline constexpr std::size_t max_json_depth = 64;
inline constexpr std::size_t max_json_bytes = std::size_t{1} << 30;

/// A cheap handle on one value of a parsed document, which it keeps alive. Numbers keep their
/// text. Asking for the wrong kind throws InputError with the file, the line and the path.
class JsonValue {
 public:
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

  /// These refuse a repeated key. `name` is the text's name in messages.
  [[nodiscard]] static JsonValue parse(std::string_view text, std::string name);
  [[nodiscard]] static JsonValue read(InputFile file);
  [[nodiscard]] static JsonValue read(const std::string& path) { return read(InputFile(path)); }

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool is_null() const { return kind() == Kind::null; }
  [[nodiscard]] bool is_number() const { return kind() == Kind::number; }
  [[nodiscard]] bool is_string() const { return kind() == Kind::string; }
  [[nodiscard]] bool is_array() const { return kind() == Kind::array; }
  [[nodiscard]] bool is_object() const { return kind() == Kind::object; }

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string_view string() const;
  /// A string's content or a number's text.
  [[nodiscard]] std::string_view text() const;
  /// A number, or a string that holds one ("1/3"), read exactly.
  [[nodiscard]] Rational rational() const;
  /// The double nearest to a number.
  [[nodiscard]] double nearest_double() const;
  /// A whole number from `least` to `most`.
  [[nodiscard]] long count(long least, long most) const;

  /// An array's length.
  [[nodiscard]] std::size_t size() const;
  void require_size(std::size_t length) const;
  [[nodiscard]] JsonValue operator[](std::size_t index) const;
  /// An entry's kind and, as `text` gives it, its text; "1" for true. It spares the making of a
  /// handle, and lasts as long as the document.
  struct Glance {
    Kind kind;
    std::string_view text;
  };
  [[nodiscard]] Glance glance(std::size_t index) const;
  [[nodiscard]] std::vector<JsonValue> items() const;
  /// Of an array that must have this length.
  [[nodiscard]] std::vector<JsonValue> items(std::size_t length) const;

  [[nodiscard]] std::optional<JsonValue> find(std::string_view key) const;
  /// A member that must be there.
  [[nodiscard]] JsonValue at(std::string_view key) const;
  /// In the file's order.
  [[nodiscard]] std::vector<std::pair<std::string_view, JsonValue>> members() const;
  /// Refuses any other key, so that a misspelt one cannot go unnoticed.
  void allow_only(const std::vector<std::string>& keys) const;

  [[nodiscard]] const std::string& file() const;
  [[nodiscard]] std::size_t line() const;
  /// Such as "v.exact[3]". Searches the document, so it is for messages only.
  [[nodiscard]] std::string path() const;
  /// Throws InputError: "FILE, line N: PATH: message".
  [[noreturn]] void fail(std::string_view message) const;

 private:
  struct Node;
  struct Document;
  class Builder;

  JsonValue(std::shared_ptr<const Document> document, std::size_t index)
      : document_(std::move(document)), index_(index) {}
  [[nodiscard]] const Node& node() const;
  [[nodiscard]] const Node& require(Kind wanted) const;
  [[noreturn]] void refuse_kind(Kind wanted) const;

  std::shared_ptr<const Document> document_;
  std::size_t index_;
};

}  // namespace rloracle
