// TD(0) on the five-state random walk, counted in episodes: the rule's linear form, carried through
// the walk until no probability is left, gives the table's moments after each episode.

#include <array>

#include <boost/test/unit_test.hpp>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/moments/linear_update.hpp"
#include "support/experiments.hpp"

using namespace rloracle;

namespace {

/// E[x xᵀ] for x = (V, 1).
using Second = std::array<std::array<double, 6>, 6>;

class Walk {
 public:
  explicit Walk(const Rational& step_size) {
    const Model model = load_case("random-walk");
    Experiment experiment = testing::uniform_experiment(model);
    experiment.step_size = step_size;
    const Chain chain = chain_from(experiment, support(*model.start));
    Index first = 0;
    while (chain[first].empty()) ++first;
    for (Index state = first; state < first + 5; ++state) {
      for (const Arc& arc : chain[state]) {
        const LinearUpdate update = linear_update(experiment, arc.reward);
        moves_.push_back({state - first, arc.terminated ? 5 : arc.next_state - first,
                          to_double(arc.probability), to_double(update.own),
                          arc.terminated ? 0 : to_double(update.next), to_double(update.constant)});
      }
    }
    for (std::size_t i = 0; i < 36; ++i)
      moments_[i / 6][i % 6] = (i < 30 ? 0.5 : 1) * (i % 6 < 5 ? 0.5 : 1);
  }

  void run(int episodes) {
    for (; episodes > 0; --episodes) {
      std::array<Second, 6> at{};  // the last gathers the ended episodes
      at[2] = moments_;
      for (int sweep = 0; sweep < 140; ++sweep) {  // 3/4 of the walks outlast each sweep
        for (std::size_t k = 0; k < moves_.size(); ++k) {
          carry(moves_[k], at[moves_[k].from], at[moves_[k].to]);
          if (k % 2 == 1) at[moves_[k].from] = {};
        }
      }
      moments_ = at[5];
    }
  }
  [[nodiscard]] double mean(std::size_t i) const { return moments_[i][5]; }
  [[nodiscard]] double variance(std::size_t i) const { return moments_[i][i] - mean(i) * mean(i); }

 private:
  struct Move {
    Index from, to;
    double chance, own, next, constant;
  };

  static void carry(const Move& m, Second x, Second& sum) {
    for (auto& row : x)
      row[m.from] = m.own * row[m.from] + m.next * row[m.to] + m.constant * row[5];
    for (std::size_t j = 0; j < 6; ++j)
      x[m.from][j] = m.own * x[m.from][j] + m.next * x[m.to][j] + m.constant * x[5][j];
    for (std::size_t i = 0; i < 36; ++i) sum[i / 6][i % 6] += m.chance * x[i / 6][i % 6];
  }

  std::vector<Move> moves_;
  Second moments_{};
};

void require_means(const Walk& walk, const std::vector<double>& means) {
  for (std::size_t i = 0; i < means.size(); ++i) BOOST_CHECK_SMALL(walk.mean(i) - means[i], 1e-12);
}

}  // namespace

BOOST_AUTO_TEST_CASE(td0_on_the_walk_settles_away_from_the_true_values) {
  Walk walk(fraction(1, 10));
  walk.run(1);
  require_means(walk, {19.0 / 40, 0.5, 0.5, 0.5, 21.0 / 40});
  walk.run(99);
  require_means(walk, {0.140425897155475, 0.310987098108156});
  BOOST_CHECK_SMALL(walk.variance(0) - 0.0018796888451, 1e-13);
  BOOST_CHECK_SMALL(walk.variance(1) - 0.0036794190002, 1e-13);
  walk.run(500);
  require_means(walk, {81.0 / 580, 9.0 / 29, 0.5, 20.0 / 29, 499.0 / 580});

  Walk bold(fraction(1, 2));
  bold.run(200);
  require_means(bold, {0.05, 0.2, 0.5, 0.8, 0.95});
}
