#include "rloracle/verify/verify.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/format/layout.hpp"
#include "rloracle/verify/claims.hpp"
#include "rloracle/verify/graph.hpp"
#include "rloracle/verify/rounding.hpp"
#include "rloracle/verify/truth.hpp"

namespace rloracle {
namespace verifier {
namespace {

void confirm_labels(std::string_view name, const std::vector<std::string>& stated,
                    const Labels& labels) {
  for (Index i = 0; i < labels.size(); ++i) {
    if (stated[i] == labels[i]) continue;
    object(fmt::format("{}[{}]", name, i),
           fmt::format("it is {}, but the model has {}", quoted_text(stated[i]),
                       quoted_text(labels[i])));
  }
}

/// A list that the proof did not use would be numbers that nobody had checked.
void confirm_certificate_parts(const Golden& golden) {
  std::vector<std::string> needed = certificate_lists(golden.question);
  if (golden.question.policy && !golden.moments.empty()) {
    std::ranges::move(visit_table_names(golden.question.discount), std::back_inserter(needed));
  }
  for (const std::string& name : needed) {
    if (!golden.certificate.contains(name)) object("certificate." + name, "the proof needs it");
  }
  for (const auto& part : golden.certificate) {
    if (std::ranges::find(needed, part.first) != needed.end()) continue;
    object("certificate." + part.first, "it is no part of the proof for this question");
  }
}

Index pair_labelled(const Mdp& mdp, std::string_view name, Index state, const std::string& label) {
  const std::optional<Index> action = mdp.actions().find(label);
  const std::optional<Index> pair = action ? mdp.find_pair(state, *action) : std::nullopt;
  if (!pair) object_at(mdp, name, state, fmt::format("{} is not available", quoted_text(label)));
  return *pair;
}

Policy stated_policy(const Mdp& mdp, const StatedControl& control) {
  std::vector<Index> chosen(mdp.state_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (control.policy[state]) {
      chosen[state] = pair_labelled(mdp, "policy", state, *control.policy[state]);
    } else if (!mdp.is_terminal(state)) {
      object_at(mdp, "policy", state, "it is null, but the state has actions");
    }
  }
  return Policy::deterministic(mdp, chosen);
}

/// Compares what the file says of each state's actions with the proven values.
class StateClaims {
 public:
  StateClaims(const Golden& golden, const Policy& policy, const Truth& truth, const Claims& claims,
              const Rational& margin)
      : golden_(golden),
        mdp_(golden.model.mdp),
        question_(golden.question),
        policy_(policy),
        truth_(truth),
        claims_(claims),
        margin_{0, numerator(margin), denominator(margin)} {
    if (natural_gradient_ && !question_.horizon) {
      occupied_ = occupied_states(mdp_, policy, *question_.start, question_.discount);
    }
    if (question_.digits) tolerance_ = Ball::of(power(10, -*question_.digits));
    if (golden.control) loss_bound_ = Ball::of(golden.control->loss_bound);
  }

  void confirm(Index state) const {
    if (!q_ && !advantage_ && !gradient_ && !natural_gradient_ && !golden_.control) return;
    thread_local Balls advantages;  // by place; any further entries are left from other states
    if (advantages.size() < mdp_.pairs(state).size()) advantages.resize(mdp_.pairs(state).size());
    for (const Index pair : mdp_.pairs(state)) {
      Ball& value = advantages[place(pair)];
      set_action_value(value, mdp_, question_.discount, pair,
                       question_.horizon ? truth_.later_v : truth_.v);
      if (question_.average) value -= truth_.gain[state];
      q_.confirm(pair, value);
      advantage_.confirm(pair, value -= truth_.v[state]);
    }
    if (golden_.control) confirm_control(state, advantages);
    if (gradient_) confirm_gradient(state, advantages);
    if (natural_gradient_) confirm_natural_gradient(state, advantages);
  }

