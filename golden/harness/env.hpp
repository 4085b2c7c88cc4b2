#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "rloracle/core/model.hpp"
#include "rloracle/harness/task.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/sampling/random_stream.hpp"

namespace rloracle {

/// One step of an Env, and one row of its log. States and actions are indices.
struct Transition {
  Index state = 0;
  Index action = 0;
  double reward = 0;
  /// The true successor, before any reset.
  Index next_state = 0;
  bool terminated = false;
  bool truncated = false;
  /// The learner's own choices, if it has noted them. The first table is 0 and the second 1.
  std::optional<Index> next_action;
  std::optional<Index> updated_table;

  [[nodiscard]] bool ends() const { return terminated || truncated; }
};

[[nodiscard]] LoggedStep logged_step(const Transition& transition);

struct EnvOptions {
  /// Episodes are truncated after this many steps; 0 for never. By default a probe has the limit
  /// that checks on it assume, and any other model has none.
  std::optional<std::size_t> time_limit;
  std::uint64_t seed = 0;
  /// Whether to keep the log, which may hold `most_logged_steps`.
  bool records = false;
};

/// Any model as an environment. Episodes begin by the model's start distribution, given that the
/// state has actions, or else in any such state alike. A copy is cheap and goes on by itself.
class Env {
 public:
  /// All that changes, apart from the log. It can be copied as bytes.
  struct Position {
    RandomStream random{0, 0};
    Index state = 0;
    std::size_t age = 0;
    bool in_episode = false;
  };

  explicit Env(std::shared_ptr<const Model> model, const EnvOptions& options = {});
  explicit Env(Model model, const EnvOptions& options = {});

  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] Index state_count() const { return model_->mdp.state_count(); }
  [[nodiscard]] Index action_count() const { return model_->mdp.actions().size(); }
  [[nodiscard]] std::optional<std::size_t> time_limit() const { return time_limit_; }
  /// The available actions, in order; none in a terminal state.
  [[nodiscard]] std::vector<Index> actions(Index state) const;
  [[nodiscard]] std::vector<bool> action_mask(Index state) const;
  [[nodiscard]] Index state() const { return position.state; }

  /// Different streams of one seed are independent.
  void seed(std::uint64_t seed, std::uint64_t stream = 0) { position.random = {seed, stream}; }
  /// Begins an episode, and returns its first state.
  Index reset();
  /// Throws InputError unless the state has actions.
  Index reset_to(Index state);
  /// Throws InputError for an unavailable action, and outside an episode.
  Transition step(Index action);

  /// Adds to the log's last row the action whose value SARSA's target read.
  void note_next_action(Index action);
  /// Adds to it the table, 0 or 1, that double Q-learning updated.
  void note_updated_table(Index table);
  [[nodiscard]] const std::vector<Transition>& log() const { return log_; }
  /// Returns the log, and begins an empty one.
  [[nodiscard]] std::vector<Transition> take_log();

  Position position;
  /// Filled by check_learner.
  Task task;

 private:
  struct Draws;

  void require_state(Index state) const;
  [[nodiscard]] Transition& last_row();

  std::shared_ptr<const Model> model_;
  std::shared_ptr<const Draws> draws_;
  std::optional<std::size_t> time_limit_;
  bool records_;
  std::vector<Transition> log_;
};

}  // namespace rloracle
