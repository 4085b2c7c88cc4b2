#include "rloracle/linear/reconstruction.hpp"

#include "rloracle/linear/words.hpp"

namespace rloracle::linear {
namespace {

/// Several steps of Euclid's algorithm: (x, y) becomes (a x + b y, c x + d y).
struct EuclidSteps {
  Word a = 1, b = 0, c = 0, d = 1;

  void apply(Integer& x, Integer& y, Integer& scratch) const {
    set_product(scratch, raw(x), a);
    add_product(scratch, raw(y), b);
    set_product(y, raw(y), d);
    add_product(y, raw(x), c);
    x.swap(scratch);
  }
};

/// The steps that the leading words of x > y determine (Lehmer 1938).
EuclidSteps leading_steps(const Integer& x, const Integer& y, Integer& scratch) {
  const long dropped = bit_length(x) - 61;
  const auto leading = [&](const Integer& whole) {
    mpz_tdiv_q_2exp(raw(scratch), raw(whole), dropped);
    return mpz_get_si(raw(scratch));
  };
  Word u = leading(x);
  Word v = leading(y);
  EuclidSteps steps;
  while (v + steps.c != 0 && v + steps.d != 0) {
    const Word quotient = (u + steps.a) / (v + steps.c);
    if (quotient != (u + steps.b) / (v + steps.d)) break;
    steps = {steps.c, steps.d, steps.a - quotient * steps.c, steps.b - quotient * steps.d};
    u = std::exchange(v, u - quotient * v);
  }
  return steps;
}

}  // namespace

std::optional<Integer> reconstruct_denominator(const Integer& scaled, long exponent,
                                               long noise_bits) {
  if (exponent < noise_bits + reconstruction_margin) return std::nullopt;
  // Throughout, y = cofactor * scaled modulo 2^exponent. The true denominator is the cofactor of
  // the first remainder below the geometric mean of the modulus and the noise.
  const long stop_bits = (exponent + noise_bits) / 2;
  Integer x = Integer(1) << exponent;
  Integer y;
  mpz_fdiv_r_2exp(raw(y), raw(scaled), exponent);
  Integer previous_cofactor = 0;
  Integer cofactor = 1;
  Integer scratch;
  while (bit_length(y) > stop_bits) {
    const EuclidSteps steps =
        bit_length(y) > stop_bits + 62 ? leading_steps(x, y, scratch) : EuclidSteps{};
    if (steps.b != 0) {
      steps.apply(x, y, scratch);
      steps.apply(previous_cofactor, cofactor, scratch);
    } else {
      mpz_tdiv_qr(raw(scratch), raw(x), raw(x), raw(y));
      mpz_submul(raw(previous_cofactor), raw(scratch), raw(cofactor));
      x.swap(y);
      previous_cofactor.swap(cofactor);
    }
  }
  const long length = bit_length(cofactor);
  if (2 * length > exponent - noise_bits - reconstruction_margin ||
      bit_length(y) > length + noise_bits) {
    return std::nullopt;
  }
  return abs(cofactor);
}

}  // namespace rloracle::linear
