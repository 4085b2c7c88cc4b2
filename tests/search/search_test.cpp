#include <boost/test/unit_test.hpp>

#include "rloracle/games/exploitability.hpp"
#include "rloracle/games/self_play.hpp"
#include "rloracle/search/search_check.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle::games {
namespace {

BOOST_AUTO_TEST_CASE(the_engine_agrees_on_the_best_response_to_a_search) {
  const auto [policy, values] = train_by_self_play(2000, 1);
  const auto visits = search_everywhere(Guide(policy, values), std::array{8L});
  const Policy searching = policy_of_visits(visits[0], Play::proportional);
  const Model game = game_against(searching, Side::o);
  const Solution solved =
      solve(game.mdp, {.discount = 1, .start = game.start, .quantities = {Quantity::objective}});
  BOOST_TEST(solved.values.at(Quantity::objective)[0].contains(best_responses(searching).as_o));
  BOOST_TEST(best_responses(searching).as_o > 0);
}

BOOST_AUTO_TEST_CASE(a_backup_follows_the_player_and_not_the_depth) {
  // Player 0 earns 1 and moves again; then player 1 earns 2, and leaves player 0 a value of 8.
  const std::array<PathStep<Rational>, 3> path = {{{0, 1}, {0, 0}, {1, 2}}};
  std::array<Rational, 3> returns;
  back_up<Rational>(path, 0, 8, fraction(1, 2), returns);
  BOOST_TEST((returns == std::array<Rational, 3>{fraction(3, 2), 1, -2}));
}

BOOST_AUTO_TEST_CASE(every_fault_of_a_whole_search_is_named) {
  const auto [policy, values] = train_by_self_play(2000, 2);
  const Guide guide(policy, values);
  const SearchSettings declared{.variation = {fault::puct_ties["prior"]}};
  for (const FaultForm form : forms_of(search_faults(), place::game)) {
    if (form.is(fault::puct_ties)) continue;
    SearchSettings settings = declared;
    settings.variation.add(form);
    // The growing constant takes many simulations to show.
    const bool is_slight = settings.variation.has(fault::puct_growing_constant);
    std::vector<VisitCounts> visits(positions().size());
    for (Index root = 0; root < visits.size(); root += is_slight ? 400 : 30) {
      if (positions()[root].finished()) continue;
      PuctSearch search(guide, root, settings);
      search.run_to(is_slight ? 1000 : 30);
      visits[root] = search.visits();
    }
    const SearchReport report = check_search(guide, visits, declared);
    BOOST_TEST((report.cause == form.fault), form.name() + ": " + report_text(report));
  }
}

}  // namespace
}  // namespace rloracle::games
