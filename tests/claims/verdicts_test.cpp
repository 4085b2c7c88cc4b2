#include <random>

#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

#include "rloracle/claims/figure.hpp"
#include "rloracle/core/number_text.hpp"

using namespace rloracle;

namespace {

std::string_view verdict_name(std::string_view printed, const Enclosure& truth) {
  return claim_verdict_names.at(static_cast<std::size_t>(PrintedFigure(printed).verdict(truth)));
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_printed_digits_set_the_precision) {
  const std::vector<std::array<std::string_view, 3>> table = {
      {"3.50", "7/2", "exact"},
      {"-14.", "-14.4", "rounded"},
      {"-14.0", "-14.4", "wrong"},
      {"-1.7", "-1.75", "tie"},
      {"-1.8", "-1.75", "tie"},
      {"0.66", "2/3", "cut_short"},
      {"0.34", "1/3", "wrong"},
      {"0.6", "0.7", "wrong"},
      {"0.0", "-0.07", "cut_short"},
      {"-0.0", "0.07", "wrong"},
      {"1.7e3", "1749", "rounded"},
      {"1700", "1749", "wrong"},
      {"1.37%", "0.01369", "rounded"},
      {"1.37%", "0.01364", "wrong"},
      {"1/3", "0.3333333333333333333", "wrong"},
      {"3.2399999999999993", "3.24", "floating_point"},
      {"3.2399999999899993", "3.24", "wrong"},
      {"3.2399999999999", "3.24", "wrong"},
      {"2.220446049250313e-16", "0", "floating_point"},
      {"2.220446049250313e-16", "1e-16", "wrong"},
      {"< -44", "-44", "wrong"},
      {"<= -44", "-44", "holds"},
      {"> 1", "1.01", "holds"},
      {"≥ 1", "0.99", "wrong"}};
  for (const auto& [printed, truth, verdict] : table) {
    BOOST_TEST(verdict_name(printed, parse_number(truth)) == verdict, printed << " for " << truth);
  }
}

BOOST_AUTO_TEST_CASE(an_enclosure_decides_only_what_all_its_members_say) {
  std::mt19937 draw(1);
  const auto thousandths = [](long count) { return fraction(count, 1000); };
  for (int trial = 0; trial < 400; ++trial) {
    const std::string printed = to_decimal(thousandths(100 * (long(draw() % 5) - 2)), 1);
    const long lower = 10 * (long(draw() % 70) - 35);
    const long upper = lower + 10 * long(draw() % 30);
    std::string_view shared = verdict_name(printed, thousandths(lower));
    for (long member = lower; member <= upper; member += 5) {
      if (verdict_name(printed, thousandths(member)) != shared) shared = "undecided";
    }
    BOOST_TEST(verdict_name(printed, {thousandths(lower), thousandths(upper)}) == shared);
  }
}
