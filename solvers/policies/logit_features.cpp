#include "rloracle/policies/logit_features.hpp"

#include <map>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/formula.hpp"

namespace rloracle {
namespace {

LogitFeatures::Row nonzero_entries(std::span<const Rational> row, std::size_t first) {
  LogitFeatures::Row entries;
  for (std::size_t k = 0; k < row.size(); ++k) {
    if (!row[k].is_zero()) entries.emplace_back(first + k, row[k]);
  }
  return entries;
}

void require_table(std::span<const std::vector<Rational>> rows, std::size_t count,
                   std::string_view each) {
  if (rows.size() != count) {
    throw InputError(fmt::format("the features have {} rows; give one for each {}, {} in all",
                                 rows.size(), each, count));
  }
  for (const auto& row : rows) {
    if (row.size() != rows[0].size()) throw InputError("the features' rows differ in length");
  }
}

}  // namespace

LogitFeatures LogitFeatures::tabular(const Mdp& mdp) {
  LogitFeatures result{mdp.pair_count()};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) result.by_pair.push_back({{pair, 1}});
  return result;
}

LogitFeatures LogitFeatures::linear_layer(const Mdp& mdp,
                                          std::span<const std::vector<Rational>> features) {
  require_table(features, mdp.state_count(), "state");
  const std::size_t width = features[0].size();
  LogitFeatures result{static_cast<Index>(width * mdp.actions().size())};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    result.by_pair.push_back(
        nonzero_entries(features[mdp.state_of(pair)], width * mdp.action_of(pair)));
  }
  return result;
}

LogitFeatures LogitFeatures::of_rows(const Mdp& mdp, std::span<const std::vector<Rational>> rows) {
  const std::size_t actions = mdp.actions().size();
  require_table(rows, mdp.state_count() * actions, "state and action");
  LogitFeatures result{static_cast<Index>(rows[0].size())};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    result.by_pair.push_back(
        nonzero_entries(rows[mdp.state_of(pair) * actions + mdp.action_of(pair)], 0));
  }
  return result;
}

std::vector<Rational> LogitFeatures::logits(std::span<const Rational> weights) const {
  std::vector<Rational> result(by_pair.size());
  for (std::size_t pair = 0; pair < by_pair.size(); ++pair) {
    for (const auto& [parameter, x] : by_pair[pair]) result[pair] += x * weights[parameter];
  }
  return result;
}

LogitFeatures LogitFeatures::scores(const Mdp& mdp, const Policy& policy) const {
  LogitFeatures result{parameters};
  for (Index state = 0; state < mdp.state_count(); ++state) {
    std::map<Index, Rational> minus_mean;
    for (const Index pair : mdp.pairs(state)) {
      for (const auto& [parameter, x] : by_pair[pair]) minus_mean[parameter] -= policy[pair] * x;
    }
    for (const Index pair : mdp.pairs(state)) {
      std::map<Index, Rational> score = minus_mean;
      for (const auto& [parameter, x] : by_pair[pair]) score[parameter] += x;
      std::erase_if(score, [](const auto& entry) { return entry.second.is_zero(); });
      result.by_pair.emplace_back(score.begin(), score.end());
    }
  }
  return result;
}

Policy shifted_policy(const Mdp& mdp, const Policy& base, std::span<const Real> shifts) {
  std::vector<Real> shares(mdp.pair_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.is_terminal(state)) continue;
    const Index first = mdp.pairs(state).front();
    const std::vector<Real> factors = softmax(shifts.subspan(first, mdp.pairs(state).size()));
    Real total;
    for (const Index pair : mdp.pairs(state)) {
      shares[pair] = base.pool().real(base.pool_index(pair)) * factors[pair - first];
      total = total + shares[pair];
    }
    for (const Index pair : mdp.pairs(state)) shares[pair] = shares[pair] / total;
  }
  return Policy::of_reals(mdp, shares);
}

}  // namespace rloracle
