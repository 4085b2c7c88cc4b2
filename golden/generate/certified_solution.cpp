#include "rloracle/generate/certified_solution.hpp"

#include <algorithm>

#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/format/layout.hpp"
#include "rloracle/generate/long_run_lists.hpp"
#include "rloracle/solve/solve.hpp"
#include "rloracle/values/closed_classes.hpp"
#include "rloracle/values/evaluation.hpp"
#include "rloracle/values/occupancy.hpp"

namespace rloracle {
namespace {

/// The integer nearest to the entry's midpoint times `scale`.
void round_scaled(Integer& result, const EnclosureVector& values, Index i, const Integer& scale) {
  const Integer& denominator = values.scale(i).denominator;
  mpz_mul(raw(result), values.numerator(i), raw(scale));
  result <<= 1;
  result += denominator;
  mpz_fdiv_q(raw(result), raw(result), raw(denominator));
  result >>= 1;
}

/// The midpoints to so many places, or in full.
std::vector<std::string> texts_of(const EnclosureVector& values, std::optional<long> places) {
  std::vector<std::string> texts(values.size());
  const std::vector<Rational> exact = places ? std::vector<Rational>{} : values.midpoints();
  const Integer scale = power_of_ten(places.value_or(0));
  parallel_for(values.size(), 64, [&](std::size_t begin, std::size_t end) {
    Integer scaled;
    for (auto i = static_cast<Index>(begin); i < end; ++i) {
      if (places) round_scaled(scaled, values, i, scale);
      texts[i] = places ? scaled_decimal(raw(scaled), *places) : to_text(exact[i]);
    }
  });
  return texts;
}

void set_zero(EnclosureVector& values, Index i) {
  values.set(i, raw(Integer(0)), EnclosureVector::integers);
}

/// Three times the expected steps to the end or to a closed class, at γ = 1. That exceeds its own
/// mean one step on by 3, so rounded to integers it still does so by the 1 that the verifier needs.
EnclosureVector steps_witness(const Mdp& mdp, const Policy& policy) {
  const std::vector<bool> closed = ChainStructure(mdp, policy).recurrent;
  MdpBuilder builder{mdp.states(), mdp.actions(), mdp.probabilities()};
  const Index nothing = builder.rewards.intern(0);
  const Index three = builder.rewards.intern(3);
  builder.rows.reserve(mdp.outcome_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    for (Outcome outcome : mdp.outcomes(pair)) {
      outcome.reward = closed[mdp.state_of(pair)] ? nothing : three;
      builder.rows.push_back({mdp.state_of(pair), mdp.action_of(pair), outcome});
    }
  }
  return state_values(std::move(builder).build(), policy, 1, Accuracy::digits(2));
}

/// Calls use(mdp, question) with any formulas rounded far below these digits. That is enough for a
/// certificate, which the verifier takes on no trust.
template <class Use>
auto on_fractions(const Mdp& mdp, const Question& question, std::optional<long> digits, Use use) {
  if (!has_formulas(mdp, question)) return use(mdp, question);
  const long bits = 2 * *Accuracy::digits(*digits).bits + 64;
  return use(mdp.rounded(bits), rounded_question(mdp, question, bits));
}

/// Solves for the question's quantities and for those of its certificate.
Solution solve_for_proof(const Mdp& mdp, Question question) {
  if (question.average && !question.policy) question.quantities.insert(Quantity::bias);
  if (!needs_values(question)) return solve(mdp, question);
  if (question.digits && !question.policy) question.quantities.insert(Quantity::advantage);
  if (question.horizon) return solve(mdp, question);
  question.quantities.insert(Quantity::v);
  if (needs_occupancy(question) && question.discount < 1) {
    question.quantities.insert(Quantity::occupancy);
  }
  if (!needs_occupancy(question) || question.quantities.contains(Quantity::occupancy)) {
    return solve(mdp, question);
  }
  // Not asked of `solve`, which refuses an occupancy that is infinite in a closed class.
  Solution solution = solve(mdp, question);
  const Accuracy accuracy =
      solution.digits ? Accuracy::digits(*solution.digits) : Accuracy::exact();
  if (solution.digits != question.digits) return solution;  // to be solved again, more finely
  solution.values[Quantity::occupancy] =
      on_fractions(mdp, question, solution.digits, [&](const Mdp& plain, const Question& asked) {
        return occupancy(plain, *asked.policy, asked.discount, *asked.start, accuracy)
            .finite_visits;
      });
  return solution;
}

/// The digits that a certificate needs for a file of the question's digits. The verifier multiplies
/// a residual by `steps`; for a gradient it also adds those of all states, and multiplies by an
/// advantage, which is up to `steps` rewards. So it does, without the sum, for a variance.
long certificate_digits(const Mdp& mdp, const Question& question, const Rational& steps) {
  const long step_bits = std::max(magnitude_bits(steps), 1L);
  long bits = 8 + step_bits;
  if (needs_occupancy(question)) {
    bits += step_bits + largest_reward_bits(mdp) + bit_length(Integer(mdp.state_count()));
  }
  if (question.quantities.contains(Quantity::variance)) {
    bits += 2 * step_bits + largest_reward_bits(mdp) + 4;
  }
  return *question.digits + 3 + bits * 302 / 1000;
}

/// Keeps the actions that the verifier, with its wider enclosures, may be unable to exclude.
void relax_control(Control& control, const EnclosureVector& advantage, long digits) {
  const Integer scale = power_of_ten(digits + 1);
  Integer scaled;
  for (Index pair = 0; pair < advantage.size(); ++pair) {
    round_scaled(scaled, advantage, pair, scale);
    control.optimal[pair] = scaled >= -1;
  }
  control.loss_bound = fraction(1, scale);
}

CertifiedSolution certify(const Mdp& mdp, const Question& question, Solution fine,
                          const EnclosureVector& steps) {
  CertifiedSolution result;
  const std::map<std::string, CertificateList> long_run = on_fractions(
      mdp, question, fine.digits,
      [&](const Mdp& plain, const Question& asked) { return long_run_lists(plain, asked, fine); });
  for (const std::string& name : certificate_lists(question)) {
    if (const auto list = long_run.find(name); list != long_run.end()) {
      result.lists[name] = texts_of(list->second.values, list->second.places);
    } else if (name == "steps") {
      result.lists[name] = texts_of(steps, 0);
    } else if (name == "ceiling") {
      result.lists[name] = texts_of(*fine.control->ceiling, std::nullopt);
    } else {
      result.lists[name] = texts_of(fine.values.at(quantity_named(name)), fine.digits);
    }
  }
  result.solution = {question.digits, {}, std::move(fine.control)};
  if (question.digits && result.solution.control && !question.average) {
    relax_control(*result.solution.control, fine.values.at(Quantity::advantage), *question.digits);
  }
  for (const Quantity quantity : question.quantities) {
    EnclosureVector& values = result.solution.values[quantity] =
        std::move(fine.values.at(quantity));
    if (!question.digits) continue;
    values = with_margin(values, *question.digits);
    for (Index i = 0; info(quantity).shape == Shape::by_state && i < values.size(); ++i) {
      if (mdp.is_terminal(i)) set_zero(values, i);
    }
  }
  return result;
}

CertifiedSolution solve_to_digits(const Mdp& mdp, const Question& question) {
  const auto solve_finer = [&](const Rational& steps) {
    Question finer = question;
    finer.digits = certificate_digits(mdp, question, steps);
    return solve_for_proof(mdp, finer);
  };
  const EnclosureVector unused;
  if (question.horizon || !needs_values(question))
    return certify(mdp, question, solve_finer(1), unused);
  if (question.discount < 1) {
    return certify(mdp, question, solve_finer(1 / (1 - question.discount)), unused);
  }
  // How long the policy takes is known only once it is found, and more digits may change it.
  for (Rational guess = 1'000'000;;) {
    Solution fine = solve_finer(guess);
    const EnclosureVector steps =
        on_fractions(mdp, question, fine.digits, [&](const Mdp& plain, const Question& asked) {
          return steps_witness(plain, asked.policy
                                          ? *asked.policy
                                          : Policy::deterministic(plain, fine.control->chosen));
        });
    if (steps.magnitude() <= guess) return certify(mdp, question, std::move(fine), steps);
    guess = 2 * steps.magnitude();
  }
}

}  // namespace

CertifiedSolution solve_with_certificate(const Mdp& mdp, const Question& question) {
  if (question.digits) return solve_to_digits(mdp, question);
  Solution solution = solve_for_proof(mdp, question);
  if (!solution.digits) return certify(mdp, question, std::move(solution), EnclosureVector());
  Question to_digits = question;
  to_digits.digits = solution.digits;
  return solve_to_digits(mdp, to_digits);
}

std::vector<std::vector<Rational>> visit_table(const Mdp& mdp, const Policy& policy,
                                               const Rational& discount) {
  std::vector<std::vector<Rational>> table;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    StateDistribution start(mdp.state_count());
    start[state] = 1;
    table.push_back(
        occupancy(mdp, policy, discount, start, Accuracy::exact()).finite_visits.midpoints());
  }
  return table;
}

EnclosureVector with_margin(const EnclosureVector& fine, long digits) {
  const Integer scale = power_of_ten(digits + 1);
  EnclosureVector result(fine.size());
  const Index shared = result.add_scale({scale, 1, 10});
  Integer scaled;
  for (Index i = 0; i < fine.size(); ++i) {
    round_scaled(scaled, fine, i, scale);
    result.set(i, raw(scaled), shared);
  }
  return result;
}

}  // namespace rloracle
