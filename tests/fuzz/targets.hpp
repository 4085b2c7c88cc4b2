#pragma once

#include <string_view>

namespace rloracle::testing {

/// Gives the input to the named target's readers, and returns whether one accepted it. A refusal
/// must be an Error that is safe to print, and what is accepted must have the target's properties.
/// Any exception from here is a finding.
bool run_fuzz_target(std::string_view name, std::string_view input);

}  // namespace rloracle::testing
