#include "rloracle/core/model_size.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/iterative/iterate.hpp"
#include "rloracle/iterative/sweeper.hpp"
#include "rloracle/iterative/true_values.hpp"
#include "rloracle/solve/size_limits.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle {
namespace {

class ValueIteration {
 public:
  ValueIteration(const Mdp& mdp, const Question& question, const IterationSettings& settings)
      : mdp_(mdp),
        question_(question),
        settings_(settings),
        sweeps_(settings.steps.value_or(settings.limit)),
        digits_(question.digits.value_or(default_digits)),
        initial_(settings.initial.value_or(std::vector<Rational>(mdp.state_count()))) {
    if (initial_.size() != mdp.state_count()) {
      throw InputError("the initial values must have one entry per state");
    }
  }

  IterationResult run() const {
    const bool is_rational = !has_formulas(mdp_, question_);
    if (question_.exact && (!settings_.steps || !is_rational)) {
      throw InputError(is_rational ? "sweeps only approach their limit: --exact needs --steps"
                                   : "an input is irrational, so no iterate is a fraction");
    }
    if (settings_.steps && is_rational && !question_.digits) {
      iterative::Sweeper sweeper(mdp_, question_.policy, question_.discount, settings_.in_place);
      const double size = sweeper.exact_growth() * double(sweeps_) * mdp_.state_count();
      // All sweeps together cost about as much as their count times the size of the last.
      const bool is_modest = size <= modest_size && size * double(sweeps_) <= 1e3 * modest_size;
      const bool is_slow = size * double(sweeps_) > most_exact_step_bits;
      if (question_.exact && (is_slow || size > size_that_fits_memory())) refuse_exact_answer();
      if (question_.exact || is_modest) {
        sweeper.start_exactly(initial_);
        return take_steps(sweeper, 0, std::nullopt);
      }
    }
    // The roundings of all sweeps add up, and the stopping rule divides one by 1 - γ.
    const Rational& discount = question_.discount;
    const long bits = *Accuracy::digits(digits_).bits + 6 + bit_length(most_updates()) +
                      (discount < 1 ? magnitude_bits(1 / (1 - discount)) : 0);
    iterative::Sweeper sweeper = is_rational ? plain_sweeper(mdp_, question_) : finer_sweeper(bits);
    sweeper.start_rounded(initial_, bits);
    const Rational update_error = 3 * power(2, -bits);
    return settings_.steps ? take_steps(sweeper, update_error, digits_)
                           : converge(sweeper, update_error);
  }

 private:
  [[nodiscard]] Integer most_updates() const {
    return Integer(sweeps_ + 1) * (settings_.in_place ? mdp_.state_count() : 1);
  }

  [[nodiscard]] iterative::Sweeper plain_sweeper(const Mdp& mdp, const Question& question) const {
    return {mdp, question.policy, question.discount, settings_.in_place};
  }

  /// On inputs so close to their formulas that an update moves by less than 2^-bits. A value grows
  /// by at most the largest reward per update, and each term has three factors.
  [[nodiscard]] iterative::Sweeper finer_sweeper(long bits) const {
    const Rational largest_value =
        EnclosureVector(initial_).magnitude() +
        (2 * EnclosureVector(mdp_.rewards().values()).magnitude() + 1) * most_updates();
    const long input_bits = bits + magnitude_bits(largest_value) + 3;
    return plain_sweeper(mdp_.rounded(input_bits), rounded_question(mdp_, question_, input_bits));
  }

  [[nodiscard]] EnclosureVector truth() const {
    return iterative::true_values(mdp_, question_.discount, question_.policy, digits_);
  }

  /// An update magnifies no error, so the roundings along the longest chain of updates add up.
  [[nodiscard]] IterationResult iterate_result(IterationStatus status,
                                               const iterative::Sweeper& sweeper,
                                               const Rational& update_error,
                                               std::optional<long> digits) const {
    IterationResult result{status, sweeps_, {digits}};
    EnclosureVector& v = result.solution.values[Quantity::v] = sweeper.values();
    v.widen(update_error * (sweeper.depth() * sweeps_ + 1));
    try {
      result.error_bound = (v - truth()).magnitude();
    } catch (const DomainError&) {
      result.error_bound = std::nullopt;
    }
    return result;
  }

  IterationResult take_steps(iterative::Sweeper& sweeper, const Rational& update_error,
                             std::optional<long> digits) const {
    // After a sweep that changes nothing, every later one is the same.
    for (std::size_t k = 0; k < sweeps_ && sweeper.sweep() != 0; ++k) {
      report_progress("sweeping", double(k), double(sweeps_));
    }
    return iterate_result(IterationStatus::iterate, sweeper, update_error, digits);
  }

  /// For γ < 1, a sweep of either kind that changes no value by more than Δ, with rounding e, ends
  /// within (γ Δ + e) / (1 - γ) of the limit. At γ = 1 no change, however small, bounds the error,
  /// so the distance from the direct solver's enclosure does.
  IterationResult converge(iterative::Sweeper& sweeper, const Rational& update_error) const {
    const Rational& discount = question_.discount;
    const Rational goal = Accuracy::digits(digits_).radius() / 2;
    const EnclosureVector limit = discount < 1 ? EnclosureVector() : truth();
    for (std::size_t k = 1; k <= sweeps_; ++k) {
      const Rational change = sweeper.sweep();
      report_progress("sweeping", double(-magnitude_bits(change)), double(-magnitude_bits(goal)));
      if (discount == 1 && change > goal) continue;
      const Rational bound = discount < 1 ? (discount * change + update_error) / (1 - discount)
                                          : (sweeper.values() - limit).magnitude();
      if (bound <= goal) {
        IterationResult result{IterationStatus::converged, k, {digits_}, bound};
        result.solution.values[Quantity::v] = widened_where_acting(mdp_, sweeper.values(), bound);
        return result;
      }
      if (change == 0) break;
    }
    return iterate_result(IterationStatus::limit_reached, sweeper, update_error, digits_);
  }

  const Mdp& mdp_;
  const Question& question_;
  const IterationSettings& settings_;
  std::size_t sweeps_;
  long digits_;
  std::vector<Rational> initial_;
};

}  // namespace

IterationResult iterate_values(const Mdp& mdp, const Question& question,
                               const IterationSettings& settings) {
  require_well_formed(mdp, question);
  return ValueIteration(mdp, question, settings).run();
}

}  // namespace rloracle
