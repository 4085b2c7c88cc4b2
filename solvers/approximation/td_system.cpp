#include "rloracle/approximation/td_system.hpp"

#include <fmt/format.h>

#include "rloracle/core/parallel.hpp"
#include "rloracle/linear/solve.hpp"
#include "rloracle/values/closed_classes.hpp"
#include "rloracle/values/episodes.hpp"
#include "rloracle/values/evaluation.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle::approximation {
namespace {

SparseMatrix feature_matrix(const Mdp& mdp, const Matrix<Rational>& features) {
  const auto width = static_cast<Index>(features[0].size());
  MatrixBuilder rows(width);
  for (Index state = 0; state < mdp.state_count(); ++state) {
    for (Index j = 0; j < width && !mdp.is_terminal(state); ++j) {
      if (!features[state][j].is_zero()) rows.add(j, features[state][j]);
    }
    rows.end_row();
  }
  return std::move(rows).build();
}

/// Exactly 0 in the other states.
EnclosureVector kept_in(const std::vector<bool>& states, const EnclosureVector& x) {
  std::vector<Index> kept(states.size(), no_index);
  for (const Index state : marked_indices(states)) kept[state] = state;
  return gather(x, kept);
}

void require_coverage(const Mdp& mdp, const LinearQuestion& question,
                      const std::vector<bool>& visited) {
  if (!question.behaviour) return;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (!visited[mdp.state_of(pair)] || !question.policy.takes(pair)) continue;
    if (question.behaviour->takes(pair)) continue;
    throw DomainError(
        fmt::format("the behaviour never takes {}, which the policy does, so no ratio can correct "
                    "for it; give a behaviour that does",
                    mdp.describe_pair(pair)));
  }
}

}  // namespace

TdProblem::TdProblem(const Mdp& mdp, const LinearQuestion& question)
    : mdp_(mdp),
      question_(question),
      features_(feature_matrix(mdp, question.features)),
      by_feature_(features_.transposed()),
      transitions_(state_transitions(mdp, question.policy, question.discount)),
      weighted_(weighted_states()),
      entering_(weighted_) {
  for (const Vector<Rational>& unit : identity<Rational>(features_.column_count())) {
    columns_.push_back(apply(features_, over_one_denominator(unit)));
  }
  mark_reachable(transitions_.pattern(), entering_);
  require_coverage(mdp, question, question.lambda == 0 ? weighted_ : entering_);
  if (question.discount * question.lambda == 1) {
    const std::vector<bool> recurrent = ChainStructure(mdp, question.policy).recurrent;
    for (const Index state : marked_indices(entering_)) {
      if (!recurrent[state]) continue;
      throw DomainError(
          fmt::format("the traces grow without bound, since the policy never ends an episode from "
                      "state {}; use a discount or a lambda below 1",
                      quoted_text(mdp.states()[state])));
    }
  }
  weighted_span_ = span_in(weighted_);
  entering_span_ = entering_ == weighted_ ? weighted_span_ : span_in(entering_);
}

std::vector<bool> TdProblem::weighted_states() const {
  std::vector<bool> weighted(mdp_.state_count());
  for (Index state = 0; state < weighted.size(); ++state) {
    const bool left_out = question_.weighting ? (*question_.weighting)[state] == 0
                                              : question_.start && (*question_.start)[state] == 0;
    weighted[state] = !left_out && !mdp_.is_terminal(state);
  }
  if (question_.weighting) return weighted;
  // A run that reaches a closed class spends all but a vanishing share of its steps there.
  const ChainStructure chain(mdp_, behaviour());
  mark_reachable(chain.successors, weighted);
  std::vector<bool> lasting = weighted;
  for (Index state = 0; state < weighted.size(); ++state) {
    lasting[state] = weighted[state] && chain.recurrent[state];
  }
  return marked_indices(lasting).empty() ? weighted : lasting;
}

/// The rows of X span what those of X'X do.
Echelon<Rational> TdProblem::span_in(const std::vector<bool>& states) const {
  Matrix<Rational> gram(columns_.size());
  parallel_for(gram.size(), 1, [&](std::size_t j, std::size_t) {
    gram[j] = apply(by_feature_, kept_in(states, columns_[j])).midpoints();
  });
  try {
    // Full rank is the usual case, and balls prove it without long fractions.
    const auto pivots = echelon(Arithmetic<ScaledBall>{256}(gram)).pivots;
    if (pivots.size() == gram.size()) return {identity<Rational>(gram.size()), pivots};
  } catch (const Undecided&) {  // NOLINT(bugprone-empty-catch): fractions decide
  }
  return echelon(gram);
}

EnclosureVector TdProblem::estimates(const Vector<Enclosure>& weights) const {
  return apply(features_, EnclosureVector(weights));
}

TdSystem TdProblem::system(const Accuracy& accuracy) const {
  TdSystem system;
  system.weighted = weighted_;
  system.v = state_values(mdp_, question_.policy, question_.discount, accuracy);
  if (question_.weighting) {
    std::vector<Rational> shares = *question_.weighting;
    Rational total;
    for (const Index state : marked_indices(weighted_)) total += shares[state];
    for (Rational& share : shares) share /= total;
    system.weighting = over_one_denominator(shares);
  } else {
    system.weighting = stationary_distribution(mdp_, behaviour(), question_.start, accuracy).shares;
  }
  system.weighting = kept_in(weighted_, system.weighting);

  const Rational decay = question_.discount * question_.lambda;
  const SparseMatrix onward = state_transitions(mdp_, question_.policy, decay);
  const auto weighed = [&](const EnclosureVector& x) {
    return apply(by_feature_, system.weighting * x).enclosures();
  };
  const auto traced = [&](const EnclosureVector& x) {
    return weighed(decay == 0 ? x : solve_linear(onward, kept_in(entering_, x), accuracy));
  };
  Matrix<Enclosure> a_columns(columns_.size());
  Matrix<Enclosure> gram(columns_.size());
  parallel_for(columns_.size(), 1, [&](std::size_t j, std::size_t) {
    a_columns[j] = traced(columns_[j] - apply(transitions_, columns_[j]));
    gram[j] = weighed(columns_[j]);
  });
  system.td = {transposed(a_columns), traced(state_rewards(mdp_, question_.policy)),
               entering_span_};
  system.least_squares = {std::move(gram), weighed(system.v), weighted_span_};
  return system;
}

}  // namespace rloracle::approximation
