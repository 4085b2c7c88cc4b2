#pragma once

#include "rloracle/approximation/linear_values.hpp"
#include "rloracle/dense/dense.hpp"
#include "rloracle/linear/vectors.hpp"

namespace rloracle::approximation {

using namespace dense;

/// Equations in the weights, whose matrix has the form R' C R.
struct WeightEquations {
  Matrix<Enclosure> matrix;
  Vector<Enclosure> side;
  /// R: the span of the features that enter. C is the matrix at its pivots.
  Echelon<Rational> span;
};

/// All that involves the states, and so the sparse engine.
struct TdSystem {
  EnclosureVector weighting;
  /// By state: whether its weight is positive.
  std::vector<bool> weighted;
  EnclosureVector v;
  /// A w = b, and X'DX w = X'Dv.
  WeightEquations td;
  WeightEquations least_squares;
};

/// What does not depend on the accuracy.
class TdProblem {
 public:
  TdProblem(const Mdp& mdp, const LinearQuestion& question);

  /// Enclosures may be wider than the accuracy. Throws TooLarge as the engine does.
  [[nodiscard]] TdSystem system(const Accuracy& accuracy) const;
  /// X w.
  [[nodiscard]] EnclosureVector estimates(const Vector<Enclosure>& weights) const;

 private:
  [[nodiscard]] const Policy& behaviour() const {
    return question_.behaviour ? *question_.behaviour : question_.policy;
  }
  [[nodiscard]] std::vector<bool> weighted_states() const;
  [[nodiscard]] Echelon<Rational> span_in(const std::vector<bool>& states) const;

  const Mdp& mdp_;
  const LinearQuestion& question_;
  /// X, with 0 in terminal states; X'; and the columns of X.
  SparseMatrix features_;
  SparseMatrix by_feature_;
  std::vector<EnclosureVector> columns_;
  /// γP.
  SparseMatrix transitions_;
  std::vector<bool> weighted_;
  /// The weighted states, and those that their targets look ahead to.
  std::vector<bool> entering_;
  Echelon<Rational> weighted_span_;
  Echelon<Rational> entering_span_;
};

}  // namespace rloracle::approximation
