#include "rloracle/statistics/mean_test.hpp"

#include <cmath>
#include <random>

#include <boost/test/unit_test.hpp>

#include "rloracle/statistics/printed_digits.hpp"

using namespace rloracle;

namespace {

MeanTestResult judge(const std::vector<double>& rows, Hypothesis hypothesis, double tolerance,
                     ErrorRates rates = {}) {
  MeanTest test({hypothesis}, tolerance, rates);
  test.add(rows);
  return test.result();
}

MeanTestResult judge_coin(std::size_t ones, std::size_t rows) {
  std::vector<double> values(ones, 1);
  values.resize(rows);
  return judge(values, {0.5, 0.5, 0}, 0.1);
}

}  // namespace

// Each product is a power of two factors here, so the figures have a closed form.
BOOST_AUTO_TEST_CASE(coin_rows_give_the_reference_evidence) {
  const MeanTestResult fair = judge_coin(500, 1000);
  BOOST_CHECK_SMALL(fair.log_fail_evidence + 0.5454607552, 1e-10);
  BOOST_CHECK_SMALL(fair.log_pass_evidence - 14.5782921457, 1e-10);
  BOOST_CHECK(fair.verdict == Verdict::pass);
  const MeanTestResult biased = judge_coin(650, 1000);
  BOOST_CHECK_SMALL(biased.log_fail_evidence - 23.4332268134, 1e-10);
  BOOST_CHECK(biased.verdict == Verdict::fail);
}

BOOST_AUTO_TEST_CASE(few_rows_are_inconclusive_and_the_plan_is_given) {
  const MeanTestResult result = judge_coin(50, 100);
  BOOST_CHECK(result.verdict == Verdict::inconclusive);
  BOOST_CHECK_SMALL(result.more_rows - (80 * 25 + 60 - 100), 1.5);
}

BOOST_AUTO_TEST_CASE(wild_values_fail_wherever_they_stand) {
  for (const double wild : {std::nan(""), HUGE_VAL, -1e308, 1e30}) {
    for (const std::size_t count : {1, 200}) {
      std::vector<double> rows(300, 1);
      std::fill_n(rows.begin() + 63, count, wild);
      BOOST_CHECK(judge(rows, {1, 0, 1e-9}, 0.05).verdict == Verdict::fail);
    }
  }
  BOOST_CHECK(judge(std::vector(300, 1 + 9e-10), {1, 0, 1e-9}, 0.05).verdict == Verdict::pass);
}

BOOST_AUTO_TEST_CASE(both_error_rates_hold_on_rare_rewards) {
  std::mt19937_64 random(1);
  const auto count = [&](unsigned per_thousand, Verdict wrong) {
    int errors = 0;
    for (int repeat = 0; repeat < 500; ++repeat) {
      std::vector<double> rows(3000);
      for (double& row : rows) row = random() % 1000 < per_thousand ? 1 : 0;
      errors += judge(rows, {0.01, std::sqrt(0.0099), 0}, 0.01, {0.02, 0.02}).verdict == wrong;
    }
    return errors;
  };
  BOOST_TEST(count(10, Verdict::fail) <= 10);
  BOOST_TEST(count(20, Verdict::pass) <= 10);
  BOOST_TEST(count(30, Verdict::fail) >= 490);
}

BOOST_AUTO_TEST_CASE(printed_digits_cover_places_and_significant_digits) {
  PrintedDigits digits;
  for (const double number : {0.5, 0.0123, 45.6}) digits.see(number);
  BOOST_CHECK_CLOSE(digits.error(45.6), 0.05, 1e-9);
  BOOST_CHECK_CLOSE(digits.error(0.001), 0.00005, 1e-9);
  digits.see(0.23F);
  BOOST_CHECK_CLOSE(digits.typical_error(10), 0.05, 1e-9);
}

BOOST_AUTO_TEST_CASE(about_half_of_the_samples_fail_by_the_planned_rows) {
  std::mt19937_64 random(2);
  const Hypothesis fair{0.5, 0.5, 0};
  const double planned = MeanTest({fair}, 0.1).rows_to_fail({{0.7, std::sqrt(0.21), 0}});
  int failed = 0;
  for (int repeat = 0; repeat < 200; ++repeat) {
    std::vector<double> rows(static_cast<std::size_t>(planned));
    for (double& row : rows) row = random() % 10 < 7 ? 1 : 0;
    failed += judge(rows, fair, 0.1).verdict == Verdict::fail ? 1 : 0;
  }
  BOOST_TEST((failed > 70 && failed < 150), failed);
  BOOST_TEST(std::isinf(MeanTest({fair}, 0.1).rows_to_fail({fair})));
}
