#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "rloracle/verify/ball.hpp"
#include "rloracle/verify/verify.hpp"

namespace rloracle::verifier {

/// Ends the verification; `verify` turns it into its result.
struct Refusal : std::exception {
  explicit Refusal(Objection found) : objection(std::move(found)) {}
  Objection objection;
};

[[noreturn]] void object(std::string entry, std::string reason);
[[noreturn]] void object_at(const Mdp& mdp, std::string_view name, Index state, std::string reason);

/// A short decimal, for a message.
[[nodiscard]] std::string roughly(const Ball& x);

/// Runs `body` on every state, in parallel. Of several objections, the first state's is thrown.
void for_each_state(const Mdp& mdp, const std::function<void(Index)>& body);

/// One stated quantity, to be compared entry by entry with what the verifier has derived.
class Claim {
 public:
  /// Objects unless the nulls are exactly at the unavailable actions. `values` may be null, for a
  /// quantity that the file does not state; there is then nothing to confirm.
  Claim(const Mdp& mdp, std::string name, const StatedValues* values, std::optional<long> digits);
  /// Each truth is first widened by `margin`, except the 0 of a state without actions.
  Claim(const Golden& golden, Quantity quantity, const Rational& margin);

  explicit operator bool() const { return values_ != nullptr; }

  /// Objects unless the entry (a state, a pair, or 0 for a scalar) contains `truth`, is as narrow
  /// as the digits promise, and has the right double.
  void confirm(Index entry, const Ball& truth) const;
  /// Objects if a stated number has not been through `confirm`.
  void require_all_confirmed() const;

 private:
  void confirm_widened(Index entry, const Ball& truth) const;
  [[noreturn]] void refuse(std::string_view part, std::size_t cell, std::string reason) const;

  const Mdp& mdp_;
  std::string name_;
  const StatedValues* values_;
  std::optional<Integer> ten_to_digits_;
  Ball margin_;
  /// By cell; threads cannot share a vector<bool>.
  mutable std::vector<char> confirmed_;
};

/// A Claim for every quantity there is, so that one without a proof cannot pass.
class Claims {
 public:
  Claims(const Golden& golden, const Rational& margin);

  [[nodiscard]] const Claim& operator[](Quantity quantity) const {
    return claims_[static_cast<std::size_t>(quantity)];
  }
  void require_all_confirmed() const;

 private:
  std::vector<Claim> claims_;
};

}  // namespace rloracle::verifier
