#pragma once

#include <span>

#include "rloracle/rules/losses.hpp"
#include "rloracle/rules/tabular_learner.hpp"

namespace rloracle::fault {
inline constexpr Fault target_copy_wrong{
    .name = "target-copy-wrong",
    .parts = part::minibatch,
    .needs = trait::bootstrapping,
    .remedy =
        "Take the value of the next action from the target network, and refresh that "
        "on schedule.",
    .exposed_by = "online and target values that differ, before and after a refresh",
    .forms = {{"online"}, {"never-refreshed"}}};
inline constexpr Fault half_squared_error{.name = "half-squared-error",
                                          .parts = part::minibatch,
                                          .convention = true,
                                          .remedy = "Leave out the factor 1/2.",
                                          .exposed_by = "any error"};
inline constexpr Fault summed_loss{.name = "summed-loss",
                                   .parts = part::minibatch,
                                   .convention = true,
                                   .remedy = "Take the mean over the batch.",
                                   .exposed_by = "a batch of two",
                                   .forms = {{"whole"}, {.name = "halved", .decides = "factor"}}};
inline constexpr Fault smooth_l1{.name = "smooth-l1",
                                 .parts = part::minibatch,
                                 .convention = true,
                                 .remedy = "Do not divide the Huber loss by delta.",
                                 .exposed_by = "a delta other than 1"};
}  // namespace rloracle::fault

namespace rloracle {

/// What multiplies the sum of a minibatch's losses.
[[nodiscard]] inline double loss_scale(const LearnerSetup& setup, const Variation& variation) {
  const auto size = static_cast<double>(setup.minibatches.batch_size);
  const double pairs = variation.has(fault::samples_cross_paired) ? size * size : size;
  const double terms = variation.has(fault::summed_loss) ? 1 : pairs;
  if (setup.minibatches.huber_delta) {
    return 1 / (variation.has(fault::smooth_l1) ? setup.delta * terms : terms);
  }
  const bool halved = variation.has(fault::half_squared_error, fault::summed_loss["halved"]);
  return 1 / (halved ? 2 * terms : terms);
}

/// DQN on a table (Mnih et al. 2015; van Hasselt et al. 2016 for its double form): one step of
/// gradient descent for each minibatch. `Table` is as for TabularLearner. It holds the online
/// values and then their target copy.
template <class Table>
class MinibatchLearner {
 public:
  using Number = Table::Number;

  /// Both outlive the learner.
  MinibatchLearner(const LearnerSetup& setup, Table& table)
      : setup_(setup),
        variation_(setup.variation),
        table_(table),
        width_(setup.learner.width(*setup.mdp)),
        size_(setup.learner.size(*setup.mdp)),
        // A gradient through a separate copy would reach no value that is learnt.
        copy_(variation_.has(fault::target_copy_wrong["online"], fault::target_not_detached)
                  ? 0
                  : size_),
        until_refresh_(setup.timing.first_refresh),
        places_(size_, unseen) {}

  /// Every error is computed before any entry moves.
  void learn(std::span<const Experience> batch) {
    targets_.clear();
    for (const Experience& sample : batch) targets_.push_back(target_for(sample));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const std::size_t entry = updated_entry(*setup_.mdp, setup_.learner, batch[i]);
      const bool crosswise = variation_.has(fault::samples_cross_paired);
      for (const Target& target :
           std::span(targets_).subspan(crosswise ? 0 : i, crosswise ? batch.size() : 1)) {
        const Number slope = loss_slope(table_.at(entry) - target.value);
        add_slope(entry, slope);
        if (target.read) add_slope(*target.read, Number(-setup_.discount) * slope);
      }
    }
    descend();
    if (--until_refresh_ > 0) return;
    until_refresh_ = setup_.minibatches.target_every;
    if (copy_ != 0 && !variation_.has(fault::target_copy_wrong)) refresh();
  }

 private:
  struct Target {
    Number value;
    /// The entry that the gradient reaches through the target, if it does.
    std::optional<std::size_t> read;
  };
  struct Slope {
    std::size_t entry;
    Number sum;
    std::size_t terms;
  };

