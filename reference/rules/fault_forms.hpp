#pragma once

#include "rloracle/rules/faults.hpp"

namespace rloracle {

/// A fault that is built in by its method's own settings, and not by a Variation.
[[nodiscard]] constexpr Fault method_fault(std::string_view name, std::string_view remedy,
                                           bool convention = false,
                                           std::array<std::string_view, 3> form_names = {}) {
  return {.name = name,
          .convention = convention,
          .remedy = remedy,
          .vary = [](Variation&) {},
          .form_names = form_names};
}

/// Those that wrong-discount is tried at: the usual ones, none at all, and a near miss.
[[nodiscard]] std::vector<Rational> other_discounts(const Rational& declared);

struct FaultForm {
  const Fault* fault;
  /// Its place among Fault::form_names.
  std::size_t form = 0;
};

/// What NAME or NAME:FORM stands for. Throws InputError unless it is among `faults`, and is a
/// convention if that is asked for.
[[nodiscard]] FaultForm fault_form_named(std::string_view name,
                                         const std::vector<const Fault*>& faults, bool convention);

}  // namespace rloracle
