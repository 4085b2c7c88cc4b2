#pragma once

#include <string_view>

namespace rloracle {

enum class Verdict { pass, fail, inconclusive };

[[nodiscard]] constexpr std::string_view verdict_name(Verdict verdict) {
  return verdict == Verdict::pass ? "pass" : verdict == Verdict::fail ? "fail" : "inconclusive";
}

}  // namespace rloracle
