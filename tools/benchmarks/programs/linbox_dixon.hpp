#pragma once

#include <functional>
#include <map>
#include <vector>

#include <gmpxx.h>

namespace rloracle::benchmarks {

struct IntegerEquation {
  std::map<std::size_t, mpz_class> terms;
  mpz_class right;
};

/// Builds LinBox's sparse matrix, and returns a function that solves the system in lowest terms.
/// It has a file of its own because LinBox 1.7 does not compile as C++20.
[[nodiscard]] std::function<std::vector<mpq_class>()> prepare_dixon(
    const std::vector<IntegerEquation>& equations);

}  // namespace rloracle::benchmarks
