#include "rloracle/judge/replay/replayer.hpp"

#include "rloracle/judge/replay/bounded_table.hpp"
#include "rloracle/rules/minibatch_learner.hpp"

namespace rloracle {
namespace {

/// Open decisions are followed one by one for so many steps in all, and then covered by the bounds.
constexpr std::size_t branching_steps = 20'000;
constexpr std::size_t most_branches = 64;

/// DQN's target copy begins as its table.
BoundedTable after_steps(const LearnerSetup& setup, std::span<const Experience> steps,
                         std::vector<double> values, std::vector<double> bounds,
                         const BoundedTable::Errors& errors, Branches& branches) {
  if (setup.learner.takes_minibatches()) {
    for (std::vector<double>* numbers : {&values, &bounds}) {
      const std::vector<double> copy = *numbers;
      numbers->insert(numbers->end(), copy.begin(), copy.end());
    }
  }
  BoundedTable table(std::move(values), std::move(bounds), errors, branches);
  if (setup.learner.takes_minibatches()) {
    MinibatchLearner<BoundedTable> rules(setup, table);
    const std::size_t size = setup.minibatches.batch_size;
    for (; !steps.empty(); steps = steps.subspan(size)) rules.learn(steps.first(size));
  } else {
    TabularLearner<BoundedTable> rules(setup, table);
    for (const Experience& step : steps) rules.learn(step);
    rules.finish();
  }
  return table;
}

}  // namespace

Replayer::Replayer(const Learner& learner, const Mdp& mdp, const ReplayInput& input)
    : input_(input), steps_(input.log.experiences(learner)), first_size_(learner.first_size(mdp)) {
  for (std::size_t i = 0; i < input.initial.size(); ++i) {
    initial_digits_[table_of(i)].see(input.initial[i].value_or(0));
    final_digits_[table_of(i)].see(input.final[i].value_or(0));
  }
}

bool Replayer::initial_looks_typed() const {
  return std::ranges::all_of(initial_digits_, &PrintedDigits::all_short);
}

bool Replayer::initial_is_whole() const {
  return std::ranges::all_of(initial_digits_, &PrintedDigits::all_whole);
}

bool Replayer::final_is_whole() const {
  return std::ranges::all_of(final_digits_, &PrintedDigits::all_whole);
}

bool Replayer::final_is_half_precision() const {
  const auto fits = [](double x, int bits) {
    int exponent = 0;
    const double scaled = std::ldexp(std::frexp(x, &exponent), bits);
    return scaled == std::round(scaled);
  };
  bool fills = false;
  for (std::size_t i = 0; i < input_.final.size(); ++i) {
    const double x = input_.final[i].value_or(0);
    if (input_.final[i] == input_.initial[i]) continue;
    if (!std::isfinite(x) || !fits(x, 11)) return false;
    fills = fills || (!fits(x, 6) && x != std::round(x));
  }
  return fills;
}

Comparison Replayer::run(const LearnerSetup& setup, Branches& branches, Doubt doubt) const {
  const auto printing = [&](const PrintedDigits& digits, double size) {
    const bool to_units = doubt == Doubt::whole_numbers && digits.all_whole();
    return std::max(digits.error(size), to_units ? 0.5 : 0);
  };
  // The reference's own doubles take half of float64's allowance.
  const double roundoff = input_.precision == Precision::float32 ? 0x1p-24 : 0x1p-52;
  std::vector<double> values;
  std::vector<double> bounds;
  for (std::size_t i = 0; i < input_.initial.size(); ++i) {
    values.push_back(input_.initial[i].value_or(0));
    const double size = std::abs(values[i]);
    double error = printing(initial_digits_[table_of(i)], size);
    if (doubt == Doubt::none) error = std::min(error, printing(final_digits_[table_of(i)], size));
    bounds.push_back(error + 2 * roundoff * size);
  }
  const bool spread = (setup.learner.parts() & (part::trace | part::score)) != 0 ||
                      setup.variation.has(fault::target_not_detached);
  const BoundedTable table = after_steps(setup, steps_, std::move(values), std::move(bounds),
                                         {roundoff, input_.log.reward_error(), spread}, branches);

  Comparison result{.expected = table.values(), .share = -1, .timing = setup.timing};
  result.expected.resize(input_.initial.size());
  for (std::size_t i = 0; i < result.expected.size(); ++i) {
    if (!input_.final[i] || !input_.initial[i]) continue;
    const double size = std::abs(result.expected[i]);
    const double bound = table.bounds()[i] +
                         printing(final_digits_[table_of(i)], size + table.bounds()[i]) +
                         std::numeric_limits<double>::min();
    if (table.was_updated(i)) {
      result.widest = std::max(result.widest, std::fmin(bound, HUGE_VAL));
      if (std::isfinite(bound)) result.scale = std::max(result.scale, size);
    }
    double share = std::abs(*input_.final[i] - result.expected[i]) / bound;
    if (std::isnan(share))
      share = std::isfinite(bound) ? std::numeric_limits<double>::infinity() : 0;
    if (share <= result.share) continue;
    result.worst = i;
    result.bound = bound;
    result.share = share;
  }
  return result;
}

Comparison Replayer::compare(LearnerSetup setup, Doubt doubt) const {
  const auto rank = [](const Comparison& c) {
    return std::tuple(!c.agrees(), c.agrees() && !c.is_narrow(), c.share);
  };
  std::optional<Comparison> best;
  for (const Timing& timing : setup.timings()) {
    setup.timing = timing;
    Branches branches(std::min(branching_steps / steps_.size(), most_branches));
    do {
      Comparison comparison = run(setup, branches, doubt);
      if (comparison.agrees() && comparison.is_narrow()) return comparison;
      if (!best || rank(comparison) < rank(*best)) best = std::move(comparison);
    } while (branches.advance());
  }
  return *best;
}

std::optional<double> Replayer::fit_discount(LearnerSetup setup) const {
  constexpr double nudge = 1e-7;
  Branches none(1);
  for (int round = 0; round < 10; ++round) {
    const double discount = setup.discount;
    const Comparison here = run(setup, none, Doubt::none);
    setup.discount += nudge;
    const Comparison near = run(setup, none, Doubt::none);
    double along = 0;
    double length = 0;
    int moved = 0;
    for (std::size_t i = 0; i < here.expected.size(); ++i) {
      const double slope = (near.expected[i] - here.expected[i]) / nudge;
      if (!input_.final[i] || slope == 0) continue;
      along += slope * (*input_.final[i] - here.expected[i]);
      length += slope * slope;
      ++moved;
    }
    if (moved < 3 || !std::isfinite(along)) break;
    setup.discount = std::clamp(discount + along / length, 0.0, 1.0);
    if (std::abs(setup.discount - discount) < nudge / 100) return setup.discount;
    if (here.agrees() && here.is_narrow()) return discount;
  }
  return std::nullopt;
}

}  // namespace rloracle
