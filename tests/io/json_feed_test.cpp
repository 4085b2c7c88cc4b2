// The feed withholds text from the parser, which must change no value, line or refusal.

#include <nlohmann/json.hpp>

#include "io/scratch.hpp"
#include "support/random_models.hpp"

using namespace rloracle;
using namespace rloracle::testing;

namespace {

struct Scalar {
  std::string_view written;
  std::string_view text;
};

const std::vector<Scalar> scalars = {
    {R"("")", ""},
    {R"("a")", "a"},
    {R"("1.25, 3")", "1.25, 3"},
    {R"("0123456789012345678901234")", "0123456789012345678901234"},
    {R"("1234567\"")", "1234567\""},
    {R"("12345678\\")", "12345678\\"},
    {"\"123456789\u00e9\"", "123456789\u00e9"},
    {"\"\x7f\"", "\x7f"},
    {"7", "7"},
    {"-0", "0"},
    {"0", "0"},
    {"10.5e-07", "10.5e-07"},
    {"-0.5", "-0.5"},
    {"12.3456789012345678901", "12.3456789012345678901"},
    {"-1.250E+17", "-1.250E+17"},
    {"3e-2", "3e-2"}};

/// Arrays and objects of those, with each scalar's text and line in order.
struct RandomDocument {
  std::string text;
  std::vector<std::pair<std::string_view, std::size_t>> expected;

  void add_space(Draws& draws) {
    while (draws.percent(40)) text += " \n\t\r"[draws.between(0, 3)];
  }

  void add_value(Draws& draws, int depth) {
    add_space(draws);
    if (depth == 0 || (depth < 3 && draws.percent(70))) {
      const Scalar& scalar = scalars[draws.between(0, static_cast<int>(scalars.size()) - 1)];
      expected.emplace_back(scalar.text, 1 + std::ranges::count(text, '\n'));
      text += scalar.written;
    } else {
      const bool is_object = draws.percent(30);
      text += is_object ? '{' : '[';
      for (int k = 0, count = draws.between(0, 5); k < count; ++k) {
        if (k > 0) text += ',';
        add_space(draws);
        if (is_object) text += "\"" + std::string(3 * k + 1, 'k') + "\":";
        add_value(draws, depth - 1);
      }
      text += is_object ? '}' : ']';
    }
    add_space(draws);
  }
};

void collect(const JsonValue& json, std::vector<std::pair<std::string_view, std::size_t>>& found) {
  if (json.is_array()) {
    for (const JsonValue& item : json.items()) collect(item, found);
  } else if (json.is_object()) {
    for (const auto& member : json.members()) collect(member.second, found);
  } else {
    found.emplace_back(json.text(), json.line());
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(random_documents_keep_their_texts_and_lines) {
  Draws draws(1);
  for (int trial = 0; trial < 3000; ++trial) {
    RandomDocument document;
    document.add_value(draws, trial % 4);
    const JsonValue json = JsonValue::parse(document.text, "text");
    std::vector<std::pair<std::string_view, std::size_t>> found;
    collect(json, found);
    BOOST_TEST_REQUIRE((found == document.expected), document.text);
  }
}

BOOST_AUTO_TEST_CASE(a_changed_document_is_refused_exactly_if_the_parser_alone_refuses_it) {
  constexpr std::string_view marks = "\",:[]{}\\. \n0-e\x01\x80";
  Draws draws(2);
  int refusals = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    RandomDocument document;
    document.add_value(draws, 1 + trial % 3);
    std::string& text = document.text;
    text.replace(draws.between(0, static_cast<int>(text.size()) - 1), draws.between(0, 1),
                 draws.between(0, 1), marks[draws.between(0, static_cast<int>(marks.size()) - 1)]);
    bool accepted = true;
    try {
      (void)JsonValue::parse(text, "text");
    } catch (const InputError&) {
      accepted = false;
      ++refusals;
    }
    BOOST_TEST_REQUIRE(accepted == nlohmann::json::accept(text), text);
  }
  BOOST_TEST((refusals > 5000 && refusals < 15'000));
}
