#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "rloracle/vectors/drawing.hpp"

namespace rloracle::vectors {

inline constexpr std::size_t standard_size = 1040;
inline constexpr std::size_t max_size = 20'000;
/// Rises whenever a rule gains a vector. No vector ever changes.
inline constexpr long latest_version = 2;

/// Everything that decides a rule's vectors.
struct SetOptions {
  std::uint32_t seed = 0;
  /// The length of the longest window.
  std::size_t size = standard_size;
  /// The conventions that the function follows, such as "dual-clip:3".
  std::vector<std::string> conventions;
  /// Parameters and flags that the function cannot vary, with their values.
  std::map<std::string, double> fixed;
  /// Whether one vector passes its rewards as integers.
  bool integers = true;
  /// Vectors that came later are left out.
  long version = latest_version;
};

/// One output of one vector.
struct Expected {
  Array array;
  /// For each entry, how many unit roundoffs a correct function can be from it. Infinite where
  /// rounding could decide a jump.
  std::vector<double> bounds;
  /// Whether sums and products in float32 give every entry to the bit.
  bool exact = true;
};

struct TestVector {
  std::string id;
  Storage storage;
  Inputs inputs;
  std::vector<Expected> expected;
};

struct VectorSet {
  const Rule* rule;
  SetOptions options;
  std::vector<Departure> conventions;
  std::vector<TestVector> vectors;
  /// The first that gives these vectors.
  long version = 1;
};

/// Throws InputError on a rule or an option that does not exist.
[[nodiscard]] VectorSet make_vectors(std::string_view rule, const SetOptions& options = {});

[[nodiscard]] std::vector<Expected> expected_of(const Rule& rule, const Inputs& inputs,
                                                std::span<const Departure> departures);

/// The set's conventions with these departures, which replace other forms of themselves.
[[nodiscard]] std::vector<Departure> departing(const VectorSet& set, std::vector<Departure> more);

/// The faults and conventions whose first form cannot pass this vector, even in float32.
[[nodiscard]] std::vector<const Fault*> exposed_faults(const VectorSet& set,
                                                       const TestVector& vector);

}  // namespace rloracle::vectors