 private:
  [[nodiscard]] Index place(Index pair) const {
    return pair - mdp_.pairs(mdp_.state_of(pair)).front();
  }

  /// Whether the logit of this pair can change the policy: never that of a sure or unused action.
  [[nodiscard]] bool has_say(Index pair) const { return policy_.takes(pair) && policy_[pair] != 1; }

  void confirm_gradient(Index state, const Balls& advantages) const {
    for (const Index pair : mdp_.pairs(state)) {
      Ball summed;
      if (has_say(pair)) {
        summed = question_.horizon ? truth_.summed_advantage[pair]
                                   : truth_.occupancy[state] * advantages[place(pair)];
      }
      gradient_.confirm(pair, summed *= policy_[pair]);
    }
  }

  void confirm_natural_gradient(Index state, const Balls& advantages) const {
    const bool occupied = question_.horizon ? !truth_.occupancy[state].is_zero() : occupied_[state];
    const auto counts = [&](Index pair) { return occupied && has_say(pair); };
    const auto term = [&](Index pair) -> const Ball& {
      return question_.horizon ? truth_.summed_advantage[pair] : advantages[place(pair)];
    };
    Ball scale = Ball::of(Rational(1));
    if (question_.horizon && occupied) {
      if (truth_.occupancy[state].lower_sign() <= 0) {
        object_at(mdp_, "natural_gradient", state, "the occupancy is too small to divide by");
      }
      scale = reciprocal(truth_.occupancy[state]);
    }
    const auto count = std::ranges::count_if(mdp_.pairs(state), counts);
    Ball mean;
    for (const Index pair : mdp_.pairs(state)) {
      if (counts(pair)) mean.add(fraction(1, count), term(pair));
    }
    for (const Index pair : mdp_.pairs(state)) {
      natural_gradient_.confirm(pair, counts(pair) ? scale * (term(pair) - mean) : Ball{});
    }
  }

  void confirm_control(Index state, const Balls& advantages) const {
    std::vector<bool> listed(mdp_.pairs(state).size());
    for (const std::string& label : golden_.control->optimal_actions[state]) {
      const Index at = place(pair_labelled(mdp_, "optimal_actions", state, label));
      if (listed[at]) object_at(mdp_, "optimal_actions", state, "an action is listed twice");
      listed[at] = true;
    }
    for (const Index pair : mdp_.pairs(state)) {
      thread_local Ball advantage;
      (advantage = advantages[place(pair)]) += margin_;
      const auto refuse = [&](std::string_view name, std::string_view fault) {
        const std::string& label = mdp_.actions()[mdp_.action_of(pair)];
        object_at(mdp_, name, state, fmt::format("{} {}", quoted_text(label), fault));
      };
      if (question_.average) {
        if (listed[place(pair)] == truth_.is_optimal[pair]) continue;
        refuse("optimal_actions", listed[place(pair)] ? "is listed, but is not optimal"
                                                      : "is left out, but is optimal");
      }
      if (!listed[place(pair)]) {
        if (advantage.upper_sign() >= 0) {
          refuse("optimal_actions", question_.digits ? "is left out, but may be optimal"
                                                     : "is left out, but is optimal");
        }
        if (policy_.takes(pair)) refuse("policy", "is not optimal");
      } else if ((advantage + tolerance_).lower_sign() < 0) {
        refuse("optimal_actions", "is listed, but falls short by " + roughly(Ball{} - advantage));
      }
      if (!policy_.takes(pair)) continue;
      const Ball loss = question_.horizon ? Ball{} - advantage
                                          : truth_.v[state] - truth_.policy_v[state] + margin_;
      if (!at_most(loss, loss_bound_)) {
        object_at(mdp_, "loss_bound", state, "the policy may lose " + roughly(loss.upper()));
      }
    }
  }

