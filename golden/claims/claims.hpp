#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rloracle/claims/figure.hpp"
#include "rloracle/core/model.hpp"

// docs/checking-a-book.md defines the columns, the quantities and the verdicts.
namespace rloracle {

/// "This source prints this figure for this quantity": one row of a claims table. What does not
/// apply is empty.
struct Claim {
  std::string source;
  /// A case or a file. A claim has either this or `update`.
  std::string model;
  std::string update;
  std::string policy;
  std::optional<Rational> discount;
  std::string start;
  std::string quantity;
  std::string state;
  std::string action;
  /// Further settings, as in "sweeps=3 in-place".
  std::string given;
  std::string printed;

  /// Where the claim stands, for messages.
  std::string file = "the claims";
  std::size_t line = 0;
  /// Where the files that it names are looked for first. Without it, `model` can only be a case.
  std::optional<std::string> folder = "";
};

/// Whether what is printed names an action, and not a number.
[[nodiscard]] bool is_about_action(const Claim& claim);

struct ClaimFinding {
  ClaimVerdict verdict = ClaimVerdict::undecided;
  /// The true figure, unless the claim is about an action.
  std::optional<Enclosure> truth;
  /// The decimal places that were printed.
  long places = 0;
  /// For a claim about an action, those that could not be excluded as optimal.
  std::vector<std::string> actions;
};

[[nodiscard]] std::vector<Claim> read_claims(const std::string& path, Notices& notices);

/// The figures that books, courses and libraries print for the catalogue's cases.
[[nodiscard]] std::vector<Claim> built_in_claims();

/// One finding for each claim. Each model is loaded once and each question solved once, and again
/// with more digits only where the verdict needs them. Throws InputError, with the claim's place,
/// if a claim is ill-formed or its quantity does not exist.
[[nodiscard]] std::vector<ClaimFinding> check_claims(std::span<const Claim> claims,
                                                     Notices& notices);

}  // namespace rloracle
