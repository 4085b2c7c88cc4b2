#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// How a fault is declared: as a constant in the namespace `fault`, in the file of the formula that
// it changes. docs/contributing.md has an example.

namespace rloracle {

/// What an estimator is made of. A fault concerns every estimator that has all of its parts.
using Parts = unsigned;
namespace part {
inline constexpr Parts bootstrap = 1;
/// Consecutive episodes, which a time limit may cut.
inline constexpr Parts episode_stream = 2;
inline constexpr Parts streamed_bootstrap = bootstrap | episode_stream;
inline constexpr Parts maximum = 4;
inline constexpr Parts score = 8;
/// Sums the rewards of several steps.
inline constexpr Parts lookahead = 1U << 4;
/// Bootstraps once, after n steps.
inline constexpr Parts n_steps = 1U << 5;
inline constexpr Parts trace = 1U << 6;
/// Weights by π/μ.
inline constexpr Parts ratio = 1U << 7;
/// Averages the returns that follow visits to a state.
inline constexpr Parts visits = 1U << 8;
/// Compares the episodes of a group.
inline constexpr Parts group = 1U << 9;
/// Bootstraps from the action taken next.
inline constexpr Parts next_action = 1U << 10;
/// Bootstraps from the mean under an ε-greedy policy.
inline constexpr Parts expectation = 1U << 11;
inline constexpr Parts two_tables = 1U << 12;
/// Follows the gradient of the estimate in its weights, and not that of the target.
inline constexpr Parts semi_gradient = 1U << 13;
inline constexpr Parts entropy_bonus = 1U << 15;
/// PPO's clip of the ratio.
inline constexpr Parts clip = 1U << 16;
/// Descends a loss on minibatches from a replay buffer, with a target copy.
inline constexpr Parts minibatch = 1U << 18;
/// Multiplies each of several scores by its own weight.
inline constexpr Parts weighted_scores = 1U << 20;
/// Learns a critic beside an actor.
inline constexpr Parts learnt_critic = 1U << 24;
}  // namespace part

/// What a task may have. A fault can show only in a task that has all that it needs.
using Traits = unsigned;
namespace trait {
inline constexpr Traits termination = 1;
inline constexpr Traits continuation = 2;
inline constexpr Traits positive_discount = 4;
inline constexpr Traits bootstrapping = continuation | positive_discount;
inline constexpr Traits time_limit = 8;
/// A step that goes on in another state.
inline constexpr Traits movement = 16;
/// A step that goes on in a state with several actions.
inline constexpr Traits choice = 32;
/// A step that goes on in a state that lacks an action, which the table has an entry for.
inline constexpr Traits masked_entry = 64;
}  // namespace trait

/// Where a form of a fault can be told from right code.
using Places = unsigned;
namespace place {
inline constexpr Places rollouts = 1;
/// The two rules of a tree search, each by itself, and a whole search where the players alternate.
inline constexpr Places selection = 2;
inline constexpr Places backup = 4;
inline constexpr Places game = 8;
}  // namespace place

struct Form {
  /// What follows the fault's name and a colon. An only form needs none.
  std::string_view name;
  /// Forms that decide the same matter replace one another. By default that is the fault's own.
  std::string_view decides;
  /// 0 for everywhere.
  Places only_in = 0;
};

/// By default one form, without a name.
class FormList {
 public:
  constexpr FormList() = default;
  constexpr FormList(std::initializer_list<Form> forms) : size_(0) {
    for (const Form& form : forms) forms_.at(size_++) = form;
  }
  [[nodiscard]] constexpr const Form* begin() const { return forms_.data(); }
  [[nodiscard]] constexpr const Form* end() const { return begin() + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }

 private:
  std::array<Form, 12> forms_{};
  std::size_t size_ = 1;
};

struct Fault;

/// One form of one fault. A fault by itself stands for its first.
struct FaultForm {
  constexpr FaultForm() = default;
  // NOLINTNEXTLINE(*-explicit-*)
  constexpr FaultForm(const Fault& of, std::size_t place = 0) : fault(&of), index(place) {}

  [[nodiscard]] Form declared() const;
  /// "puct-unvisited:loss".
  [[nodiscard]] std::string name() const;

  [[nodiscard]] bool is(const Fault& other) const { return fault == &other; }
  [[nodiscard]] bool is(FaultForm other) const { return *this == other; }
  friend bool operator==(FaultForm, FaultForm) = default;

  const Fault* fault = nullptr;
  std::size_t index = 0;
};

/// A known way to get a rule wrong. It is known by its address.
struct Fault {
  std::string_view name;
  Parts parts = 0;
  /// It does not concern an estimator that has one of these.
  Parts unless = 0;
  Traits needs = 0;
  /// A legitimate choice, which is wrong only if it was not declared.
  bool convention = false;
  /// One sentence on what to change.
  std::string_view remedy;
  /// Of a learner's fault: what a log must hold for it to show.
  std::string_view exposed_by;
  FormList forms;
  /// One bit, which few faults share.
  std::uint64_t mark = mark_of(name);

  /// forms.size() if none has that name.
  [[nodiscard]] constexpr std::size_t index_of(std::string_view form) const {
    return std::ranges::find(forms, form, &Form::name) - forms.begin();
  }
  /// A misspelt name does not compile.
  consteval FaultForm operator[](std::string_view form) const {
    if (index_of(form) == forms.size()) throw std::logic_error("the fault has no such form");
    return {*this, index_of(form)};
  }

  static constexpr std::uint64_t mark_of(std::string_view text) {
    unsigned hash = 0;
    for (const char letter : text) hash = 31 * hash + static_cast<unsigned char>(letter);
    return std::uint64_t{1} << hash % 61;
  }
};

using Faults = std::vector<const Fault*>;

/// Those that concern an estimator of these parts. ~Parts{0} keeps all.
[[nodiscard]] Faults concerning(Parts parts, Faults faults);

/// The forms that the faults take everywhere, or in one of these places.
[[nodiscard]] std::vector<FaultForm> forms_of(const Faults& faults, Places places = 0);

/// What NAME or NAME:FORM stands for. Throws InputError unless it is among `faults`, and is a
/// convention if that is asked for.
[[nodiscard]] FaultForm fault_form_named(std::string_view name, const Faults& faults,
                                         bool convention);

}  // namespace rloracle
