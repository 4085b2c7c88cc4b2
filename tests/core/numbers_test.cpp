#include <cmath>
#include <limits>

#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

#include "rloracle/core/enclosure_vector.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/hash_index.hpp"
#include "rloracle/core/number_text.hpp"
#include "support/random_models.hpp"

namespace rloracle {

BOOST_AUTO_TEST_CASE(an_index_finds_every_item_although_hashes_collide) {
  HashIndex index;
  const auto hash = [](Index item) { return std::size_t{item} % 700; };
  const auto find = [&](Index item) {
    return index.find(hash(item), [&](Index other) { return other == item; });
  };
  for (Index item = 0; item < 3000; ++item) {
    BOOST_TEST_REQUIRE(!find(item));
    index.add(hash(item), item);
  }
  for (Index item = 0; item < 3000; ++item) BOOST_TEST_REQUIRE((find(item) == item));
}

BOOST_AUTO_TEST_CASE(text_is_read_exactly) {
  BOOST_TEST(parse_number("0.1") == fraction(1, 10));
  BOOST_TEST(parse_number("-2/4") == fraction(-1, 2));
  BOOST_TEST(parse_number("+.5e1") == 5);
  BOOST_TEST(parse_number("010") == 10);  // not octal
  BOOST_TEST(parse_number("1E-3") == fraction(1, 1000));
  for (const char* text : {"", "1/0", "nan", "inf", "1e", "-", ".", "1.2.3", "0x10", "1/2/3"}) {
    BOOST_CHECK_THROW((void)parse_number(text), InputError);
  }
  BOOST_CHECK_THROW((void)parse_number("1e999999999999999999999"), LimitError);
}

BOOST_AUTO_TEST_CASE(decimals_round_in_the_direction_asked) {
  BOOST_TEST(to_decimal(fraction(-2, 3), 2, Rounding::down) == "-0.67");
  BOOST_TEST(to_decimal(fraction(-2, 3), 2, Rounding::up) == "-0.66");
  BOOST_TEST(to_decimal(fraction(-7, 4), 1) == "-1.8");
  BOOST_TEST(to_decimal(fraction(1, 200), 4) == "0.0050");
  BOOST_TEST(to_significant(fraction(9999, 1000), 3) == "10.0");
  BOOST_TEST(to_significant(power(10, 400) / -3, 3) == "-3.33e399");
  BOOST_TEST(to_significant(fraction(1, 800), 2) == "0.0013");
}

BOOST_AUTO_TEST_CASE(doubles_agree_with_the_c_library_over_the_whole_range) {
  testing::Draws draws(1);
  for (int trial = 0; trial < 5000; ++trial) {
    const std::string text =
        fmt::format("{}.{}{}e{}", draws.between(-9, 9), draws.between(0, 999'999'999),
                    draws.between(0, 999'999'999), draws.between(-330, 310));
    BOOST_TEST_REQUIRE(to_double(parse_number(text)) == std::strtod(text.c_str(), nullptr), text);
  }
}

BOOST_AUTO_TEST_CASE(ties_between_doubles_go_to_even) {
  const Rational unit = power(2, -53);
  BOOST_TEST(to_double(1 + unit) == 1.0);
  BOOST_TEST(to_double(1 + 3 * unit) == 1 + std::ldexp(1.0, -51));
  BOOST_TEST(to_double(1 + unit + power(3, -200)) == 1 + std::ldexp(1.0, -52));
  BOOST_TEST(to_double(power(2, -1075)) == 0.0);
  BOOST_TEST(to_double(3 * power(2, -1076)) == std::numeric_limits<double>::denorm_min());
}

BOOST_AUTO_TEST_CASE(products_of_enclosures_take_every_corner) {
  BOOST_CHECK(Enclosure(-2, 3) * Enclosure(-5, 4) == Enclosure(-15, 12));
  BOOST_CHECK(Enclosure(1, 2) / Enclosure(-4, -2) == Enclosure(-1, fraction(-1, 4)));
  BOOST_CHECK_THROW((void)(Enclosure(1) / Enclosure(-1, 1)), DomainError);
}

BOOST_AUTO_TEST_CASE(batched_lowest_terms_equal_one_gcd_each) {
  testing::Draws draws(2);
  const Integer large_prime = (Integer(1) << 127) - 1;
  const Integer denominator = large_prime * pow(Integer(6), 40) * 1009;
  EnclosureVector values(600);
  const Index scale = values.add_scale({denominator});
  std::vector<Rational> expected;
  for (Index i = 0; i < values.size(); ++i) {
    Integer top = draws.between(-2000, 2000) * pow(Integer(2), draws.between(0, 50));
    if (i == 400) top *= large_prime;
    values.set(i, raw(top), scale);
    expected.push_back(fraction(top, denominator));
  }
  const std::vector<Rational> found = values.midpoints();
  for (Index i = 0; i < values.size(); ++i) BOOST_TEST(to_text(found[i]) == to_text(expected[i]));
}

BOOST_AUTO_TEST_CASE(widening_keeps_the_midpoint_and_adds_little_more_than_asked) {
  EnclosureVector values(std::vector<Rational>{0, fraction(1, 3)});
  const Rational radius = power(10, -30);
  values.widen(radius);
  BOOST_TEST(values[1].midpoint() == fraction(1, 3));
  BOOST_TEST(values[0].upper >= radius);
  BOOST_TEST(values.radius() <= radius * fraction(101, 100));
}

}  // namespace rloracle
