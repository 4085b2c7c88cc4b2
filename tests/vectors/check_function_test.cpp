#include "rloracle/vectors/check_function.hpp"

#include <cmath>

#include <boost/test/unit_test.hpp>

namespace rloracle::vectors {
namespace {

/// Sums forwards, in another order than the reference.
template <class Float>
Array direct_gae(const Inputs& in, bool stops_at_truncation) {
  const Array& rewards = in.at("rewards");
  const auto at = [&](const char* name, std::size_t t, std::size_t b) {
    return static_cast<Float>(in.at(name)(t, b));
  };
  const auto gamma = static_cast<Float>(in.at("gamma")());
  const auto lambda = static_cast<Float>(in.at("lam")());
  Array result = Array::of_shape(rewards.shape);
  for (std::size_t b = 0; b < rewards.shape[1]; ++b) {
    for (std::size_t t = 0; t < rewards.shape[0]; ++t) {
      Float sum = 0;
      Float weight = 1;
      for (std::size_t k = t; k < rewards.shape[0]; ++k, weight *= gamma * lambda) {
        const Float alive = 1 - at("terminated", k, b);
        sum += weight *
               (at("rewards", k, b) + gamma * alive * at("next_values", k, b) - at("values", k, b));
        if (alive == 0 || (stops_at_truncation && at("truncated", k, b) != 0)) break;
      }
      result(t, b) = sum;
    }
  }
  return result;
}

const CheckOptions brief{.set = {.size = 60}};

BOOST_AUTO_TEST_CASE(a_correct_function_passes_at_its_own_precision) {
  const auto in_doubles =
      check_function("gae", [](const Inputs& in) { return direct_gae<double>(in, true); }, brief);
  BOOST_TEST(static_cast<bool>(in_doubles), in_doubles.text());
  BOOST_TEST(precision_name(in_doubles.precision) == "float64");
  const auto in_floats =
      check_function("gae", [](const Inputs& in) { return direct_gae<float>(in, true); }, brief);
  BOOST_TEST(static_cast<bool>(in_floats), in_floats.text());
  BOOST_TEST(precision_name(in_floats.precision) == "float32");
}

BOOST_AUTO_TEST_CASE(exact_vectors_are_exact_in_float32) {
  std::size_t exact = 0;
  for (const TestVector& vector : make_vectors("gae", brief.set).vectors) {
    if (!vector.expected[0].exact) continue;
    ++exact;
    BOOST_TEST(direct_gae<float>(vector.inputs, true).values == vector.expected[0].array.values);
  }
  BOOST_TEST(exact >= 12U);
}

BOOST_AUTO_TEST_CASE(a_fault_is_named_on_the_two_steps_that_it_needs) {
  const auto report =
      check_function("gae", [](const Inputs& in) { return direct_gae<double>(in, false); }, brief);
  BOOST_TEST(report.cause() == "return-crosses-episode");
  BOOST_TEST(report.miss->vector.inputs.at("rewards").values.size() == 2U);
}

BOOST_AUTO_TEST_CASE(the_example_of_the_manual_passes) {
  const auto report = rloracle::check_function("td_target", [](const Inputs& in) {
    Array targets = in.at("rewards");
    for (std::size_t i = 0; i < targets.shape[0]; ++i) {
      if (in.at("terminated")(i) == 0) targets(i) += in.at("gamma")() * in.at("next_values")(i);
    }
    return targets;
  });
  BOOST_TEST(static_cast<bool>(report), report.text());
}

BOOST_AUTO_TEST_CASE(an_exception_is_a_finding) {
  const auto report = check_function("ppo_clip", [](const Inputs& in) { return in.at("ratio"); });
  BOOST_TEST(!report);
  BOOST_TEST((report.miss->problem == Miss::exception));
}

BOOST_AUTO_TEST_CASE(every_form_of_every_fault_is_caught_and_told_from_the_others) {
  for (const Rule& rule : all_rules()) {
    const VectorSet set = make_vectors(rule.name, {.size = 8});
    for (const Departure& departure : departures_of(rule)) {
      std::vector<Answer> answers;
      for (const TestVector& vector : set.vectors) {
        Answer& answer = answers.emplace_back();
        for (const Expected& output : expected_of(rule, vector.inputs, {&departure, 1})) {
          answer.outputs.push_back(output.array);
        }
      }
      const FunctionReport report = judge_answers(set, answers, {});
      BOOST_TEST(report.cause() == departure.fault->name, rule.name << ' ' << departure.name()
                                                                    << ' ' << departure.form << ": "
                                                                    << report.cause());
    }
  }
}

BOOST_AUTO_TEST_CASE(a_jump_within_rounding_has_no_bound) {
  const Number edge = 1 + Number(0.2, 1);
  BOOST_TEST(std::isinf(if_less(Number(1.2, 1), edge, 1, 0).error()));
  BOOST_TEST(if_less(Number(1.19, 1), edge, 1, 0).error() == 0);
  BOOST_TEST(std::isfinite(min(Number(1.2, 1), edge).error()));
}

BOOST_AUTO_TEST_CASE(cancellation_keeps_the_value_and_widens_the_bound) {
  const Number x = Number(0x1p100) + 1 - 0x1p100;
  BOOST_TEST(x.value() == 1);
  BOOST_TEST(x.error() * float64_unit > 1);
  BOOST_TEST(!x.exact());
}

}  // namespace
}  // namespace rloracle::vectors
