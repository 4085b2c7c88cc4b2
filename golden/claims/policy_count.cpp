#include "rloracle/claims/policy_count.hpp"

#include <algorithm>

#include "rloracle/core/errors.hpp"
#include "rloracle/iterative/iterate.hpp"
#include "rloracle/linear/words.hpp"

namespace rloracle {
namespace {

/// The model in fixed point. Probabilities and the discount count 2^-50; rewards and values count
/// a unit so chosen that every policy's values are within 2^49.
class WordModel {
 public:
  WordModel(const Mdp& mdp, const Rational& discount)
      : mdp_(mdp), discount_(scaled(discount)), values_(mdp.state_count()) {
    for (const Rational& p : mdp.probabilities().values()) probabilities_.push_back(scaled(p));
    const Rational largest = EnclosureVector(mdp.rewards().values()).magnitude();
    const Rational factor = largest == 0 ? largest : (1 - discount) / (2 * largest);
    for (const Rational& r : mdp.rewards().values()) rewards_.push_back(scaled(r * factor));
    // Cutting costs a unit for each probability, and one each for the reward, the discount and the
    // two shifts. The last unit covers the fractions that stand in for formulas.
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      backup_error_ = std::max<Word>(backup_error_, std::ssize(mdp.outcomes(pair)) + 5);
    }
    steps_ = static_cast<Word>(round_up(1 / (1 - discount)));
  }

  [[nodiscard]] Word backup(Index pair) const {
    DoubleWord sum = 0;
    for (const Outcome& outcome : mdp_.outcomes(pair)) {
      const Word next = outcome.terminated ? 0 : values_[outcome.next_state];
      const auto later = static_cast<Word>(DoubleWord{discount_} * next >> bits);
      sum += DoubleWord{probabilities_[outcome.probability]} * (rewards_[outcome.reward] + later);
    }
    return static_cast<Word>(sum >> bits);
  }

  /// Sweeps the policy that takes these pairs. Returns how far a backup can then be from its q.
  /// After a sweep in place with changes up to c, no residual exceeds c and one backup's error.
  Word evaluate(std::span<const Index> chosen) {
    constexpr Word small_change = 1 << 14;
    Word change = small_change;
    for (Word sweep = 0; sweep < 40 * steps_ && change >= small_change; ++sweep) {
      change = 0;
      for (const Index pair : chosen) {
        const Word value = backup(pair);
        change =
            std::max(change, std::abs(value - std::exchange(values_[mdp_.state_of(pair)], value)));
      }
    }
    return (change + backup_error_) * steps_ + backup_error_;
  }

 private:
  static constexpr int bits = 50;

  static Word scaled(const Rational& x) {
    return static_cast<Word>((numerator(x) << bits) / denominator(x));
  }

  const Mdp& mdp_;
  Word discount_;
  Word backup_error_ = 0;
  Word steps_;
  std::vector<Word> probabilities_;
  std::vector<Word> rewards_;
  std::vector<Word> values_;
};

}  // namespace

std::optional<long> policy_count_in_words(const Mdp& mdp, const Rational& discount,
                                          const Policy& first) {
  if (discount > fraction(99, 100)) return std::nullopt;
  std::vector<Index> chosen;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (!first.takes(pair)) continue;
    if (!chosen.empty() && mdp.state_of(chosen.back()) == mdp.state_of(pair)) return std::nullopt;
    chosen.push_back(pair);
  }
  WordModel model(mdp, discount);
  for (long count = 1;; ++count) {
    const Word error = model.evaluate(chosen);
    bool changed = false;
    for (Index& pair : chosen) {
      std::vector<std::pair<Word, Index>> ranking;
      for (const Index other : mdp.pairs(mdp.state_of(pair))) {
        ranking.emplace_back(model.backup(other), other);
      }
      std::ranges::sort(ranking, std::greater{});
      if (ranking.size() > 1 && ranking[0].first - ranking[1].first <= 2 * error)
        return std::nullopt;
      changed = changed || pair != ranking[0].second;
      pair = ranking[0].second;
    }
    if (!changed) return count;
  }
}

long policy_count(const Mdp& mdp, const Rational& discount, const Policy& first) {
  if (const auto count = policy_count_in_words(mdp, discount, first)) return *count;
  const IterationResult result = iterate_policies(mdp, {.discount = discount, .policy = first}, {});
  if (result.status != IterationStatus::converged) {
    throw DomainError("policy iteration from that policy does not reach an optimal one");
  }
  return 1 + std::ssize(result.changes);
}

}  // namespace rloracle
