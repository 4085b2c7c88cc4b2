#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/labels.hpp"
#include "rloracle/io/json_document.hpp"
#include "rloracle/io/json_feed.hpp"

namespace rloracle {
namespace {

void require_json_size(std::size_t bytes, std::string_view name) {
  if (bytes <= max_json_bytes) return;
  throw LimitError(
      fmt::format("{} is past the limit of {} MiB for JSON", name, max_json_bytes >> 20));
}

}  // namespace

/// Takes the events of nlohmann's SAX interface.
class JsonValue::Builder {
 public:
  explicit Builder(Document& document) : document_(document), feed_(document.source) {
    // Untouched room is free, and moving the nodes would double their memory.
    document_.nodes.reserve(std::min(document.source.size() / 2, most_values) + 1);
    nlohmann::json::sax_parse(JsonFeed::Cursor{&feed_}, JsonFeed::Cursor{}, this);
    // The parser takes a zero byte for the end of its input.
    if (feed_.last() == '\0') fail_at(document_.name, line(), "not valid JSON: a zero byte");
    document_.nodes.push_back(pending_.back());
  }

  bool null() { return add(Kind::null, 0, 0); }
  bool boolean(bool flag) { return add(Kind::boolean, 0, flag ? 1 : 0); }
  bool number_integer(std::int64_t x) { return whole(fmt::format_int(x)); }
  bool number_unsigned(std::uint64_t x) { return whole(fmt::format_int(x)); }
  bool number_float(double /*nearest*/, const std::string& text) {
    has_mark(text) ? withheld(Kind::number, feed_.decimal()) : scalar(Kind::number, text);
    return take_numbers();
  }
  bool string(const std::string& text) {
    key(text);
    if (!is_in_array()) return true;
    while (feed_.take_next_string()) withheld(Kind::string, feed_.plain_string());
    return true;
  }
  bool key(const std::string& text) {
    return text.empty() ? withheld(Kind::string, feed_.plain_string()) : scalar(Kind::string, text);
  }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) { return open(Kind::array); }
  bool end_array() { return close(); }
  bool end_object() {
    keys_.clear();
    for (std::size_t k = open_.back() + 1; k < pending_.size(); k += 2) {
      keys_.emplace_back(document_.text(pending_[k]), std::uint32_t{pending_[k].line});
    }
    std::ranges::sort(keys_);
    for (std::size_t k = 1; k < keys_.size(); ++k) {
      if (keys_[k].first != keys_[k - 1].first) continue;
      fail_at(document_.name, keys_[k].second,
              fmt::format("the key {} is given twice; keep one", quoted_text(keys_[k].first)));
    }
    return close();
  }

  bool parse_error(std::size_t /*place*/, const std::string& token,
                   const nlohmann::json::exception& error) {
    constexpr int number_overflow = 406;
    if (error.id == number_overflow) {
      fail_at(document_.name, line(),
              fmt::format("{} is too large for a JSON number; put it in double quotes",
                          quoted_text(has_mark(token) ? feed_.decimal() : token)));
    }
    std::string_view cause = error.what();
    cause.remove_prefix(std::min(cause.find("syntax error"), cause.size()));
    cause = cause.substr(0, cause.find("; last read"));
    fail_at(document_.name, line(), fmt::format("not valid JSON: {}", printable(cause)));
  }

 private:
  /// A value takes 12 bytes here, and may take 2 in the file.
  static constexpr std::size_t most_listed = 25'000'000;
  static constexpr std::size_t most_values = 150'000'000;

  [[nodiscard]] std::uint32_t line() const { return feed_.line(); }

  /// The parser hands over the locale's decimal mark.
  static bool has_mark(std::string_view number) {
    return std::ranges::any_of(number, [](char c) { return c == '.' || c == ','; });
  }

  [[noreturn]] void refuse_more_values() const {
    throw LimitError(fmt::format("{} is past the limit of {} values in one list, or {} in all",
                                 document_.name, most_listed, most_values));
  }

  [[gnu::always_inline]] bool add(Kind kind, std::size_t first, std::size_t size) {
    if (pending_.size() >= most_listed || document_.nodes.size() + pending_.size() >= most_values) {
      refuse_more_values();
    }
    pending_.push_back(Node{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(size),
                            std::min(line(), Node::last_line), kind});
    return true;
  }

  bool withheld(Kind kind, std::string_view text) {
    return add(kind, text.data() - document_.source.data(), text.size());
  }

  bool scalar(Kind kind, std::string_view text) {
    const std::size_t first = document_.source.size() + document_.decoded.size();
    document_.decoded += text;
    return add(kind, first, text.size());
  }

  [[nodiscard]] bool is_in_array() const {
    return !open_.empty() && pending_[open_.back()].kind == Kind::array;
  }

  bool whole(const fmt::format_int& digits) {
    scalar(Kind::number, {digits.data(), digits.size()});
    return take_numbers();
  }

  bool take_numbers() {
    while (is_in_array()) {
      const std::string_view number = feed_.take_next_number();
      if (number.empty()) break;
      withheld(Kind::number, number);
    }
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() == max_json_depth) {
      fail_at(document_.name, line(), fmt::format("nested more than {} deep", max_json_depth));
    }
    open_.push_back(pending_.size());
    return add(kind, 0, 0);
  }

  bool close() {
    const std::size_t parent = open_.back();
    open_.pop_back();
    pending_[parent].first = static_cast<std::uint32_t>(document_.nodes.size());
    pending_[parent].size = static_cast<std::uint32_t>(pending_.size() - parent - 1);
    document_.nodes.insert(document_.nodes.end(), pending_.end() - pending_[parent].size,
                           pending_.end());
    pending_.resize(parent + 1);
    return true;
  }

  Document& document_;
  std::vector<Node> pending_;      // open containers, each followed by its children so far
  std::vector<std::size_t> open_;  // their places in pending_
  std::vector<std::pair<std::string_view, std::uint32_t>> keys_;
  JsonFeed feed_;
};

JsonValue JsonValue::parse(std::string_view text, std::string name) {
  return read(InputFile(std::move(name), text));
}

JsonValue JsonValue::read(InputFile file) {
  require_json_size(file.size(), file.name());
  const auto document = std::make_shared<Document>();
  document->name = file.name();
  std::string& text = document->source;
  text.reserve(file.size());
  for (; !file.block().empty(); file.advance()) {
    require_json_size(text.size() + file.block().size(), file.name());
    text += file.block();
  }
  if (text.empty()) throw InputError(fmt::format("{} is empty", file.name()));
  const Builder builder(*document);
  return {document, document->nodes.size() - 1};
}

}  // namespace rloracle
