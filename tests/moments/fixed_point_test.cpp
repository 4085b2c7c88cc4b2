#include <boost/test/unit_test.hpp>

#include "rloracle/moments/table_arithmetic.hpp"
#include "support/random_models.hpp"

namespace rloracle {
namespace {

template <class Fixed>
void expect_the_stated_errors(long units) {
  using Convert = Arithmetic<Fixed>;
  testing::Draws draws(1);
  const Rational unit = power(2, -Fixed::bits);
  const auto number = [&](int most) {
    const Rational x = fraction(draws.between(-most * 997, most * 997), 997) *
                       power(2, draws.percent(70) ? 0 : -draws.between(0, Fixed::bits));
    BOOST_TEST_REQUIRE(abs(Convert::exact(Convert::from(x)) - x) < unit);
    return Convert::from(x);
  };
  for (int trial = 0; trial < 3000; ++trial) {
    Fixed sum = number(1);
    const Fixed x = number(trial % 2 == 0 ? 2 : 1);
    const Fixed y = number(trial % 2 == 0 ? 2 : 5);
    const Rational truth = Convert::exact(sum) + Convert::exact(x) * Convert::exact(y);
    multiply_add(sum, x, y);
    BOOST_TEST_REQUIRE(abs(Convert::exact(sum) - truth) <= units * unit);
    const Rational total = Convert::exact(sum) + Convert::exact(x);
    sum += x;
    BOOST_TEST_REQUIRE(Convert::exact(sum) == total);
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(fixed_point_sums_are_exact_and_products_are_within_a_few_units) {
  expect_the_stated_errors<FixedPoint<2>>(3);
  expect_the_stated_errors<FixedPoint<3>>(4);
}

}  // namespace rloracle
