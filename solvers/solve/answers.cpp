#include "rloracle/solve/answers.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/average/optimal_average.hpp"
#include "rloracle/control/backward_induction.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/offered.hpp"
#include "rloracle/gradients/softmax_gradient.hpp"
#include "rloracle/values/episodes.hpp"
#include "rloracle/values/evaluation.hpp"
#include "rloracle/values/horizon.hpp"
#include "rloracle/values/long_run.hpp"
#include "rloracle/values/matrices.hpp"
#include "rloracle/values/occupancy.hpp"

namespace rloracle {
namespace {

class Answers {
 public:
  Answers(const Mdp& mdp, const Question& question, const Accuracy& accuracy)
      : mdp_(mdp), question_(question), discount_(question.discount), accuracy_(accuracy) {}

  Solution collect() && {
    for (const Quantity quantity : question_.quantities) {
      if (const auto reason = why_not_offered(question_, quantity)) throw InputError(*reason);
    }
    if (!question_.policy) optimise();
    for (const Quantity quantity : question_.quantities) get(quantity);
    std::erase_if(solution_.values,
                  [&](const auto& entry) { return !question_.quantities.contains(entry.first); });
    return std::move(solution_);
  }

 private:
  void optimise_average() {
    const bool needs_bias = std::ranges::any_of(question_.quantities, [](Quantity quantity) {
      using enum Quantity;
      return quantity == bias || quantity == v || quantity == q || quantity == advantage;
    });
    AverageOptimum optimum = optimal_average(mdp_, accuracy_, question_.digits, needs_bias);
    solution_.values.emplace(Quantity::gain, std::move(optimum.gain));
    if (optimum.bias) solution_.values.emplace(Quantity::bias, std::move(*optimum.bias));
    solution_.control = std::move(optimum.control);
  }

  void optimise() {
    if (question_.average) return optimise_average();
    const auto adopt = [&](Optimum&& optimum) {
      solution_.values.emplace(Quantity::v, std::move(optimum.v));
      solution_.control = std::move(optimum.control);
    };
    if (!question_.horizon) return adopt(optimal_values(mdp_, discount_, accuracy_));
    HorizonOptimum optimum = optimal_within(mdp_, discount_, *question_.horizon, accuracy_);
    solution_.values.emplace(Quantity::q, std::move(optimum.q));
    adopt(std::move(optimum));
  }

  const Policy& policy() {
    if (question_.policy) return *question_.policy;
    if (!chosen_) chosen_ = Policy::deterministic(mdp_, solution_.control->chosen);
    return *chosen_;
  }

  const Occupancy& visits() {
    if (!visits_) visits_ = occupancy(mdp_, policy(), discount_, *question_.start, accuracy_);
    return *visits_;
  }

  const LongRun& long_run() {
    if (!long_run_) long_run_.emplace(mdp_, policy(), accuracy_);
    return *long_run_;
  }

  EnclosureVector stationary() {
    Stationary result = stationary_distribution(mdp_, policy(), question_.start, accuracy_);
    if (!result.restarts || !question_.average) return std::move(result.shares);
    throw DomainError(
        "these episodes end: stationary would restart them, but --average does not. Ask for "
        "stationary without --average");
  }

  const EnclosureVector& get(Quantity quantity) {
    if (const auto known = solution_.values.find(quantity); known != solution_.values.end()) {
      return known->second;
    }
    return solution_.values[quantity] = compute(quantity);
  }

  EnclosureVector compute(Quantity quantity) {
    if (quantity == Quantity::advantage) {
      return get(Quantity::q) - spread_to_pairs(mdp_, get(Quantity::v));
    }
    if (quantity == Quantity::stationary) return stationary();
    if (quantity == Quantity::episode_length) {
      return episode_lengths(mdp_, policy(), question_.horizon, accuracy_);
    }
    if (question_.average) return per_step(quantity);
    if (quantity == Quantity::objective) return start_average(*question_.start, get(Quantity::v));
    return question_.horizon ? within(quantity, *question_.horizon) : without_horizon(quantity);
  }

  EnclosureVector per_step(Quantity quantity) {
    switch (quantity) {
      case Quantity::gain:
        return long_run().limit(state_rewards(mdp_, policy()));
      case Quantity::bias:
        return long_run().deviation(state_rewards(mdp_, policy()) - get(Quantity::gain));
      case Quantity::v:
        return get(Quantity::bias);
      case Quantity::q:
        return differential_action_values(mdp_, get(Quantity::gain), get(Quantity::bias));
      case Quantity::objective:
        return start_average(*question_.start, get(Quantity::gain));
      default:
        throw std::logic_error("a quantity has no solver");
    }
  }

  EnclosureVector without_horizon(Quantity quantity) {
    switch (quantity) {
      case Quantity::variance:
        return return_variance(mdp_, policy(), discount_, get(Quantity::v), accuracy_);
      case Quantity::v:
        return state_values(mdp_, policy(), discount_, accuracy_);
      case Quantity::q:
        return action_values(mdp_, discount_, get(Quantity::v));
      case Quantity::occupancy:
        if (visits().endless.empty()) return visits().finite_visits;
        throw DomainError(
            fmt::format("the occupancy is infinite in {}, where episodes never end; use a discount "
                        "below 1 or --horizon",
                        name_some(mdp_.states(), visits().endless)));
      // Where visits are endless, every action taken has advantage 0 and adds nothing.
      case Quantity::gradient:
        return softmax_gradient(mdp_, policy(), visits().finite_visits, get(Quantity::advantage));
      case Quantity::natural_gradient:
        return natural_gradient(mdp_, policy(), visits().visited, get(Quantity::advantage));
      default:
        throw std::logic_error("a quantity has no solver");
    }
  }

  EnclosureVector within(Quantity quantity, std::size_t horizon) {
    switch (quantity) {
      case Quantity::variance:
        return return_variance_within(mdp_, policy(), discount_, horizon, accuracy_);
      case Quantity::v:
        return apply(policy_matrix(mdp_, policy()), get(Quantity::q));
      case Quantity::q:
        return action_values(mdp_, discount_,
                             values_within(mdp_, policy(), discount_, horizon - 1, accuracy_));
      case Quantity::occupancy:
        return occupancy_within(mdp_, policy(), discount_, *question_.start, horizon, accuracy_);
      case Quantity::gradient:
        return softmax_gradient_within(mdp_, policy(), discount_, *question_.start, horizon,
                                       accuracy_);
      case Quantity::natural_gradient:
        return natural_gradient_within(mdp_, policy(), discount_, *question_.start, horizon,
                                       accuracy_);
      default:
        throw std::logic_error("a quantity has no solver");
    }
  }

  const Mdp& mdp_;
  const Question& question_;
  const Rational& discount_;
  const Accuracy& accuracy_;
  Solution solution_;
  std::optional<Policy> chosen_;
  std::optional<Occupancy> visits_;
  std::optional<LongRun> long_run_;
};

}  // namespace

Solution answer(const Mdp& mdp, const Question& question, const Accuracy& accuracy) {
  return Answers(mdp, question, accuracy).collect();
}

}  // namespace rloracle
