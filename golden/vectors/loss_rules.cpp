// Losses with their gradients.

#include "rloracle/rules/corrected_returns.hpp"
#include "rloracle/rules/distributions.hpp"
#include "rloracle/rules/losses.hpp"
#include "rloracle/rules/minibatch_learner.hpp"
#include "rloracle/rules/rollouts.hpp"
#include "rloracle/vectors/rule.hpp"

namespace rloracle::fault {
constexpr Fault kl_value_differentiated{
    .name = "kl-value-differentiated",
    .convention = true,
    .remedy =
        "Weight the score by log(pi / pi_ref); the sampled term has the gradient of "
        "the reverse KL."};
constexpr Fault dual_clip{.name = "dual-clip",
                          .convention = true,
                          .remedy = "Put no floor under the objective of a negative advantage.",
                          .forms = {{"3"}, {"2"}, {"5"}, {"10"}}};
constexpr Fault asymmetric_clip{.name = "asymmetric-clip",
                                .convention = true,
                                .remedy = "Clip as far above 1 as below.",
                                .forms = {{"0.28"}, {"0.3"}, {"0.4"}}};
constexpr Fault clipped_value_only{
    .name = "clipped-value-only",
    .convention = true,
    .remedy = "Take the greater of the clipped and the plain squared error."};
}  // namespace rloracle::fault

