#include <random>

#include <boost/test/unit_test.hpp>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/judge/methods/step_check.hpp"
#include "rloracle/policies/derivatives.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle {
namespace {

Policy drawn_policy(const Mdp& mdp, std::mt19937& random) {
  std::vector<Rational> shares(mdp.pair_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    Rational total;
    for (const Index pair : mdp.pairs(state)) total += shares[pair] = 1 + random() % 20;
    for (const Index pair : mdp.pairs(state)) shares[pair] /= total;
  }
  return {mdp, shares};
}

Model drawn_model(unsigned seed) {
  return load_case(
      CaseRecipe{"garnet", {{"states", 4}, {"actions", 3}, {"branching", 2}, {"seed", seed}}});
}

const Rational nine_tenths = fraction(9, 10);
const StateDistribution first_of_four = {1, 0, 0, 0};

BOOST_AUTO_TEST_CASE(the_short_corridor_has_the_gradient_of_its_closed_form) {
  // J = -2 (2 - p) / (p (1 - p)), and dp/dθ = p (1 - p), at p = 1/20.
  const Model model = load_case("short-corridor");
  const LogitFeatures features = LogitFeatures::linear_layer(model.mdp, model.features);
  const PolicyDerivatives truth =
      policy_derivatives(model.mdp, model.policies.at("mostly-left"), 1, *model.start, &features);
  BOOST_CHECK(truth.objective == Enclosure(fraction(-1560, 19)));
  BOOST_CHECK(truth.by_parameter[1] == Enclosure(fraction(1442, 19)));
  BOOST_CHECK(truth.by_parameter[0] == Enclosure(fraction(-1442, 19)));
}

BOOST_AUTO_TEST_CASE(the_performance_difference_identity_holds_exactly) {
  std::mt19937 random(1);
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Mdp mdp = drawn_model(seed).mdp;
    const PolicyComparison both = compare_policies(
        mdp, drawn_policy(mdp, random), drawn_policy(mdp, random), nine_tenths, first_of_four);
    BOOST_TEST(both.advantage_sum == both.new_objective - both.objective);
    BOOST_TEST(both.predicted_gain != both.advantage_sum);
  }
}

BOOST_AUTO_TEST_CASE(each_step_keeps_within_its_limit_and_passes_the_check) {
  std::mt19937 random(2);
  int shortened = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    const Mdp mdp = drawn_model(seed).mdp;
    const Surrogate surrogate =
        expected_surrogate(mdp, drawn_policy(mdp, random), nine_tenths, first_of_four);
    const LogitFeatures table = LogitFeatures::tabular(mdp);
    const TrustSettings settings{.kl_limit = fraction(1 + seed, 100), .reversed_kl = seed % 2 == 1};
    const TrustStep step = trust_step(surrogate, table, settings);
    BOOST_TEST_REQUIRE(step.accepted);
    shortened += step.tried.size() > 1 ? 1 : 0;

    // The check works the divergence out afresh, from the probabilities alone.
    std::vector<double> stepped;
    for (const Enclosure& x : step.result.probabilities) stepped.push_back(to_double(x.lower));
    const StepReport report = check_step(surrogate, table, settings, stepped);
    BOOST_CHECK(report.verdict == Verdict::pass);
    BOOST_TEST(report.kl <= to_double(settings.kl_limit));
    BOOST_TEST(report.kl == to_double(step.result.kl.lower), boost::test_tools::tolerance(1e-9));
    BOOST_TEST(report.gain > 0);
  }
  BOOST_TEST(shortened > 0);
}

BOOST_AUTO_TEST_CASE(a_table_has_the_natural_gradient_that_solve_gives) {
  std::mt19937 random(3);
  const Mdp mdp = drawn_model(0).mdp;
  const Policy policy = drawn_policy(mdp, random);
  const Solution solution = solve(mdp, {.discount = nine_tenths,
                                        .policy = policy,
                                        .start = first_of_four,
                                        .quantities = {Quantity::natural_gradient}});
  const TrustStep step = trust_step(expected_surrogate(mdp, policy, nine_tenths, first_of_four),
                                    LogitFeatures::tabular(mdp), {});
  BOOST_CHECK(step.natural.direction == solution.values.at(Quantity::natural_gradient).midpoints());
}

}  // namespace
}  // namespace rloracle
