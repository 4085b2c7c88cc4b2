#include <algorithm>

#include <fmt/format.h>

#include "rloracle/cases/generators.hpp"
#include "rloracle/core/formula.hpp"
#include "rloracle/core/mdp_builder.hpp"

namespace rloracle {
namespace {

/// One site, by its stock in the morning. No Poisson tail is cut: it goes to the last outcome.
struct RentalSite {
  static constexpr int places = 21;

  RentalSite(int requests, int returns) : evening(places, std::vector<Real>(places, Real())) {
    std::array<std::vector<Real>, 2> asked;     // exactly so many, and at least so many
    std::array<std::vector<Real>, 2> returned;  // likewise
    for (int count = 0; count < places; ++count) {
      asked[0].push_back(poisson(Real(requests), count));
      asked[1].push_back(poisson_tail(Real(requests), count));
      returned[0].push_back(poisson(Real(returns), count));
      returned[1].push_back(poisson_tail(Real(returns), count));
    }
    for (int stock = 0; stock < places; ++stock) {
      takings.emplace_back();
      for (int rented = 0; rented <= stock; ++rented) {
        const Real& chance = asked[rented == stock ? 1 : 0][rented];
        takings[stock] = takings[stock] + Real(10 * rented) * chance;
        const int left = stock - rented;
        for (int cars = left; cars < places; ++cars) {
          evening[stock][cars] =
              evening[stock][cars] + chance * returned[cars == places - 1 ? 1 : 0][cars - left];
        }
      }
    }
  }

  std::vector<std::vector<Real>> evening;
  std::vector<Real> takings;
};

/// An action pays its expected takings, so values are the book's but the return's variance is not.
Model car_rental(const CaseSettings& /*settings*/) {
  constexpr int places = RentalSite::places;
  constexpr int count = places * places;
  const RentalSite first(3, 3);
  const RentalSite second(4, 2);
  MdpBuilder builder;
  GridLayout grid(places);
  std::vector<Index> chances;
  for (int from = 0; from < count; ++from) {
    grid[places - 1 - from / places].emplace_back(
        builder.states.intern(fmt::format("{},{}", from / places, from % places)));
    for (int to = 0; to < count; ++to) {
      chances.push_back(builder.probabilities.intern_real(
          first.evening[from / places][to / places] * second.evening[from % places][to % places]));
    }
  }
  for (int state = 0; state < count; ++state) {
    const int here = state / places;
    const int there = state % places;
    for (int moved = -std::min(5, there); moved <= std::min(5, here); ++moved) {
      const int x = std::min(here - moved, places - 1);
      const int y = std::min(there + moved, places - 1);
      const Index action = builder.actions.intern(std::to_string(moved));
      const Index reward = builder.rewards.intern_real(first.takings[x] + second.takings[y] -
                                                       Real(2 * std::abs(moved)));
      for (Index next = 0; next < count; ++next) {
        builder.rows.push_back({Index(state),
                                action,
                                {next, chances[(x * places + y) * count + next], reward, false}});
      }
    }
  }
  Model model{std::move(builder).build()};
  model.discount = fraction(9, 10);
  model.start = start_in(model.mdp, "10,10");
  model.policies.emplace("never-move", favouring(model.mdp, action_named(model.mdp, "0")));
  model.grid = std::move(grid);
  return model;
}

}  // namespace

std::vector<CaseGenerator> car_rental_cases() {
  return {{{"car-rental", "Jack moves up to 5 cars a night between two sites with Poisson demand",
            "Sutton and Barto, 2nd ed., Example 4.2; the start is ours", 441, 11},
           car_rental}};
}

}  // namespace rloracle
