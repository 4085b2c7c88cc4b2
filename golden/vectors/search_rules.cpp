// Selection and backup in a tree search.

#include <algorithm>

#include "rloracle/rules/tabular_learner.hpp"
#include "rloracle/rules/tree_search.hpp"
#include "rloracle/vectors/rule.hpp"

namespace rloracle::vectors {
namespace {

std::vector<Forms> search_faults_in(Places places) {
  std::vector<Forms> faults;
  for (const FaultForm form : forms_of(search_faults(), places)) {
    if (faults.empty() || faults.back().fault != form.fault) faults.emplace_back(*form.fault, 0);
    faults.back().labels.push_back(form.declared().name);
  }
  return faults;
}

/// It has no bound where another score is within rounding of the best, so any tie may be broken in
/// any way.
Number best_of(const std::vector<std::size_t>& actions, const Numbers& scores) {
  const auto best =
      static_cast<std::size_t>(std::max_element(scores.begin(), scores.end()) - scores.begin());
  Number chosen(static_cast<double>(actions[best]));
  for (std::size_t k = 0; k < scores.size(); ++k) {
    if (k != best)
      chosen = if_less(scores[k], scores[best], chosen, static_cast<double>(actions[k]));
  }
  return chosen;
}

Outputs compute_puct_select(const Call& call) {
  const Variation& variation = call.variation();
  const Numbers priors = call.numbers("priors");
  const Numbers sums = call.numbers("value_sums");
  const Numbers parent_values = call.numbers("parent_values");
  const std::size_t width = call.length('a');
  return {tabulated(parent_values.size(), [&](std::size_t row) {
    const auto tally_of = [&](std::size_t action) {
      const std::size_t place = row * width + action;
      return Tally<Number>{static_cast<long>(call.plain("visits")[place]), sums[place]};
    };
    std::vector<std::size_t> actions;
    Tally<Number> parent;
    for (std::size_t action = 0; action < width; ++action) {
      const bool legal = call.plain("legal")[row * width + action] != 0;
      if (legal || call.has(fault::max_over_illegal_actions)) actions.push_back(action);
      parent.visits += tally_of(action).visits;
      parent.value_sum = parent.value_sum + tally_of(action).value_sum;
    }
    const Number weight = puct_weight(call.number("c_puct"), parent.visits, variation);
    const Number unvisited = unvisited_value(parent, parent_values[row], variation);
    return best_of(actions, tabulated(actions.size(), [&](std::size_t k) {
                     return puct_score(tally_of(actions[k]), priors[row * width + actions[k]],
                                       weight, unvisited, variation);
                   }));
  })};
}

Outputs compute_mcts_backup(const Call& call) {
  const Numbers rewards = call.numbers("rewards");
  const Numbers leaf_values = call.numbers("leaf_values");
  const Lanes paths = lanes_of(call.length('t'), call.length('b'), Along::columns);
  return {by_lane(paths, [&](const std::vector<std::size_t>& places) {
    std::vector<PathStep<Number>> path;
    for (const std::size_t place : places) {
      path.push_back({static_cast<int>(call.plain("players")[place]), rewards[place]});
    }
    const std::size_t column = places.front();
    Numbers returns(path.size());
    back_up<Number>(path, static_cast<int>(call.plain("leaf_players")[column]), leaf_values[column],
                    call.discount(), returns, call.variation());
    return returns;
  })};
}

}  // namespace

std::vector<Rule> search_rules() {
  std::vector<Forms> selection_faults = search_faults_in(place::selection);
  selection_faults.emplace_back(fault::max_over_illegal_actions);
  std::vector<Forms> backup_faults = search_faults_in(place::backup);
  backup_faults.push_back(wrong_discounts());
  return {
      {.name = "puct_select",
       .definition =
           "the legal action with the largest Q + c_puct P sqrt(sum of N) / (1 + N), where "
           "Q = W / N for the player who chooses, or 0 without visits",
       .inputs = {{"priors", "ba", Kind::prior, "legal"},
                  {"visits", "ba", Kind::visits, "legal"},
                  {"value_sums", "ba", Kind::value_sum, "visits"},
                  {"legal", "ba", Kind::mask},
                  {.name = "parent_values", .axes = "b", .kind = Kind::outcome, .unused = true},
                  {.name = "c_puct", .kind = Kind::parameter, .choices = {2, 1.25, 0.1, 5}}},
       .outputs = {{"actions", "b"}},
       .faults = selection_faults,
       .compute = compute_puct_select,
       .any_magnitude = false},
      {.name = "mcts_backup",
       .definition =
           "each move's return for its player: r + gamma G' if that player moves next too, "
           "else r - gamma G'; the last G' is the leaf's value for the leaf's player",
       .inputs = {{"rewards", "tb", Kind::reward},
                  {"players", "tb", Kind::player},
                  {"leaf_values", "b", Kind::value},
                  {"leaf_players", "b", Kind::player},
                  discount_input()},
       .outputs = {{"returns", "tb"}},
       .faults = backup_faults,
       .compute = compute_mcts_backup},
  };
}

}  // namespace rloracle::vectors
