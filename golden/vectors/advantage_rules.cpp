// Advantages that compare the samples of a batch or a group.

#include <limits>

#include "rloracle/rules/baselines.hpp"
#include "rloracle/rules/episode_rules.hpp"
#include "rloracle/vectors/rule.hpp"

namespace rloracle::fault {
constexpr Fault token_mask_ignored{.name = "token-mask-ignored",
                                   .remedy = "Give masked tokens an advantage of 0."};
constexpr Fault population_deviation{.name = "population-deviation",
                                     .convention = true,
                                     .remedy = "Divide the squared deviations by n - 1."};
constexpr Fault epsilon_placement{.name = "epsilon-placement",
                                  .convention = true,
                                  .remedy = "Add epsilon to the deviation.",
                                  .forms = {{"floor"}, {"under-root"}}};
constexpr Fault no_deviation{
    .name = "no-deviation", .convention = true, .remedy = "Divide by the deviation."};
constexpr Fault lone_sample_unchanged{
    .name = "lone-sample-unchanged", .convention = true, .remedy = "Return 0 for a batch of one."};
}  // namespace rloracle::fault

namespace rloracle::vectors {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Each x over the deviation of the samples, which epsilon keeps from 0.
Numbers over_deviation(const Call& call, const Numbers& samples, const Number& epsilon, Numbers x) {
  const std::size_t freedom = samples.size() - (call.has(fault::population_deviation) ? 0 : 1);
  const auto squares = squared_deviations<Number>(samples);
  if (squares.exact() && squares.value() == 0) return Numbers(samples.size());
  const Number variance = squares / static_cast<double>(freedom);
  const Number divisor = call.has(fault::epsilon_placement["floor"]) ? max(sqrt(variance), epsilon)
                         : call.has(fault::epsilon_placement["under-root"])
                             ? sqrt(variance + epsilon)
                             : sqrt(variance) + epsilon;
  for (Number& entry : x) entry = entry / divisor;
  return x;
}

Numbers centred(const Call& call, const Numbers& samples, bool includes_own) {
  if (samples.size() == 1) {
    if (call.has(fault::one_sample_batch["nan"])) return {not_a_number};
    if (call.has(fault::one_sample_batch["other-baseline"])) includes_own = !includes_own;
  }
  const Number total = total_of(samples);
  return tabulated(samples.size(), [&](std::size_t i) {
    return group_advantage(samples[i], total, samples.size(), includes_own);
  });
}

Numbers standardised(const Call& call, const Numbers& samples) {
  // A lone sample is given a mean of 0 and a deviation of 1.
  if (samples.size() == 1 && call.form(fault::one_sample_batch) == 3) {
    return {samples[0] / (1 + call.number("epsilon"))};
  }
  Numbers x = centred(call, samples, true);
  if (samples.size() == 1 || call.has(fault::no_deviation)) return x;
  return over_deviation(call, samples, call.number("epsilon"), x);
}

Outputs compute_normalised(const Call& call) {
  const Numbers advantages = call.numbers("advantages");
  if (advantages.size() == 1 && call.has(fault::lone_sample_unchanged)) return {advantages};
  if (advantages.size() == 1 && call.has(fault::one_sample_batch)) return {{not_a_number}};
  constexpr std::array directions = {Along::everything, Along::columns, Along::rows};
  const Along along = directions.at(call.form(fault::reduced_over_wrong_axis));
  return {by_lane(lanes_of(call.length('t'), call.length('b'), along), [&](const auto& lane) {
    // Along a wrong axis of length 1, libraries give 0 or NaN.
    if (lane.size() == 1 && advantages.size() > 1) return Numbers{Number(1) / 0};
    return standardised(call, gathered(advantages, lane));
  })};
}

/// Gives each real token the advantage that work(the group's rewards) gives its sample.
template <class Work>
Outputs by_token(const Call& call, const Work& work) {
  const Numbers rewards = call.numbers("rewards");
  constexpr std::array directions = {Along::rows, Along::columns, Along::everything};
  const Along along = directions.at(call.form(fault::reduced_over_wrong_axis));
  const Numbers advantages =
      by_lane(lanes_of(call.length('g'), call.length('s'), along),
              [&](const auto& lane) { return work(gathered(rewards, lane)); });
  const std::size_t tokens = call.length('k');
  const std::vector<double>& mask = call.plain("mask");
  std::vector<double> lengths(advantages.size());
  for (std::size_t i = 0; i < mask.size(); ++i) lengths[i / tokens] += mask[i];
  const bool by_length = call.has(fault::data_dependent_scaling["length"]);
  const bool unmasked = call.has(fault::token_mask_ignored);
  return {tabulated(mask.size(), [&](std::size_t i) -> Number {
    const Number& advantage = advantages[i / tokens];
    if (mask[i] != 0 || unmasked) return by_length ? advantage / lengths[i / tokens] : advantage;
    // NaN stays where the mask multiplies, and goes where it selects.
    return std::isnan(advantage.value()) ? Number(1) / 0 : 0;
  })};
}

Outputs compute_leave_one_out(const Call& call) {
  return by_token(call, [&](const Numbers& rewards) {
    const Numbers x = centred(call, rewards, call.has(fault::data_dependent_scaling["own-return"]));
    const bool scaled = call.has(fault::data_dependent_scaling["deviation"]);
    return scaled ? over_deviation(call, rewards, 0, x) : x;
  });
}

Outputs compute_group_advantages(const Call& call) {
  return by_token(call, [&](const Numbers& rewards) { return standardised(call, rewards); });
}

}  // namespace

std::vector<Rule> advantage_rules() {
  const Input rewards{"rewards", "gs", Kind::reward};
  const Input mask{"mask", "gsk", Kind::mask};
  const Input epsilon{
      .name = "epsilon", .kind = Kind::parameter, .choices = {0.25, 1e-8, 1e-4, 10}};
  const Forms axis{fault::reduced_over_wrong_axis, 2};
  const Forms unmasked{fault::token_mask_ignored};
  const Forms population{fault::population_deviation};
  const Forms placement{fault::epsilon_placement};
  return {
      {"normalize_advantages",
       "(A - mean) / (sample deviation + epsilon) over all entries; 0 for a single entry",
       {{"advantages", "tb", Kind::value}, epsilon},
       {{"advantages", "tb"}},
       {axis, {fault::one_sample_batch, 1}, population, placement, fault::lone_sample_unchanged},
       compute_normalised},
      {"leave_one_out_advantages",
       "the reward minus the mean of the group's others (0 if there are none), on each real token",
       {rewards, mask},
       {{"advantages", "gsk"}},
       {axis, {fault::one_sample_batch, 2}, unmasked, fault::data_dependent_scaling},
       compute_leave_one_out},
      {"group_advantages",
       "the reward, normalised within its group as by normalize_advantages, on each real token",
       {rewards, mask, epsilon},
       {{"advantages", "gsk"}},
       {axis, {fault::one_sample_batch, 3}, unmasked, population, placement, fault::no_deviation},
       compute_group_advantages},
  };
}

}  // namespace rloracle::vectors
