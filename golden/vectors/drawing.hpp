#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "rloracle/vectors/rule.hpp"

namespace rloracle::vectors {

/// The type of the arrays in which a vector's numbers are passed.
enum class Storage { float64, float32, integer_rewards };

/// What sets one vector apart from the others, before its numbers are drawn.
struct Plan {
  enum Flags { random, none, rare, every_combination, all_alike };
  enum Pattern { mixed, positive, negative, sparse, constant, tied, far };

  std::string id;
  /// The lengths of time or tokens; of batch or groups; of actions, dimensions or samples.
  std::size_t steps;
  std::size_t rows;
  std::size_t width;
  bool dyadic = false;
  Flags flags = random;
  /// For all_alike: 1 is terminated, 2 truncated.
  unsigned flag_bits = 0;
  Pattern pattern = mixed;
  /// The power of ten that scales the values.
  int exponent = 0;
  /// Parameters and arrays that hold one given number.
  std::map<std::string, double> given;
  Storage storage = Storage::float64;
  /// The first version of the vectors that has it.
  long since = 1;
};

/// `size` is the length of the longest window.
[[nodiscard]] std::vector<Plan> plans_for(const Rule& rule, std::size_t size);

/// The same on every platform. Plans that differ only in storage get the same numbers.
[[nodiscard]] Inputs draw_inputs(const Rule& rule, const Plan& plan, std::uint64_t seed,
                                 std::uint64_t attempt);

}  // namespace rloracle::vectors
