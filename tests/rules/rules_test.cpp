#include <boost/test/unit_test.hpp>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/rules/learners.hpp"

using namespace rloracle;

BOOST_AUTO_TEST_CASE(only_termination_drops_the_bootstrap) {
  const Rational discount = fraction(9, 10);
  Step<Rational> step{.value = 2, .reward = 1, .next_value = 3, .truncated = true};
  BOOST_TEST(td_error(step, discount) == fraction(17, 10));  // 1 + 2.7 - 2
  BOOST_TEST(td_update(step, discount, fraction(1, 2)) == fraction(57, 20));
  BOOST_TEST(td_error(step, discount, {fault::truncation_as_termination}) == -1);
  step.terminated = true;
  BOOST_TEST(td_error(step, discount) == -1);
  BOOST_TEST(td_error(step, discount, {fault::terminal_bootstrapped}) == fraction(17, 10));
}

BOOST_AUTO_TEST_CASE(an_endless_episode_is_refused_only_if_it_keeps_paying) {
  MdpBuilder builder;
  builder.add("in", "go", "idle", 1, 5)
      .add("idle", "go", "idle", 1, 0)
      .add("paid", "go", "paid", 1, 1);
  const Mdp mdp = std::move(builder).build();
  const Experiment experiment{&mdp, Policy::uniform(mdp), 1};
  BOOST_TEST(episode_chain(experiment, {0}, true)[0][0].terminated);
  BOOST_CHECK_THROW((void)episode_chain(experiment, {2}, true), DomainError);
}
