#include <boost/test/unit_test.hpp>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/core/policy.hpp"

namespace rloracle {

using Names = std::vector<std::string>;

BOOST_AUTO_TEST_CASE(integer_labels_go_by_value_and_others_by_first_appearance) {
  MdpBuilder builder;
  builder.add("10", "up", "-3", 1, 0).add("2", "down", "-20", 1, 0).add("2", "up", "10", 1, 0);
  const Mdp mdp = std::move(builder).build();
  BOOST_TEST(mdp.states().names() == (Names{"-20", "-3", "2", "10"}));
  BOOST_TEST(mdp.actions().names() == (Names{"up", "down"}));
  BOOST_TEST(mdp.outcomes(*mdp.find_pair(2, 0))[0].next_state == 3U);
  BOOST_TEST(!mdp.find_pair(3, 1));
}

BOOST_AUTO_TEST_CASE(only_outcomes_that_agree_in_everything_are_merged) {
  const Rational fifth = fraction(1, 5);
  MdpBuilder builder;
  builder.add("s", "a", "s", fifth, 1).add("s", "a", "s", fifth, 2).add("s", "a", "s", fifth, 1);
  builder.add("s", "a", "s", fifth, 1, true).add("s", "a", "end", fifth, 1);
  builder.add("s", "a", "s", 0, 7);
  const Mdp mdp = std::move(builder).build();
  BOOST_TEST_REQUIRE(mdp.outcomes(0).size() == 4U);
  BOOST_TEST(mdp.probability(mdp.outcomes(0)[0]) == 2 * fifth);
  BOOST_TEST(mdp.outcomes(0)[3].terminated);  // "end" has no rows
}

BOOST_AUTO_TEST_CASE(distributions_must_sum_to_one) {
  const auto build = [](const Rational& first, const Rational& second) {
    MdpBuilder builder;
    builder.add("s", "a", "s", first, 0).add("s", "b", "s", 1, 0).add("s", "a", "t", second, 0);
    return std::move(builder).build();
  };
  BOOST_CHECK_THROW(build(fraction(1, 2), fraction(1, 3)), InputError);
  BOOST_CHECK_THROW(build(1, power(10, -40)), InputError);
  BOOST_CHECK_THROW(build(2, -1), InputError);
  const Mdp mdp = build(1, 0);
  BOOST_CHECK_THROW(Policy(mdp, std::vector<Rational>{1, 1}), InputError);
  BOOST_CHECK_THROW(Policy(mdp, std::vector<Rational>{2, -1}), InputError);
  BOOST_TEST(Policy::uniform(mdp)[1] == fraction(1, 2));
}

BOOST_AUTO_TEST_CASE(control_codes_never_reach_a_terminal) {
  BOOST_TEST(printable("a\x1b[2J\xc2\x9b é") == "a\\x1b[2J\\x9b é");
}

}  // namespace rloracle
