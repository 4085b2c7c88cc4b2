#pragma once

#include <string>

#include "rloracle/judge/expectation/expectation.hpp"

// What `expectation` prints.

namespace rloracle {

[[nodiscard]] std::string report_text(const ExpectationReport& report,
                                      const ExpectationCheck& check);
[[nodiscard]] std::string report_json(const ExpectationReport& report,
                                      const ExpectationCheck& check);

}  // namespace rloracle
