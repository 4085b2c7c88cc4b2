#include <algorithm>

#include "rloracle/claims/claims.hpp"
#include "rloracle/claims/truth.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/io/input_file.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle {
namespace {

/// Calls `attempt` with rising effort until it returns true. The first effort is the same for all
/// figures of usual length, so that they share their solutions.
template <class Attempt>
void try_harder(long places, const Attempt& attempt) {
  constexpr long spare_digits = 10;
  const long digits = default_digits * (1 + (std::max(places, 0L) + spare_digits) / default_digits);
  if (attempt(Effort{Effort::digits_only, digits})) return;
  try {
    if (attempt(Effort{Effort::exact_if_modest, digits + default_digits})) return;
    attempt(Effort{Effort::exact, digits + 10 * default_digits});
  } catch (const LimitError&) {  // NOLINT(bugprone-empty-catch): the last attempt's finding stands
  }
}

ClaimFinding check_action(const Claim& claim, Workbench& bench) {
  ClaimFinding finding;
  try_harder(0, [&](const Effort& effort) {
    const OptimalActions optimal = optimal_actions_of(claim, effort, bench);
    const Labels& names = bench.model(claim).mdp.actions();
    finding.actions.clear();
    for (const Index action : optimal.candidates) finding.actions.push_back(names[action]);
    if (std::ranges::count(optimal.candidates, claimed_label(names, claim.printed, "action")) ==
        0) {
      finding.verdict = ClaimVerdict::wrong;
    } else if (optimal.proven) {
      finding.verdict = ClaimVerdict::exact;
    }
    return finding.verdict != ClaimVerdict::undecided;
  });
  return finding;
}

ClaimFinding check_figure(const Claim& claim, Workbench& bench) {
  const PrintedFigure figure(claim.printed);
  ClaimFinding finding{.places = figure.places()};
  bool depends_on_ties = false;
  try_harder(figure.places(), [&](const Effort& effort) {
    const ClaimTruth truth = truth_of(claim, effort, bench);
    depends_on_ties = truth.depends_on_ties;
    finding.truth = truth.value;
    finding.verdict = figure.verdict(truth.value);
    if (finding.verdict != ClaimVerdict::undecided) return true;
    if (!figure.is_rounding_of(truth.value)) return false;
    // Whether it is also exact is not worth a long wait.
    finding.verdict = ClaimVerdict::rounded;
    return effort.kind != Effort::digits_only;
  });
  if (depends_on_ties && finding.verdict == ClaimVerdict::wrong) {
    finding.verdict = ClaimVerdict::undecided;
    bench.note(claim,
               "optimal actions tie, and another optimal policy may give the printed figure; "
               "name the policy that the source means");
  }
  return finding;
}

}  // namespace

std::vector<ClaimFinding> check_claims(std::span<const Claim> claims, Notices& notices) {
  Workbench bench(notices);
  std::vector<ClaimFinding> findings;
  for (const Claim& claim : claims) {
    report_progress("checking claims", double(findings.size()), double(claims.size()));
    try {
      findings.push_back(is_about_action(claim) ? check_action(claim, bench)
                                                : check_figure(claim, bench));
    } catch (const Error& error) {
      fail_at(claim.file, claim.line, error.what());
    }
  }
  return findings;
}

}  // namespace rloracle
