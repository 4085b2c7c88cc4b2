#include <limits>

#include "io/scratch.hpp"
#include "support/random_models.hpp"

using namespace rloracle;
using namespace rloracle::testing;

BOOST_FIXTURE_TEST_SUITE(json_and_output, Scratch)

BOOST_AUTO_TEST_CASE(plain_and_escaped_strings_may_follow_each_other) {
  const JsonValue json = JsonValue::parse(R"(["a", "", "b\"c", "\\", "d", "é", "e\u00e9", "f",
    12, "g"])",
                                          "text");
  const std::vector<std::string_view> texts = {"a", "",   "b\"c", "\\", "d",
                                               "é", "eé", "f",    "12", "g"};
  for (std::size_t k = 0; k < texts.size(); ++k) BOOST_TEST(json[k].text() == texts[k]);
  BOOST_TEST(json[7].line() == 1U);
  BOOST_TEST(json[9].line() == 2U);
}

BOOST_AUTO_TEST_CASE(the_writer_has_one_layout) {
  Sink sink;
  JsonWriter json(sink);
  json.begin_object().member("a\"\n", fraction(7, 2)).key("rows").begin_array();
  json.array(std::vector{5.0, -0.0, 0.1, 1e300, std::numeric_limits<double>::infinity()});
  json.array(std::vector<int>{}).end_array().member("n", 3).end_object();
  BOOST_TEST(sink.text() == R"({
  "a\"\u000a": "7/2",
  "rows": [
    [5.0, -0.0, 0.1, 1e+300, null],
    []
  ],
  "n": 3
}
)");
}

BOOST_AUTO_TEST_CASE(values_keep_their_text_and_place) {
  const auto parse = [](const std::string& text) { return JsonValue::parse(text, "f"); };
  const JsonValue json =
      parse("{\"v\": {\"x\": [0.1,\n123456789012345678901234567890\n, 1e-400]}}");
  const JsonValue list = json.at("v").at("x");
  BOOST_TEST(list[0].rational() == fraction(1, 10));
  BOOST_TEST(list[1].text() == "123456789012345678901234567890");
  BOOST_TEST((list[2].rational() == power(10, -400) && list[2].nearest_double() == 0));
  expect_refusal([&] { (void)list[1].string(); }, "f, line 2: v.x[1]: expected a string");
  expect_refusal([&] { parse("{\"a\": 1,\n\"a\": 1}"); }, "line 2: the key 'a' is given twice");
  expect_refusal([&] { parse(std::string(100'000, '[')); }, "nested");
  expect_refusal([&] { parse("[1e400]"); }, "double quotes");
  expect_refusal([&] { parse("[0.09e400]"); }, "'0.09e400' is too large");
  expect_refusal([&] { parse("[1,\n]"); }, "line 2: not valid JSON");
  expect_refusal([&] { parse(std::string("{}\0x", 4)); }, "zero byte");
}

BOOST_AUTO_TEST_CASE(random_models_survive_both_formats) {
  Draws draws(2);
  for (int trial = 0; trial < 50; ++trial) {
    Model model{random_mdp(draws), "name", "text", "source", fraction(9, 10)};
    model.start = draws.distribution(model.mdp.state_count());
    model.policies.emplace("p", random_policy(draws, model.mdp));
    model.features.assign(model.mdp.state_count(), draws.distribution(2));
    model.grid = {{0, std::nullopt}, {2, 1}};
    const Model back = strict_model_from_json(JsonValue::parse(as_json(model), "f"));
    BOOST_TEST(as_json(back) == as_json(model));
    BOOST_TEST(
        (back.start == model.start && back.features == model.features && back.grid == model.grid));
    BOOST_TEST(as_csv(back.mdp, back.policies.at("p")) ==
               as_csv(model.mdp, model.policies.at("p")));
    BOOST_TEST(as_csv(back.mdp) == as_csv(model.mdp));
  }
}

BOOST_AUTO_TEST_CASE(a_typed_model_is_read_and_a_strict_one_is_never_repaired) {
  const auto with = [](const std::string& outcomes) {
    return R"({"states": ["idle", "b", "a"], "actions": ["step"], "outcomes": [)" + outcomes + "]}";
  };
  const std::string thirds = with(R"(["a", "step", "a", 0.333333333, 0],
      {"state": "a", "next_state": "b", "probability": 0.666666667, "reward": "1/2", "terminated": true})");
  const Mdp typed = mdp(thirds);
  BOOST_TEST(typed.states().names() == std::vector<std::string>({"idle", "b", "a"}));
  BOOST_TEST(typed.probability(typed.outcomes(0)[0]) == fraction(1, 3));

  const auto strict = [](const std::string& text) {
    return strict_model_from_json(JsonValue::parse(text, "f")).mdp;
  };
  BOOST_TEST(strict(thirds).probabilities()[0] == fraction(333'333'333, 1'000'000'000));
  expect_refusal([&] { strict(with(R"(["a", "step", "a", 0.9999999999999999, 0])")); }, "not 1");
  expect_refusal([&] { strict(with(R"(["a", "step", "b", 1, 0])")); }, "must be terminated");
  expect_refusal([&] { strict(with(R"(["a", "step", "a", 1, 0], ["a", "step", "a", 0, 1])")); },
                 "probability 0");
  expect_refusal([&] { mdp(with(R"(["a", "step", "c", 1, 0])")); },
                 "outcomes[0][2]: the model has no state 'c'");
  expect_refusal([&] { mdp(R"({"discont": 1})"); }, "did you mean 'discount'");
}

BOOST_AUTO_TEST_CASE(a_file_is_written_whole_or_not_at_all) {
  namespace fs = std::filesystem;
  const std::string path = file("old");
  const std::string link = folder + "/link";
  fs::create_symlink("table", link);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  OutputFile(link).write(std::string(1 << 20, 'x'));
  BOOST_TEST(content_of(path) == "old");
  BOOST_TEST(std::distance(fs::directory_iterator(folder), {}) == 2);

  OutputFile output(link);
  output.write("new");
  output.commit();
  BOOST_TEST(content_of(path) == "new");
  BOOST_TEST(fs::is_symlink(link));
  BOOST_TEST((fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write)));
  expect_refusal([&] { OutputFile(folder + "/no/file").commit(); }, "cannot write");
}

BOOST_AUTO_TEST_SUITE_END()
