// Times the way from arrays of doubles to v as doubles, as peers/time_python.py does. The methods
// are "uniform" and "optimal"; with "-built" after them, reading the arrays is left out.

#include <map>

#include "rloracle/io/model_arrays.hpp"
#include "rloracle/solve/solve.hpp"
#include "trial.hpp"

namespace rloracle::benchmarks {
namespace {

/// QuantEcon's layout by pairs: expected rewards, and one more state in which episodes end.
class PairArrays {
 public:
  explicit PairArrays(const Mdp& mdp) : actions_(mdp.actions().size()) {
    for (Index state = 0; state < mdp.state_count(); ++state) {
      place_.push_back(sink_);
      if (!mdp.is_terminal(state)) ++sink_;
    }
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      std::map<std::int64_t, Rational> onward;
      Rational reward;
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        onward[outcome.terminated ? sink_ : place_[outcome.next_state]] += mdp.probability(outcome);
        reward += mdp.probability(outcome) * mdp.reward(outcome);
      }
      for (const auto& [next, chance] : onward) {
        next_states_.push_back(next);
        probabilities_.push_back(to_double(chance));
      }
      row_states_.push_back(place_[mdp.state_of(pair)]);
      row_actions_.push_back(mdp.action_of(pair));
      first_outcome_.push_back(std::ssize(next_states_));
      rewards_.push_back(to_double(reward));
    }
  }

  [[nodiscard]] Mdp read() const {
    Notices notices;
    return mdp_from_arrays({.states = numbered_labels(sink_ + 1),
                            .actions = numbered_labels(actions_),
                            .row_states = row_states_,
                            .row_actions = row_actions_,
                            .first_outcome = first_outcome_,
                            .next_states = next_states_,
                            .probabilities = std::span(probabilities_),
                            .rewards = std::span(rewards_),
                            .terminal = {&sink_, 1}},
                           notices);
  }

  [[nodiscard]] std::vector<Rational> by_original_state(const std::vector<double>& v) const {
    std::vector<Rational> values;
    for (const std::int64_t place : place_) values.push_back(to_rational(v[place]));
    return values;
  }

 private:
  Index actions_;
  std::int64_t sink_ = 0;
  std::vector<std::int64_t> place_;
  std::vector<std::int64_t> row_states_;
  std::vector<std::int64_t> row_actions_;
  std::vector<std::int64_t> first_outcome_ = {0};
  std::vector<std::int64_t> next_states_;
  std::vector<double> probabilities_;
  std::vector<double> rewards_;
};

void time_arrays(const Trial& trial) {
  const PairArrays arrays(trial.mdp);
  const auto values = [&](const Mdp& mdp) {
    Question question{
        .discount = trial.discount, .quantities = {Quantity::v}, .digits = trial.digits};
    if (trial.method.starts_with("uniform")) question.policy = Policy::uniform(mdp);
    const Solution solution = solve(mdp, question);
    const EnclosureVector& v = solution.values.at(Quantity::v);
    std::vector<double> nearest(v.size());
    for (Index state = 0; state < v.size(); ++state) nearest[state] = v.nearest_double(state);
    return nearest;
  };
  const auto convert = [&](const std::vector<double>& v) { return arrays.by_original_state(v); };
  if (trial.method.ends_with("-built")) {
    const Mdp mdp = arrays.read();
    measure(trial, [&] { return values(mdp); }, convert);
  } else {
    measure(trial, [&] { return values(arrays.read()); }, convert);
  }
}

}  // namespace
}  // namespace rloracle::benchmarks

int main(int count, char** arguments) {
  return rloracle::benchmarks::run_trial(count, arguments, rloracle::benchmarks::time_arrays);
}
