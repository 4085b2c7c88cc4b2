#include "rloracle/vectors/check_function.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rloracle/rules/named.hpp"

namespace rloracle::vectors {
namespace {

constexpr int max_shrinking_calls = 200;

std::size_t entry_count(const TestVector& vector) {
  std::size_t count = 0;
  for (const auto& [name, array] : vector.inputs) count += array.values.size();
  return count;
}

std::vector<std::size_t> position_of(std::size_t place, const std::vector<std::size_t>& shape) {
  std::vector<std::size_t> position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; place /= shape[axis]) {
    position[axis] = place % shape[axis];
  }
  return position;
}

bool has_shape(const Array& got, const Array& wanted) {
  return got.values.size() == wanted.values.size() &&
         (got.shape == wanted.shape || wanted.shape.empty());
}

/// The error as a share of the bound. Only faults have results that are not finite.
double error_share(double got, double wanted, double bound) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (!std::isfinite(bound) || std::abs(wanted) > std::numeric_limits<float>::max()) return 0;
  if (!std::isfinite(got) || std::isnan(wanted)) {
    return !std::isfinite(got) && std::isnan(wanted) ? 0 : infinity;
  }
  return got == wanted ? 0 : std::abs(got - wanted) / bound;
}

/// Compares answers with what is expected of them, at one precision.
struct Comparison {
  const Rule& rule;
  std::vector<std::size_t> outputs;
  Precision precision;
  double largest_share = 0;

  [[nodiscard]] double unit(Storage storage) const {
    const bool single = precision == Precision::float32 || storage == Storage::float32;
    return single ? float32_unit : float64_unit;
  }

  /// The miss comes without its vector.
  std::optional<Miss> operator()(const std::vector<Expected>& expected, Storage storage,
                                 const Answer& answer) {
    if (answer.error) return Miss{.problem = Miss::exception, .message = *answer.error};
    if (answer.outputs.size() != outputs.size()) {
      std::vector<std::string_view> names;
      for (const std::size_t k : outputs) names.push_back(rule.outputs[k].name);
      return Miss{.problem = Miss::shape,
                  .message = fmt::format("got {} result(s), wanted {}{}", answer.outputs.size(),
                                         fmt::join(names, ", "),
                                         answer.outputs.size() < names.size()
                                             ? "; the option outputs names those to check"
                                             : "")};
    }

    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const Array& got = answer.outputs[k];
      const auto& [wanted, bounds, exact] = expected[outputs[k]];
      const Output& output = rule.outputs[outputs[k]];
      if (!has_shape(got, wanted)) {
        const std::string message = fmt::format(
            "got {} entries in the shape [{}], wanted [{}], which is {}", got.values.size(),
            fmt::join(got.shape, ", "), fmt::join(wanted.shape, ", "), axes_text(output.axes));
        return Miss{Miss::shape, {}, output.name, message};
      }
      for (std::size_t i = 0; i < bounds.size(); ++i) {
        const double bound = bounds[i] * unit(storage);
        const double share = error_share(got.values[i], wanted.values[i], bound);
        largest_share = std::max(largest_share, share);
        if (share <= 1) continue;
        return Miss{std::isfinite(got.values[i]) ? Miss::value : Miss::not_finite,
                    {},
                    output.name,
                    "",
                    position_of(i, wanted.shape),
                    got.values[i],
                    wanted.values[i],
                    bound};
      }
    }
    return std::nullopt;
  }
};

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

/// Whether the function reads some argument in float32, though it returns float64: rounding that
/// argument beforehand changes the true results, and none of the function's.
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

/// Whether the function rounds a parameter, as `gamma * float32_mask` does: a nudge that float32
/// cannot see moves the true results past their bounds, and none of the function's.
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

/// Drops rows and steps for as long as the same problem remains.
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

/// The first departure, or else pair of departures, that gives the answers to these vectors.
std::vector<Departure> explanation_of(const VectorSet& set, const std::vector<Answer>& answers,
                                      std::vector<std::size_t> order, Comparison compare) {
  const auto explains = [&](const std::vector<Departure>& candidate) {
    const std::vector<Departure> all = departing(set, candidate);
    const auto refuting = std::ranges::find_if(order, [&](std::size_t i) {
      const TestVector& vector = set.vectors[i];
      return compare(expected_of(*set.rule, vector.inputs, all), vector.storage, answers[i])
          .has_value();
    });
    if (refuting == order.end()) return true;
    // What refuted one candidate tends to refute the next.
    if (entry_count(set.vectors[*refuting]) < 200)
      std::rotate(order.begin(), refuting, refuting + 1);
    return false;
  };
  const std::vector<Departure> departures = departures_of(*set.rule);
  for (const Departure& departure : departures) {
    if (explains({departure})) return {departure};
  }
  for (auto first = departures.begin(); first != departures.end(); ++first) {
    for (auto second = first + 1; second != departures.end(); ++second) {
      if (first->fault != second->fault && explains({*first, *second})) return {*first, *second};
    }
  }
  return {};
}

