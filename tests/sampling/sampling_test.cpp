#include <cmath>

#include <boost/test/unit_test.hpp>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/sampling/alias_tables.hpp"
#include "rloracle/sampling/episode_samplers.hpp"
#include "support/experiments.hpp"

using namespace rloracle;

namespace {

std::vector<double> rows_of(const Sampler& sampler, std::size_t width, std::size_t rows,
                            std::uint64_t seed) {
  std::vector<double> all;
  sample_rows(sampler, width, rows, seed, [&](std::span<const double> block) {
    all.insert(all.end(), block.begin(), block.end());
  });
  return all;
}

}  // namespace

BOOST_AUTO_TEST_CASE(alias_tables_draw_each_item_with_its_probability) {
  const std::vector<Rational> chances = {fraction(1, 100), 0, fraction(33, 50), fraction(33, 100)};
  AliasTables tables;
  tables.add(chances);
  const AliasTables::Range range = tables.add(chances);
  RandomStream random(1, 2);
  constexpr int draws = 400'000;
  std::vector<double> counts(4);
  for (int i = 0; i < draws; ++i) ++counts.at(tables.draw(range, random) - 4);
  for (std::size_t i = 0; i < 4; ++i) {
    const double expected = draws * to_double(chances[i]);
    BOOST_TEST(std::abs(counts[i] - expected) <= 5 * std::sqrt(expected));
  }
}

BOOST_AUTO_TEST_CASE(rows_depend_on_the_seed_and_not_on_the_threads) {
  const Model loop = load_case("loop");
  const Sampler sampler =
      episode_sampler(EpisodeRule::reinforce, testing::uniform_experiment(loop));
  const std::vector<double> threaded = rows_of(sampler, 6, 20'000, 7);
  const ThreadLimit one(1);
  BOOST_CHECK(rows_of(sampler, 6, 20'000, 7) == threaded);
  BOOST_CHECK(rows_of(sampler, 6, 20'000, 8) != threaded);
}

BOOST_AUTO_TEST_CASE(a_discounted_episode_without_an_end_is_cut_below_rounding) {
  MdpBuilder builder;
  builder.add("a", "go", "a", 1, 1);
  const Mdp mdp = std::move(builder).build();
  for (const int hundredths : {0, 50, 99}) {
    const Sampler sampler = episode_sampler(
        EpisodeRule::plain_return, {&mdp, Policy::uniform(mdp), fraction(hundredths, 100)});
    BOOST_CHECK_CLOSE(rows_of(sampler, 1, 1, 0)[0], 100.0 / (100 - hundredths), 1e-11);
  }
}
