#pragma once

#include <string>

#include "rloracle/findings/judgement.hpp"

namespace rloracle::cli {

/// One line of `selfcheck`. It should take well under a tenth of a second.
struct SelfcheckTrial {
  std::string model;
  std::string subject;
  std::string check;
  Verdict wanted;
  Verdict verdict;
  std::string finding;
  bool cause_is_right = true;

  [[nodiscard]] bool as_expected() const { return verdict == wanted && cause_is_right; }
};

/// The line of code that must fail, with `fault` as the cause.
[[nodiscard]] inline SelfcheckTrial faulty_trial(std::string model, const std::string& subject,
                                                 std::string check, const Judgement& judgement,
                                                 const Fault& fault) {
  return {std::move(model),
          "faulty " + subject,
          std::move(check),
          Verdict::fail,
          judgement.verdict,
          judgement.cause != nullptr ? std::string(judgement.cause->name) : "no cause named",
          judgement.cause == &fault};
}

}  // namespace rloracle::cli
