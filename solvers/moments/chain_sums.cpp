#include "rloracle/moments/chain_sums.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/linear/solve.hpp"
#include "rloracle/moments/divergence.hpp"

namespace rloracle {
namespace {

using Factor = ChainSums::Factor;

/// Beyond eight for each link.
constexpr std::size_t most_coefficients = 5'000'000;

Factor factor_product(const Factor& x, const Factor& y) {
  if (x.size() > y.size()) return factor_product(y, x);
  Factor product;
  auto other = y.begin();
  for (const auto& [link, value] : x) {
    other = std::ranges::lower_bound(other, y.end(), link, {}, &Factor::value_type::first);
    if (other != y.end() && other->first == link) product.emplace_back(link, value * other->second);
  }
  return product;
}

void add_factor(ChainSums::Terms& terms, ChainSums::Sum sum, Factor more) {
  Factor& old = terms[sum];
  if (!old.empty()) {
    Factor total;
    auto next = old.begin();
    for (auto& [link, value] : more) {
      for (; next != old.end() && next->first < link; ++next) total.push_back(std::move(*next));
      if (next != old.end() && next->first == link) value += (next++)->second;
      if (value != 0) total.emplace_back(link, std::move(value));
    }
    std::move(next, old.end(), std::back_inserter(total));
    more = std::move(total);
  }
  old = std::move(more);
  if (old.empty()) terms.erase(sum);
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
  Factor factor;
  for (Index i = 0; i < stream_.links().size(); ++i) {
    Rational x = value(stream_.links()[i]);
    if (x != 0) factor.emplace_back(i, std::move(x));
  }
  return factor;
}

ChainSums::Terms ChainSums::scaled(const Factor& factor, const Terms& terms) {
  Terms result;
  for (const auto& [sum, own] : terms) add_factor(result, sum, factor_product(factor, own));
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
    if (other == one) continue;
    std::erase_if(factor, [&](const auto& x) { return stream_.links()[x.first].to == no_index; });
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
      Factor both = factor_product(left, right);
      if (i == x && j == y) {
        carry = std::move(both);
      } else if (!both.empty()) {
        add_factor(result, product(i, j), std::move(both));
      }
    }
  }
  const Sum sum = define(std::move(result), carry);
  sums_[sum].is_shared = sums_[x].is_shared && sums_[y].is_shared;
  return products_[{x, y}] = sum;
}

const ChainSums::Means& ChainSums::mean(Sum sum) {
  if (sums_[sum].means) return *sums_[sum].means;
  Means means{std::vector<Enclosure>(stream_.node_count()),
              std::vector<bool>(stream_.node_count())};
  for (const auto& [other, factor] : terms(sum)) {
    if (other == sum) continue;
    const Means* later = other == one ? nullptr : &mean(other);
    for (const auto& [i, value] : factor) {
      const Link& link = stream_.links()[i];
      const Enclosure weight = Rational(link.probability * value);
      means.values[link.from] += later == nullptr ? weight : weight * later->values[link.to];
      if (later != nullptr && later->diverges[link.to]) means.diverges[link.from] = true;
    }
  }
  for (Enclosure& value : means.values) {
    if (accuracy_.bits && value != 0) value = value.rounded_outward(*accuracy_.bits);
  }
  if (terms(sum).contains(sum)) solve(terms(sum).at(sum), means);
  return sums_[sum].means.emplace(std::move(means));
}

/// Turns each node's expected first term into the mean of the whole series.
void ChainSums::solve(const Factor& carry, Means& means) const {
  WeightedRows rows(stream_.node_count());
  for (const auto& [i, value] : carry) {
    const Link& link = stream_.links()[i];
    rows[link.from].emplace_back(link.to, link.probability * value);
  }
  std::vector<bool> pays(rows.size());
  for (Index node = 0; node < rows.size(); ++node) pays[node] = means.values[node] != 0;
  mark_divergent(rows, pays, means.diverges);

  MatrixBuilder matrix(stream_.node_count());
  for (Index node = 0; node < rows.size(); ++node) {
    if (means.diverges[node]) rows[node].clear();
    for (const auto& [next, weight] : rows[node]) matrix.add(next, weight);
    matrix.end_row();
  }
  means.values = solve_linear(std::move(matrix).build(), EnclosureVector(means.values), accuracy_)
                     .enclosures();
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
