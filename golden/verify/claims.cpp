#include "rloracle/verify/claims.hpp"

#include <atomic>
#include <cmath>
#include <mutex>

#include <fmt/format.h>

#include "rloracle/core/number_text.hpp"
#include "rloracle/core/parallel.hpp"

namespace rloracle::verifier {
namespace {

/// Whether upper - lower <= 10^-digits max(1, |x|) for every member x of `truth`.
bool narrow_enough(const StatedNumber& stated, const Integer& ten_to_digits, const Ball& truth) {
  thread_local Integer width;
  mpz_sub(raw(width), raw(stated.upper), raw(stated.lower));
  width *= ten_to_digits;
  return width <= stated.denominator ||
         compare(width, stated.denominator, abs(truth.middle) - truth.radius, truth.denominator) <=
             0;
}

std::optional<double> double_of_midpoint(const StatedNumber& stated) {
  thread_local Integer top;
  thread_local Integer bottom;
  mpz_add(raw(top), raw(stated.lower), raw(stated.upper));
  mpz_mul_2exp(raw(bottom), raw(stated.denominator), 1);
  const double nearest = to_double(raw(top), raw(bottom));
  return std::isfinite(nearest) ? std::optional(nearest) : std::nullopt;
}

std::string double_text(std::optional<double> x) { return x ? fmt::to_string(*x) : "null"; }

}  // namespace

void object(std::string entry, std::string reason) {
  throw Refusal({std::move(entry), std::move(reason)});
}

void object_at(const Mdp& mdp, std::string_view name, Index state, std::string reason) {
  object(fmt::format("{} at state {}", name, quoted_text(mdp.states()[state])), std::move(reason));
}

std::string roughly(const Ball& x) { return to_significant(fraction(x.middle, x.denominator), 6); }

void for_each_state(const Mdp& mdp, const std::function<void(Index)>& body) {
  std::atomic<std::size_t> first_refused = mdp.state_count();
  std::optional<Objection> first;
  std::mutex guard;
  parallel_for(mdp.state_count(), 64, [&](std::size_t state, std::size_t end) {
    try {
      for (; state < end && state < first_refused; ++state) body(static_cast<Index>(state));
    } catch (const Refusal& refusal) {
      const std::lock_guard lock(guard);
      if (state > first_refused) return;
      first_refused = state;
      first = refusal.objection;
    }
  });
  if (first) throw Refusal(*first);
}

Claim::Claim(const Mdp& mdp, std::string name, const StatedValues* values,
             std::optional<long> digits)
    : mdp_(mdp), name_(std::move(name)), values_(values) {
  if (values == nullptr) return;
  confirmed_.resize(values->numbers.size());
  if (digits) ten_to_digits_ = power_of_ten(*digits);
  const Index actions = mdp.actions().size();
  for (std::size_t cell = 0; cell < values->numbers.size(); ++cell) {
    const bool available =
        values->shape != Shape::by_pair ||
        mdp.find_pair(static_cast<Index>(cell / actions), static_cast<Index>(cell % actions));
    if (available && !values->numbers[cell]) refuse("", cell, "it is null, but has a value");
    if (!available && (values->numbers[cell] || values->floats[cell])) {
      refuse("", cell, "it must be null, since the action is not available");
    }
  }
}

Claim::Claim(const Golden& golden, Quantity quantity, const Rational& margin)
    : Claim(golden.model.mdp, std::string(info(quantity).name),
            golden.values.contains(quantity) ? &golden.values.at(quantity) : nullptr,
            golden.question.digits) {
  margin_ = {0, numerator(margin), denominator(margin)};
}

void Claim::confirm(Index entry, const Ball& truth) const {
  if (values_ == nullptr) return;
  const bool unmoved =
      margin_.is_zero() || (values_->shape == Shape::by_state && mdp_.is_terminal(entry));
  unmoved ? confirm_widened(entry, truth) : confirm_widened(entry, truth + margin_);
}

void Claim::confirm_widened(Index entry, const Ball& truth) const {
  const std::size_t cell =
      values_->shape == Shape::by_pair
          ? std::size_t{mdp_.state_of(entry)} * mdp_.actions().size() + mdp_.action_of(entry)
          : entry;
  const StatedNumber& stated = *values_->numbers[cell];
  // How a stated end compares with the truth's middle, moved by so many radii.
  const auto side = [&](const Integer& end, long radii) {
    thread_local Integer top;
    mpz_mul_si(raw(top), raw(truth.radius), radii);
    top += truth.middle;
    return compare(end, stated.denominator, top, truth.denominator);
  };
  if (!ten_to_digits_) {
    if (!truth.radius.is_zero() || side(stated.lower, 0) != 0) {
      refuse(".exact", cell,
             fmt::format("it differs from the true value, about {}, by {}", roughly(truth),
                         roughly(Ball::of(stated) - truth)));
    }
  } else if (side(stated.lower, -1) > 0) {
    refuse(".lower", cell,
           fmt::format("it is {} above the proven lower bound",
                       roughly(Ball::of(stated).lower() - truth.lower())));
  } else if (side(stated.upper, 1) < 0) {
    refuse(".upper", cell,
           fmt::format("it is {} below the proven upper bound",
                       roughly(truth.upper() - Ball::of(stated).upper())));
  } else if (!narrow_enough(stated, *ten_to_digits_, truth)) {
    refuse("", cell, "the enclosure is wider than the stated digits allow");
  }
  const std::optional<double> nearest = double_of_midpoint(stated);
  const std::optional<double>& given = values_->floats[cell];
  if (given != nearest || (given && std::signbit(*given) != std::signbit(*nearest))) {
    refuse(".float", cell,
           fmt::format("it is {}, but the nearest double is {}", double_text(given),
                       double_text(nearest)));
  }
  confirmed_[cell] = 1;
}

void Claim::require_all_confirmed() const {
  for (std::size_t cell = 0; cell < confirmed_.size(); ++cell) {
    if (values_->numbers[cell] && confirmed_[cell] == 0) {
      refuse("", cell, "the verifier has no proof of it for this question");
    }
  }
}

Claims::Claims(const Golden& golden, const Rational& margin) {
  claims_.reserve(quantities.size());
  for (const QuantityInfo& kind : quantities) claims_.emplace_back(golden, kind.quantity, margin);
}

void Claims::require_all_confirmed() const {
  for (const Claim& claim : claims_) claim.require_all_confirmed();
}

void Claim::refuse(std::string_view part, std::size_t cell, std::string reason) const {
  const std::string name = name_ + std::string(part);
  if (values_->shape == Shape::scalar) object(name, std::move(reason));
  if (values_->shape == Shape::by_state) {
    object_at(mdp_, name, static_cast<Index>(cell), std::move(reason));
  }
  const Index actions = mdp_.actions().size();
  object(fmt::format("{} at state {}, action {}", name,
                     quoted_text(mdp_.states()[static_cast<Index>(cell / actions)]),
                     quoted_text(mdp_.actions()[static_cast<Index>(cell % actions)])),
         std::move(reason));
}

}  // namespace rloracle::verifier
