#include <boost/test/unit_test.hpp>

#include "rloracle/linear/numerators.hpp"
#include "rloracle/linear/reconstruction.hpp"
#include "rloracle/linear/solve.hpp"
#include "rloracle/linear/vectors.hpp"
#include "support/plain_elimination.hpp"
#include "support/random_models.hpp"

namespace rloracle {
namespace {

using testing::DenseMatrix;
using testing::Draws;

struct System {
  std::vector<std::vector<std::pair<Index, Rational>>> rows;
  std::vector<Rational> b;

  explicit System(Index size) : rows(size), b(size) {}

  [[nodiscard]] SparseMatrix matrix() const {
    MatrixBuilder builder(static_cast<Index>(b.size()));
    for (const auto& row : rows) {
      for (const auto& [column, value] : row) builder.add(column, value);
      builder.end_row();
    }
    return std::move(builder).build();
  }

  [[nodiscard]] std::vector<Rational> by_elimination() const {
    DenseMatrix p(b.size(), std::vector<Rational>(b.size()));
    for (std::size_t i = 0; i < b.size(); ++i) {
      for (const auto& [column, value] : rows[i]) p[i][column] += value;
    }
    return *testing::eliminate(p, b);
  }

  /// Sets b so that x is the solution.
  void plant(const std::vector<Rational>& x) {
    for (std::size_t i = 0; i < b.size(); ++i) {
      b[i] = x[i];
      for (const auto& [column, value] : rows[i]) b[i] -= value * x[column];
    }
  }
};

/// Successors lie from `back` before to `ahead` after their row.
System random_system(Draws& draws, int size, int back, int ahead, const Rational& discount) {
  System system(size);
  for (int i = 0; i < size; ++i) {
    for (const Rational& share : draws.distribution(draws.between(1, 4))) {
      const int column = draws.between(std::max(0, i - back), std::min(size - 1, i + ahead));
      system.rows[i].emplace_back(column, share * discount);
    }
    system.b[i] = fraction(draws.between(-9, 9), draws.between(1, 4));
  }
  return system;
}

void expect_solution(const System& system, const std::vector<Rational>& truth) {
  const SparseMatrix p = system.matrix();
  BOOST_TEST(solve_linear(p, system.b) == truth);
  for (const long digits : {1, 50}) {
    const Accuracy accuracy = Accuracy::digits(digits);
    const EnclosureVector x = solve_linear(p, EnclosureVector(system.b), accuracy);
    BOOST_TEST(x.radius() <= accuracy.radius());
    for (Index i = 0; i < x.size(); ++i) BOOST_TEST_REQUIRE(x[i].contains(truth[i]), "row " << i);
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(rings_come_out_in_lowest_terms) {
  Draws draws(8);
  for (int trial = 0; trial < 60; ++trial) {
    System system(draws.between(2, 30));
    const Rational fine = trial < 40 ? 1 : fraction(10'000'000'019, 10'000'000'033);
    const int period = draws.between(1, 4);  // repeats make much of the determinant cancel
    for (int i = 0; i < std::ssize(system.b); ++i) {
      system.rows[i] = {
          {(i + 1) % system.b.size(), fine * fraction(trial % 2 == 0 ? 6 : 2 + i % 7, 10)}};
      system.b[i] = i >= period && trial % 3 == 0
                        ? system.b[i - period]
                        : fraction(draws.between(-9, 9), draws.between(1, 14));
    }
    expect_solution(system, system.by_elimination());
  }
}

BOOST_AUTO_TEST_CASE(dead_ends_come_out_in_lowest_terms) {
  Draws draws(9);
  int with_suspects = 0;
  for (int trial = 0; trial < 40; ++trial) {
    // Twin branches and few distinct weights make long factors cancel in some entries only.
    System system(draws.between(40, 70));
    const auto size = static_cast<int>(system.b.size());
    const auto weight = [&] {
      return fraction(draws.between(1, trial % 2 + 1) * 100'003, 4'000'037);
    };
    for (int i = 1; i < size; ++i) {
      const int parent = trial % 4 < 2 ? (i - 1) / 2 : draws.between(std::max(0, i - 4), i - 1);
      system.rows[i].emplace_back(parent, weight());
      system.rows[parent].emplace_back(i, weight());
    }
    for (int extra = 0; extra < trial % 3; ++extra) {
      system.rows[draws.between(0, size - 1)].emplace_back(draws.between(0, size - 1), weight());
    }
    for (int paid = 0; paid <= trial % 5 / 3; ++paid) {
      system.b[draws.between(0, size - 1)] = fraction(draws.between(1, 30), draws.between(1, 30));
    }
    const EnclosureVector x =
        solve_linear(system.matrix(), EnclosureVector(system.b), Accuracy::exact());
    with_suspects += x.scale(0).suspects ? 1 : 0;
    const std::vector<Rational> values = x.midpoints();
    for (const Rational& value : values) BOOST_TEST(gcd(numerator(value), denominator(value)) == 1);
    System planted = system;
    planted.plant(values);
    BOOST_TEST(planted.b == system.b);
  }
  BOOST_TEST(with_suspects >= 30);
}

BOOST_AUTO_TEST_CASE(random_systems_agree_with_plain_elimination) {
  Draws draws(1);
  const std::vector<Rational> discounts = {0, fraction(1, 2), fraction(99, 100), 1 - power(10, -12),
                                           1 - power(10, -25)};
  const std::vector<Rational> sizes_of_b = {1, 1, power(10, 400), power(7, -400), power(2, 70)};
  for (int trial = 0; trial < 200; ++trial) {
    const int size = draws.between(1, 45);
    const int back = draws.percent(50) ? size : draws.between(0, 3);
    System system = random_system(draws, size, back, draws.between(1, size), discounts[trial % 5]);
    for (Rational& entry : system.b) entry *= sizes_of_b[trial / 5 % 5];
    BOOST_TEST_CONTEXT("trial " << trial) { expect_solution(system, system.by_elimination()); }
  }
}

BOOST_AUTO_TEST_CASE(large_systems_of_every_shape_satisfy_their_equations) {
  Draws draws(2);
  for (const auto& [back, ahead] : {std::pair(400, 400), {2, 2}, {20, 20}, {0, 5}, {1, 30}}) {
    for (const Rational& discount : {fraction(99, 100), 1 - power(10, -20)}) {
      const System system =
          random_system(draws, discount < 0.999 ? 400 : 90, back, ahead, discount);
      System check = system;
      const std::vector<Rational> x = solve_linear(system.matrix(), system.b);
      check.plant(x);
      BOOST_TEST_REQUIRE(check.b == system.b);
      expect_solution(system, x);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_ring_on_which_iteration_stalls_is_solved) {
  constexpr Index size = 3000;
  System system(size);
  std::vector<Rational> x;
  for (Index i = 0; i < size; ++i) {
    system.rows[i * 1237 % size].emplace_back((i + 1) * 1237 % size, 1 - power(10, -6));
    x.push_back(fraction(i % 17, 3));
  }
  system.plant(x);
  expect_solution(system, x);
}

BOOST_AUTO_TEST_CASE(chains_that_take_ages_to_end_give_their_expected_length) {
  // A run of n heads takes 2^(n+1) - 2^(k+1) more tosses after k heads.
  for (const Index heads : {60U, 300U}) {
    System system(heads);
    std::vector<Rational> x;
    for (Index k = 0; k < heads; ++k) {
      system.rows[k].emplace_back(0, fraction(1, 2));
      if (k + 1 < heads) system.rows[k].emplace_back(k + 1, fraction(1, 2));
      system.b[k] = 1;
      x.push_back(power(2, heads + 1) - power(2, k + 1));
    }
    expect_solution(system, x);
  }
}

BOOST_AUTO_TEST_CASE(a_loop_that_leads_to_nothing_is_exactly_zero) {
  System system(3);
  system.rows = {{{1, 1}}, {{0, 1}}, {{0, fraction(1, 2)}, {2, fraction(1, 2)}}};
  system.b = {0, 0, 3};
  expect_solution(system, {0, 0, 6});
}

BOOST_AUTO_TEST_CASE(the_width_of_the_right_hand_side_reaches_the_result) {
  System system(1);
  system.rows = {{{0, fraction(9, 10)}}};
  const std::vector<Enclosure> b = {Enclosure(1, 2)};
  const EnclosureVector x = solve_linear(system.matrix(), EnclosureVector(b), Accuracy::digits(9));
  BOOST_TEST(x[0].contains(Enclosure(10, 20)));
  BOOST_TEST(x[0].width() < 10 + power(10, -9));
}

BOOST_AUTO_TEST_CASE(a_long_answer_is_refused_and_a_short_one_is_not) {
  Draws draws(3);
  System system = random_system(draws, 500, 500, 500, fraction(99, 100));
  const Accuracy modest{.size_limit = 1e5};
  BOOST_CHECK_THROW((void)solve_linear(system.matrix(), EnclosureVector(system.b), modest),
                    TooLarge);
  system.plant(std::vector<Rational>(500, fraction(1, 7)));
  BOOST_CHECK(solve_linear(system.matrix(), EnclosureVector(system.b), modest)[9] ==
              Enclosure(fraction(1, 7)));
}

BOOST_AUTO_TEST_CASE(a_denominator_is_recovered_from_enough_digits_only) {
  const Integer denominator = pow(Integer(3), 2000);  // 3170 bits
  const Integer top = -pow(Integer(5), 1500);
  const auto from = [&](long exponent) {
    return linear::reconstruct_denominator((top << exponent) / denominator + 100, exponent, 8);
  };
  BOOST_CHECK(from(2 * 3170 + 8 + linear::reconstruction_margin) == denominator);
  BOOST_CHECK(!from(6000));
}

BOOST_AUTO_TEST_CASE(false_digits_give_no_fractions) {
  // 2x - y = 1 and 2y - x = 1. One row gives y from x's digits, so only the other can object.
  const linear::IntegerSystem<Word> system{{{0, 1, 2}, {1, 0}}, {1, 1}, {2, 2}, {2}};
  const auto from = [&](Word x) {
    linear::Expansion seeds;
    seeds.append(0, {x});
    for (int step = 0; step < 8; ++step) seeds.append(50, {0});
    return linear::recover_fractions(system, EnclosureVector(std::vector<Rational>{1, 1}),
                                     linear::NumeratorPlan(system.pattern), seeds, 1);
  };
  BOOST_TEST(from(1).value().numerators == (std::vector<Integer>{1, 1}));
  BOOST_CHECK(!from(3));
}

BOOST_AUTO_TEST_CASE(vector_arithmetic_contains_the_same_arithmetic_on_enclosures) {
  Draws draws(4);
  for (int trial = 0; trial < 100; ++trial) {
    const auto random_vector = [&] {
      std::vector<Enclosure> values;
      for (int i = 0; i < 6; ++i) {
        const Rational middle = fraction(draws.between(-3, 3), trial % 3 == 0 ? 1 : 1 + i % 3);
        values.push_back(Enclosure(middle).widened(fraction(trial % 2, 5 + trial % 4 * i)));
      }
      return values;
    };
    const std::vector<Enclosure> x = random_vector();
    const std::vector<Enclosure> y = random_vector();
    const System system = random_system(draws, 6, 6, 6, trial % 5 == 0 ? power(3, 50) : 1);
    const EnclosureVector image =
        apply(system.matrix().transposed().transposed(), EnclosureVector(x), EnclosureVector(y));
    const EnclosureVector product = EnclosureVector(x) * EnclosureVector(y);
    const EnclosureVector difference =
        shortened(EnclosureVector(x) - EnclosureVector(y), Accuracy{10});
    BOOST_TEST((image.is_exact() && product.is_exact()) == (trial % 2 == 0));
    for (Index i = 0; i < 6; ++i) {
      Enclosure expected = y[i];
      for (const auto& [column, value] : system.rows[i]) expected += value * x[column];
      BOOST_TEST(image[i].contains(expected));
      BOOST_TEST(product[i].contains(x[i] * y[i]));
      BOOST_TEST(difference[i].contains(x[i] - y[i]));
    }
  }
}

}  // namespace rloracle
