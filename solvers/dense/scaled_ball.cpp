#include "rloracle/dense/scaled_ball.hpp"

#include <algorithm>

namespace rloracle::dense {

ScaledBall::ScaledBall(const Enclosure& x, long bits) : bits_(bits) {
  const Rational scale = power(2, bits);
  centre_ = round_down(x.midpoint() * scale);
  radius_ = round_up(x.upper * scale) - centre_;
}

Enclosure ScaledBall::enclosure() const {
  const Integer scale = Integer(1) << bits_;
  return {fraction(centre_ - radius_, scale), fraction(centre_ + radius_, scale)};
}

int ScaledBall::sign() const {
  if (!radius_.is_zero() && mpz_cmpabs(raw(centre_), raw(radius_)) <= 0) throw Undecided{};
  return centre_.sign();
}

ScaledBall ScaledBall::refined(long bits) const {
  ScaledBall result = *this;
  mpz_mul_2exp(raw(result.centre_), raw(centre_), bits - bits_);
  mpz_mul_2exp(raw(result.radius_), raw(radius_), bits - bits_);
  result.bits_ = bits;
  return result;
}

ScaledBall ScaledBall::operator-() const {
  ScaledBall result = *this;
  mpz_neg(raw(result.centre_), raw(centre_));
  return result;
}

ScaledBall& ScaledBall::operator+=(const ScaledBall& other) {
  if (other.bits_ < bits_) return other.is_zero() ? *this : *this += other.refined(bits_);
  if (bits_ < other.bits_) *this = refined(other.bits_);
  centre_ += other.centre_;
  radius_ += other.radius_;
  return *this;
}

ScaledBall ScaledBall::operator*(const ScaledBall& other) const {
  ScaledBall result;
  if (is_zero() || other.is_zero()) return result;
  const long dropped = std::min(bits_, other.bits_);
  result.bits_ = std::max(bits_, other.bits_);
  const mpz_ptr radius = raw(result.radius_);
  mpz_mul(radius, raw(radius_), raw(other.radius_));
  (centre_.sign() < 0 ? mpz_submul : mpz_addmul)(radius, raw(centre_), raw(other.radius_));
  (other.centre_.sign() < 0 ? mpz_submul : mpz_addmul)(radius, raw(other.centre_), raw(radius_));
  mpz_cdiv_q_2exp(radius, radius, dropped);
  const mpz_ptr centre = raw(result.centre_);
  mpz_mul(centre, raw(centre_), raw(other.centre_));
  if (mpz_divisible_2exp_p(centre, dropped) == 0) ++result.radius_;
  mpz_fdiv_q_2exp(centre, centre, dropped);
  return result;
}

ScaledBall ScaledBall::operator/(const ScaledBall& divisor) const {
  if (divisor.sign() == 0) throw Undecided{};
  if (is_zero()) return {};
  const long bits = std::max(bits_, divisor.bits_);
  const ScaledBall x = refined(bits);
  const ScaledBall y = divisor.refined(bits);
  // |(c + e) / (d + f) - c / d| <= (|e| + |c / d| |f|) / (|d| - |f|), and each quotient is cut.
  ScaledBall result;
  result.bits_ = bits;
  result.centre_ = x.centre_ * (Integer(1) << bits) / y.centre_;
  result.radius_ =
      ((x.radius_ << bits) + (abs(result.centre_) + 1) * y.radius_) / (abs(y.centre_) - y.radius_) +
      2;
  return result;
}

}  // namespace rloracle::dense
