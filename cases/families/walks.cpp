#include <fmt/format.h>

#include "rloracle/cases/generators.hpp"
#include "rloracle/core/mdp_builder.hpp"

namespace rloracle {
namespace {

/// The book letters its five states and numbers its nineteen, and only the longer walk pays -1 at
/// the left end. Every length but five follows the longer one.
Model random_walk(const CaseSettings& settings) {
  const auto count = static_cast<Index>(numerator(settings.at("states")));
  const bool lettered = count == 5;
  const Rational left_reward = lettered ? 0 : -1;
  MdpBuilder builder;
  const auto name = [&](Index place) {
    if (!lettered) return std::to_string(place);
    return place == 0 ? "left" : place > count ? "right" : std::string(1, "ABCDE"[place - 1]);
  };
  for (Index place = 1; place <= count; ++place) builder.states.intern(name(place));
  const Rational half = fraction(1, 2);
  for (Index place = 1; place <= count; ++place) {
    builder.add(name(place), only_action, name(place - 1), half, place == 1 ? left_reward : 0);
    builder.add(name(place), only_action, name(place + 1), half, place == count ? 1 : 0);
  }
  Model model{std::move(builder).build()};
  model.description =
      fmt::format("A fair walk over {} states; leaving pays {} on the left, 1 on the right", count,
                  lettered ? 0 : -1);
  model.source = fmt::format("Sutton and Barto, 2nd ed., Example {}", lettered ? "6.2" : "7.1");
  model.discount = 1;
  model.start = start_in(model.mdp, name((count + 1) / 2));
  model.grid.emplace_back();
  for (Index place = 0; place <= count + 1; ++place) {
    model.grid[0].push_back(model.mdp.states().find(name(place)));
  }
  return model;
}

}  // namespace

std::vector<CaseGenerator> walks() {
  return {{"random-walk", {{"states", 5, 1, 1'000'000}}, random_walk}};
}

}  // namespace rloracle
