#include <cmath>

#include <boost/test/unit_test.hpp>

#include "rloracle/core/errors.hpp"
#include "rloracle/judge/methods/gaussian_claim.hpp"
#include "rloracle/rules/gaussian_faults.hpp"
#include "rloracle/sampling/gaussian_sampler.hpp"

using namespace rloracle;

namespace {

gaussian::Regulator scalar_regulator() {
  return {.dynamics = {{1}},
          .control = {{1}},
          .state_cost = {{1}},
          .action_cost = {{1}},
          .target = {0},
          .noise = {{0}},
          .start_mean = {1},
          .start_covariance = {{0}},
          .gain = {{fraction(-1, 2)}},
          .offset = {0},
          .deviation = {fraction(3, 4)},
          .discount = fraction(4, 5)};
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_scalar_regulator_by_hand) {
  gaussian::Regulator task = scalar_regulator();
  // P = (1 + 1/4) / (1 - 1/5) = 25/16, and each step's exploration costs σ² (1 + γP) = 81/64.
  BOOST_TEST(gradient(task).objective == -fraction(25, 16) - 5 * fraction(81, 64));
  BOOST_TEST(gradient(task).log_deviation[0] == -10 * fraction(81, 64));
  task.gain = {{fraction(1, 2)}};
  BOOST_CHECK_THROW(std::ignore = gradient(task), DomainError);
}

BOOST_AUTO_TEST_CASE(every_mutant_has_the_moments_that_it_is_known_by) {
  gaussian::Regulator task = scalar_regulator();
  task.horizon = 2;
  constexpr std::size_t rows = 40'000;
  for (const gaussian::Mutant& mutant : mutants_of(task, {.baseline = -3})) {
    const std::vector<Hypothesis> columns =
        hypotheses_of(reinforce_moments(mutant.task, mutant.rule));
    std::vector<double> sums(columns.size());
    std::vector<double> squares(columns.size());
    sample_rows(reinforce_sampler(mutant.task, mutant.rule), columns.size(), rows, 0,
                [&](std::span<const double> block) {
                  for (std::size_t k = 0; k < block.size(); ++k) {
                    const double error = block[k] - columns[k % columns.size()].mean;
                    sums[k % columns.size()] += error;
                    squares[k % columns.size()] += error * error;
                  }
                });
    for (std::size_t i = 0; i < columns.size(); ++i) {
      BOOST_TEST_CONTEXT(mutant.fault->name << ":" << mutant.form << ", column " << i) {
        BOOST_TEST(std::abs(sums[i]) <= 5 * columns[i].deviation * std::sqrt(rows));
        // A kurtosis in the hundreds leaves some percent of noise in a sample's deviation.
        BOOST_TEST(std::abs(std::sqrt(squares[i] / rows) - columns[i].deviation) <=
                   columns[i].deviation / 4);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_suspect_check_needs_no_model) {
  const auto task = gaussian::bandit({1}, {{1}}, {0}, {2});
  const auto judge = [&](const gaussian::Reinforce& rule) {
    SuspectCheck check(reinforce_claim(task, {}), {.tolerance = 1});
    sample_rows(reinforce_sampler(task, rule), 2, 120'000, 0,
                [&](std::span<const double> block) { check.add(block); });
    return check.report();
  };
  BOOST_TEST((judge({}).verdict == Verdict::pass));
  const MeanReport faulty = judge(mutant_named(task, {}, "action-not-detached").rule);
  BOOST_REQUIRE(faulty.cause != nullptr);
  BOOST_TEST(faulty.cause->name == "action-not-detached");
}
