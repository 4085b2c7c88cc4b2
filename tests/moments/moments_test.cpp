#include "rloracle/moments/moments.hpp"

#include <boost/test/unit_test.hpp>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/rules/episode_rules.hpp"
#include "support/experiments.hpp"
#include "support/random_models.hpp"

using namespace rloracle;

namespace {

bool rounds_to(const Enclosure& x, std::string_view decimal) {
  const auto places = static_cast<long>(decimal.size() - decimal.find('.') - 1);
  return Enclosure(parse_number(decimal)).widened(power(10, -places) / 2).contains(x);
}

/// Σ p x and Σ p x² over outcomes that are listed one by one.
struct Tally {
  std::vector<Rational> first;
  std::vector<Rational> second;

  void add(const Rational& chance, const std::vector<Rational>& row) {
    first.resize(row.size());
    second.resize(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      first[i] += chance * row[i];
      second[i] += chance * row[i] * row[i];
    }
  }
  void require_within(const Moments& moments) const {
    BOOST_REQUIRE(moments.mean.size() == first.size());
    for (std::size_t i = 0; i < first.size(); ++i) {
      BOOST_CHECK(moments.mean[i].contains(first[i]));
      BOOST_CHECK(moments.variance[i].contains(Rational(second[i] - first[i] * first[i])));
    }
  }
};

void list_td0_runs(const Experiment& e, Index state, std::size_t steps, const Rational& chance,
                   const std::vector<Rational>& table, Tally& tally) {
  if (steps == 0) return tally.add(chance, table);
  for (const Index pair : e.mdp->pairs(state)) {
    for (const Outcome& o : e.mdp->outcomes(pair)) {
      const bool reads = !o.terminated || e.variation.has(fault::terminal_bootstrapped);
      const Rational target = e.mdp->reward(o) + (reads ? e.discount : 0) * table[o.next_state];
      std::vector<Rational> next = table;
      next[state] += e.step_size * (target - table[state]);
      const Rational p = chance * e.policy[pair] * e.mdp->probability(o);
      if (!o.terminated) list_td0_runs(e, o.next_state, steps - 1, p, next, tally);
      for (Index restart = 0; o.terminated && restart < table.size(); ++restart) {
        list_td0_runs(e, restart, steps - 1, p * (*e.start)[restart], next, tally);
      }
    }
  }
}

using Path = std::vector<std::pair<Index, Rational>>;

std::vector<Rational> reinforce_row(const Experiment& e, const Path& path) {
  std::vector<Rational> row(e.mdp->pair_count());
  Rational later;
  for (std::size_t t = path.size(); t-- > 0;) {
    later = path[t].second + e.discount * later;
    const Index state = e.mdp->state_of(path[t].first);
    const Rational weight =
        power(e.discount, e.variation.has(fault::gamma_t_dropped) ? 0 : static_cast<long>(t));
    for (const Index pair : e.mdp->pairs(state)) {
      row[pair] +=
          weight * (later - e.table[state]) * ((pair == path[t].first ? 1 : 0) - e.policy[pair]);
    }
  }
  return row;
}

void list_episodes(const Experiment& e, Index state, const Rational& chance, Path& path,
                   Tally& tally) {
  if (e.mdp->is_terminal(state)) return tally.add(chance, reinforce_row(e, path));
  for (const Index pair : e.mdp->pairs(state)) {
    for (const Outcome& o : e.mdp->outcomes(pair)) {
      path.emplace_back(pair, e.mdp->reward(o));
      list_episodes(e, o.next_state, chance * e.policy[pair] * e.mdp->probability(o), path, tally);
      path.pop_back();
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(loop_has_its_reference_moments) {
  const Model loop = load_case("loop");
  Experiment experiment = testing::uniform_experiment(loop);
  const Moments returns = return_moments(experiment, Accuracy::exact());
  const std::vector<Enclosure> v = {fraction(50024, 16153), fraction(51814, 16153),
                                    fraction(57670, 16153)};
  BOOST_CHECK(returns.mean == v);
  BOOST_CHECK(returns.variance[0] == parse_number("54616224166785008/6310722328309729"));

  experiment.steps = 100;
  for (const Moments& td :
       {table_moments(experiment, Bootstrap::state_value, Accuracy::digits(30)),
        table_moments(experiment, Bootstrap::state_value, Accuracy::digits(100))}) {
    BOOST_TEST(rounds_to(td.mean[0], "1.0671693236"));
    BOOST_TEST(rounds_to(td.mean[1], "1.3027929883"));
    BOOST_TEST(rounds_to(td.mean[2], "1.6182779804"));
    BOOST_TEST(td.variance[0].width() <= power(10, -30));
    BOOST_TEST(coarse_table_moments(experiment, Bootstrap::state_value)
                   .variance[0]
                   .contains(td.variance[0]));
  }

  const Moments plain = reinforce_moments(experiment, Accuracy::exact());
  BOOST_CHECK(plain.mean[0] == fraction(459655008, 1304597045));
  BOOST_TEST(rounds_to(plain.variance[0], "10.0628664069790"));
  for (const Enclosure& value : v) experiment.table.push_back(value.lower);
  const Moments with_baseline = reinforce_moments(experiment, Accuracy::digits(20));
  BOOST_TEST(with_baseline.mean[0].contains(plain.mean[0]));
  // From one dense rational solve for the second moments of (1, G, X).
  BOOST_TEST(rounds_to(with_baseline.variance[0], "4.690892412270155112"));
}

BOOST_AUTO_TEST_CASE(the_lake_is_crossed_with_its_reference_chance) {
  const Model lake = load_case("frozenlake-4x4");
  const Moments moments =
      return_moments({&lake.mdp, Policy::uniform(lake.mdp), 1}, Accuracy::exact());
  const Rational chance = fraction(483, 34649);
  BOOST_CHECK(moments.mean[0] == chance);
  BOOST_CHECK(moments.variance[0] == Rational(chance * (1 - chance)));
}

BOOST_AUTO_TEST_CASE(a_value_baseline_can_raise_the_variance) {
  MdpBuilder builder;
  builder.add("s", "a", "s", 1, 1, true).add("s", "b", "s", 1, 0, true);
  const Mdp mdp = std::move(builder).build();
  Experiment bandit{
      &mdp, {mdp, std::vector{fraction(9, 10), fraction(1, 10)}}, 1, StateDistribution{1}};
  const auto variance = [&](const Rational& baseline) {
    bandit.table = {baseline};
    return reinforce_moments(bandit, Accuracy::exact()).variance[0];
  };
  BOOST_CHECK(variance(0) == fraction(9, 10000));
  BOOST_CHECK(variance(fraction(9, 10)) == fraction(36, 625));
  BOOST_CHECK(variance(fraction(1, 10)) == 0);
}

BOOST_AUTO_TEST_CASE(td0_moments_agree_with_a_list_of_every_run) {
  testing::Draws draws(5);
  for (int trial = 0; trial < 30; ++trial) {
    const Mdp mdp =
        testing::random_mdp(draws, {.states = 3, .most_actions = 2, .percent_terminated = 30});
    Experiment e{&mdp, testing::random_policy(draws, mdp), fraction(draws.between(2, 4), 4),
                 draws.distribution(3)};
    e.table = {draws.between(-4, 4), draws.between(-4, 4), fraction(1, 3)};
    e.step_size = fraction(draws.between(1, 3), 3);
    e.steps = 3;
    if (draws.percent(30)) e.variation.add(fault::terminal_bootstrapped);
    Tally tally;
    for (Index state = 0; state < 3; ++state)
      list_td0_runs(e, state, 3, (*e.start)[state], e.table, tally);
    const Moments exact = table_moments(e, Bootstrap::state_value, Accuracy::exact());
    BOOST_TEST(exact.variance[0].is_exact());
    for (const Moments& moments :
         {exact, table_moments(e, Bootstrap::state_value, Accuracy::digits(30)),
          coarse_table_moments(e, Bootstrap::state_value)}) {
      tally.require_within(moments);
    }
  }
}

BOOST_AUTO_TEST_CASE(reinforce_moments_agree_with_a_list_of_every_episode) {
  testing::Draws draws(6);
  for (int trial = 0; trial < 20; ++trial) {
    MdpBuilder builder;
    for (int row = 0; row < 12; ++row) {
      builder.add(std::to_string(row / 4), std::to_string(row / 2 % 2),
                  std::to_string(draws.between(row / 4 + 1, 3)), fraction(1 + row % 2, 3),
                  draws.between(-2, 2));
    }
    const Mdp mdp = std::move(builder).build();
    Experiment e{&mdp, testing::random_policy(draws, mdp), fraction(draws.between(0, 4), 4),
                 draws.distribution(4)};
    e.table = {draws.between(-2, 2), draws.between(-2, 2), draws.between(-2, 2), 0};
    if (draws.percent(50)) e.variation.add(fault::gamma_t_dropped);
    Tally tally;
    Path path;
    for (Index state = 0; state < 4; ++state)
      list_episodes(e, state, (*e.start)[state], path, tally);
    tally.require_within(reinforce_moments(e, Accuracy::exact()));
    tally.require_within(reinforce_moments(e, Accuracy::digits(10)));
  }
}

BOOST_AUTO_TEST_CASE(a_very_long_run_is_refused) {
  const Model grid = load_case("gridworld-5x5");
  Experiment experiment = testing::uniform_experiment(grid);
  experiment.start = StateDistribution(25, fraction(1, 25));
  experiment.steps = 1'000'000'000;
  BOOST_CHECK_THROW((void)coarse_table_moments(experiment, Bootstrap::state_value), LimitError);
}
