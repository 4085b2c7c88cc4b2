#include "rloracle/vectors/precision_signs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace rloracle::vectors {

Precision recognised_precision(const VectorSet& set, const std::vector<Answer>& answers) {
  for (std::size_t i = 0; i < answers.size(); ++i) {
    if (set.vectors[i].storage != Storage::float64) continue;
    for (const Array& output : answers[i].outputs) {
      for (const double x : output.values) {
        const bool in_range = std::abs(x) <= std::numeric_limits<float>::max();
        if (std::isfinite(x) && (!in_range || static_cast<float>(x) != x))
          return Precision::float64;
      }
    }
  }
  return Precision::float32;
}

bool rounds_an_argument(const VectorSet& set, const TestVector& vector, const Answer& answer,
                        const Asking& ask) {
  const auto values_of = [](const Expected& output) { return output.array.values; };
  return std::ranges::any_of(vector.inputs, [&](const auto& argument) {
    if (argument.second.shape.empty()) return false;
    TestVector rounded = vector;
    for (double& x : rounded.inputs.at(argument.first).values) x = static_cast<float>(x);
    rounded.expected = expected_of(*set.rule, rounded.inputs, set.conventions);
    return !std::ranges::equal(rounded.expected, vector.expected, {}, values_of, values_of) &&
           std::ranges::equal(ask(rounded).outputs, answer.outputs, {}, &Array::values,
                              &Array::values);
  });
}

bool rounds_a_parameter(const VectorSet& set, const TestVector& vector, const Answer& answer,
                        Comparison compare, const Asking& ask) {
  Answer right;
  for (const std::size_t k : compare.outputs) right.outputs.push_back(vector.expected[k].array);
  return std::ranges::any_of(set.rule->inputs, [&](const Input& input) {
    const std::string name(input.name);
    // The function may well ignore one that is fixed.
    if (input.kind != Kind::parameter || set.options.fixed.contains(name)) return false;
    TestVector nudged = vector;
    nudged.inputs.at(name).values[0] *= 1 - 0x1p-34;
    nudged.expected = expected_of(*set.rule, nudged.inputs, set.conventions);
    return compare(nudged.expected, nudged.storage, right) &&
           std::ranges::equal(ask(nudged).outputs, answer.outputs, {}, &Array::values,
                              &Array::values);
  });
}

bool may_be_mixed_precision(const VectorSet& set, const std::vector<std::size_t>& failing) {
  return std::ranges::none_of(failing, [&](std::size_t i) {
    return std::ranges::all_of(set.vectors[i].expected, &Expected::exact);
  });
}

}  // namespace rloracle::vectors
