#include <filesystem>
#include <set>

#include <boost/algorithm/string/split.hpp>
#include <fmt/ranges.h>

#include "rloracle/cli/inputs.hpp"
#include "rloracle/cli/methods/methods.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/games/exploitability.hpp"
#include "rloracle/games/game_tables.hpp"
#include "rloracle/games/self_play.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/model_json.hpp"
#include "rloracle/rules/named.hpp"
#include "rloracle/search/search_check.hpp"
#include "rloracle/vectors/rule.hpp"

namespace rloracle::cli {
namespace {

constexpr std::array<std::string_view, 2> play_names = {"most-visited", "proportional"};
constexpr std::array<std::string_view, 3> game_table_names = {"minimax", "policy", "values"};

/// The enumerator whose name the option gives; by default the first.
template <class Choice>
Choice game_choice(const Arguments& arguments, const std::string& option,
                   std::span<const std::string_view> names) {
  const std::string typed = arguments.text(option).value_or(std::string(names[0]));
  const auto found = std::ranges::find(names, folded(typed), folded);
  if (found == names.end()) {
    throw InputError(fmt::format("{} takes one of {}, not {}", option, fmt::join(names, ", "),
                                 quoted_text(typed)));
  }
  return static_cast<Choice>(found - names.begin());
}

/// A policy and values, with the settings that say where they came from.
struct GamePlayer {
  Policy policy;
  /// By position, or empty.
  std::vector<double> values;
  double value_rounding = 0;
  std::vector<SheetEntry> settings;
};

GamePlayer self_played(const Arguments& arguments, long count) {
  if (arguments.has("--policy") || arguments.has("--values") || !arguments.policies.empty() ||
      !arguments.tables.empty()) {
    throw InputError(
        "--self-play learns the policy and the values; leave out --policy and --values");
  }
  const long seed = arguments.count("--seed", 0, 2'000'000'000).value_or(0);
  games::SelfPlayed trained = games::train_by_self_play(count, seed);
  return {std::move(trained.policy),
          std::move(trained.values),
          {},
          {{"self_play", count}, {"seed", seed}}};
}

Policy game_policy_named(const std::string& name, Notices& notices) {
  if (name == "uniform") return Policy::uniform(games::game_tree());
  if (name == "minimax") return games::minimax_policy();
  std::error_code ignored;
  if (name != "-" && !std::filesystem::exists(name, ignored)) {
    throw InputError(fmt::format(
        "there is no policy or file named {}; give uniform, minimax or a file", quoted_text(name)));
  }
  return games::read_game_policy(name, notices);
}

GamePlayer game_player(const Arguments& arguments) {
  if (const auto count = arguments.count("--self-play", 1, games::most_self_play_games)) {
    return self_played(arguments, *count);
  }
  refuse_options(arguments, {"--seed"}, "a command without --self-play");
  Notices notices;
  const auto in_memory = arguments.policies.find("--policy");
  const bool is_named = in_memory == arguments.policies.end();
  const std::string name = is_named ? arguments.text("--policy").value_or("uniform") : "array";
  GamePlayer player{.policy = is_named ? game_policy_named(name, notices) : in_memory->second,
                    .settings = {{"policy", name}}};
  if (const auto table = arguments.tables.find("--values"); table != arguments.tables.end()) {
    player.values = table->second.values;
    player.settings.push_back({"values", std::string("array")});
  } else if (const auto path = arguments.text("--values")) {
    auto written = games::read_position_values(*path, notices);
    player.values = std::move(written.by_position);
    player.value_rounding = written.rounding;
    player.settings.push_back({"values", *path});
  }
  print_notices(notices);
  return player;
}

Rational puct_constant(const Arguments& arguments) {
  return arguments.number("--c-puct", above_zero(1000))
      .value_or(to_rational(games::SearchSettings{}.c_puct));
}

games::SearchSettings search_settings(const Arguments& arguments) {
  return {to_double(puct_constant(arguments)),
          games::search_conventions(arguments.texts("--convention"))};
}

std::vector<long> simulation_counts(const Arguments& arguments) {
  constexpr std::size_t most_counts = 32;
  const std::vector<Rational> listed = list_argument(arguments, "--simulations").value();
  std::vector<long> counts;
  for (const Rational& count : listed) {
    if (denominator(count) != 1 || count < 1 || count > games::most_simulations ||
        listed.size() > most_counts) {
      throw InputError(fmt::format("--simulations takes up to {} whole numbers from 1 to {}",
                                   most_counts, games::most_simulations));
    }
    counts.push_back(static_cast<long>(numerator(count)));
  }
  return counts;
}

Axis position_axis() { return {"position", games::game_tree().states().names()}; }
Axis move_axis() { return numbered_axis("move", games::cell_count); }

void add_minimax(Sheet& sheet, const games::Position& position) {
  std::vector<Index> optimal;
  Cells values{{move_axis()}};
  values.values.resize(games::cell_count);
  for (const games::Move& move : position.moves) {
    values.values[move.cell] = -games::positions()[move.next].minimax;
    if (is_optimal(position, move)) optimal.push_back(move.cell);
  }
  sheet.results.push_back(
      {"to_move", std::string(games::side_names[static_cast<int>(position.mover)])});
  sheet.results.push_back({"minimax_value", scalar(position.minimax)});
  sheet.results.push_back({"optimal_moves", fmt::format("{}", fmt::join(optimal, " "))});
  sheet.results.push_back({"move_values", std::move(values)});
}

void add_policy_values(Sheet& sheet, const Policy& policy, Index position) {
  using games::Payoff, games::Side;
  const Rational x_wins = games::self_play_value(policy, Side::x, Payoff::win, position);
  const Rational o_wins = games::self_play_value(policy, Side::o, Payoff::win, position);
  const games::BestResponses responses = games::best_responses(policy, position);
  sheet.results.insert(sheet.results.end(),
                       {{"x_wins", scalar(x_wins)},
                        {"o_wins", scalar(o_wins)},
                        {"draws", scalar(Rational(1 - x_wins - o_wins))},
                        {"best_response_x", scalar(responses.as_x)},
                        {"best_response_o", scalar(responses.as_o)},
                        {"exploitability", scalar(responses.exploitability())}});
}

void add_searches(Sheet& sheet, const Arguments& arguments, const GamePlayer& player,
                  Index position) {
  const std::vector<long> counts = simulation_counts(arguments);
  const auto play = game_choice<games::Play>(arguments, "--play", play_names);
  const auto visits = games::search_everywhere(games::Guide(player.policy, player.values), counts,
                                               search_settings(arguments));
  Axis axis{"simulations"};
  std::vector<Rational> as_x;
  std::vector<Rational> as_o;
  std::vector<Rational> exploitability;
  std::vector<Rational> at_position;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    const auto responses =
        games::best_responses(games::policy_of_visits(visits[k], play), position);
    axis.labels.push_back(std::to_string(counts[k]));
    as_x.push_back(responses.as_x);
    as_o.push_back(responses.as_o);
    exploitability.push_back(responses.exploitability());
    at_position.insert(at_position.end(), visits[k][position].begin(), visits[k][position].end());
  }
  sheet.settings.push_back({"c_puct", scalar(puct_constant(arguments))});
  sheet.settings.push_back({"play", std::string(play_names[static_cast<int>(play)])});
  if (arguments.has("--convention")) {
    sheet.settings.push_back(
        {"conventions", fmt::format("{}", fmt::join(arguments.texts("--convention"), " "))});
  }
  sheet.results.push_back({"search_response_x", cells({axis}, as_x)});
  sheet.results.push_back({"search_response_o", cells({axis}, as_o)});
  sheet.results.push_back({"search_exploitability", cells({axis}, exploitability)});
  if (arguments.has("--position"))
    sheet.results.push_back({"visits", cells({axis, move_axis()}, at_position)});
}

void add_game_table(Sheet& sheet, std::string_view name, const GamePlayer& player) {
  if (name == "policy") {
    Cells shares = pair_cells(games::game_tree(), player.policy);
    shares.axes = {position_axis(), move_axis()};
    sheet.results.push_back({"probabilities", std::move(shares)});
    return;
  }
  if (name == "values") {
    const games::Guide guide(player.policy, player.values);
    sheet.results.push_back(
        {"position_values",
         cells({position_axis()}, std::views::transform(guide.values, [](double x) {
                 return parse_number(DoubleText(x).view());
               }))});
    return;
  }
  std::vector<int> bits;
  for (const games::Position& position : games::positions()) {
    bits.push_back(0);
    for (const games::Move& move : position.moves)
      bits.back() |= is_optimal(position, move) ? 1 << move.cell : 0;
  }
  sheet.results.push_back(
      {"minimax_values",
       cells({position_axis()},
             std::views::transform(games::positions(), &games::Position::minimax))});
  sheet.results.push_back({"optimal_move_bits", cells({position_axis()}, bits)});
}

std::set<std::string_view> shown_game_tables(const Arguments& arguments) {
  std::vector<std::string> typed;
  if (const auto text = arguments.text("--show"))
    boost::split(typed, *text, [](char c) { return c == ','; });
  std::set<std::string_view> names;
  for (const std::string& name : typed)
    names.insert(named(game_table_names, trimmed(name), "table of --show", std::identity{}));
  return names;
}

void write_game(const Arguments& arguments, const Policy& opponent) {
  const std::string path = arguments.text("--game-out").value();
  if (path == "-" || path == arguments.text("--out")) {
    throw InputError("--game-out needs a file of its own");
  }
  refuse_overwriting_inputs(arguments, {{"--policy"}, {"--values"}}, "--game-out");
  const Model model = games::game_against(
      opponent, game_choice<games::Side>(arguments, "--side", games::side_names),
      game_choice<games::Payoff>(arguments, "--reward", games::payoff_names));
  OutputFile output(path);
  JsonWriter json(output);
  write_json(json, model);
  output.commit();
}

Sheet search_truth(const Arguments& arguments) {
  const bool searches = arguments.has("--simulations");
  if (!searches)
    refuse_options(arguments, {"--c-puct", "--convention", "--play"},
                   "a command without --simulations");
  if (!arguments.has("--game-out"))
    refuse_options(arguments, {"--side", "--reward"}, "a command without --game-out");
  const Index position = games::position_named(arguments.text("--position").value_or("........."));
  const std::set<std::string_view> tables = shown_game_tables(arguments);
  const GamePlayer player = game_player(arguments);
  Sheet sheet{.title = "Tic-tac-toe: a win is worth 1 and a loss -1.",
              .settings = {{"position", games::positions()[position].label}}};
  sheet.settings.insert(sheet.settings.end(), player.settings.begin(), player.settings.end());
  add_minimax(sheet, games::positions()[position]);
  add_policy_values(sheet, player.policy, position);
  if (searches) add_searches(sheet, arguments, player, position);
  for (const std::string_view name : tables) add_game_table(sheet, name, player);
  if (arguments.has("--game-out")) write_game(arguments, player.policy);
  return sheet;
}

Report judge_search(const Arguments& arguments, const RowSource& rows) {
  refuse_options(
      arguments,
      {"--position", "--simulations", "--play", "--show", "--game-out", "--side", "--reward"},
      "a check");
  const games::SearchSettings settings = search_settings(arguments);
  const GamePlayer player = game_player(arguments);
  Notices notices;
  const auto* path = std::get_if<std::string>(&rows);
  const auto visits = path != nullptr ? games::read_visits(*path, notices)
                                      : games::visits_from_array(std::get<1>(rows));
  print_notices(notices);
  const games::SearchReport report = games::check_search(games::Guide(player.policy, player.values),
                                                         visits, settings, player.value_rounding);
  return report_of(report.verdict, report_text(report), report_json(report));
}

std::vector<SelfcheckTrial> search_trials() {
  const games::SelfPlayed trained = games::train_by_self_play(2000, 0);
  const games::Guide guide(trained.policy, trained.values);
  const auto checked = [&](const Variation& variation) {
    std::vector<games::VisitCounts> visits(games::positions().size());
    for (Index root = 0; root < visits.size(); root += 40) {
      if (games::positions()[root].finished()) continue;
      games::PuctSearch search(guide, root, {.variation = variation});
      search.run_to(30);
      visits[root] = search.visits();
    }
    return games::check_search(guide, visits);
  };
  const games::SearchReport right = checked({});
  return {{"tic-tac-toe", "PUCT search", "visit counts", Verdict::pass, right.verdict,
           fmt::format("{} positions agree", right.positions)},
          faulty_trial("tic-tac-toe", "PUCT search", "visit counts",
                       checked({fault::mcts_wrong_perspective["root-player"]}),
                       fault::mcts_wrong_perspective)};
}

}  // namespace

DeepMethod search_method() {
  return {
      .name = "search",
      .summary = "Tic-tac-toe: minimax values, exploitability and PUCT search",
      .parameters =
          {{"--position", "Nine of x, o and . row by row (default: the empty board)"},
           {"--policy", "uniform (default), minimax, or a table of position,move,probability"},
           {"--values", "A table of position,value for the player to move (default: all 0)"},
           {"--self-play", "Learn the policy and the values from so many games"},
           {"--seed", "The seed of --self-play (default: 0)"},
           {"--simulations", "Search with the policy and values, so many times a move: 4,16,64"},
           {"--c-puct", "The weight of the priors in a search (default: 1.25)"},
           {"--convention", "A convention of the search, such as puct-parent-plus-one",
            Parameter::repeated},
           {"--play", "How visits choose the move: most-visited (default) or proportional"},
           {"--show", "Tables of all positions: minimax, policy, values"},
           {"--game-out", "Write the game against the policy to this file, as a JSON model"},
           {"--side", "The side that chooses in that model: x (default) or o"},
           {"--reward", "What its end pays: outcome (default), win or draw"}},
      .truth = search_truth,
      .judge = judge_search,
      .examples =
          {{"all-positions", {{"--policy", "minimax"}, {"--show", "minimax"}}},
           {"uniform", {{"--position", "........."}, {"--simulations", "1,4,16"}}},
           {"proportional",
            {{"--position", "x...o...x"},
             {"--simulations", "10,100"},
             {"--play", "proportional"},
             {"--convention", "puct-parent-plus-one"}}},
           {"self-play",
            {{"--self-play", "2000"}, {"--position", "x........"}, {"--simulations", "2,8,32"}}}},
      .trials = search_trials};
}

}  // namespace rloracle::cli
