#define BOOST_TEST_MODULE consumer
#include <boost/test/unit_test.hpp>
#include <rloracle/rloracle.hpp>

#if defined(EIGEN_WORLD_VERSION) || defined(NLOHMANN_JSON_VERSION_MAJOR)
#error "rloracle's headers must not include Eigen or nlohmann-json"
#endif

BOOST_AUTO_TEST_CASE(the_best_value_of_the_start) {
  const rloracle::Model model = rloracle::load_case("six-cell");
  const rloracle::Solution solution = rloracle::solve(model.mdp, {.discount = *model.discount});
  // -1 + 0.9 * 5
  BOOST_TEST(solution.values.at(rloracle::Quantity::v)[0].lower == rloracle::fraction(7, 2));
}
