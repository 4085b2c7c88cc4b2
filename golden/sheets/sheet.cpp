#include "rloracle/sheets/sheet.hpp"

#include <fmt/format.h>

namespace rloracle {
namespace {

Axis labelled_axis(std::string name, const Labels& labels) {
  Axis axis{std::move(name)};
  for (Index i = 0; i < labels.size(); ++i) axis.labels.emplace_back(labels[i]);
  return axis;
}

}  // namespace

Axis numbered_axis(std::string name, std::size_t count) {
  Axis axis{std::move(name)};
  for (std::size_t i = 0; i < count; ++i) axis.labels.push_back(std::to_string(i));
  return axis;
}

Axis state_axis(const Mdp& mdp) { return labelled_axis("state", mdp.states()); }

Axis action_axis(const Mdp& mdp) { return labelled_axis("action", mdp.actions()); }

Axis pair_axis(const Mdp& mdp) {
  Axis axis{"pair"};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    axis.labels.push_back(
        fmt::format("{}:{}", mdp.states()[mdp.state_of(pair)], mdp.actions()[mdp.action_of(pair)]));
  }
  return axis;
}

}  // namespace rloracle
