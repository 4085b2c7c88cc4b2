#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/labels.hpp"

namespace rloracle {

/// The item of that name. Throws InputError, listing the names, if there is none.
template <class Items, class NameOf>
[[nodiscard]] auto named(const Items& items, std::string_view name, std::string_view kind,
                         NameOf name_of) {
  std::vector<std::string_view> names;
  for (const auto& item : items) {
    names.push_back(std::invoke(name_of, item));
    if (names.back() == name) return item;
  }
  throw InputError(
      fmt::format("{} is no {}; choose from {}", quoted_text(name), kind, fmt::join(names, ", ")));
}

}  // namespace rloracle
