#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rloracle/rules/faults.hpp"
#include "rloracle/vectors/arrays.hpp"
#include "rloracle/vectors/bounded_float.hpp"

// A rule's one declaration yields its vectors, its faulty results and its row in the list.

namespace rloracle::fault {
inline constexpr Fault integer_rewards{
    .name = "integer-rewards",
    .remedy = "Convert the rewards to floats first; an array made like them holds only integers."};
}  // namespace rloracle::fault

namespace rloracle::vectors {

using Number = BoundedFloat;
using Numbers = std::vector<Number>;
/// Each output's entries, in row-major order.
using Outputs = std::vector<Numbers>;

/// What an argument holds, which decides how it is drawn.
enum class Kind {
  parameter,
  /// A parameter that is a whole number.
  count,
  terminated,
  truncated,
  /// True at least once along the last axis.
  mask,
  /// An index on the axis of actions, which the mask `source` allows.
  action,
  reward,
  value,
  /// A value near that of `source`.
  nearby,
  /// Distinct along the last axis.
  action_value,
  logit,
  /// Sums to 1 along the last axis.
  policy,
  probability,
  behaviour_probability,
  log_probability,
  /// A log-probability near that of `source`.
  other_log_probability,
  ratio,
  mean,
  log_std,
  /// 0 or 1.
  player,
  /// A value from -1 to 1.
  outcome,
  /// Along the last axis: distinct, with the sum 1, and 0 where the mask `source` is false.
  prior,
  /// Whole numbers, 0 where the mask `source` is false, and not all 0 along the last axis.
  visits,
  /// Of as many outcomes as `source` counts.
  value_sum,
};

struct Input {
  std::string_view name;
  /// A letter for each axis; see axis_name.
  std::string_view axes;
  Kind kind;
  std::string_view source;
  /// Of a parameter: a dyadic value, a usual one, and then its edge values.
  std::vector<double> choices;
  /// Belongs to the next state. Where the episode goes on, it is the next step's `source`.
  bool successor = false;
  /// A correct function has no use for it. It is offered because faulty ones read it.
  bool unused = false;
};

struct Output {
  std::string_view name;
  std::string_view axes;
};

/// The forms that a fault takes in a rule.
struct Forms {
  /// Those of its declaration, under their names.
  Forms(const Fault& of);  // NOLINT(*-explicit-*)
  /// Without labels: those of its declaration first, and then any that only this rule has.
  Forms(const Fault& of, std::size_t count) : fault(&of), labels(count) {}
  /// If the labels are numbers, any number may be declared.
  Forms(const Fault& of, std::vector<std::string_view> names)
      : fault(&of), labels(std::move(names)) {}

  const Fault* fault;
  /// For each form, what a report puts after the name and a colon.
  std::vector<std::string_view> labels;
};

/// One form of one fault.
struct Departure {
  const Fault* fault;
  /// From 1.
  std::size_t form;
  std::string label;

  /// "dual-clip:3".
  [[nodiscard]] std::string name() const;
};

class Call;

struct Rule {
  std::string_view name;
  std::string_view definition;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<Forms> faults;
  Outputs (*compute)(const Call&);
  /// What it takes from rules/updates.hpp and rules/returns.hpp, whose faults it then has too.
  Parts parts = 0;
  /// Whether it is also tried on very small and very large values.
  bool any_magnitude = true;

  [[nodiscard]] const Input* input(std::string_view input_name) const;
  [[nodiscard]] bool has(Kind kind) const;
  [[nodiscard]] bool has_axis(char axis) const;
};

/// What a rule's formula sees: the arguments, and the departures that it is to make.
class Call {
 public:
  Call(const Rule& rule, const Inputs& inputs, std::span<const Departure> departures);

  [[nodiscard]] bool takes(std::string_view name) const { return inputs_.contains(name); }
  [[nodiscard]] const std::vector<double>& plain(std::string_view name) const;
  [[nodiscard]] Numbers numbers(std::string_view name) const;
  [[nodiscard]] Number number(std::string_view name) const { return numbers(name)[0]; }
  [[nodiscard]] std::size_t length(char axis) const;
  /// The argument gamma, or what wrong-discount makes of it.
  [[nodiscard]] Number discount() const;

  /// Which form of the fault to take, from 1; 0 for none.
  [[nodiscard]] std::size_t form(const Fault& fault) const;
  [[nodiscard]] bool has(const Fault& fault) const { return form(fault) != 0; }
  [[nodiscard]] bool has(FaultForm form) const { return variation_.has(form); }
  /// The number that labels the form taken.
  [[nodiscard]] Number amount(const Fault& fault) const;
  [[nodiscard]] const Variation& variation() const { return variation_; }

 private:
  [[nodiscard]] const Departure* find(const Fault& fault) const;

  const Rule& rule_;
  const Inputs& inputs_;
  std::span<const Departure> departures_;
  Variation variation_;
};

[[nodiscard]] std::string_view axis_name(char axis);
/// "[time, batch]".
[[nodiscard]] std::string axes_text(std::string_view axes);
[[nodiscard]] std::vector<std::size_t> shape_of(const Rule& rule, const Inputs& inputs,
                                                std::string_view axes);

[[nodiscard]] const std::vector<Rule>& all_rules();
/// Throws InputError, listing the names, if there is none.
[[nodiscard]] const Rule& rule_named(std::string_view name);
/// Every form of every fault and convention.
[[nodiscard]] std::vector<Departure> departures_of(const Rule& rule);
/// Reads names such as "dual-clip:3". Throws InputError unless each is a convention of the rule.
[[nodiscard]] std::vector<Departure> conventions_named(const Rule& rule,
                                                       const std::vector<std::string>& names);

// The families, each in the file of its name.
[[nodiscard]] std::vector<Rule> return_rules();
[[nodiscard]] std::vector<Rule> off_policy_rules();
[[nodiscard]] std::vector<Rule> target_rules();
[[nodiscard]] std::vector<Rule> loss_rules();
[[nodiscard]] std::vector<Rule> advantage_rules();
[[nodiscard]] std::vector<Rule> distribution_rules();
[[nodiscard]] std::vector<Rule> search_rules();

// What several families share.
[[nodiscard]] Input discount_input();
[[nodiscard]] Forms wrong_discounts();

/// The places of a matrix's entries, line by line.
using Lanes = std::vector<std::vector<std::size_t>>;
enum class Along { rows, columns, everything };
[[nodiscard]] Lanes lanes_of(std::size_t rows, std::size_t columns, Along along);
[[nodiscard]] Numbers gathered(const Numbers& all, const std::vector<std::size_t>& places);

/// Puts work(lane), which has an entry for each of the lane's places, into those places.
template <class Work>
[[nodiscard]] Numbers by_lane(const Lanes& lanes, const Work& work) {
  Numbers result(lanes.size() * lanes.front().size());
  for (const auto& lane : lanes) {
    const Numbers part = work(lane);
    for (std::size_t k = 0; k < lane.size(); ++k) result[lane[k]] = part[k];
  }
  return result;
}

/// entry(0), entry(1), ...
template <class Entry>
[[nodiscard]] Numbers tabulated(std::size_t count, const Entry& entry) {
  Numbers result;
  result.reserve(count);
  for (std::size_t i = 0; i < count; ++i) result.push_back(entry(i));
  return result;
}

}  // namespace rloracle::vectors
