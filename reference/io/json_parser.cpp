#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/labels.hpp"
#include "rloracle/io/json_document.hpp"

namespace rloracle {
namespace {

/// Records how far the parser has read, which its SAX interface does not tell.
struct TrackedCursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  const char* place;
  const char** reached;

  char operator*() const { return *place; }
  TrackedCursor& operator++() {
    *reached = place++;
    return *this;
  }
  bool operator==(const TrackedCursor& other) const { return place == other.place; }
};

void require_json_size(std::size_t bytes, std::string_view name) {
  if (bytes <= max_json_bytes) return;
  throw LimitError(
      fmt::format("{} is past the limit of {} MiB for JSON", name, max_json_bytes >> 20));
}

}  // namespace

/// Takes the events of nlohmann's SAX interface.
class JsonValue::Builder {
 public:
  Builder(Document& document, std::string_view text)
      : document_(document), counted_(text.data()), reached_(text.data()) {
    const TrackedCursor end{text.data() + text.size(), &reached_};
    nlohmann::json::sax_parse(TrackedCursor{counted_, &reached_}, end, this);
    // The parser takes a zero byte for the end of its input.
    if (*reached_ == '\0') fail_at(document_.name, line(), "not valid JSON: a zero byte");
    document_.nodes.push_back(pending_.back());
  }

  bool null() { return scalar(Kind::null, ""); }
  bool boolean(bool flag) { return scalar(Kind::boolean, flag ? "1" : ""); }
  bool number_integer(std::int64_t x) { return scalar(Kind::number, fmt::format_int(x).c_str()); }
  bool number_unsigned(std::uint64_t x) { return scalar(Kind::number, fmt::format_int(x).c_str()); }
  bool number_float(double /*nearest*/, std::string text) {
    std::ranges::replace(text, ',', '.');  // the parser hands over the locale's decimal mark
    return scalar(Kind::number, text);
  }
  bool string(const std::string& text) { return scalar(Kind::string, text); }
  bool key(const std::string& text) { return string(text); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) { return open(Kind::array); }
  bool end_array() { return close(); }
  bool end_object() {
    keys_.clear();
    for (std::size_t k = open_.back() + 1; k < pending_.size(); k += 2) {
      keys_.emplace_back(document_.text(pending_[k]), pending_[k].line);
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
                          quoted_text(token)));
    }
    std::string_view cause = error.what();
    cause.remove_prefix(std::min(cause.find("syntax error"), cause.size()));
    cause = cause.substr(0, cause.find("; last read"));
    fail_at(document_.name, line(), fmt::format("not valid JSON: {}", printable(cause)));
  }

 private:
  std::uint32_t line() {
    line_ += static_cast<std::uint32_t>(std::count(counted_, reached_, '\n'));
    counted_ = reached_;
    return line_;
  }

  bool scalar(Kind kind, std::string_view text) {
    pending_.push_back({static_cast<std::uint32_t>(document_.characters.size()),
                        static_cast<std::uint32_t>(text.size()), line(), kind});
    document_.characters += text;
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() == max_json_depth) {
      fail_at(document_.name, line(), fmt::format("nested more than {} deep", max_json_depth));
    }
    open_.push_back(pending_.size());
    return scalar(kind, "");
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
  const char* counted_;
  const char* reached_;
  std::uint32_t line_ = 1;
};

JsonValue JsonValue::parse(std::string_view text, std::string name) {
  require_json_size(text.size(), name);
  if (text.empty()) throw InputError(fmt::format("{} is empty", name));
  const auto document = std::make_shared<Document>();
  document->name = std::move(name);
  const Builder builder(*document, text);
  return {document, document->nodes.size() - 1};
}

JsonValue JsonValue::read(InputFile file) {
  require_json_size(file.size(), file.name());
  std::string text;
  text.reserve(file.size());
  for (; !file.block().empty(); file.advance()) {
    require_json_size(text.size() + file.block().size(), file.name());
    text += file.block();
  }
  return parse(text, file.name());
}

}  // namespace rloracle
