#pragma once

#include <optional>
#include <vector>

#include "rloracle/linear/sparse_matrix.hpp"

namespace rloracle {

/// Decides exactly where b + P b + P² b + ... is infinite, for a P of positive entries.
class Divergence {
 public:
  /// P outlives this.
  explicit Divergence(const SparseMatrix& p);

  /// Marks those rows for a b that is positive where `pays`, infinite where `diverges` already, and
  /// otherwise 0. Throws LimitError if row sums do not settle it for a cycle through more than 200
  /// rows.
  void mark(std::vector<bool> pays, std::vector<bool>& diverges);

 private:
  const SparseMatrix& p_;
  Graph components_;
  /// By component, once it has been asked.
  std::vector<std::optional<bool>> contracts_;
};

}  // namespace rloracle