  const Golden& golden_;
  const Mdp& mdp_;
  const Question& question_;
  const Policy& policy_;
  const Truth& truth_;
  const Claims& claims_;
  Ball margin_;
  const Claim& q_ = claims_[Quantity::q];
  const Claim& advantage_ = claims_[Quantity::advantage];
  const Claim& gradient_ = claims_[Quantity::gradient];
  const Claim& natural_gradient_ = claims_[Quantity::natural_gradient];
  std::vector<bool> occupied_;
  /// How far from optimal a listed action may be.
  Ball tolerance_;
  Ball loss_bound_;
};

/// The quantities that the truth holds as they are stated.
void confirm_by_state(const Golden& golden, const Truth& truth, const Claims& claims) {
  const auto confirm = [&](Quantity quantity, const Balls& values) {
    if (!claims[quantity] || values.empty()) return;
    for_each_state(golden.model.mdp,
                   [&](Index state) { claims[quantity].confirm(state, values[state]); });
  };
  confirm(Quantity::v, truth.v);
  confirm(Quantity::occupancy, truth.occupancy);
  confirm(Quantity::variance, truth.variance);
  confirm(Quantity::episode_length, truth.episode_length);
  confirm(Quantity::stationary, truth.stationary);
  confirm(Quantity::gain, truth.gain);
  if (golden.question.average) confirm(Quantity::bias, truth.v);
}

void confirm_objective(const Golden& golden, const Truth& truth, const Claim& objective) {
  if (!objective) return;
  const Balls& values = golden.question.average ? truth.gain : truth.v;
  Ball sum;
  for (Index state = 0; state < values.size(); ++state) {
    sum.add((*golden.question.start)[state], values[state]);
  }
  objective.confirm(0, sum);
}

Truth derive_truth(const Golden& golden, const Policy& policy) {
  if (golden.question.horizon) return recompute_horizon(golden);
  Truth truth = needs_values(golden.question) ? prove_from_certificate(golden, policy) : Truth{};
  prove_long_run(golden, policy, truth);
  return truth;
}

/// Every claim must hold with `margin` to spare.
void prove(const Golden& golden, const Rational& margin) {
  const Mdp& mdp = golden.model.mdp;
  confirm_labels("states", golden.states, mdp.states());
  confirm_labels("actions", golden.actions, mdp.actions());
  confirm_certificate_parts(golden);
  if (golden.control && !golden.question.digits && golden.control->loss_bound != 0) {
    object("loss_bound", "it must be 0 in an exact file");
  }
  const Policy policy =
      golden.control ? stated_policy(mdp, *golden.control) : *golden.question.policy;
  if (golden.control && golden.control->loss_bound < 0) object("loss_bound", "it is negative");
  const Truth truth = derive_truth(golden, policy);
  const Claims claims(golden, margin);
  confirm_by_state(golden, truth, claims);
  const StateClaims by_action(golden, policy, truth, claims, margin);
  for_each_state(mdp, [&](Index state) { by_action.confirm(state); });
  confirm_objective(golden, truth, claims[Quantity::objective]);
  claims.require_all_confirmed();
  confirm_moments(golden, truth);
}

std::size_t number_count(const StatedValues& values) {
  return std::ranges::count_if(values.numbers, [](const auto& x) { return x.has_value(); });
}

}  // namespace
}  // namespace verifier

Verification verify(const Golden& golden) {
  try {
    if (has_formulas(golden.model.mdp, golden.question)) {
      const verifier::RoundedGolden rounded = verifier::round_formulas(golden);
      verifier::prove(rounded.golden, rounded.margin);
    } else {
      verifier::prove(golden, 0);
    }
  } catch (const verifier::Refusal& refusal) {
    return {refusal.objection};
  }
  Verification passed;
  for (const auto& entry : golden.values) passed.numbers += verifier::number_count(entry.second);
  for (const auto& entry : golden.moments) {
    passed.numbers += 2 * verifier::number_count(entry.second.mean);
  }
  return passed;
}

}  // namespace rloracle
