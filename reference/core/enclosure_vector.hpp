#pragma once

#include <memory>
#include <span>
#include <vector>

#include "rloracle/core/enclosure.hpp"

namespace rloracle {

/// A read-only integer that lives in someone else's memory.
class IntegerView {
 public:
  IntegerView(const mp_limb_t* limbs, int signed_size)
      : value_{0, signed_size, const_cast<mp_limb_t*>(limbs)} {}
  operator mpz_srcptr() const { return &value_; }
  [[nodiscard]] int sign() const { return mpz_sgn(&value_); }

 private:
  __mpz_struct value_;
};

/// What entries of an EnclosureVector share: each is (numerator ± radius) / denominator.
struct Scale {
  Integer denominator = 1;
  Integer radius = 0;
  /// Every prime of the denominator divides this. A short one makes lowest terms cheap.
  Integer primes = denominator;
  /// If there are any, every prime that a nonzero numerator shares with the denominator divides a
  /// nonzero one of these.
  std::shared_ptr<const std::vector<Integer>> suspects;
};

/// Many enclosures, stored the way solvers make them: as numerators over a few shared
/// denominators. Arithmetic on that form needs no gcd; lowest terms are found on the way out.
class EnclosureVector {
 public:
  /// The scale of exact integers, which every vector has.
  static constexpr Index integers = 0;

  /// All exactly zero.
  explicit EnclosureVector(std::size_t size = 0) : entries_(size) {}
  explicit EnclosureVector(std::span<const Rational> values);
  explicit EnclosureVector(std::span<const Enclosure> values);

  [[nodiscard]] Index size() const { return static_cast<Index>(entries_.size()); }
  [[nodiscard]] bool is_exact() const;
  /// The largest half-width of an entry.
  [[nodiscard]] Rational radius() const;
  /// A bound on every member's absolute value.
  [[nodiscard]] Rational magnitude() const;

  /// Costs a gcd; for all of a long exact vector, midpoints() is several times faster.
  [[nodiscard]] Enclosure operator[](Index i) const;
  /// In lowest terms; the values themselves when the vector is exact.
  [[nodiscard]] std::vector<Rational> midpoints() const;
  [[nodiscard]] std::vector<Enclosure> enclosures() const;
  /// The double nearest to the midpoint.
  [[nodiscard]] double nearest_double(Index i) const;

  [[nodiscard]] const std::vector<Scale>& scales() const { return scales_; }
  [[nodiscard]] Index scale_index(Index i) const { return entries_[i].scale; }
  [[nodiscard]] const Scale& scale(Index i) const { return scales_[entries_[i].scale]; }
  /// Valid until the next call of set.
  [[nodiscard]] IntegerView numerator(Index i) const {
    return {limbs_.data() + entries_[i].offset, entries_[i].signed_size};
  }

  Index add_scale(Scale scale);
  /// `numerator` must not be a view into this vector.
  void set(Index i, mpz_srcptr numerator, Index scale) {
    entries_[i] = {limbs_.size(), numerator->_mp_size, scale};
    for (std::size_t limb = 0; limb < mpz_size(numerator); ++limb) {
      limbs_.push_back(numerator->_mp_d[limb]);
    }
  }
  void reserve_limbs(std::size_t count) { limbs_.reserve(count); }
  /// Adds at least `radius` to every entry's half-width.
  void widen(const Rational& radius);

 private:
  struct Entry {
    std::size_t offset = 0;
    int signed_size = 0;
    Index scale = integers;
  };

  std::vector<Entry> entries_;
  std::vector<mp_limb_t> limbs_ = {0};  // GMP may read one limb of a zero
  std::vector<Scale> scales_ = std::vector<Scale>(1);
};

/// Divides both by their gcd, given a number that every shared prime divides.
void cancel(mpz_ptr numerator, mpz_ptr denominator, const Integer& shared_primes);

}  // namespace rloracle