  static constexpr std::size_t unseen = -1;
  /// The discount and the reward as stored, a product, a sum and a difference, and one to spare.
  static constexpr std::size_t error_roundings = 6;
  /// The step size, the loss's scale and δ as stored, their products, and two to spare.
  static constexpr std::size_t step_roundings = 8;

  Target target_for(const Experience& sample) {
    Step<Number> step{Number(0), table_.reward(sample.reward), Number(0), sample.terminated,
                      sample.truncated};
    if (!bootstraps(step, variation_)) return {step.reward};
    const Choice& source = bootstrap_source(sample, variation_);
    const bool is_guessed = &source == &sample.resumed && !setup_.reset_states.empty();
    std::vector<Number> values;
    for (const Index state :
         is_guessed ? std::span<const Index>(setup_.reset_states) : std::span(&source.state, 1)) {
      values.push_back(next_value(state));
    }
    step.next_value = table_.one_of(values);
    Target target{td_target(step, Number(setup_.discount), variation_)};
    if (variation_.has(fault::target_not_detached)) target.read = table_.may_be_greatest(row_)[0];
    return target;
  }

  Number next_value(Index state) {
    const bool is_double = setup_.learner.method == Method::double_minibatches &&
                           !variation_.has(fault::double_q_collapsed) && copy_ != 0;
    action_entries(*setup_.mdp, state, (is_double ? 0 : copy_) + state * width_,
                   variation_.has(fault::max_over_illegal_actions), row_);
    if (!is_double) return table_.greatest(row_);
    std::vector<Number> values;
    for (const std::size_t entry : table_.may_be_greatest(row_)) {
      values.push_back(table_.at(copy_ + entry));
    }
    return table_.one_of(values);
  }

  [[nodiscard]] Number loss_slope(const Number& difference) const {
    const Number error = table_.rounded(difference, error_roundings);
    return (setup_.minibatches.huber_delta ? huber_loss(error, Number(0), Number(setup_.delta))
                                           : squared_loss(error, Number(0)))
        .slope;
  }

  void add_slope(std::size_t entry, const Number& slope) {
    if (places_[entry] == unseen) {
      places_[entry] = slopes_.size();
      slopes_.push_back({entry, slope, 1});
      return;
    }
    Slope& known = slopes_[places_[entry]];
    known.sum = known.sum + slope;
    ++known.terms;
  }

  /// A program may add an entry's terms in any order, or to the entry itself one by one.
  void descend() {
    const Number step_size(setup_.step_size * loss_scale(setup_, variation_));
    changes_.clear();
    for (const auto& [entry, sum, terms] : slopes_) {
      const Number change = table_.rounded(step_size * sum, step_roundings + terms);
      changes_.push_back({entry, table_.rounded(table_.at(entry) - change, 1 + terms)});
      places_[entry] = unseen;
    }
    slopes_.clear();
    table_.assign(changes_);
  }

  /// In this form a share of 1 copies exactly, and the bound covers the other forms.
  void refresh() {
    const Number share(setup_.polyak);
    for (std::size_t entry = 0; entry < size_; ++entry) {
      const Number old = table_.at(copy_ + entry);
      const Number moved = old - share * old + share * table_.at(entry);
      changes_.assign(1, {copy_ + entry, table_.rounded(moved, error_roundings)});
      table_.assign(changes_);
    }
  }

  const LearnerSetup& setup_;
  const Variation& variation_;
  Table& table_;
  std::size_t width_;
  std::size_t size_;
  /// Where the values that targets read begin.
  std::size_t copy_;
  std::size_t until_refresh_;
  /// By entry: its place among `slopes_`.
  std::vector<std::size_t> places_;
  std::vector<Slope> slopes_;
  std::vector<Target> targets_;
  std::vector<std::size_t> row_;
  std::vector<Assignment<Number>> changes_;
};

[[nodiscard]] inline Faults minibatch_faults() {
  return {&fault::target_copy_wrong, &fault::half_squared_error, &fault::summed_loss,
          &fault::smooth_l1};
}

}  // namespace rloracle
