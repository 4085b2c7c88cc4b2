#include "rloracle/moments/chain_sums.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/number_pool.hpp"
#include "rloracle/linear/solve.hpp"

namespace rloracle {
namespace {

using Factor = ChainSums::Factor;

/// Beyond eight for each link.
constexpr std::size_t most_coefficients = 5'000'000;

void add_factor(ChainSums::Terms& terms, ChainSums::Sum sum, const Factor& more) {
  Factor& total = terms[sum];
  total = total + more;
  if (total.empty()) terms.erase(sum);
}

std::size_t coefficient_count(const ChainSums::Terms& terms) {
  std::size_t count = 0;
  for (const auto& term : terms) count += term.second.size();
  return count;
}

}  // namespace

ChainSums::ChainSums(const EpisodeStream& stream, const Accuracy& accuracy)
    : stream_(stream), accuracy_(accuracy), sums_{{{}, true}} {}

Factor ChainSums::factor(const std::function<Rational(const Link&)>& value) const {
  NumberPool numbers;
  std::vector<std::pair<Index, Index>> entries;
  for (Index i = 0; i < stream_.links().size(); ++i) {
    const Rational x = value(stream_.links()[i]);
    if (!x.is_zero()) entries.emplace_back(i, numbers.intern(x));
  }
  return {stream_, {numbers.values(), std::move(entries)}};
}

ChainSums::Terms ChainSums::scaled(const Factor& factor, const Terms& terms) {
  Terms result;
  for (const auto& [sum, own] : terms) add_factor(result, sum, factor * own);
  return result;
}

ChainSums::Terms ChainSums::added(Terms terms, const Terms& more) {
  for (const auto& [sum, factor] : more) add_factor(terms, sum, factor);
  return terms;
}

ChainSums::Sum ChainSums::define(Terms terms, const Factor& carry) {
  const Sum sum = sums_.size();
  add_factor(terms, sum, carry);
  for (auto& [other, factor] : terms) {
    if (other != one && !factor.empty()) factor = factor.onward();
  }
  std::erase_if(terms, [](const auto& term) { return term.second.empty(); });
  coefficients_ += coefficient_count(terms);
  if (coefficients_ > most_coefficients + 8 * stream_.links().size()) {
    throw LimitError(fmt::format(
        "the exact moments need more than {} coefficients; give a smaller --time-limit or --n",
        most_coefficients));
  }
  sums_.push_back({std::move(terms), !in_columns_});
  if (in_columns_) of_column_.push_back(sum);
  return sum;
}

ChainSums::Sum ChainSums::product(Sum x, Sum y) {
  if (x > y) std::swap(x, y);
  if (x == one) return y;
  if (const auto known = products_.find({x, y}); known != products_.end()) return known->second;
  Terms result;
  Factor carry;
  for (const auto& [i, left] : terms(x)) {
    for (const auto& [j, right] : terms(y)) {
      Factor both = left * right;
      if (i == x && j == y) {
        carry = std::move(both);
      } else if (!both.empty()) {
        add_factor(result, product(i, j), both);
      }
    }
  }
  const Sum sum = define(std::move(result), carry);
  sums_[sum].is_shared = sums_[x].is_shared && sums_[y].is_shared;
  return products_[{x, y}] = sum;
}

const ChainSums::Means& ChainSums::mean(Sum sum) {
  if (sums_[sum].means) return *sums_[sum].means;
  Means means{EnclosureVector(stream_.node_count()), std::vector<bool>(stream_.node_count())};
  for (const auto& [other, factor] : terms(sum)) {
    if (other == sum) continue;
    if (other == one) {
      means.values = factor.means();  // it is the first term
      continue;
    }
    const Means& later = mean(other);
    means.values = apply(factor.matrix(), later.values, means.values);
    const Graph& successors = factor.matrix().pattern();
    for (Index node = 0; node < successors.size(); ++node) {
      for (const Index next : successors[node]) {
        if (later.diverges[next]) means.diverges[node] = true;
      }
    }
  }
  const auto is_long = [&](const Scale& scale) {
    return bit_length(scale.denominator) > 2 * *accuracy_.bits;
  };
  if (accuracy_.bits && std::ranges::any_of(means.values.scales(), is_long)) {
    means.values = shortened(std::move(means.values), accuracy_);
  }
  if (terms(sum).contains(sum)) solve(terms(sum).at(sum), means);
  return sums_[sum].means.emplace(std::move(means));
}

/// Turns each node's expected first term into the mean of the whole series.
void ChainSums::solve(const Factor& carry, Means& means) const {
  std::vector<bool> pays(stream_.node_count());
  for (Index node = 0; node < pays.size(); ++node)
    pays[node] = !is_exactly_zero(means.values, node);
  carry.divergence().mark(std::move(pays), means.diverges);
  if (std::ranges::count(means.diverges, true) == 0) {
    means.values = solve_linear(carry.matrix(), means.values, accuracy_);
    return;
  }
  std::vector<Index> finite(stream_.node_count());
  for (Index node = 0; node < finite.size(); ++node) {
    finite[node] = means.diverges[node] ? no_index : node;
  }
  means.values = solve_linear(carry.matrix().select(finite), means.values, accuracy_);
}

void ChainSums::begin_column() {
  in_columns_ = true;
  for (const Sum sum : std::exchange(of_column_, {})) {
    if (sums_[sum].is_shared) continue;
    coefficients_ -= coefficient_count(terms(sum));
    sums_[sum] = {};
  }
}

}  // namespace rloracle
