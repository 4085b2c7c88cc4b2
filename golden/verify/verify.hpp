#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "rloracle/format/golden.hpp"

namespace rloracle {

/// A statement that is false, or that the certificate does not prove.
struct Objection {
  /// Such as "q.exact at state 'a', action 'b'".
  std::string entry;
  std::string reason;
};

struct Verification {
  /// The first one found; without one, everything that the file states is true.
  std::optional<Objection> objection;
  /// How many fractions and enclosures were proven, each with its double.
  std::size_t numbers = 0;

  [[nodiscard]] bool passed() const { return !objection; }
};

/// Proves every statement from the model and the certificate, with no code of the solvers.
/// Throws LimitError, before starting on it, for a recursion that is too long to repeat.
[[nodiscard]] Verification verify(const Golden& golden);

}  // namespace rloracle
