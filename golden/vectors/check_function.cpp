#include "rloracle/vectors/check_function.hpp"

#include <algorithm>

#include "rloracle/rules/named.hpp"
#include "rloracle/vectors/precision_signs.hpp"
#include "rloracle/vectors/shrinking.hpp"

namespace rloracle::vectors {
namespace {

std::size_t entry_count(const TestVector& vector) {
  std::size_t count = 0;
  for (const auto& [name, array] : vector.inputs) count += array.values.size();
  return count;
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

}  // namespace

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
