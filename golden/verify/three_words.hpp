#pragma once

#include <array>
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
  explicit ThreeWords(const Integer& x) {
    for (int k = 0; k < 3; ++k) words_[k] = mpz_getlimbn(raw(x), k);
    if (x < 0) negate();
  }

  explicit operator Integer() const {
    ThreeWords size = *this;
    if (is_negative()) size.negate();
    Integer x;
    mpz_import(raw(x), 3, -1, sizeof(std::uint64_t), 0, 0, size.words_.data());
    return is_negative() ? Integer(-x) : x;
  }

  [[gnu::always_inline]] void add_product(Factor factor, ThreeWords x) {
    if (factor < 0) x.negate();
    const auto size = static_cast<std::uint64_t>(std::abs(factor));
    const TwoWords low = TwoWords{x.words_[0]} * size + words_[0];
    const TwoWords middle = TwoWords{x.words_[1]} * size + words_[1] + high_word(low);
    words_ = {static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(middle),
              words_[2] + x.words_[2] * size + high_word(middle)};
  }

  /// Rounds toward 0. The divisor is positive.
  void divide(Factor divisor) {
    const bool negative = is_negative();
    if (negative) negate();
    const auto size = static_cast<std::uint64_t>(divisor);
    std::uint64_t rest = 0;
    for (int k = 2; k >= 0; --k) {
      const auto quotient = static_cast<std::uint64_t>((TwoWords{rest} << 64 | words_[k]) / size);
      rest = words_[k] - quotient * size;
      words_[k] = quotient;
    }
    if (negative) negate();
  }

 private:
  static_assert(GMP_NUMB_BITS == 64);
  __extension__ using TwoWords = unsigned __int128;

  static std::uint64_t high_word(TwoWords x) { return static_cast<std::uint64_t>(x >> 64); }
  [[nodiscard]] bool is_negative() const { return words_[2] >> 63 != 0; }

  void negate() {
    const TwoWords low = -(TwoWords{words_[1]} << 64 | words_[0]);
    words_ = {static_cast<std::uint64_t>(low), high_word(low), ~words_[2] + (low == 0 ? 1 : 0)};
  }

  /// The lowest first.
  std::array<std::uint64_t, 3> words_{};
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
