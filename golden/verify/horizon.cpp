#include "rloracle/format/layout.hpp"
#include "rloracle/verify/claims.hpp"
#include "rloracle/verify/grid_steps.hpp"
#include "rloracle/verify/truth.hpp"

namespace rloracle::verifier {
namespace {

class HorizonRecursion {
 public:
  explicit HorizonRecursion(const Golden& golden)
      : mdp_(golden.model.mdp), question_(golden.question) {
    require_short_recursion(mdp_, question_);
    if (question_.digits) grid_ = Integer(1) << recursion_bits(mdp_, question_);
  }

  [[nodiscard]] Truth run() const {
    const std::size_t horizon = *question_.horizon;
    const bool gradients = asks_gradient(question_);
    Truth truth;
    truth.v.resize(mdp_.state_count());
    if (question_.quantities.contains(Quantity::variance)) truth.variance = truth.v;
    if (question_.quantities.contains(Quantity::episode_length)) truth.episode_length = truth.v;
    std::optional<GridSteps> grid_steps = GridSteps::of(mdp_, question_, grid_);
    std::vector<Balls> by_steps_left;
    for (std::size_t step = 0; step < horizon; ++step) {
      if (gradients) by_steps_left.push_back(truth.v);
      truth.later_v.swap(truth.v);
      if (grid_steps) {
        grid_steps->step_back(truth.later_v, truth.v);
      } else {
        truth.v = step_back(truth.later_v);
      }
      advance(truth.variance, [&](Index state) {
        return policy_variance(mdp_, question_.discount, question_.policy.value(), state,
                               truth.v[state], truth.later_v, truth.variance);
      });
      advance(truth.episode_length, [&](Index state) {
        return policy_next(mdp_, question_.policy.value(), state, truth.episode_length) +
               Ball::of(Rational(1));
      });
    }
    if (!gradients && !question_.quantities.contains(Quantity::occupancy)) return truth;

    by_steps_left.push_back(truth.v);
    truth.occupancy.resize(mdp_.state_count());
    if (gradients) truth.summed_advantage.resize(mdp_.pair_count());
    Balls here = first_occupancy(mdp_, *question_.start);  // γ^t P(S_t = s)
    for (std::size_t left = horizon; left > 0; --left) {
      for_each_state(mdp_, [&](Index state) {
        if (here[state].is_zero()) return;
        truth.occupancy[state] += shortened(here[state]);
        if (!gradients) return;
        for (const Index pair : mdp_.pairs(state)) {
          thread_local Ball q;
          set_action_value(q, mdp_, question_.discount, pair, by_steps_left[left - 1]);
          truth.summed_advantage[pair].add_product(here[state], q -= by_steps_left[left][state]);
        }
      });
      here = inflow(mdp_, question_.discount, *question_.policy, here);
    }
    return truth;
  }

 private:
  Ball& shortened(Ball& x) const {
    if (grid_) x.round_to(*grid_);
    return x;
  }

  /// Replaces x, unless it is empty, by its image in the states with actions.
  template <class Image>
  void advance(Balls& x, Image image) const {
    if (x.empty()) return;
    Balls next(x.size());
    for_each_state(mdp_, [&](Index state) {
      if (!mdp_.is_terminal(state)) shortened(next[state] = image(state));
    });
    x = std::move(next);
  }

  [[nodiscard]] Balls step_back(const Balls& later) const {
    Balls v(mdp_.state_count());
    for_each_state(mdp_, [&](Index state) {
      if (question_.policy) {
        v[state] = policy_value(mdp_, question_.discount, *question_.policy, state, later);
      } else {
        for (const Index pair : mdp_.pairs(state)) {
          const Ball q = action_value(mdp_, question_.discount, pair, later);
          v[state] = pair == mdp_.pairs(state).front() ? q : larger(v[state], q);
        }
      }
      shortened(v[state]);
    });
    return v;
  }

  const Mdp& mdp_;
  const Question& question_;
  std::optional<Integer> grid_;
};

}  // namespace

Truth recompute_horizon(const Golden& golden) { return HorizonRecursion(golden).run(); }

}  // namespace rloracle::verifier
