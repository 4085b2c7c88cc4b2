#include <boost/test/unit_test.hpp>

#include "rloracle/judge/rows/row_check.hpp"
#include "rloracle/rollouts/rollout_update.hpp"
#include "rloracle/rules/episode_rules.hpp"
#include "support/random_models.hpp"

using namespace rloracle;

// A fault that is declared is the right rule, so this sets each faulty sampler against its moments,
// and those against the fractions, which another recursion gives.
BOOST_AUTO_TEST_CASE(samples_moments_and_fractions_agree_under_every_fault) {
  testing::Draws draws(5);
  const Estimator ppo = estimator_named("ppo");
  std::uint64_t seed = 0;
  for (const Fault* fault : faults_of(ppo.parts)) {
    for (int repeat = 0; repeat < 3; ++repeat) {
      const Mdp mdp = testing::random_mdp(draws, {.states = 3, .most_actions = 2});
      Experiment base{&mdp, testing::random_policy(draws, mdp), fraction(draws.between(5, 10), 10),
                      draws.distribution(3)};
      base.new_policy = Policy::uniform(mdp);
      base.clip = fraction(17, 101);
      base.entropy = fraction(1, 2);
      base.lookahead = draws.between(1, 3);
      base.rollouts = draws.between(1, 3);
      base.coding.float32 = draws.percent(50);
      if (draws.percent(75)) base.time_limit = draws.between(1, 3);
      for (int state = 0; state < 3; ++state) base.table.emplace_back(draws.between(-9, 9));
      const std::vector<Experiment> forms = with_fault(base, *fault);
      const Experiment& form = forms[repeat % forms.size()];

      const Moments moments = ppo.moments(form);
      MeanTest test(expected_columns(ppo, form), 1);
      sample_rows(ppo.sampler(form), mdp.pair_count(), 20'000, ++seed,
                  [&](std::span<const double> block) { test.add(block); });
      BOOST_TEST((test.result().verdict != Verdict::fail), fault->name);
      if (form.variation.has(fault::samples_cross_paired)) continue;
      const PpoUpdate truth = ppo_update(form);
      for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
        BOOST_TEST(moments.mean[pair].overlaps(truth.gradient[pair].value()), fault->name);
        BOOST_TEST(moments.mean[pair].width() < fraction(1, 1'000'000'000));
      }
    }
  }
}
