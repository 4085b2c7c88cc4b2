#include "rloracle/core/quantity.hpp"

#include <string>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/labels.hpp"

namespace rloracle {

Quantity quantity_named(std::string_view name) {
  std::string known;
  for (const QuantityInfo& entry : quantities) {
    if (entry.name == name) return entry.quantity;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", entry.name);
  }
  throw InputError(fmt::format("{} is not a quantity; choose from {}", quoted_text(name), known));
}

}  // namespace rloracle
