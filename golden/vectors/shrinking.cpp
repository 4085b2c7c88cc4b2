#include "rloracle/vectors/shrinking.hpp"

namespace rloracle::vectors {
namespace {

constexpr int max_shrinking_calls = 200;

/// The entries from `begin` to `end` along one axis.
Inputs sliced(const Rule& rule, Inputs inputs, char axis, std::size_t begin, std::size_t end) {
  for (auto& [name, array] : inputs) {
    const std::size_t place = rule.input(name)->axes.find(axis);
    if (place == std::string_view::npos) continue;
    std::size_t stride = 1;
    for (std::size_t k = place + 1; k < array.shape.size(); ++k) stride *= array.shape[k];
    std::vector<double> kept;
    for (std::size_t i = 0; i < array.values.size(); ++i) {
      const std::size_t index = i / stride % array.shape[place];
      if (index >= begin && index < end) kept.push_back(array.values[i]);
    }
    array.values = std::move(kept);
    array.shape[place] = end - begin;
  }
  return inputs;
}

}  // namespace

Miss shrunk(const VectorSet& set, Miss miss, Comparison compare, const Asking& ask) {
  int calls = 0;
  const auto try_slice = [&](char axis, std::size_t begin, std::size_t end) {
    TestVector part{miss.vector.id, miss.vector.storage,
                    sliced(*set.rule, miss.vector.inputs, axis, begin, end)};
    part.expected = expected_of(*set.rule, part.inputs, set.conventions);
    ++calls;
    const std::optional<Miss> again = compare(part.expected, part.storage, ask(part));
    if (!again || again->problem != miss.problem) return false;
    miss = *again;
    miss.vector = std::move(part);
    return true;
  };
  for (const char axis : {'b', 'g', 't', 'd'}) {
    while (calls < max_shrinking_calls) {
      const std::size_t n = shape_of(*set.rule, miss.vector.inputs, {&axis, 1})[0];
      if (n == 1 || !(try_slice(axis, 0, n / 2) || try_slice(axis, n / 2, n) ||
                      try_slice(axis, 1, n) || try_slice(axis, 0, n - 1))) {
        break;
      }
    }
  }
  return miss;
}

}  // namespace rloracle::vectors
