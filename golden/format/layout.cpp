#include "rloracle/format/layout.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "rloracle/core/accuracy.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/model_size.hpp"
#include "rloracle/core/offered.hpp"
#include "rloracle/core/rounded_inputs.hpp"

namespace rloracle {
namespace {

/// log2 of the least common denominator, or of a multiple of it if it is very long.
double common_denominator_bits(const std::vector<Rational>& numbers) {
  double bits = 0;
  Integer common = 1;
  for (const Rational& x : numbers) {
    mpz_lcm(raw(common), raw(common), mpq_denref(raw(x)));
    if (bit_length(common) > 4096)
      bits += static_cast<double>(bit_length(std::exchange(common, 1)));
  }
  return bits + static_cast<double>(bit_length(common - 1));
}

/// What `measure` gives for γ, the model's probabilities and the policy's, added up.
template <class Measure>
auto over_step_factors(const Mdp& mdp, const Question& question, Measure measure) {
  return measure({question.discount}) + measure(mdp.probabilities().values()) +
         (question.policy ? measure(question.policy->pool().values()) : 0);
}

/// The length of the numbers that enter a sum once: the rewards and the start.
double entering_bits(const Mdp& mdp, const Question& question) {
  return common_denominator_bits(mdp.rewards().values()) +
         static_cast<double>(largest_reward_bits(mdp)) +
         (question.start ? common_denominator_bits(*question.start) : 0);
}

}  // namespace

double model_number_bits(const Mdp& mdp, const Question& question) {
  return over_step_factors(mdp, question, common_denominator_bits) + entering_bits(mdp, question);
}

bool may_store(StoredEstimator estimator, const Mdp& mdp, const Question& question) {
  if (has_formulas(mdp, question) || mdp.state_count() > 12 || mdp.pair_count() > 48 ||
      mdp.outcome_count() > 200 || question.horizon || !needs_values(question) ||
      (info(estimator).needs_start && !question.start)) {
    return false;
  }
  if (estimator == StoredEstimator::q_learning) return !question.policy && !question.digits;
  if (estimator == StoredEstimator::td0) {
    for (Index state = 0; state < mdp.state_count(); ++state) {
      if (mdp.is_terminal(state) && (*question.start)[state] != 0) return false;
    }
  }
  return question.policy.has_value();
}

std::optional<std::string> unverifiable_with_formulas(const Question& question) {
  using enum Quantity;
  if (question.average) return "average reward";
  std::set<Quantity> proven = {v,         q,        advantage, occupancy,
                               objective, gradient, variance,  episode_length};
  if (!question.horizon) proven.insert(natural_gradient);
  for (const Quantity quantity : question.quantities) {
    if (!proven.contains(quantity)) return std::string(info(quantity).name);
  }
  return std::nullopt;
}

bool asks_gradient(const Question& question) {
  return question.quantities.contains(Quantity::gradient) ||
         question.quantities.contains(Quantity::natural_gradient);
}

bool needs_values(const Question& question) {
  return !question.average && involves_rewards(question);
}

bool needs_occupancy(const Question& question) {
  // The gradient of the deterministic policy that control returns is 0 at any occupancy.
  return question.quantities.contains(Quantity::occupancy) ||
         (question.quantities.contains(Quantity::gradient) && question.policy);
}

std::vector<std::string> certificate_lists(const Question& question) {
  std::vector<std::string> names;
  if (question.horizon) return names;
  const auto given_exactly = [&](Quantity quantity) {
    return !question.digits && question.quantities.contains(quantity);
  };
  const auto rest_on = [&](Quantity quantity) {
    if (!given_exactly(quantity)) names.emplace_back(info(quantity).name);
  };
  if (needs_values(question)) rest_on(Quantity::v);
  if (needs_occupancy(question)) rest_on(Quantity::occupancy);
  for (const Quantity quantity : {Quantity::variance, Quantity::episode_length}) {
    if (question.quantities.contains(quantity)) rest_on(quantity);
  }
  if (question.average) {
    rest_on(Quantity::gain);
    rest_on(Quantity::bias);
    names.emplace_back("second_bias");
  }
  const bool shares = question.quantities.contains(Quantity::stationary);
  if (shares) names.emplace_back("long_run_visits");
  if (question.digits && (question.average || shares)) names.emplace_back("return_steps");
  if (question.digits && question.discount == 1 && needs_values(question)) {
    names.emplace_back("steps");
    if (!question.policy) names.emplace_back("ceiling");
  }
  return names;
}

std::vector<std::string> visit_table_names(const Rational& discount) {
  if (discount * discount == discount) return {"visits"};
  return {"visits", "visits_at_squared_discount"};
}

long largest_reward_bits(const Mdp& mdp) {
  long bits = 0;
  for (const Rational& reward : mdp.rewards().values())
    bits = std::max(bits, magnitude_bits(reward));
  return bits;
}

long recursion_bits(const Mdp& mdp, const Question& question) {
  const std::size_t horizon = *question.horizon;
  long bits = *Accuracy::digits(*question.digits).bits + 32 + largest_reward_bits(mdp) +
              3 * bit_length(Integer(horizon)) + bit_length(Integer(mdp.state_count()));
  if (question.quantities.contains(Quantity::natural_gradient)) {
    // It divides by an occupancy, which is at least the weight of a shortest path.
    const auto depth = static_cast<long>(std::min<std::size_t>(horizon, mdp.state_count()));
    bits += longest_denominator(*question.start) +
            depth * over_step_factors(mdp, question, longest_denominator);
  }
  return bits;
}

bool is_short_recursion(const Mdp& mdp, const Question& question) {
  constexpr double most_work = 2e8;   // in operations on short numbers: about a minute
  constexpr double most_words = 2e8;  // of memory
  const auto steps = static_cast<double>(*question.horizon);
  const double bits =
      question.digits
          ? static_cast<double>(recursion_bits(mdp, question) + largest_reward_bits(mdp) +
                                longest_denominator(mdp.rewards().values()) +
                                over_step_factors(mdp, question, longest_denominator))
          : steps * over_step_factors(mdp, question, common_denominator_bits) +
                entering_bits(mdp, question);
  const double words = bits / 64;
  const double states = mdp.state_count();
  double step_work = 4 + (states + static_cast<double>(mdp.outcome_count())) * (1 + words / 32);
  if (question.digits) step_work += states * std::pow(words, 1.5) / 32;
  if (asks_gradient(question))
    step_work = 3 * step_work + mdp.pair_count() * std::pow(words, 1.5) / 8;
  if (question.quantities.contains(Quantity::episode_length)) step_work *= 2;
  if (question.quantities.contains(Quantity::variance)) {
    step_work = 3 * step_work + static_cast<double>(mdp.outcome_count()) * std::pow(words, 1.5) / 8;
  }
  const double kept =
      asks_gradient(question) ? steps * states + 2.0 * mdp.pair_count() : 4 * states;
  return steps * step_work <= most_work && kept * (12 + 2 * words) <= most_words;
}

void require_short_recursion(const Mdp& mdp, const Question& question) {
  if (!is_short_recursion(mdp, question)) {
    throw LimitError(fmt::format(
        "a horizon of {} steps is too long for a golden file of this model, since verifying "
        "repeats every step; ask for fewer steps, or for {}",
        *question.horizon, question.digits ? "fewer digits" : "--digits"));
  }
}

}  // namespace rloracle
