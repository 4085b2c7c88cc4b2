// Log-probabilities, entropies and divergences of policies.

#include "rloracle/rules/distributions.hpp"
#include "rloracle/rules/gaussian_policy.hpp"
#include "rloracle/rules/rollouts.hpp"
#include "rloracle/vectors/rule.hpp"

namespace rloracle::fault {
constexpr Fault tanh_correction_wrong{
    .name = "tanh-correction-wrong",
    .remedy =
        "Subtract log(1 - tanh(u)^2) once, at the unsquashed u, and only if the policy "
        "squashes.",
    .forms = {{"squashed-twice"}, {"squashed-action"}, {"scaled-action"}, {"added"}, {"missing"}}};
constexpr Fault tanh_scale_dropped{.name = "tanh-scale-dropped",
                                   .convention = true,
                                   .remedy = "Subtract log(scale) for each dimension."};
constexpr Fault tanh_epsilon{.name = "tanh-epsilon",
                             .convention = true,
                             .remedy = "Add nothing inside the logarithm of the correction.",
                             .forms = {{"before-scale"}, {"after-scale"}, {"float32-eps"}}};
constexpr Fault kl_estimator{.name = "kl-estimator",
                             .convention = true,
                             .remedy = "Use r - 1 - log r.",
                             .forms = {{"log-ratio"}, {"half-square"}}};
constexpr Fault log_density_floored{
    .name = "log-density-floored",
    .remedy = "Put no floor under the log density; where it binds, the gradient is lost.",
    .forms = {{"-100"}, {"-1000"}, {"-10000"}}};
}  // namespace rloracle::fault

