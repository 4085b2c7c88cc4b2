#include <boost/algorithm/string/split.hpp>
#include <boost/test/unit_test.hpp>
#include <fmt/ranges.h>

#include "rloracle/core/number_text.hpp"
#include "rloracle/io/probability_recovery.hpp"
#include "support/random_models.hpp"

using namespace rloracle;

namespace {

/// The settled probabilities with spaces between, or "refused".
template <class Source>
std::string settled(const std::vector<Source>& sources) {
  NumberPool pool;
  ProbabilityRecovery recovery(pool);
  std::vector<Index> entries;
  for (const Source& source : sources) {
    if constexpr (std::is_floating_point_v<Source>) {
      entries.push_back(recovery.add(source));
    } else {
      entries.push_back(recovery.add(parse_number(source), source));
    }
  }
  if (recovery.settle(entries)) return "refused";
  std::string text;
  for (const Index i : entries) text += (text.empty() ? "" : " ") + to_text(pool[i]);
  return text;
}

std::string settled_text(const std::string& line) {
  std::vector<std::string> texts;
  return settled(boost::split(texts, line, [](char c) { return c == ' '; }));
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_simplest_fraction_agrees_with_a_search) {
  testing::Draws draws(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Rational lower = fraction(draws.between(1, 999), 1000);
    const Rational upper = lower + fraction(draws.between(0, 20), 1000);
    Integer bottom = 1;
    while (fraction(round_up(lower * bottom), bottom) > upper) ++bottom;
    BOOST_TEST(simplest_between(lower, upper) == fraction(round_up(lower * bottom), bottom));
  }
}

BOOST_AUTO_TEST_CASE(text_that_sums_to_one_is_kept) {
  BOOST_TEST(settled_text("0.06 0.94") == "3/50 47/50");
  BOOST_TEST(settled_text("0.333333 0.666667") == "333333/1000000 666667/1000000");
  BOOST_TEST(settled_text("0.999999999 0.000000001") == "999999999/1000000000 1/1000000000");
  BOOST_TEST(settled_text("0.50000000000000000001 0.49999999999999999999") != "1/2 1/2");
  BOOST_TEST(settled_text("0.333333333 0.666666667") == "1/3 2/3");
}

BOOST_AUTO_TEST_CASE(rounded_text_is_recovered_or_refused) {
  BOOST_TEST(settled_text("0.33333333333333337 0.3333333333333333 1/3") == "1/3 1/3 1/3");
  BOOST_TEST(settled_text("0.3333333432674408 0.33333334 0.333333") == "1/3 1/3 1/3");
  BOOST_TEST(settled_text("8.000000000000000444e-01 2.000000000000000111e-01") == "4/5 1/5");
  BOOST_TEST(settled_text("1.0 1e-17") ==
             "100000000000000000/100000000000000001 1/100000000000000001");
  BOOST_TEST(settled_text("0.2689414213699951 0.7310585786300048") ==
             "2689414213699951/9999999999999999 7310585786300048/9999999999999999");
  for (const char* wrong :
       {"0.33 0.33 0.33", "0.33333 0.33333 0.33333", "0.5 0.4999", "0.000000", "0.500000 0.499990",
        "1/3 1/3 333333333/1000000000", "0.5 0.49999999997"}) {
    BOOST_TEST(settled_text(wrong) == "refused", wrong);
  }
}

BOOST_AUTO_TEST_CASE(slip_probabilities_come_back_from_both_float_types) {
  for (int k = 1; k < 100; ++k) {
    const std::string meant =
        fmt::format("{0} {1} {0}", to_text(fraction(100 - k, 200)), to_text(fraction(k, 100)));
    const double ahead = k / 100.0;
    const std::vector<double> wide = {(1 - ahead) / 2, ahead, (1 - ahead) / 2};
    const std::vector<float> narrow(wide.begin(), wide.end());
    BOOST_TEST(settled(wide) == meant);
    BOOST_TEST(settled(narrow) == meant);
    BOOST_TEST(settled_text(fmt::format("{}", fmt::join(wide, " "))) == meant);
    BOOST_TEST(settled_text(fmt::format("{}", fmt::join(narrow, " "))) == meant);
    BOOST_TEST(settled_text(fmt::format("{:.18e}", fmt::join(wide, " "))) == meant);
  }
  BOOST_TEST(settled<float>({0.1234F, 0.8766F}) == "617/5000 4383/5000");
}
