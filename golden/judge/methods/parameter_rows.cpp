#include "rloracle/judge/methods/parameter_rows.hpp"

#include <algorithm>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/judge/estimators/episode_estimators.hpp"
#include "rloracle/moments/episode_moments.hpp"

namespace rloracle {
namespace {

constexpr std::size_t most_scores = 2'000'000;

void require_scored(const Estimator& estimator) {
  if ((estimator.parts & part::score) == 0) {
    throw InputError(fmt::format(
        "in parameters, the estimator is reinforce or actor-critic, not {}", estimator.name));
  }
}

Scores scores_by_parameter(const Experiment& experiment, const LogitFeatures& features) {
  const std::size_t pairs = features.by_pair.size();
  if (features.parameters * pairs > most_scores) {
    throw LimitError(
        fmt::format("keep parameters times state-action pairs within {}", most_scores));
  }
  const LogitFeatures sparse = features.scores(*experiment.mdp, experiment.policy);
  Scores scores(features.parameters, std::vector<Rational>(pairs));
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    for (const auto& [parameter, x] : sparse.by_pair[pair]) scores[parameter][pair] = x;
  }
  return scores;
}

/// A bound on the terms of a score, a feature and its mean.
double largest_gain(const LogitFeatures& features) {
  Rational largest;
  for (const LogitFeatures::Row& row : features.by_pair) {
    for (const auto& entry : row) largest = std::max<Rational>(largest, abs(entry.second));
  }
  return to_double(largest) * 2;
}

}  // namespace

RowClaim parameter_claim(const Estimator& estimator, const Experiment& experiment,
                         const LogitFeatures& features) {
  require_scored(estimator);
  const Scores scores = scores_by_parameter(experiment, features);
  const auto columns = [&](const Experiment& form) {
    return hypotheses_of(
        solved_moments(episode_rule_of(estimator), form, beyond_doubles(form), scores));
  };
  RowClaim claim{
      .estimator = std::string(estimator.name),
      .expected = columns(experiment),
      .arithmetic = {estimator.roundings(experiment), estimator.cancelling_terms(experiment),
                     to_double(input_size(experiment)) * largest_gain(features)},
      .takes_baseline = estimator.table == TableUse::baseline};
  std::vector<Experiment> forms;
  for (const Fault* fault : faults_of(estimator.parts)) {
    for (Experiment& form : with_fault(experiment, *fault)) {
      claim.forms.push_back({fault, {}, to_double(form.discount), form.variation});
      forms.push_back(std::move(form));
    }
  }
  parallel_for(forms.size(), 1, [&](std::size_t k, std::size_t) {
    try {
      claim.forms[k].columns = columns(forms[k]);
    } catch (const Error&) {
      claim.forms[k].columns.clear();  // its moments are out of reach
    }
  });
  return claim;
}

Sampler parameter_sampler(const Estimator& estimator, const Experiment& experiment,
                          const LogitFeatures& features) {
  require_scored(estimator);
  struct Term {
    std::size_t pair;
    Index parameter;
    double x;
  };
  std::vector<Term> terms;
  for (std::size_t pair = 0; pair < features.by_pair.size(); ++pair) {
    for (const auto& [parameter, x] : features.by_pair[pair]) {
      terms.push_back({pair, parameter, to_double(x)});
    }
  }
  return [terms, in_logits = estimator.sampler(experiment),
          by_logit = std::vector<double>(features.by_pair.size())](RandomStream& random,
                                                                   std::span<double> row) mutable {
    in_logits(random, by_logit);
    std::ranges::fill(row, 0.0);
    for (const Term& term : terms) row[term.parameter] += term.x * by_logit[term.pair];
  };
}

}  // namespace rloracle
