#pragma once

#include "rloracle/io/json_value.hpp"

namespace rloracle {

/// A scalar's text is `size` characters from `first`; a container's children are `size` nodes from
/// `first`, and an object's are its keys and values in turn.
struct JsonValue::Node {
  static constexpr std::uint32_t last_line = (1U << 29) - 1;

  std::uint32_t first;
  std::uint32_t size;
  std::uint32_t line : 29;
  Kind kind : 3;
};

struct JsonValue::Document {
  std::string name;
  /// A scalar's text is in the source or, counting on from its end, among the decoded ones.
  std::string source;
  std::string decoded;
  /// Children come before their parent, so the root is last.
  std::vector<Node> nodes;

  [[nodiscard]] std::string_view text(const Node& node) const {
    if (node.first < source.size()) return {source.data() + node.first, node.size};
    return {decoded.data() + (node.first - source.size()), node.size};
  }
};

}  // namespace rloracle
