#pragma once

#include <functional>

#include "rloracle/linear/vectors.hpp"

namespace rloracle {

/// A fixed number of steps x <- f(x), exactly or in fixed point. Since f must not magnify a
/// difference, the error after the last step is at most the sum of the roundings.
class Recursion {
 public:
  using Step = std::function<EnclosureVector(const EnclosureVector&)>;

  /// The norm in which f does not magnify: the largest entry for values, the sum for distributions.
  enum Norm { largest_entry, sum_of_entries };

  Recursion(const EnclosureVector& first, std::size_t steps, const Accuracy& accuracy,
            Norm norm = largest_entry);

  /// One step. Throws TooLarge as soon as exact numbers are seen to outgrow the size limit.
  void advance(const Step& step);
  /// All the steps that are left; stops early at a fixed point.
  void run(const Step& step);

  /// Exact numbers within error() of the truth.
  [[nodiscard]] const EnclosureVector& centre() const { return centre_; }
  [[nodiscard]] const Rational& error() const { return error_; }
  [[nodiscard]] EnclosureVector enclosure() const;

 private:
  void adopt(EnclosureVector next);

  std::size_t steps_;
  std::size_t taken_ = 0;
  std::size_t entries_in_norm_;
  Accuracy step_accuracy_;
  double size_limit_;
  EnclosureVector centre_;
  Rational error_;
};

}  // namespace rloracle
