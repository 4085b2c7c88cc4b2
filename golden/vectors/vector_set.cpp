#include "rloracle/vectors/vector_set.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rloracle/rules/named.hpp"

namespace rloracle::vectors {
namespace {

/// For programs that rearrange the algebra, such as (1 - λ)V + λG for V + λ(G - V).
constexpr double rearrangement_margin = 4;
constexpr std::uint64_t max_attempts = 20;

bool all_bounded(const std::vector<Expected>& outputs) {
  return std::ranges::all_of(outputs, [](const Expected& output) {
    return std::ranges::all_of(output.bounds, [](double bound) { return std::isfinite(bound); });
  });
}

bool is_fixable(const Input& input) {
  return !input.choices.empty() || input.kind == Kind::terminated ||
         input.kind == Kind::truncated || input.kind == Kind::mask;
}

void check_fixed(const Rule& rule, const std::string& name, double value) {
  std::vector<const Input*> fixable;
  for (const Input& input : rule.inputs) {
    if (is_fixable(input)) fixable.push_back(&input);
  }
  if (fixable.empty()) throw InputError(fmt::format("{} has nothing that can be fixed", rule.name));
  const Input& input =
      *named(fixable, name, fmt::format("parameter or flag of {}", rule.name), &Input::name);
  const auto require = [&](bool holds, std::string_view range) {
    if (!holds) throw InputError(fmt::format("{} is fixed at {}; give {}", name, value, range));
  };
  if (input.kind == Kind::mask) {
    require(value == 1, "true, since a mask must leave something");
  } else if (input.kind == Kind::count) {
    require(value >= 1 && value <= 100 && value == std::floor(value),
            "a whole number from 1 to 100");
  } else if (input.kind != Kind::parameter) {
    require(value == 0 || value == 1, "true or false");
  } else if (name == "gamma" || name == "lam") {
    require(value >= 0 && value <= 1, "a number from 0 to 1");
  } else if (std::ranges::min(input.choices) == 0) {
    require(value >= 0 && value <= 1e9, "a number from 0 to 1e9");
  } else {
    require(value >= 1e-20 && value <= 1e9, "a number from 1e-20 to 1e9");
  }
}

/// Draws again while an entry lies on a jump, or float32 could lose a divisor altogether.
TestVector draw_vector(const VectorSet& set, const Plan& plan) {
  TestVector vector{plan.id, plan.storage};
  for (std::uint64_t attempt = 0; attempt < max_attempts; ++attempt) {
    vector.inputs = draw_inputs(*set.rule, plan, set.options.seed, attempt);
    vector.expected = expected_of(*set.rule, vector.inputs, {});
    if (all_bounded(vector.expected)) break;
  }
  if (!set.conventions.empty()) {
    vector.expected = expected_of(*set.rule, vector.inputs, set.conventions);
  }
  return vector;
}

bool lie_apart(const Expected& right, const Expected& wrong) {
  for (std::size_t i = 0; i < right.bounds.size(); ++i) {
    const double gap = std::abs(right.array.values[i] - wrong.array.values[i]);
    const double reach = (right.bounds[i] + wrong.bounds[i]) * float32_unit;
    if (std::isfinite(reach) && !(gap <= reach)) return true;
  }
  return false;
}

}  // namespace

std::vector<Expected> expected_of(const Rule& rule, const Inputs& inputs,
                                  std::span<const Departure> departures) {
  const Outputs outputs = rule.compute(Call(rule, inputs, departures));
  std::vector<Expected> all;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    Expected& expected = all.emplace_back(Array{shape_of(rule, inputs, rule.outputs[k].axes)});
    // One rounding of the largest entry covers underflow, and sums that the entries share.
    double largest = 0;
    for (const Number& x : outputs[k]) {
      if (std::isfinite(x.size())) largest = std::max(largest, x.size());
    }
    for (const Number& x : outputs[k]) {
      const double bound = rearrangement_margin * (x.error() + largest);
      expected.array.values.push_back(x.value() + 0.0);  // never -0
      expected.bounds.push_back(std::isnan(bound) ? std::numeric_limits<double>::infinity()
                                                  : bound);
      expected.exact = expected.exact && x.exact();
    }
  }
  return all;
}

VectorSet make_vectors(std::string_view rule, const SetOptions& options) {
  VectorSet set{&rule_named(rule), options};
  set.conventions = conventions_named(*set.rule, options.conventions);
  if (options.size < 1 || options.size > max_size) {
    throw InputError(fmt::format("the size is {}; give one from 1 to {}", options.size, max_size));
  }
  for (const auto& [name, value] : options.fixed) check_fixed(*set.rule, name, value);
  for (Plan& plan : plans_for(*set.rule, options.size)) {
    if (plan.storage == Storage::integer_rewards && !options.integers) continue;
    if (plan.since > options.version) continue;
    set.version = std::max(set.version, plan.since);
    for (const auto& [name, value] : options.fixed) plan.given[name] = value;
    set.vectors.push_back(draw_vector(set, plan));
  }
  return set;
}

std::vector<Departure> departing(const VectorSet& set, std::vector<Departure> more) {
  for (const Departure& declared : set.conventions) {
    if (std::ranges::count(more, declared.fault, &Departure::fault) == 0) more.push_back(declared);
  }
  return more;
}

std::vector<const Fault*> exposed_faults(const VectorSet& set, const TestVector& vector) {
  std::vector<const Fault*> exposed;
  for (const Departure& departure : departures_of(*set.rule)) {
    if (departure.form != 1) continue;
    const auto wrong = expected_of(*set.rule, vector.inputs, departing(set, {departure}));
    if (!std::ranges::equal(vector.expected, wrong, std::not_fn(lie_apart))) {
      exposed.push_back(departure.fault);
    }
  }
  if (vector.storage == Storage::integer_rewards) {
    const auto fractional = [](const Expected& output) {
      return std::ranges::any_of(output.array.values, [](double x) { return x != std::floor(x); });
    };
    if (std::ranges::any_of(vector.expected, fractional)) {
      exposed.push_back(&fault::integer_rewards);
    }
  }
  return exposed;
}

}  // namespace rloracle::vectors
