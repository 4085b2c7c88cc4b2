#include "rloracle/claims/single_update.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/rules/updates.hpp"

namespace rloracle {
namespace {

constexpr long latest_time = 10'000;

class UpdateWork {
 public:
  explicit UpdateWork(NamedInputs inputs) : inputs_(std::move(inputs)) {}

  std::vector<UpdateLine> run(std::string_view rule) && {
    if (rule == "td0" || rule == "q-learning") {
      update_value(rule == "q-learning");
    } else if (rule == "softmax-score") {
      scores();
    } else if (rule == "reinforce") {
      update_logits(inputs_.number("return"), "G");
    } else if (rule == "baseline") {
      update_logits(inputs_.number("return") - inputs_.number("baseline"), "(G - b)");
    } else {
      update_logits(
          inputs_.has("error") ? inputs_.number("error") : td_error(critic_step(false), discount()),
          "δ");
    }
    inputs_.require_all_used(rule);
    return std::move(lines_);
  }

 private:
  Rational discount() {
    Rational gamma = inputs_.number("gamma");
    if (gamma < 0 || gamma > 1) {
      throw InputError(fmt::format("{} must be from 0 to 1", inputs_.spelt("gamma")));
    }
    return gamma;
  }

  Rational step_size() {
    Rational alpha = inputs_.number("step-size");
    if (alpha < 0) throw InputError(inputs_.spelt("step-size") + " must not be negative");
    return alpha;
  }

  /// Adds the target and the error. A terminal step may be given a next value, and ignores it.
  Step<Rational> critic_step(bool greedy) {
    Step<Rational> step{inputs_.number("value"), inputs_.number("reward"), 0,
                        inputs_.flag("terminated")};
    if (inputs_.has("next-value") || !step.terminated) {
      step.next_value =
          greedy ? std::ranges::max(inputs_.numbers("next-value")) : inputs_.number("next-value");
    }
    const char* target = greedy ? "r + γ max Q(s', ·)" : "r + γ V(s')";
    lines_.push_back({"target", "", step.terminated ? "r, as the episode ends" : target,
                      td_target(step, discount())});
    lines_.push_back({"error", "", greedy ? "δ = target - Q(s, a)" : "δ = target - V(s)",
                      td_error(step, discount())});
    return step;
  }

  void update_value(bool greedy) {
    const Step<Rational> step = critic_step(greedy);
    lines_.push_back({"new_value", "", greedy ? "Q(s, a) + α δ" : "V(s) + α δ",
                      td_update(step, discount(), step_size())});
  }

  std::vector<Rational> scores() {
    std::vector<Rational> list = inputs_.numbers("probabilities");
    const Rational sum = std::accumulate(list.begin(), list.end(), Rational(0));
    if (sum != 1 || std::ranges::min(list) <= 0) {
      throw InputError(fmt::format(
          "{} must be positive, as a softmax makes them, and sum to 1; these sum to {}. Write "
          "them as in 0.3,0.7 or 1/3,2/3",
          inputs_.spelt("probabilities"), to_text(sum)));
    }
    const long taken = inputs_.count("taken", 1, std::ssize(list));
    for (long k = 1; k <= std::ssize(list); ++k) {
      list[k - 1] = softmax_score(k == taken, list[k - 1]);
      lines_.push_back({"score", fmt::format("a{}", k),
                        fmt::format("{}π(a{})", k == taken ? "1 - " : "-", k), list[k - 1]});
    }
    return list;
  }

  void update_logits(Rational weight, std::string_view symbol) {
    const bool is_later = inputs_.has("time");
    if (is_later) weight *= power(discount(), inputs_.count("time", 0, latest_time));
    lines_.push_back(
        {"weight", "", fmt::format("w = {}{}", is_later ? "γ^t " : "", symbol), weight});
    const std::vector<Rational> list = scores();
    for (std::size_t k = 0; k < list.size(); ++k) {
      lines_.push_back({"change", fmt::format("a{}", k + 1), "α w score",
                        logit_change(weight, list[k], step_size())});
    }
  }

  NamedInputs inputs_;
  std::vector<UpdateLine> lines_;
};

}  // namespace

std::vector<UpdateLine> work_update(std::string_view rule, NamedInputs inputs) {
  const std::string wanted = folded(rule) == "td(0)" ? "td0" : folded(rule);
  const auto* known = std::ranges::find(update_rules, wanted, folded);
  if (known == update_rules.end()) {
    throw InputError(fmt::format("{} is not an update rule; choose from {}", quoted_text(rule),
                                 fmt::join(update_rules, ", ")));
  }
  return UpdateWork(std::move(inputs)).run(*known);
}

}  // namespace rloracle