/// Code that is partly float32 misses float64's bounds, but not where float32 is exact.
bool may_be_mixed_precision(const VectorSet& set, const std::vector<std::size_t>& failing) {
  return std::ranges::none_of(failing, [&](std::size_t i) {
    return std::ranges::all_of(set.vectors[i].expected, &Expected::exact);
  });
}

}  // namespace

std::string_view precision_name(Precision precision) {
  return precision == Precision::float32 ? "float32" : "float64";
}

Precision precision_named(std::string_view name) {
  return named(std::array{Precision::float32, Precision::float64}, name, "precision",
               precision_name);
}

std::vector<std::size_t> chosen_outputs(const Rule& rule, const CheckOptions& options) {
  std::vector<std::size_t> all(rule.outputs.size());
  for (std::size_t k = 0; k < all.size(); ++k) all[k] = k;
  if (options.outputs.empty()) return all;
  std::vector<std::size_t> chosen;
  for (const std::string& name : options.outputs) {
    chosen.push_back(named(all, name, fmt::format("output of {}", rule.name),
                           [&](std::size_t k) { return rule.outputs[k].name; }));
  }
  return chosen;
}

FunctionReport judge_answers(const VectorSet& set, const std::vector<Answer>& answers,
                             const CheckOptions& options, const Asking& ask_again) {
  const Rule& rule = *set.rule;
  Comparison compare{rule, chosen_outputs(rule, options),
                     options.precision.value_or(recognised_precision(set, answers))};
  Comparison leniently{rule, compare.outputs, Precision::float32};
  FunctionReport report{.rule = &rule,
                        .precision = compare.precision,
                        .conventions = set.options.conventions,
                        .vectors = answers.size()};
  for (std::size_t k = 0; k < rule.outputs.size(); ++k) {
    if (std::ranges::count(compare.outputs, k) == 0) {
      report.unchecked_outputs.push_back(rule.outputs[k].name);
    }
  }
  std::vector<std::size_t> order(answers.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::pair(set.vectors[i].storage == Storage::integer_rewards,
                     entry_count(set.vectors[i]));
  });
  const auto miss_of = [&](Comparison& comparison, std::size_t i) {
    return comparison(set.vectors[i].expected, set.vectors[i].storage, answers[i]);
  };
  std::vector<std::size_t> failing;
  std::vector<std::size_t> far_off;
  for (const std::size_t i : order) {
    if (miss_of(compare, i)) failing.push_back(i);
    if (miss_of(leniently, i)) far_off.push_back(i);
  }
  report.failed = failing.size();
  report.largest_share = compare.largest_share;
  if (failing.empty()) return report;

  report.within_float32 = far_off.empty();
  const std::size_t largest = failing.back();
  if (report.within_float32 && !options.precision && ask_again &&
      (rounds_an_argument(set, set.vectors[largest], answers[largest], ask_again) ||
       rounds_a_parameter(set, set.vectors[largest], answers[largest], compare, ask_again))) {
    return judge_answers(set, answers, {options.set, Precision::float32, options.outputs});
  }

  // A miss that no precision excuses is the one to show.
  Comparison& shown = far_off.empty() ? compare : leniently;
  const std::size_t smallest = (far_off.empty() ? failing : far_off).front();
  report.miss = miss_of(shown, smallest);
  report.miss->vector = set.vectors[smallest];
  if (ask_again) report.miss = shrunk(set, *report.miss, shown, ask_again);
  const Storage storage = report.miss->vector.storage;
  report.miss->bound *= compare.unit(storage) / shown.unit(storage);

  const auto has_integers = [&](std::size_t i) {
    return set.vectors[i].storage == Storage::integer_rewards;
  };
  if (has_integers(smallest)) {
    report.explanation = {{&fault::integer_rewards, 1, ""}};
  } else {
    std::erase_if(order, has_integers);
    report.explanation = explanation_of(set, answers, order, compare);
    if (report.explanation.empty() && !far_off.empty() && !options.precision &&
        compare.precision == Precision::float64) {
      report.explanation = explanation_of(set, answers, order, leniently);
    }
  }
  const bool undecided = report.within_float32 && !options.precision &&
                         report.explanation.empty() && may_be_mixed_precision(set, failing);
  report.verdict = undecided ? Verdict::inconclusive : Verdict::fail;
  return report;
}

FunctionReport check_answers(std::string_view rule, const Asking& ask,
                             const CheckOptions& options) {
  const VectorSet set = make_vectors(rule, options.set);
  std::vector<Answer> answers;
  for (const TestVector& vector : set.vectors) answers.push_back(ask(vector));
  return judge_answers(set, answers, options, ask);
}

FunctionReport check_function(std::string_view rule,
                              const std::function<std::vector<Array>(const Inputs&)>& function,
                              const CheckOptions& options) {
  const auto ask = [&](const TestVector& vector) -> Answer {
    try {
      return {function(Inputs(vector.inputs))};
    } catch (const std::exception& error) {
      return {.error = error.what()};
    }
  };
  return check_answers(rule, ask, options);
}

FunctionReport check_function(std::string_view rule,
                              const std::function<Array(const Inputs&)>& function,
                              const CheckOptions& options) {
  return check_function(
      rule, [&](const Inputs& inputs) { return std::vector<Array>{function(inputs)}; }, options);
}

}  // namespace rloracle::vectors