namespace rloracle::vectors {
namespace {

/// A row for each sample.
std::vector<Numbers> log_policies(const Call& call, std::string_view name) {
  const Numbers logits = call.numbers(name);
  const auto lanes = [&](Along along) {
    return lanes_of(call.length('b'), call.length('a'), along);
  };
  constexpr std::array directions = {Along::rows, Along::columns, Along::everything};
  const Numbers all =
      by_lane(lanes(directions.at(call.form(fault::reduced_over_wrong_axis))),
              [&](const auto& lane) { return log_softmax<Number>(gathered(logits, lane)); });
  std::vector<Numbers> rows;
  for (const auto& lane : lanes(Along::rows)) rows.push_back(gathered(all, lane));
  return rows;
}

Outputs compute_softmax_log_prob(const Call& call) {
  const std::vector<Numbers> rows = log_policies(call, "logits");
  return {tabulated(rows.size(), [&](std::size_t i) {
    return rows[i][static_cast<std::size_t>(call.plain("actions")[i])];
  })};
}

Outputs compute_softmax_entropy(const Call& call) {
  const std::vector<Numbers> rows = log_policies(call, "logits");
  return {tabulated(rows.size(), [&](std::size_t i) {
    const auto entropy = cross_entropy<Number>(rows[i], rows[i]);
    return call.has(fault::entropy_sign) ? -entropy : entropy;
  })};
}

Outputs compute_softmax_kl(const Call& call) {
  std::vector<Numbers> p = log_policies(call, "logits");
  std::vector<Numbers> q = log_policies(call, "other_logits");
  if (call.has(fault::kl_reversed)) p.swap(q);
  return {tabulated(p.size(), [&](std::size_t i) { return kl_divergence<Number>(p[i], q[i]); })};
}

Outputs compute_sampled_kl(const Call& call) {
  const Numbers log_probs = call.numbers("log_probs");
  const Numbers others = call.numbers("other_log_probs");
  return {tabulated(others.size(), [&](std::size_t i) {
    const Number difference = others[i] - log_probs[i];
    const Number log_r = call.has(fault::ratio_inverted) ? -difference : difference;
    if (call.has(fault::kl_estimator["log-ratio"])) return -log_r;
    return call.has(fault::kl_estimator["half-square"]) ? log_r * log_r / 2 : sampled_kl(log_r);
  })};
}

/// log σ when it is read rightly, σ is taken for σ², σ² for σ, or σ for log σ.
constexpr std::size_t std_readings = 4;

Numbers log_stds_as_read(const Call& call, std::string_view name, std::size_t reading) {
  Numbers log_stds = call.numbers(name);
  if (reading == 0) return log_stds;
  for (Number& x : log_stds) x = reading == 1 ? x / 2 : reading == 2 ? x * 2 : exp(x);
  return log_stds;
}

/// Sums term(place) over each sample's dimensions.
template <class Term>
Outputs over_dimensions(const Call& call, const Term& term) {
  const std::size_t width = call.length('d');
  return {tabulated(call.length('b'), [&](std::size_t i) {
    return total_of(tabulated(width, [&](std::size_t d) { return term(i * width + d); }));
  })};
}

/// The Gaussian's log density, less correction(x) in each dimension.
template <class Correction>
Outputs log_densities(const Call& call, std::string_view name, const Correction& correction) {
  const Numbers x = call.numbers(name);
  const Numbers means = call.numbers("means");
  // The exponent and the factor before it can each misread σ.
  const std::size_t form = call.form(fault::std_as_variance);
  const Numbers inner = log_stds_as_read(call, "log_stds", form % std_readings);
  const Numbers outer = log_stds_as_read(call, "log_stds", form / std_readings);
  return over_dimensions(call, [&](std::size_t i) {
    Number density = gaussian_log_prob(x[i], means[i], inner[i]);
    if (call.has(fault::log_density_floored)) {
      density = max(density, call.amount(fault::log_density_floored));
    }
    density = density - correction(x[i]);
    return form == 0 ? density : density + inner[i] - outer[i];
  });
}

/// What libraries add inside the logarithm of the tanh correction.
Number usual_epsilon() { return {1e-6, 1}; }

Outputs compute_gaussian_log_prob(const Call& call) {
  const std::size_t form = call.form(fault::tanh_correction_wrong);
  return log_densities(call, "actions", [&](const Number& x) {
    return form == 0 ? 0 : log(tanh_slope(x) + (form == 2 ? usual_epsilon() : 0));
  });
}

Outputs compute_tanh_log_prob(const Call& call) {
  const Number scale = call.number("scale");
  const Number kept_scale = call.has(fault::tanh_scale_dropped) ? 1 : scale;
  static constexpr const Fault& wrong = fault::tanh_correction_wrong;
  return log_densities(call, "pre_tanh", [&](const Number& u) -> Number {
    if (call.has(wrong["missing"])) return 0;
    const Number action = scale * tanh(u);
    const Number slope = call.has(wrong["squashed-twice"])    ? tanh_slope(tanh(u))
                         : call.has(wrong["squashed-action"]) ? tanh_slope(action)
                         : call.has(wrong["scaled-action"])   ? 1 - action * action
                                                              : tanh_slope(u);
    if (call.has(fault::tanh_epsilon["after-scale"]))
      return log(kept_scale * slope + usual_epsilon());
    const Number added =
        call.has(fault::tanh_epsilon["before-scale"]) ? usual_epsilon() : 2 * float32_unit;
    const Number correction = log(call.has(fault::tanh_epsilon) ? slope + added : slope);
    return (call.has(wrong["added"]) ? -correction : correction) + log(kept_scale);
  });
}

Outputs compute_gaussian_entropy(const Call& call) {
  const Numbers log_stds = log_stds_as_read(call, "log_stds", call.form(fault::std_as_variance));
  return over_dimensions(call, [&](std::size_t i) {
    return call.has(fault::entropy_sign) ? -gaussian_entropy(log_stds[i])
                                         : gaussian_entropy(log_stds[i]);
  });
}

Outputs compute_gaussian_kl(const Call& call) {
  const Numbers means = call.numbers("means");
  const Numbers other_means = call.numbers("other_means");
  Numbers own = log_stds_as_read(call, "log_stds", call.form(fault::std_as_variance));
  Numbers other = log_stds_as_read(call, "other_log_stds", call.form(fault::std_as_variance));
  if (call.has(fault::kl_reversed)) own.swap(other);
  return over_dimensions(
      call, [&](std::size_t i) { return gaussian_kl(means[i], own[i], other_means[i], other[i]); });
}

}  // namespace

std::vector<Rule> distribution_rules() {
  const Input logits{"logits", "ba", Kind::logit};
  const Input means{"means", "bd", Kind::mean};
  const Input log_stds{"log_stds", "bd", Kind::log_std};
  const Forms axis{fault::reduced_over_wrong_axis, 2};
  const Forms density_readings{fault::std_as_variance, std_readings * std_readings - 1};
  const Forms readings{fault::std_as_variance, std_readings - 1};
  return {
      {"softmax_log_prob",
       "the action's logit minus the log of the sum of exp(logits)",
       {logits, {"actions", "b", Kind::action}},
       {{"log_probs", "b"}},
       {axis},
       compute_softmax_log_prob},
      {"softmax_entropy",
       "minus the sum of p log p",
       {logits},
       {{"entropies", "b"}},
       {axis, fault::entropy_sign},
       compute_softmax_entropy},
      {"softmax_kl",
       "the sum of p log(p / other)",
       {logits, {"other_logits", "ba", Kind::logit}},
       {{"divergences", "b"}},
       {axis, fault::kl_reversed},
       compute_softmax_kl},
      {"sampled_kl",
       "r - 1 - log r, where log r = other_log_prob - log_prob",
       {{"log_probs", "b", Kind::log_probability},
        {"other_log_probs", "b", Kind::other_log_probability, "log_probs"}},
       {{"estimates", "b"}},
       {fault::ratio_inverted, fault::kl_estimator},
       compute_sampled_kl},
      {"gaussian_log_prob",
       "the sum over dimensions of -(a - mean)^2 / (2 sigma^2) - log sigma - log(2 pi) / 2",
       {{"actions", "bd", Kind::nearby, "means"}, means, log_stds},
       {{"log_probs", "b"}},
       {density_readings, {fault::tanh_correction_wrong, 2}, fault::log_density_floored},
       compute_gaussian_log_prob},
      {"tanh_gaussian_log_prob",
       "the log density of scale tanh(u): that of u, less log(scale (1 - tanh(u)^2)) for each "
       "dimension",
       {{"pre_tanh", "bd", Kind::nearby, "means"},
        means,
        log_stds,
        {.name = "scale", .kind = Kind::parameter, .choices = {2, 0.4, 1}}},
       {{"log_probs", "b"}},
       {{fault::tanh_correction_wrong, 5},
        density_readings,
        fault::tanh_scale_dropped,
        fault::tanh_epsilon,
        fault::log_density_floored},
       compute_tanh_log_prob,
       0,
       false},
      {"gaussian_entropy",
       "the sum over dimensions of log sigma + log(2 pi e) / 2",
       {log_stds},
       {{"entropies", "b"}},
       {readings, fault::entropy_sign},
       compute_gaussian_entropy},
      {"gaussian_kl",
       "KL(this || other) of two Gaussians with independent dimensions",
       {means,
        log_stds,
        {"other_means", "bd", Kind::mean},
        {"other_log_stds", "bd", Kind::log_std}},
       {{"divergences", "b"}},
       {readings, fault::kl_reversed},
       compute_gaussian_kl},
  };
}

}  // namespace rloracle::vectors
