#pragma once

#include <cmath>

#include "rloracle/findings/findings.hpp"
#include "rloracle/judge/rows/suspect_check.hpp"

// What reports and plans both say.

namespace rloracle {

[[nodiscard]] inline std::string shape_text(const RowTerms& terms) {
  return fmt::format("{} column{}{}", terms.expected.size(), terms.expected.size() == 1 ? "" : "s",
                     terms.batch > 1 ? fmt::format(", each the mean of {}", terms.batch) : "");
}

inline void write_terms(JsonWriter& json, const RowTerms& terms) {
  json.member("estimator", terms.estimator).member("batch", terms.batch);
  json.member("tolerance", terms.tolerance);
  json.member("alpha", terms.rates.false_fail).member("beta", terms.rates.false_pass);
}

inline void write_row_count(JsonWriter& json, std::string_view key, double rows) {
  std::isfinite(rows) ? json.key(key).literal(fmt::format("{:.0f}", rows)) : json.key(key).null();
}

}  // namespace rloracle
