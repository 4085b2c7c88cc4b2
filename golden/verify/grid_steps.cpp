// A row's weights add up to at most 1, so its radius is at most the largest that it reads, and a
// unit more for each rounding. A maximum is off by no more than the rows that may attain it.

#include "rloracle/verify/grid_steps.hpp"

#include <algorithm>

#include "rloracle/verify/claims.hpp"

namespace rloracle::verifier {
namespace {

/// Shares from 0 to 1 over their common denominator, whose length must leave them in a word.
struct WholeShares {
  static constexpr long most_bits = 64;

  explicit WholeShares(const std::vector<Rational>& shares) {
    for (const Rational& share : shares) {
      if (bit_length(whole) <= most_bits) whole = lcm(whole, denominator(share));
    }
    if (bit_length(whole) > most_bits) return;
    for (const Rational& share : shares) {
      parts.push_back(static_cast<std::uint64_t>(numerator(share * whole)));
    }
  }

  Integer whole = 1;
  std::vector<std::uint64_t> parts;
};

}  // namespace

std::optional<GridSteps> GridSteps::of(const Mdp& mdp, const Question& question,
                                       const std::optional<Integer>& given_grid) {
  const std::optional<Policy>& policy = question.policy;
  const WholeShares discount({question.discount});
  const WholeShares chances(mdp.probabilities().values());
  const WholeShares choices(policy ? policy->pool().values() : std::vector<Rational>{1});
  const Integer whole = discount.whole * chances.whole * choices.whole;
  if (bit_length(whole) > WholeShares::most_bits) return std::nullopt;
  Integer grid = given_grid.value_or(1);
  if (!given_grid) {
    constexpr long most_exact_bits = 1 << 13;
    const long step_bits = bit_length(Integer(whole - 1));
    if (step_bits * Integer(question.horizon.value()) > most_exact_bits) return std::nullopt;
    for (const Rational& reward : mdp.rewards().values()) {
      grid = lcm(grid, denominator(reward));
      if (bit_length(grid) > most_exact_bits) return std::nullopt;
    }
  }
  std::vector<Integer> pays;
  std::vector<bool> is_rounded;
  for (const Rational& reward : mdp.rewards().values()) {
    const Rational units = reward * grid;
    pays.push_back(round_down(units) * discount.whole);
    is_rounded.push_back(denominator(units) != 1);
  }

  GridSteps steps(mdp, grid);
  if (!given_grid) steps.refinement_ = 1;
  steps.denominator_ = static_cast<std::uint64_t>(whole);
  std::vector<Row>& rows = steps.rows_;
  std::vector<Term>& terms = steps.terms_;
  std::vector<std::size_t> latest_term(mdp.state_count());  // one past it, by next state
  std::size_t first_term = 0;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    for (const Index pair : mdp.pairs(state)) {
      if (policy && !policy->takes(pair)) continue;
      if (!policy || rows.size() == steps.first_row_.back()) {
        rows.emplace_back();
        first_term = terms.size();
      }
      const std::uint64_t choice = choices.parts[policy ? policy->pool_index(pair) : 0];
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        const std::uint64_t weight = choice * chances.parts[outcome.probability];
        mpz_addmul_ui(raw(rows.back().pay), raw(pays[outcome.reward]), weight);
        rows.back().pay_is_rounded = rows.back().pay_is_rounded || is_rounded[outcome.reward];
        if (outcome.terminated) continue;
        std::size_t& latest = latest_term[outcome.next_state];
        if (latest <= first_term) {
          terms.push_back({outcome.next_state, 0});
          latest = terms.size();
        }
        terms[latest - 1].weight += weight * discount.parts[0];
      }
      rows.back().end_term = terms.size();
    }
    steps.first_row_.push_back(rows.size());
  }
  return steps;
}

std::uint64_t GridSteps::sum_row(std::size_t row, const Balls& later, Integer& sum) const {
  if (refinement_) {
    mpz_mul(raw(sum), raw(rows_[row].pay), raw(*refinement_));
  } else {
    sum = rows_[row].pay;
  }
  std::uint64_t radius = 0;
  for (std::size_t k = row == 0 ? 0 : rows_[row - 1].end_term; k < rows_[row].end_term; ++k) {
    const Ball& next = later[terms_[k].next_state];
    mpz_addmul_ui(raw(sum), raw(next.middle), terms_[k].weight);
    if (terms_[k].weight != 0)
      radius = std::max<std::uint64_t>(radius, mpz_get_ui(raw(next.radius)));
  }
  return radius + (rows_[row].pay_is_rounded ? 1 : 0);
}

void GridSteps::step_back(const Balls& later, Balls& v) {
  v.resize(later.size());
  if (refinement_) grid_ *= denominator_;
  for_each_state(*mdp_, [&](Index state) {
    if (mdp_->is_terminal(state)) return;
    thread_local Integer other;
    Ball& best = v[state];
    std::uint64_t radius = sum_row(first_row_[state], later, best.middle);
    for (std::size_t row = first_row_[state] + 1; row < first_row_[state + 1]; ++row) {
      std::uint64_t other_radius = sum_row(row, later, other);
      if (other > best.middle) {
        other.swap(best.middle);
        std::swap(other_radius, radius);
      }
      if (other_radius <= radius) continue;
      // The lesser row counts only if its upper end passes that of the greater.
      if (other + Integer(other_radius - radius) * denominator_ > best.middle)
        radius = other_radius;
    }
    const bool has_rest =
        !refinement_ && mpz_fdiv_q_ui(raw(best.middle), raw(best.middle), denominator_) != 0;
    best.radius = radius + (has_rest ? 1 : 0);
    if (best.denominator != grid_) best.denominator = grid_;
  });
  if (refinement_) *refinement_ *= denominator_;
}

}  // namespace rloracle::verifier
