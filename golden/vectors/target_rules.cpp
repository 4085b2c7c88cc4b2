// One-step targets for a batch of transitions.

#include "rloracle/rules/minibatch_learner.hpp"
#include "rloracle/vectors/rule.hpp"

namespace rloracle::vectors {
namespace {

Outputs targets_from(const Call& call, const Numbers& next_values) {
  const Numbers rewards = call.numbers("rewards");
  const Number discount = call.discount();
  return {tabulated(rewards.size(), [&](std::size_t i) {
    const Step<Number> step{
        .reward = rewards[i],
        .next_value = next_values[i],
        .terminated = call.plain("terminated")[i] != 0,
        .truncated = call.takes("truncated") && call.plain("truncated")[i] != 0};
    return td_target(step, discount, call.variation());
  })};
}

/// For each transition, the values of the actions that are available in the next state.
std::vector<Numbers> available_values(const Call& call, std::string_view name) {
  const Numbers q = call.numbers(name);
  const std::size_t width = call.length('a');
  const std::size_t form = call.form(fault::max_over_illegal_actions);  // kept; zeroed
  std::vector<Numbers> rows(call.length('b'));
  for (std::size_t i = 0; i < q.size(); ++i) {
    const bool legal = !call.takes("next_legal") || call.plain("next_legal")[i] != 0;
    if (legal || form != 0) rows[i / width].push_back(legal || form == 1 ? q[i] : 0);
  }
  return rows;
}

Outputs compute_td_target(const Call& call) {
  return targets_from(call, call.numbers("next_values"));
}

Outputs compute_sarsa_target(const Call& call) {
  const Numbers q = call.numbers("next_q");
  const std::vector<double>& actions = call.plain("next_actions");
  return targets_from(call, tabulated(actions.size(), [&](std::size_t i) {
                        return q[i * call.length('a') + static_cast<std::size_t>(actions[i])];
                      }));
}

Outputs compute_expected_sarsa_target(const Call& call) {
  const std::vector<Numbers> q = available_values(call, "next_q");
  const Number epsilon = call.number("epsilon");
  return targets_from(call, tabulated(q.size(), [&](std::size_t i) {
                        return epsilon_greedy_value<Number>(q[i], epsilon, call.variation());
                      }));
}

Outputs greedy_targets(const Call& call, std::string_view selecting, std::string_view evaluating) {
  const std::vector<Numbers> first = available_values(call, selecting);
  const std::vector<Numbers> second = available_values(call, evaluating);
  return targets_from(call, tabulated(first.size(), [&](std::size_t i) {
                        return greedy_value<Number>(first[i], second[i]);
                      }));
}

Outputs compute_q_target(const Call& call) {
  if (call.has(fault::sarsa_target)) return compute_sarsa_target(call);
  return greedy_targets(call, "next_q", "next_q");
}

Outputs compute_double_q_target(const Call& call) {
  const std::size_t copy = call.form(fault::target_copy_wrong);  // online twice; the two swapped
  const bool target_selects = call.has(fault::double_q_collapsed) || copy == 2;
  return greedy_targets(call, target_selects ? "next_q_target" : "next_q_online",
                        copy != 0 ? "next_q_online" : "next_q_target");
}

}  // namespace

std::vector<Rule> target_rules() {
  const Input rewards{"rewards", "b", Kind::reward};
  const Input terminated{"terminated", "b", Kind::terminated};
  const Input truncated{.name = "truncated", .axes = "b", .kind = Kind::truncated, .unused = true};
  const Input q{"next_q", "ba", Kind::action_value};
  const Input online{"next_q_online", "ba", Kind::action_value};
  const Input target{"next_q_target", "ba", Kind::action_value};
  const Input legal{"next_legal", "ba", Kind::mask};
  const Input taken{.name = "next_actions",
                    .axes = "b",
                    .kind = Kind::action,
                    .source = "next_legal",
                    .unused = true};
  const Input gamma = discount_input();
  const Input epsilon{.name = "epsilon", .kind = Kind::parameter, .choices = {0.25, 0.1, 0, 1}};
  const std::vector<Output> targets = {{"targets", "b"}};
  const Forms terminal{fault::terminal_bootstrapped};
  const Forms timed_out{fault::truncation_as_termination};
  const Forms illegal{fault::max_over_illegal_actions, 2};
  const Forms collapsed{fault::double_q_collapsed};
  const Forms copy{fault::target_copy_wrong, 2};
  return {
      {"td_target",
       "r + gamma V', or r on termination",
       {rewards, terminated, truncated, {"next_values", "b", Kind::value}, gamma},
       targets,
       {terminal, timed_out, wrong_discounts()},
       compute_td_target,
       part::bootstrap},
      {"sarsa_target",
       "the TD target of the next action's value",
       {rewards, terminated, truncated, q, {"next_actions", "b", Kind::action}, gamma},
       targets,
       {terminal, timed_out, wrong_discounts()},
       compute_sarsa_target,
       part::bootstrap},
      {"expected_sarsa_target",
       "the TD target of the mean value under the epsilon-greedy policy on the legal actions",
       {rewards, terminated, truncated, q, legal, gamma, epsilon},
       targets,
       {terminal, timed_out, illegal, fault::epsilon_excludes_greedy, wrong_discounts()},
       compute_expected_sarsa_target,
       part::bootstrap},
      {"q_target",
       "the TD target of the best legal action's value",
       {rewards, terminated, truncated, q, legal, taken, gamma},
       targets,
       {terminal, timed_out, illegal, fault::sarsa_target, wrong_discounts()},
       compute_q_target,
       part::bootstrap},
      {"double_q_target",
       "the TD target of next_q_target at the action that is best by next_q_online",
       {rewards, terminated, online, target, gamma},
       targets,
       {terminal, collapsed, copy, wrong_discounts()},
       compute_double_q_target,
       part::bootstrap},
      {"masked_double_q_target",
       "the double Q target among the legal actions",
       {rewards, terminated, truncated, online, target, legal, gamma},
       targets,
       {terminal, timed_out, illegal, collapsed, copy, wrong_discounts()},
       compute_double_q_target,
       part::bootstrap},
  };
}

}  // namespace rloracle::vectors
