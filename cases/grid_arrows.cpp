#include "rloracle/cases/grid_arrows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include "rloracle/io/cell_text.hpp"

namespace rloracle {
namespace {

using GridPoint = std::complex<double>;  // rightward and upward

/// By action: its mean step to a neighbouring cell, less that of all actions, which is any wind.
std::vector<GridPoint> mean_steps(const Model& model) {
  const Mdp& mdp = model.mdp;
  std::vector<std::optional<GridPoint>> place(mdp.state_count());
  for (std::size_t row = 0; row < model.grid.size(); ++row) {
    for (std::size_t column = 0; column < model.grid[row].size(); ++column) {
      if (const auto state = model.grid[row][column])
        place[*state] = {double(column), -double(row)};
    }
  }
  std::vector<GridPoint> steps(mdp.actions().size());
  GridPoint mean;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const auto& from = place[mdp.state_of(pair)];
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const auto& to = place[outcome.next_state];
      if (!from || !to || std::abs(*to - *from) > 1.5) continue;
      const GridPoint step = to_double(mdp.probability(outcome)) * (*to - *from);
      steps[mdp.action_of(pair)] += step;
      mean += step / double(steps.size());
    }
  }
  for (GridPoint& step : steps) step -= mean;
  return steps;
}

/// By action. Numbered actions, as Gymnasium's are, get the direction in which they move.
std::vector<Heading> action_headings(const Model& model) {
  constexpr std::array names = {"right", "upright",  "up",   "upleft",
                                "left",  "downleft", "down", "downright"};
  const std::vector<GridPoint> steps = mean_steps(model);
  double longest = 0;
  for (const GridPoint& step : steps) longest = std::max(longest, std::abs(step));
  std::vector<Heading> result;
  for (Index action = 0; action < steps.size(); ++action) {
    const auto* named = std::ranges::find(names, folded(model.mdp.actions()[action]));
    if (named != names.end()) {
      result.emplace_back(named - names.begin());
    } else if (std::abs(steps[action]) > longest / 3) {
      const long eighths = std::lround(std::arg(steps[action]) * 4 / std::numbers::pi);
      result.emplace_back((eighths + 8) % 8);
    } else {
      result.emplace_back();
    }
  }
  return result;
}

std::vector<bool> pairs_to_draw(const Mdp& mdp, const Question& question,
                                const Solution& solution) {
  if (solution.control) return solution.control->optimal;
  const Policy& policy = *question.policy;
  std::vector<bool> likeliest(mdp.pair_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    likeliest[pair] = std::ranges::all_of(
        mdp.pairs(mdp.state_of(pair)), [&](Index other) { return policy[other] <= policy[pair]; });
  }
  return likeliest;
}

/// Gymnasium gives holes and goals actions that end where they stand, and pay nothing.
bool is_filler(const Mdp& mdp, Index pair) {
  return std::ranges::all_of(mdp.outcomes(pair), [&](const Outcome& outcome) {
    return outcome.terminated && outcome.next_state == mdp.state_of(pair) &&
           mdp.reward(outcome) == 0;
  });
}

}  // namespace

std::vector<std::vector<Heading>> grid_arrows(const Model& model, const Question& question,
                                              const Solution& solution) {
  const Mdp& mdp = model.mdp;
  const std::vector<Heading> headings = action_headings(model);
  const std::vector<bool> drawn = pairs_to_draw(mdp, question, solution);
  std::vector<std::vector<Heading>> arrows(mdp.state_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (!drawn[pair] || is_filler(mdp, pair)) continue;
    arrows[mdp.state_of(pair)].push_back(headings[mdp.action_of(pair)]);
  }
  return arrows;
}

}  // namespace rloracle
