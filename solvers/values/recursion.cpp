#include "rloracle/values/recursion.hpp"

#include "rloracle/core/model_size.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/linear/solve.hpp"

namespace rloracle {

Recursion::Recursion(const EnclosureVector& first, std::size_t steps, const Accuracy& accuracy,
                     Norm norm)
    : steps_(steps),
      entries_in_norm_(norm == largest_entry ? 1 : first.size()),
      step_accuracy_(accuracy.finer(bit_length(Integer(steps + 1) * entries_in_norm_))),
      size_limit_(accuracy.size_limit) {
  adopt(first);
}

void Recursion::adopt(EnclosureVector next) {
  centre_ = shortened(std::move(next), step_accuracy_);
  if (centre_.is_exact()) return;
  error_ += centre_.radius() * entries_in_norm_;
  centre_ = centres(centre_);
}

void Recursion::advance(const Step& step) {
  adopt(step(centre_));
  report_progress("stepping", static_cast<double>(++taken_), static_cast<double>(steps_));
  if (!step_accuracy_.is_exact() || !std::has_single_bit(taken_)) return;
  double bits = 0;
  for (Index i = 0; i < centre_.size(); ++i)
    bits += double(bit_length(centre_.scale(i).denominator) - 1);
  // Denominators grow by about the same factor in each step, once the first few are past.
  const double steps_to_come = taken_ < 16 ? 1 : double(steps_) / double(taken_);
  // Past as many steps as there are states, the growth is that of cycles, and goes on.
  const bool is_slow =
      taken_ > std::max<std::size_t>(centre_.size(), 1024) &&
      bits * steps_to_come * double(steps_) > std::min(most_exact_step_bits, 1e3 * size_limit_);
  if (bits * steps_to_come > size_limit_ || is_slow)
    throw TooLarge("the exact answer is too large");
}

void Recursion::run(const Step& step) {
  while (taken_ < steps_) {
    if (!std::has_single_bit(taken_)) {
      advance(step);
      continue;
    }
    const EnclosureVector before = centre_;
    const Rational error_before = error_;
    advance(step);
    if ((centre_ - before).magnitude() != 0) continue;
    // Every later step would repeat this one, with its rounding.
    error_ += (error_ - error_before) * (steps_ - taken_);
    taken_ = steps_;
  }
}

EnclosureVector Recursion::enclosure() const {
  EnclosureVector result = centre_;
  result.widen(error_);
  return result;
}

}  // namespace rloracle
