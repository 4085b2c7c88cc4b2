#include "rloracle/statistics/frequency_test.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <boost/math/special_functions/beta.hpp>

namespace rloracle {
namespace {

double log_likelihood(double chance, double hits, double misses) {
  return (hits > 0 ? hits * std::log(chance) : 0) + (misses > 0 ? misses * std::log1p(-chance) : 0);
}

double log_mixture_ratio(double chance, double hits, double misses) {
  return log_gamma(hits + 0.5) + log_gamma(misses + 0.5) - log_gamma(hits + misses + 1) -
         std::log(std::numbers::pi) - log_likelihood(chance, hits, misses);
}

/// ln M is convex in the chance and least at the observed share, so the two nearest chances decide.
bool excludes_beyond(double chance, double tolerance, double beta, double hits, double misses) {
  if (!(std::abs(hits / (hits + misses) - chance) < tolerance)) return false;
  return std::ranges::all_of(std::array{chance - tolerance, chance + tolerance}, [&](double edge) {
    return edge < 0 || edge > 1 || log_mixture_ratio(edge, hits, misses) >= -std::log(beta);
  });
}

}  // namespace

double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double log_evidence_against(double chance, const Frequency& seen) {
  return log_mixture_ratio(chance, static_cast<double>(seen.hits),
                           static_cast<double>(seen.trials - seen.hits));
}

bool shows_within(double chance, double tolerance, double beta, const Frequency& seen) {
  return excludes_beyond(chance, tolerance, beta, static_cast<double>(seen.hits),
                         static_cast<double>(seen.trials - seen.hits));
}

double trials_to_show_within(double chance, double tolerance, double beta) {
  // Chance moves the observed share towards one edge; a quarter of the way is allowed for.
  double trials = 1;
  while (trials < 1e18 &&
         !excludes_beyond(chance, 0.75 * tolerance, beta, trials * chance, trials * (1 - chance))) {
    trials = std::ceil(trials * 1.1);
  }
  return trials;
}

double binomial_tail(double chance, const Frequency& seen) {
  if (seen.hits == 0) return 1;
  return boost::math::ibeta(static_cast<double>(seen.hits),
                            static_cast<double>(seen.trials - seen.hits + 1), chance);
}

}  // namespace rloracle
