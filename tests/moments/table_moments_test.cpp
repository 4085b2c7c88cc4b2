// The moments of learners' tables and TD errors, against plain loops that are run in every possible
// way.

#include <boost/test/unit_test.hpp>

#include "rloracle/core/errors.hpp"
#include "rloracle/moments/moments.hpp"
#include "rloracle/rules/tabular_learner.hpp"
#include "support/random_models.hpp"

using namespace rloracle;

namespace {

using Row = std::vector<Rational>;

/// Runs a random program once for each sequence of its draws.
class EveryRun {
 public:
  Index draw(const Row& chances) {
    std::vector<Index> possible;
    for (Index i = 0; i < chances.size(); ++i) {
      if (chances[i] != 0) possible.push_back(i);
    }
    if (depth_ == path_.size()) path_.push_back(possible.size() - 1);
    const Index drawn = possible[path_[depth_++]];
    chance_ *= chances[drawn];
    return drawn;
  }

  template <class Program>
  Moments moments(Program program) {
    Row first;
    Row second;
    for (bool more = true; more;) {
      depth_ = 0;
      chance_ = 1;
      const Row row = program();
      first.resize(row.size());
      second.resize(row.size());
      for (std::size_t i = 0; i < row.size(); ++i) {
        first[i] += chance_ * row[i];
        second[i] += chance_ * row[i] * row[i];
      }
      while (!path_.empty() && path_.back() == 0) path_.pop_back();
      more = !path_.empty();
      if (more) --path_.back();
    }
    Moments result;
    for (std::size_t i = 0; i < first.size(); ++i) {
      result.mean.emplace_back(first[i]);
      result.variance.emplace_back(second[i] - first[i] * first[i]);
    }
    return result;
  }

 private:
  std::vector<std::size_t> path_;
  std::size_t depth_ = 0;
  Rational chance_;
};

/// Two states with two actions each, and a terminal one.
Mdp two_state_model(testing::Draws& draws) {
  MdpBuilder builder;
  const auto reward = [&] { return draws.between(-5, 5); };
  builder.add("0", "0", "1", 1, reward());
  builder.add("0", "1", "0", fraction(1, 3), reward()).add("0", "1", "2", fraction(2, 3), reward());
  builder.add("1", "0", "0", fraction(1, 4), reward())
      .add("1", "0", "1", fraction(3, 4), reward(), true);
  builder.add("1", "1", "1", 1, reward());
  return std::move(builder).build();
}

Outcome draw_outcome(const Mdp& mdp, Index pair, EveryRun& runs) {
  Row chances;
  for (const Outcome& outcome : mdp.outcomes(pair)) chances.push_back(mdp.probability(outcome));
  return mdp.outcomes(pair)[runs.draw(chances)];
}

Row plain_learner(const Experiment& e, Bootstrap bootstrap, EveryRun& runs) {
  const Variation& v = e.variation;
  const bool by_state = bootstrap == Bootstrap::state_value;
  const bool sarsa = bootstrap == Bootstrap::next_action;
  const auto policy = [&](Index s) {
    return s == 2 ? Row(2, fraction(1, 2)) : Row{e.policy[2 * s], e.policy[2 * s + 1]};
  };
  const auto ahead = [&](Index s) { return std::pair(s, sarsa ? runs.draw(policy(s)) : 0); };
  Row q = e.table;
  auto now = ahead(runs.draw(*e.start));
  std::size_t age = 0;
  bool was_terminated = false;
  bool resetting = false;
  for (std::size_t t = 0; t < e.steps; ++t) {
    if (!sarsa || v.has(fault::sarsa_next_action_redrawn))
      now.second = runs.draw(policy(now.first));
    const Outcome o = resetting ? Outcome{runs.draw(*e.start)}
                                : draw_outcome(*e.mdp, 2 * now.first + now.second, runs);
    const Rational reward = resetting ? 0 : e.mdp->reward(o);
    const bool cut = !resetting && ++age == e.time_limit && !o.terminated;
    const auto next = ahead(o.next_state);
    resetting = (cut || o.terminated) && v.has(fault::autoreset_dummy_step);
    const auto resumed = (cut || o.terminated) && !resetting ? ahead(runs.draw(*e.start)) : next;
    auto read = cut && v.has(fault::bootstrap_from_reset_observation) ? resumed : next;
    if (cut && v.has(fault::bootstrap_from_current_state["time-limit"])) read = now;
    const auto [s, a] = read;
    Rational value = by_state ? q[s]
                     : sarsa  ? q[2 * s + a]
                              : policy(s)[0] * q[2 * s] + policy(s)[1] * q[2 * s + 1];
    if ((v.has(fault::done_flag_off_by_one) ? was_terminated : o.terminated) &&
        !v.has(fault::terminal_bootstrapped))
      value = 0;
    if (cut && v.has(fault::truncation_as_termination)) value = 0;
    Rational& entry = q[by_state ? now.first : 2 * now.first + now.second];
    entry += e.step_size * (reward + e.discount * value - entry);
    was_terminated = o.terminated;
    if (cut || o.terminated) age = 0;
    now = resumed;
  }
  q.resize(by_state ? 3 : 4);
  return q;
}

const std::vector<Variation> boundary_variations = {
    {},
    {fault::terminal_bootstrapped},
    {fault::done_flag_off_by_one},
    {fault::truncation_as_termination},
    {fault::bootstrap_from_reset_observation},
    {fault::bootstrap_from_current_state["time-limit"]},
    {fault::autoreset_dummy_step},
    {fault::sarsa_next_action_redrawn}};

}  // namespace

