#pragma once

#include "rloracle/rules/faults.hpp"

namespace rloracle {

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
