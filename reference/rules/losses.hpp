#pragma once

#include <algorithm>

// One sample's losses and objectives, each with its derivative in the first argument.
namespace rloracle {

template <class Scalar>
struct Sloped {
  Scalar value;
  Scalar slope;
};

/// A choice at which the result jumps. A scalar that knows its rounding errors overloads this.
template <class Scalar>
[[nodiscard]] Scalar if_less(const Scalar& a, const Scalar& b, const Scalar& then,
                             const Scalar& otherwise) {
  return a < b ? then : otherwise;
}

template <class Scalar>
[[nodiscard]] Scalar clipped(const Scalar& x, const Scalar& low, const Scalar& high) {
  using std::max, std::min;
  return min(max(x, low), high);
}

template <class Scalar>
[[nodiscard]] Sloped<Scalar> squared_loss(const Scalar& prediction, const Scalar& target) {
  const Scalar error = prediction - target;
  return {error * error, Scalar(2) * error};
}

/// e²/2 where |e| ≤ δ, and δ(|e| - δ/2) beyond.
template <class Scalar>
[[nodiscard]] Sloped<Scalar> huber_loss(const Scalar& prediction, const Scalar& target,
                                        const Scalar& delta) {
  const Scalar error = prediction - target;
  const Scalar slope = clipped(error, -delta, delta);
  return {slope * (error - slope / Scalar(2)), slope};
}

/// min(ρA, clip(ρ)A), to be maximised (Schulman et al. 2017).
template <class Scalar>
[[nodiscard]] Sloped<Scalar> ppo_objective(const Scalar& ratio, const Scalar& advantage,
                                           const Scalar& low, const Scalar& high) {
  using std::min;
  const Scalar zero(0);
  return {min(ratio * advantage, clipped(ratio, low, high) * advantage),
          zero < advantage ? if_less(ratio, high, advantage, zero)
                           : if_less(low, ratio, advantage, zero)};
}

/// The squared error of a value that is kept within `clip` of the old one.
template <class Scalar>
[[nodiscard]] Sloped<Scalar> kept_value_loss(const Scalar& value, const Scalar& old_value,
                                             const Scalar& target, const Scalar& clip) {
  using std::max;
  const Scalar change = value - old_value;
  const Sloped<Scalar> loss = squared_loss(old_value + clipped(change, -clip, clip), target);
  return {loss.value, if_less(max(change, -change), clip, loss.slope, Scalar(0))};
}

/// PPO's value clipping: the greater of that and the plain squared error.
template <class Scalar>
[[nodiscard]] Sloped<Scalar> clipped_value_loss(const Scalar& value, const Scalar& old_value,
                                                const Scalar& target, const Scalar& clip) {
  using std::max;
  const Sloped<Scalar> plain = squared_loss(value, target);
  const Sloped<Scalar> kept = kept_value_loss(value, old_value, target, clip);
  return {max(plain.value, kept.value), if_less(kept.value, plain.value, plain.slope, kept.slope)};
}

}  // namespace rloracle