BOOST_AUTO_TEST_CASE(table_moments_agree_with_every_run_of_a_plain_learner) {
  testing::Draws draws(11);
  for (const Bootstrap bootstrap :
       {Bootstrap::state_value, Bootstrap::next_action, Bootstrap::policy_mean}) {
    for (std::size_t k = 0; k < 2 * boundary_variations.size(); ++k) {
      const Mdp mdp = two_state_model(draws);
      const Row shares = {fraction(1, 3), fraction(2, 3), fraction(4, 5), fraction(1, 5)};
      Experiment e{&mdp,
                   {mdp, shares},
                   fraction(draws.between(2, 4), 4),
                   k % 2 == 0 ? Row{1, 0, 0} : Row{fraction(1, 4), fraction(3, 4), 0}};
      e.table = bootstrap == Bootstrap::state_value ? Row{3, -2, 7} : Row{3, -2, 5, 1, 7, 9};
      e.step_size = fraction(1, 3);
      e.steps = k % 2 == 0 ? 3 : 2;
      e.time_limit = e.steps - 1;
      e.variation = boundary_variations[k / 2];
      EveryRun runs;
      const Moments listed = runs.moments([&] { return plain_learner(e, bootstrap, runs); });
      const Moments exact = table_moments(e, bootstrap, Accuracy::exact());
      const Moments coarse = coarse_table_moments(e, bootstrap);
      BOOST_TEST_INFO_SCOPE("learner " << static_cast<int>(bootstrap) << ", variation " << k);
      BOOST_CHECK(exact.mean == listed.mean && exact.variance == listed.variance);
      for (std::size_t i = 0; i < listed.mean.size(); ++i) {
        BOOST_CHECK(coarse.mean[i].contains(listed.mean[i]) &&
                    coarse.variance[i].contains(listed.variance[i]));
      }
    }
  }
}

// From state 0 either action pays 1 and leads to state 1, whose entries are (2, 6), and (10, 4) in
// the second table. With γ = ε = 1/2, the greedy action has the chance 3/4.
BOOST_AUTO_TEST_CASE(frozen_errors_have_their_worked_moments) {
  MdpBuilder builder;
  builder.add("0", "0", "1", 1, 1)
      .add("0", "1", "1", 1, 1)
      .add("1", "0", "0", 1, 0)
      .add("1", "1", "0", 1, 0);
  const Mdp mdp = std::move(builder).build();
  Experiment e{&mdp, Policy::uniform(mdp), fraction(1, 2), Row{1, 0}, {0, 1}, {0, -1, 2, 6}};
  e.exploration = fraction(1, 2);
  e.time_limit = 5;
  const auto has_means = [&](const Variation& variation, Bootstrap bootstrap, const Rational& first,
                             const Rational& cut) {
    e.variation = variation;
    return td_error_moments(e, bootstrap, e.table.size() == 8).mean ==
           std::vector<Enclosure>{first, cut};
  };
  BOOST_CHECK(has_means({}, Bootstrap::best_action, 4, 5));
  BOOST_CHECK(has_means({fault::truncation_as_termination}, Bootstrap::best_action, 4, 2));
  BOOST_CHECK(has_means({fault::bootstrap_from_current_state["time-limit"]}, Bootstrap::next_action,
                        fraction(7, 2), fraction(3, 2)));
  BOOST_CHECK(has_means({fault::bootstrap_from_reset_observation}, Bootstrap::next_action,
                        fraction(7, 2), fraction(15, 8)));
  BOOST_CHECK(has_means({fault::epsilon_excludes_greedy}, Bootstrap::epsilon_greedy_mean, 3, 4));
  BOOST_CHECK(has_means({}, Bootstrap::epsilon_greedy_mean, fraction(7, 2), fraction(9, 2)));
  BOOST_CHECK(td_error_moments(e, Bootstrap::next_action).variance[0] == fraction(3, 4));
  BOOST_CHECK(td_error_moments(e, Bootstrap::epsilon_greedy_mean).variance[0] == Rational(0));

  e.table.insert(e.table.end(), {0, 0, 10, 4});
  BOOST_CHECK(has_means({fault::double_q_collapsed}, Bootstrap::best_action, 6, 7));
  BOOST_CHECK(has_means({}, Bootstrap::best_action, 3, 4));
  e.table[2] = 6;
  BOOST_CHECK_THROW((void)td_error_moments(e, Bootstrap::best_action, true), DomainError);
}
