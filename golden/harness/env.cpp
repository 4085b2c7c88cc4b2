#include "rloracle/harness/env.hpp"

#include <utility>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/sampling/logged_run.hpp"
#include "rloracle/sampling/simulator.hpp"

namespace rloracle {
namespace {

Experiment acting_on(const Model& model) {
  const Mdp& mdp = model.mdp;
  return {&mdp, Policy::uniform(mdp), 1,
          model.start.value_or(StateDistribution(mdp.state_count(), Rational(1)))};
}

std::optional<std::size_t> time_limit_of(const Model& model, const EnvOptions& options) {
  const std::optional<std::size_t> limit =
      options.time_limit || !model.probe ? options.time_limit : model.probe->time_limit;
  return limit == 0U ? std::nullopt : limit;
}

}  // namespace

LoggedStep logged_step(const Transition& transition) {
  const std::string_view table = transition.updated_table == 1U ? "B" : "A";
  return {transition.state,       transition.action,
          transition.reward,      transition.next_state,
          transition.terminated,  transition.truncated,
          transition.next_action, transition.updated_table ? table : ""};
}

struct Env::Draws {
  explicit Draws(const Experiment& experiment)
      : outcomes(experiment), starts({}, restart_distribution(experiment)) {}

  Environment outcomes;
  Simulator starts;
};

Env::Env(std::shared_ptr<const Model> model, const EnvOptions& options)
    : model_(std::move(model)),
      draws_(std::make_shared<const Draws>(acting_on(*model_))),
      time_limit_(time_limit_of(*model_, options)),
      records_(options.records) {
  seed(options.seed);
}

Env::Env(Model model, const EnvOptions& options)
    : Env(std::make_shared<const Model>(std::move(model)), options) {}

void Env::require_state(Index state) const {
  if (state < state_count()) return;
  throw InputError(
      fmt::format("there is no state {}; give one from 0 to {}", state, state_count() - 1));
}

std::vector<Index> Env::actions(Index state) const {
  require_state(state);
  std::vector<Index> actions;
  for (const Index pair : model_->mdp.pairs(state)) actions.push_back(model_->mdp.action_of(pair));
  return actions;
}

std::vector<bool> Env::action_mask(Index state) const {
  std::vector<bool> mask(action_count());
  for (const Index action : actions(state)) mask[action] = true;
  return mask;
}

Index Env::reset() { return reset_to(draws_->starts.draw_start(position.random)); }

Index Env::reset_to(Index state) {
  require_state(state);
  if (model_->mdp.is_terminal(state)) {
    throw InputError(fmt::format("state {} is terminal; begin in one that has actions", state));
  }
  position.age = 0;
  position.in_episode = true;
  return position.state = state;
}

Transition Env::step(Index action) {
  if (!position.in_episode) {
    throw InputError(
        "no episode is under way; call reset first, and after each step that is terminated or "
        "truncated");
  }
  const std::optional<Index> pair = model_->mdp.find_pair(position.state, action);
  if (!pair) {
    throw InputError(
        fmt::format("action {} is not available in state {}; choose by the action mask{}", action,
                    position.state,
                    model_->name == q_learning.probe
                        ? ", or check a learner that has no masks on the model \"probe-tables\""
                        : ""));
  }
  if (log_.size() == most_logged_steps) {
    throw LimitError(fmt::format("a log has at most {} steps; take fewer", most_logged_steps));
  }
  const Outcome& outcome = draws_->outcomes.draw_outcome(*pair, position.random);
  const Transition transition{.state = position.state,
                              .action = action,
                              .reward = draws_->outcomes.reward(outcome),
                              .next_state = outcome.next_state,
                              .terminated = outcome.terminated,
                              .truncated = ++position.age == time_limit_};
  position.state = transition.next_state;
  position.in_episode = !transition.ends();
  if (records_) log_.push_back(transition);
  return transition;
}

Transition& Env::last_row() {
  if (log_.empty()) throw InputError("the log has no row to note that in; record a step first");
  return log_.back();
}

void Env::note_next_action(Index action) {
  Transition& row = last_row();
  if (row.terminated) return;
  if (!model_->mdp.find_pair(row.next_state, action)) {
    throw InputError(
        fmt::format("the next action {} is not available in state {}; choose by the action mask",
                    action, row.next_state));
  }
  row.next_action = action;
}

void Env::note_updated_table(Index table) {
  if (table > 1) throw InputError(fmt::format("the updated table is 0 or 1, not {}", table));
  last_row().updated_table = table;
}

std::vector<Transition> Env::take_log() { return std::exchange(log_, {}); }

}  // namespace rloracle
