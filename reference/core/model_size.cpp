#include "rloracle/core/model_size.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"

namespace rloracle {
namespace {

/// Any doubles have a shorter common denominator.
constexpr long most_free_bits = 4096;
constexpr std::size_t most_gaps = 20'000'000;
constexpr std::size_t most_feature_entries = 10'000'000;

double pool_bits(const std::vector<Rational>& pool, double copies) {
  return long_fraction_bits(pool.size(), [&](std::size_t i) -> auto& { return pool[i]; }, copies);
}

void require_fit(double bits, std::string_view what) {
  if (bits <= most_fraction_bits) return;
  throw LimitError(
      fmt::format("over common denominators, {} would take more than 1 GiB in a model of this "
                  "size; round them to decimals of fewer digits",
                  what));
}

}  // namespace

long longest_denominator(const std::vector<Rational>& numbers) {
  long bits = 0;
  for (const Rational& x : numbers) bits = std::max(bits, bit_length(mpq_denref(raw(x))));
  return bits;
}

double long_fraction_bits(std::size_t count,
                          const std::function<const Rational&(std::size_t)>& number,
                          double copies) {
  Integer common = 1;
  long magnitude = 0;
  double bits = 0;
  for (std::size_t i = 0; i < count && bits <= most_fraction_bits; ++i) {
    const Rational& x = number(i);
    const mpz_srcptr below = mpq_denref(raw(x));
    if (mpz_divisible_p(raw(common), below) == 0) mpz_lcm(raw(common), raw(common), below);
    magnitude = std::max(magnitude, magnitude_bits(x));
    const long length = bit_length(common) + magnitude;
    if (length > most_free_bits) bits = static_cast<double>(length) * double(count) * copies;
  }
  return bits;
}

void require_short_fractions(const Mdp& mdp) {
  const std::vector<Rational>& rewards = mdp.rewards().values();
  // Each pair's mean reward is as long as they are.
  require_fit(pool_bits(rewards, 1 + double(mdp.pair_count()) / double(rewards.size())),
              "the rewards");
  // With so many copies, the count stops at the first sign of a long denominator.
  if (pool_bits(mdp.probabilities().values(), most_fraction_bits) == 0) return;
  double bits = 0;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const std::span<const Outcome> outcomes = mdp.outcomes(pair);
    bits += long_fraction_bits(
        outcomes.size(), [&](std::size_t i) -> auto& { return mdp.probability(outcomes[i]); });
    require_fit(bits, "the probabilities");
  }
}

void require_short_fractions(const Mdp& mdp, const Question& question) {
  const long bits = bit_length(mpq_denref(raw(question.discount))) +
                    (question.policy ? longest_denominator(question.policy->pool().values()) : 0) +
                    (question.start ? longest_denominator(*question.start) : 0);
  if (bits <= most_free_bits) return;
  require_fit(double(bits) * double(mdp.outcome_count()), "the discount, the policy and the start");
}

void require_few_gaps(const Mdp& mdp) {
  const std::size_t gaps = std::size_t{mdp.state_count()} * mdp.actions().size() - mdp.pair_count();
  if (gaps <= most_gaps) return;
  throw LimitError(
      fmt::format("a table of {} states by {} actions would have {} empty cells, and the limit is "
                  "{}; name the actions alike in all states, as 0, 1, 2",
                  mdp.state_count(), mdp.actions().size(), gaps, most_gaps));
}

void require_few_features(std::size_t rows, std::size_t features) {
  if (rows * features <= most_feature_entries) return;
  throw LimitError(fmt::format("{} rows of {} features are past the limit of {} entries; use fewer",
                               rows, features, most_feature_entries));
}

}  // namespace rloracle
