#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "rloracle/rules/action_values.hpp"

// Softmax policies, and one dimension of a Gaussian policy. Logarithms are natural.

namespace rloracle::fault {
inline constexpr Fault kl_reversed{
    .name = "kl-reversed",
    .convention = true,
    .remedy = "Take the mean under the first distribution, which in TRPO is the old policy."};
}  // namespace rloracle::fault

namespace rloracle {

template <class Scalar>
[[nodiscard]] std::vector<Scalar> log_softmax(std::span<const Scalar> logits) {
  using std::exp, std::log;
  const Scalar top = greedy_value(logits, logits);
  Scalar sum(0);
  for (const Scalar& logit : logits) sum = sum + exp(logit - top);
  const Scalar normaliser = top + log(sum);
  std::vector<Scalar> log_probs;
  for (const Scalar& logit : logits) log_probs.push_back(logit - normaliser);
  return log_probs;
}

/// -Σ p log q, given log p and log q. With q = p it is the entropy.
template <class Scalar>
[[nodiscard]] Scalar cross_entropy(std::span<const Scalar> log_p, std::span<const Scalar> log_q) {
  using std::exp;
  Scalar sum(0);
  for (std::size_t a = 0; a < log_p.size(); ++a) sum = sum - exp(log_p[a]) * log_q[a];
  return sum;
}

/// KL(p ‖ q).
template <class Scalar>
[[nodiscard]] Scalar kl_divergence(std::span<const Scalar> log_p, std::span<const Scalar> log_q) {
  return cross_entropy(log_p, log_q) - cross_entropy(log_p, log_p);
}

/// The derivative of a softmax's entropy in the logit of an action.
template <class Scalar>
[[nodiscard]] Scalar entropy_slope(const Scalar& log_prob, const Scalar& entropy) {
  using std::exp;
  return -exp(log_prob) * (log_prob + entropy);
}

/// r - 1 - log r, where r = q/p for an action drawn from p. Its mean is KL(p ‖ q).
template <class Scalar>
[[nodiscard]] Scalar sampled_kl(const Scalar& log_r) {
  using std::exp;
  return exp(log_r) - Scalar(1) - log_r;
}

/// ½ log 2π.
template <class Scalar>
[[nodiscard]] Scalar gaussian_constant() {
  using std::acos, std::log;
  return log(Scalar(2) * acos(Scalar(-1))) / Scalar(2);
}

/// (x - mean)² / 2σ².
template <class Scalar>
[[nodiscard]] Scalar gaussian_exponent(const Scalar& x, const Scalar& mean, const Scalar& log_std) {
  using std::exp;
  const Scalar z = (x - mean) * exp(-log_std);
  return z * z / Scalar(2);
}

template <class Scalar>
[[nodiscard]] Scalar gaussian_log_prob(const Scalar& x, const Scalar& mean, const Scalar& log_std) {
  static const auto constant = gaussian_constant<Scalar>();
  return -gaussian_exponent(x, mean, log_std) - log_std - constant;
}

template <class Scalar>
[[nodiscard]] Scalar gaussian_entropy(const Scalar& log_std) {
  static const auto constant = gaussian_constant<Scalar>();
  return log_std + constant + Scalar(0.5);
}

/// KL(this ‖ other).
template <class Scalar>
[[nodiscard]] Scalar gaussian_kl(const Scalar& mean, const Scalar& log_std,
                                 const Scalar& other_mean, const Scalar& other_log_std) {
  return gaussian_exponent(mean, other_mean, other_log_std) +
         sampled_kl(Scalar(2) * (log_std - other_log_std)) / Scalar(2);
}

/// d tanh(u) / du. The density of c tanh(u) is that of u, divided by c times this.
template <class Scalar>
[[nodiscard]] Scalar tanh_slope(const Scalar& u) {
  using std::tanh;
  const Scalar squashed = tanh(u);
  return Scalar(1) - squashed * squashed;
}

}  // namespace rloracle
