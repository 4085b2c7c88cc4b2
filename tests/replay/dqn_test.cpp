// DQN's fixed points through the C++ interface. tests/dqn has the independent checks.

#include <boost/test/unit_test.hpp>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/judge/black_box/fixed_points.hpp"
#include "rloracle/judge/subject.hpp"
#include "rloracle/rules/updates.hpp"

using namespace rloracle;

BOOST_AUTO_TEST_CASE(the_huber_loss_gives_up_the_jackpot) {
  const Model model = load_case("jackpot");
  // Waiting at the table is worth (1/2) / (1 - 4/5) = 5/2, and playing once 1/9 + (4/5) (5/2).
  const FixedRange huber = huber_fixed_range(model.mdp, *model.discount, 1, 30);
  BOOST_TEST((huber.least[3] == fraction(19, 9) && huber.greatest == huber.least));

  // A limit of 3 cuts the share (3/4) / (1/2 + 3/4) = 3/5 of the visits to the table, so under the
  // squared loss v = 1 + (2/5) (4/5) v there.
  Experiment experiment = experiment_of(model, TableUse::none, {.time_limit = 3});
  experiment.variation = {fault::truncation_as_termination};
  BOOST_TEST((dqn_fixed_range(experiment).least[3] == fraction(25, 17)));
}
