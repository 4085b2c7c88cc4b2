#include <fmt/format.h>

#include "io/scratch.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/io/table_reader.hpp"
#include "rloracle/io/text_cache.hpp"
#include "support/random_models.hpp"

using namespace rloracle;
using namespace rloracle::testing;

BOOST_FIXTURE_TEST_SUITE(long_tables, Scratch)

BOOST_AUTO_TEST_CASE(cells_and_lines_survive_the_ends_of_blocks_on_any_threads) {
  Draws draws(3);
  std::string text = "a,b,c\n";
  std::vector<std::array<std::string, 3>> rows;
  std::vector<std::size_t> lines;
  for (std::size_t line = 2; text.size() < 3'000'000; ++line) {
    lines.push_back(line);
    auto& row = rows.emplace_back();
    for (std::string& cell : row) {
      // Some rows are longer than a block, and quotation marks come only late in the file.
      cell.assign(rows.size() % 20'000 == 0 ? 90'000 : draws.between(1, 12), 'x');
      cell.back() = static_cast<char>(draws.between('a', 'z'));
      const bool is_quoted = text.size() > 2'000'000 && draws.percent(10);
      if (is_quoted) cell += ",\nz";
      line += is_quoted ? 1 : 0;
      text += is_quoted ? '"' + cell + '"' : cell;
      text += &cell != &row.back() ? "," : draws.percent(50) ? "\r\n" : "\n";
    }
  }
  const std::string path = file(text + "x,y\"z,x\n" + text);
  for (const std::size_t threads : {1, 2}) {
    const ThreadLimit limit(threads);
    TableReader table(InputFile(path), {{"a"}, {"b"}, {"c"}}, notices);
    std::size_t matching = 0;
    for (std::size_t k = 0; k < rows.size() && table.next(); ++k) {
      const auto& [a, b, c] = rows[k];
      matching += table.line() == lines[k] && table.cell(0) == a && table.cell(1) == b &&
                  table.cell(2) == c;
    }
    BOOST_TEST(matching == rows.size());
    expect_refusal([&] { table.next(); },
                   fmt::format("line {}: a quotation mark", 1 + std::ranges::count(text, '\n')));

    TableReader dropped(InputFile(path), {{"a"}, {"b"}, {"c"}}, notices);
    for (int k = 0; k < 10'000; ++k) dropped.next();
    BOOST_TEST(dropped.cell(0) == rows[9'999][0]);
  }
}

BOOST_AUTO_TEST_CASE(texts_that_differ_in_any_one_place_are_told_apart) {
  std::vector<std::string> texts = {""};
  for (std::size_t size = 1; size <= 24; ++size) {
    texts.emplace_back(size, '0');
    for (std::size_t k = 0; k < size; ++k) texts.emplace_back(size, '0')[k] = '1';
  }
  TextCache cache;
  for (Index k = 0; k < texts.size(); ++k) {
    for (int turn = 0; turn < 2; ++turn) BOOST_TEST(cache.get(texts[k], [&] { return k; }) == k);
  }
  for (Index k = 0; k < texts.size(); ++k) BOOST_TEST((cache.find(texts[k]) == k));
}

BOOST_AUTO_TEST_SUITE_END()
