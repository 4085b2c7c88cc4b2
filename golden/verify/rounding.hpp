#pragma once

#include "rloracle/verify/ball.hpp"

namespace rloracle::verifier {

/// A file's claims, about a rational model very near to its formulas.
struct RoundedGolden {
  Golden golden;
  /// Once `golden` is proven, no stated quantity, advantage or loss differs by more than this
  /// between the two models.
  Rational margin;
};

/// Objects to whatever the argument does not cover.
[[nodiscard]] RoundedGolden round_formulas(const Golden& golden);

}  // namespace rloracle::verifier
