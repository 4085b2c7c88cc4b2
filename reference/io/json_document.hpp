#pragma once

#include "rloracle/io/json_value.hpp"

namespace rloracle {

/// A scalar's text is `size` characters from `first`; a container's children are `size` nodes from
/// `first`, and an object's are its keys and values in turn.
struct JsonValue::Node {
  std::uint32_t first;
  std::uint32_t size;
  std::uint32_t line;
  Kind kind;
};

struct JsonValue::Document {
  std::string name;
  std::string characters;
  /// Children come before their parent, so the root is last.
  std::vector<Node> nodes;

  [[nodiscard]] std::string_view text(const Node& node) const {
    return {characters.data() + node.first, node.size};
  }
};

}  // namespace rloracle
