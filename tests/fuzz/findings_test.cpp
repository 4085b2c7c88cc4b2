// What the fuzzer has found, and an input that each target must accept.

#include <boost/test/unit_test.hpp>

#include "io/scratch.hpp"
#include "rloracle/io/cell_text.hpp"
#include "targets.hpp"

namespace rloracle::testing {

using namespace std::string_view_literals;

BOOST_AUTO_TEST_CASE(the_targets_accept_good_input_and_refuse_bad) {
  BOOST_TEST(run_fuzz_target("number", "1 - exp(-1/3)"));
  BOOST_TEST(run_fuzz_target("model", content_of("cases/textbook/six-cell.json")));
  BOOST_TEST(run_fuzz_target("table", "state;probability\n0;0,25\n1;75%\n"));
  BOOST_TEST(run_fuzz_target("claims", content_of("golden/claims/published/silver.csv")));
  for (const char* name : {"number", "model", "table", "game", "golden", "claims", "results"}) {
    BOOST_TEST(!run_fuzz_target(name, "{\x1b"));
  }
}

BOOST_AUTO_TEST_CASE(a_stray_lead_byte_is_no_control_code) {
  BOOST_TEST(printable("\xc2ge \xc2\x9b") == "\xc2ge \\x9b");
}

BOOST_AUTO_TEST_CASE(a_label_with_an_accent_does_not_end_at_a_zero_byte) {
  BOOST_TEST(cell_label("e\u0301\0x"sv) == "\u00e9\0x"sv);
}

}  // namespace rloracle::testing