namespace rloracle::vectors {
namespace {

/// What each sample counts for.
Number sample_share(const Call& call) {
  const Number factor = call.has(fault::half_squared_error) ? 0.5 : 1.0;
  return call.has(fault::summed_loss) ? factor : factor / static_cast<double>(call.length('b'));
}

/// The mean of loss(i, i), and its gradient. Cross-paired, every i meets every j.
template <class Loss>
Outputs mean_loss(const Call& call, const Loss& loss) {
  const std::size_t count = call.length('b');
  const std::size_t partners = call.has(fault::samples_cross_paired) ? count : 1;
  const Number share = sample_share(call) / static_cast<double>(partners);
  Numbers values;
  const Numbers gradient = tabulated(count, [&](std::size_t i) {
    return share * total_of(tabulated(partners, [&](std::size_t k) {
             const Sloped<Number> term = loss(i, (i + k) % count);
             values.push_back(term.value);
             return term.slope;
           }));
  });
  return {{share * total_of(values)}, gradient};
}

Outputs compute_squared_loss(const Call& call) {
  const Numbers predictions = call.numbers("predictions");
  const Numbers targets = call.numbers("targets");
  return mean_loss(
      call, [&](std::size_t i, std::size_t j) { return squared_loss(predictions[i], targets[j]); });
}

Outputs compute_huber_loss(const Call& call) {
  const Numbers predictions = call.numbers("predictions");
  const Numbers targets = call.numbers("targets");
  const Number delta = call.number("delta");
  const Number factor = call.has(fault::smooth_l1) ? 1 / delta : 1;
  return mean_loss(call, [&](std::size_t i, std::size_t j) {
    const auto [value, slope] = huber_loss(predictions[i], targets[j], delta);
    // Differentiating q²/2 + δ(|e| - q), with q = min(|e|, δ), adds δ and takes it away again.
    return Sloped<Number>{factor * value, factor * (slope - delta + delta)};
  });
}

Outputs compute_td_loss(const Call& call) {
  const Numbers values = call.numbers("values");
  const Numbers rewards = call.numbers("rewards");
  const Numbers next_values = call.numbers("next_values");
  const Number discount = call.discount();
  const auto step = [&](std::size_t j) {
    return Step<Number>{0, rewards[j], next_values[j], call.plain("terminated")[j] != 0};
  };
  Outputs outputs = mean_loss(call, [&](std::size_t i, std::size_t j) {
    return squared_loss(values[i], td_target(step(j), discount, call.variation()));
  });
  outputs.push_back(tabulated(values.size(), [&](std::size_t i) {
    const bool flows =
        call.has(fault::target_not_detached) && bootstraps(step(i), call.variation());
    return flows ? -discount * outputs[1][i] : 0;
  }));
  return outputs;
}

Outputs compute_value_clip_loss(const Call& call) {
  const Numbers values = call.numbers("values");
  const Numbers old_values = call.numbers("old_values");
  const Numbers returns = call.numbers("returns");
  const Number clip = call.number("clip");
  const auto loss =
      call.has(fault::clipped_value_only) ? kept_value_loss<Number> : clipped_value_loss<Number>;
  return mean_loss(call, [&](std::size_t i, std::size_t j) {
    return loss(values[i], old_values[i], returns[j], clip);
  });
}

/// PPO's objective and its derivative in the ratio, as a function of ratio and advantage.
auto ppo_as_called(const Call& call) {
  const Number clip = call.number("clip");
  const Number low = 1 - clip;
  const Number high =
      1 + (call.has(fault::asymmetric_clip) ? call.amount(fault::asymmetric_clip) : clip);
  const bool dual = call.has(fault::dual_clip);
  const Number cap = dual ? call.amount(fault::dual_clip) : 0;
  const bool min_first = call.has(fault::ppo_min_before_advantage);
  return [=](const Number& ratio, const Number& advantage) -> Sloped<Number> {
    if (min_first) return {advantage * min(ratio, high), if_less(ratio, high, advantage, 0)};
    Sloped<Number> objective = ppo_objective(ratio, advantage, low, high);
    // A program may work out the unclipped term, and then take away what the clip removes.
    objective.value = objective.value - ratio * advantage + ratio * advantage;
    if (!dual || !(advantage < 0)) return objective;
    return {max(objective.value, cap * advantage), if_less(ratio, cap, objective.slope, 0)};
  };
}

Outputs compute_ppo_clip(const Call& call) {
  const Numbers ratios = call.numbers("ratios");
  const Numbers advantages = call.numbers("advantages");
  const auto objective = ppo_as_called(call);
  const std::size_t crossed = call.form(fault::samples_cross_paired);  // whose mean stands for each
  const Number mean_ratio = mean_of<Number>(ratios);
  const Number mean_advantage = mean_of<Number>(advantages);
  return {tabulated(ratios.size(), [&](std::size_t i) {
    if (crossed == 4) return objective(mean_ratio, advantages[i]).value;
    if (crossed >= 2) {
      return mean_of<Number>(tabulated(ratios.size(), [&](std::size_t j) {
        return objective(ratios[crossed == 2 ? i : j], advantages[crossed == 2 ? j : i]).value;
      }));
    }
    const Number ratio = call.has(fault::ratio_inverted) ? 1 / ratios[i] : ratios[i];
    return objective(ratio, crossed == 1 ? mean_advantage : advantages[i]).value;
  })};
}

Outputs compute_ppo_loss(const Call& call) {
  const Numbers log_probs = call.numbers("log_probs");
  const Numbers old_log_probs = call.numbers("old_log_probs");
  const Numbers advantages = call.numbers("advantages");
  const Number sign = call.has(fault::ratio_inverted) ? -1 : 1;
  const Numbers ratios = tabulated(log_probs.size(), [&](std::size_t i) {
    return exp(sign * (log_probs[i] - old_log_probs[i]));
  });
  const auto objective = ppo_as_called(call);
  return mean_loss(call, [&](std::size_t i, std::size_t j) {
    const auto [value, slope] = objective(ratios[i], advantages[j]);
    return Sloped<Number>{-value, -sign * ratios[i] * slope};
  });
}

Outputs compute_policy_gradient_loss(const Call& call) {
  const Numbers logits = call.numbers("logits");
  const Numbers returns = call.numbers("returns");
  const Numbers values = call.numbers("values");
  const Number bonus = call.number("entropy_coef") * (call.has(fault::entropy_sign) ? -1 : 1);
  const Number share = sample_share(call);
  Numbers weights = tabulated(values.size(), [&](std::size_t i) { return returns[i] - values[i]; });
  if (call.has(fault::samples_cross_paired)) {
    weights.assign(weights.size(), mean_of<Number>(weights));
  }
  Numbers losses;
  Numbers by_logit;
  Numbers by_value;
  for (const auto& lane : lanes_of(call.length('b'), call.length('a'), Along::rows)) {
    const std::size_t i = losses.size();
    const auto taken = static_cast<std::size_t>(call.plain("actions")[i]);
    const Numbers log_probs = log_softmax<Number>(gathered(logits, lane));
    const auto entropy = cross_entropy<Number>(log_probs, log_probs);
    losses.push_back(-weights[i] * log_probs[taken] - bonus * entropy);
    for (std::size_t a = 0; a < lane.size(); ++a) {
      by_logit.push_back(-share * (weights[i] * softmax_score(a == taken, exp(log_probs[a])) +
                                   bonus * entropy_slope(log_probs[a], entropy)));
    }
    by_value.push_back(call.has(fault::baseline_not_detached) ? share * log_probs[taken] : 0);
  }
  return {{share * total_of(losses)}, by_logit, by_value};
}

Outputs compute_reinforce_loss(const Call& call) {
  const Numbers log_probs = call.numbers("log_probs");
  std::vector<Step<Number>> steps;
  for (const Number& reward : call.numbers("rewards")) steps.push_back({.reward = reward});
  const Numbers returns = discounted_returns<Number>(steps, call.discount());
  const Number factor = step_weight(call.discount(), call.variation());
  Numbers gradient;
  Number weight = 1;
  const bool by_length = call.has(fault::data_dependent_scaling);
  for (const Number& later : returns) {
    const Number slope = call.has(fault::whole_episode_return) ? -returns[0] : -weight * later;
    gradient.push_back(by_length ? slope / static_cast<double>(steps.size()) : slope);
    weight = weight * factor;
  }
  const Numbers terms =
      tabulated(steps.size(), [&](std::size_t t) { return gradient[t] * log_probs[t]; });
  return {{total_of(terms)}, gradient};
}

Outputs compute_kl_penalty(const Call& call) {
  const Numbers log_probs = call.numbers("log_probs");
  const Numbers others = call.numbers("other_log_probs");
  return mean_loss(call, [&](std::size_t i, std::size_t /*j*/) {
    const Number log_r = others[i] - log_probs[i];
    const Number value = sampled_kl(log_r);
    const Number own_slope = 1 - exp(log_r);
    // The score's term joins the sampled term's own slope, and -log r is left.
    return Sloped<Number>{value,
                          call.has(fault::kl_value_differentiated) ? own_slope : value + own_slope};
  });
}

std::vector<Rule> value_loss_rules() {
  const Input predictions{"predictions", "b", Kind::value};
  const Input targets{"targets", "b", Kind::value};
  const Input values{"values", "b", Kind::value};
  const Output loss{"loss", ""};
  const Forms crossed{fault::samples_cross_paired};
  const Forms half{fault::half_squared_error};
  const Forms summed{fault::summed_loss, 1};
  return {
      {"squared_loss",
       "the mean of (prediction - target)^2",
       {predictions, targets},
       {loss, {"predictions_gradient", "b"}},
       {crossed, half, summed},
       compute_squared_loss},
      {"huber_loss",
       "the mean of e^2 / 2 where |e| <= delta, and of delta (|e| - delta / 2) beyond",
       {predictions,
        targets,
        {.name = "delta", .kind = Kind::parameter, .choices = {2, 1.5, 0.01, 1, 100}}},
       {loss, {"predictions_gradient", "b"}},
       {crossed, fault::smooth_l1, summed},
       compute_huber_loss},
      {"td_loss",
       "the mean of (value - TD target)^2, with no gradient through the target",
       {values,
        {"rewards", "b", Kind::reward},
        {"terminated", "b", Kind::terminated},
        {"next_values", "b", Kind::value},
        discount_input()},
       {loss, {"values_gradient", "b"}, {"next_values_gradient", "b"}},
       {fault::target_not_detached, fault::terminal_bootstrapped, crossed, half, summed,
        wrong_discounts()},
       compute_td_loss,
       part::bootstrap},
      {"value_clip_loss",
       "the mean of the greater squared error: of the value, or of the value kept within clip of "
       "the old one",
       {values,
        {"old_values", "b", Kind::nearby, "values"},
        {"returns", "b", Kind::value},
        {.name = "clip", .kind = Kind::parameter, .choices = {0.3125, 0.2, 0, 10}}},
       {loss, {"values_gradient", "b"}},
       {crossed, fault::clipped_value_only, half, summed},
       compute_value_clip_loss},
  };
}

}  // namespace

std::vector<Rule> loss_rules() {
  const Input advantages{"advantages", "b", Kind::value};
  const Input log_probs{"log_probs", "b", Kind::log_probability};
  const Input clip{.name = "clip", .kind = Kind::parameter, .choices = {0.25, 0.2, 0, 0.1, 0.5, 1}};
  const Output loss{"loss", ""};
  const Forms min_first{fault::ppo_min_before_advantage};
  const Forms dual{fault::dual_clip};
  const Forms asymmetric{fault::asymmetric_clip};
  std::vector<Rule> rules = value_loss_rules();
  rules.insert(
      rules.end(),
      {{"policy_gradient_loss",
        "the mean of -(return - value) log pi(action) - entropy_coef H, with no gradient through "
        "the value",
        {{"logits", "ba", Kind::logit},
         {"actions", "b", Kind::action},
         {"returns", "b", Kind::value},
         {"values", "b", Kind::value},
         {.name = "entropy_coef", .kind = Kind::parameter, .choices = {0.25, 0.01, 0, 1}}},
        {loss, {"logits_gradient", "ba"}, {"values_gradient", "b"}},
        {fault::baseline_not_detached,
         fault::entropy_sign,
         fault::samples_cross_paired,
         {fault::summed_loss, 1}},
        compute_policy_gradient_loss},
       {"reinforce_loss",
        "minus the sum of gamma^t G_t log pi over one whole episode",
        {{"log_probs", "t", Kind::log_probability},
         {"rewards", "t", Kind::reward},
         discount_input()},
        {loss, {"log_probs_gradient", "t"}},
        {fault::gamma_t_dropped,
         fault::whole_episode_return,
         {fault::data_dependent_scaling, std::vector<std::string_view>{"length"}},
         wrong_discounts()},
        compute_reinforce_loss},
       {"ppo_clip",
        "min(ratio A, clip(ratio, 1 - clip, 1 + clip) A), to be maximised",
        {{"ratios", "b", Kind::ratio}, advantages, clip},
        {{"objectives", "b"}},
        {min_first, fault::ratio_inverted, {fault::samples_cross_paired, 4}, dual, asymmetric},
        compute_ppo_clip},
       {"ppo_loss",
        "minus the mean of ppo_clip, at ratio = exp(log_prob - old_log_prob)",
        {log_probs,
         {"old_log_probs", "b", Kind::other_log_probability, "log_probs"},
         advantages,
         clip},
        {loss, {"log_probs_gradient", "b"}},
        {min_first,
         fault::ratio_inverted,
         fault::samples_cross_paired,
         dual,
         asymmetric,
         {fault::summed_loss, 1}},
        compute_ppo_loss},
       {"kl_penalty",
        "the mean of sampled_kl, with the gradient (log_prob - other_log_prob) / batch, whose mean "
        "is that of KL(pi || other)",
        {log_probs, {"other_log_probs", "b", Kind::other_log_probability, "log_probs"}},
        {loss, {"log_probs_gradient", "b"}},
        {fault::kl_value_differentiated, {fault::summed_loss, 1}},
        compute_kl_penalty}});
  return rules;
}

}  // namespace rloracle::vectors
