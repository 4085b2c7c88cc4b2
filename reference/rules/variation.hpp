#pragma once

#include <array>
#include <span>

#include "rloracle/rules/fault.hpp"

namespace rloracle {

/// The forms of faults in which an implementation departs from the rules; by default none.
class Variation {
 public:
  Variation() = default;
  Variation(std::initializer_list<FaultForm> forms) {
    for (const FaultForm form : forms) add(form);
  }

  /// Whether it has one of these: a fault in any form, or one form, as `fault["form"]`. Asking for
  /// a fault that is absent nearly always takes one test of a bit.
  [[nodiscard, gnu::always_inline]] bool has(const auto&... any) const {
    return (((marks_ & FaultForm(any).fault->mark) != 0 && holds(any)) || ...);
  }
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] std::span<const FaultForm> forms() const { return {forms_.data(), count_}; }

  /// In place of any form that decides the same matter.
  void add(FaultForm added);
  [[nodiscard]] Variation without(const auto&... any) const {
    return except([&](FaultForm form) { return (form.is(any) || ...); });
  }

  friend bool operator==(const Variation& x, const Variation& y) {
    return std::ranges::is_permutation(x.forms(), y.forms());
  }

 private:
  /// More than the conventions of any one subject, with two faults on top.
  static constexpr std::size_t capacity = 12;

  // Out of line, so that formulas stay small enough to be inlined.
  [[nodiscard, gnu::pure, gnu::cold]] bool holds(const Fault& fault) const;
  [[nodiscard, gnu::pure, gnu::cold]] bool holds(FaultForm form) const;
  void append(FaultForm form);
  [[nodiscard]] Variation except(const auto& is_dropped) const {
    Variation rest;
    for (const FaultForm form : forms()) {
      if (!is_dropped(form)) rest.append(form);
    }
    return rest;
  }

  std::uint64_t marks_ = 0;
  std::size_t count_ = 0;
  std::array<FaultForm, capacity> forms_;
};

/// A constant, so that a formula that is called without a variation has no branches on one.
inline constexpr Variation no_variation;

}  // namespace rloracle
