#pragma once

#include <cstdint>

#include "rloracle/core/numbers.hpp"

namespace rloracle::verifier {

/// An integer modulo 2^192, read as signed. A sum of products is right if its true value has at
/// most `bits` bits, whatever its parts have.
class ThreeWords {
 public:
  static constexpr long bits = 191;
  using Factor = std::int64_t;

  ThreeWords() = default;
  explicit ThreeWords(const Integer& x)
      : low_(mpz_getlimbn(raw(x), 0)),
        high_(TwoWords{mpz_getlimbn(raw(x), 2)} << 64 | mpz_getlimbn(raw(x), 1)) {
    if (x < 0) negate();
  }

  explicit operator Integer() const {
    const Integer top = static_cast<std::int64_t>(high_ >> 64);
    return (top * word_size() + static_cast<Word>(high_)) * word_size() + low_;
  }

  [[gnu::always_inline]] void add_product(Factor factor, ThreeWords x) {
    if (factor < 0) [[unlikely]] {
      x.negate();
    }
    const auto size = static_cast<Word>(std::abs(factor));
    const TwoWords low = TwoWords{x.low_} * size + low_;
    low_ = static_cast<Word>(low);
    high_ += x.high_ * size + static_cast<Word>(low >> 64);
  }

  /// Rounds toward 0. The divisor is positive.
  void divide(Factor divisor) {
    const bool negative = high_ >> 127 != 0;
    if (negative) negate();
    const auto size = static_cast<Word>(divisor);
    const TwoWords quotient = high_ / size;
    const Word rest = static_cast<Word>(high_) - static_cast<Word>(quotient) * size;
    high_ = quotient;
    low_ = static_cast<Word>((TwoWords{rest} << 64 | low_) / size);
    if (negative) negate();
  }

 private:
  static_assert(GMP_NUMB_BITS == 64);
  using Word = std::uint64_t;
  __extension__ using TwoWords = unsigned __int128;

  static Integer word_size() { return Integer(1) << 64; }

  void negate() {
    low_ = -low_;
    high_ = low_ == 0 ? -high_ : ~high_;
  }

  Word low_ = 0;
  TwoWords high_ = 0;
};

/// The same operations at any length.
struct AnyWords {
  using Factor = Integer;
  Integer value;

  explicit operator Integer() const { return value; }
  void add_product(const Factor& factor, const AnyWords& x) {
    mpz_addmul(raw(value), raw(factor), raw(x.value));
  }
  void divide(const Factor& divisor) { value /= divisor; }
};

}  // namespace rloracle::verifier
