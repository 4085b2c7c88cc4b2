#include "rloracle/cases/catalogue.hpp"

#include <set>

#include "io/scratch.hpp"
#include "rloracle/cases/table_hash.hpp"
#include "rloracle/core/formula.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/core/number_text.hpp"

using namespace rloracle;
using namespace rloracle::testing;

namespace {

/// v_π by plain sweeps in doubles, which shares nothing with the solvers.
double swept_value(const std::string& name, const std::string& policy_name,
                   const std::string& state) {
  const Model model = load_case(name);
  const Mdp& mdp = model.mdp;
  const Policy policy = policy_name.empty() ? Policy::uniform(mdp) : model.policies.at(policy_name);
  const double discount = to_double(model.discount.value());
  std::vector<double> v(mdp.state_count());
  for (double change = 1; change > 1e-13;) {
    change = 0;
    for (Index from = 0; from < mdp.state_count(); ++from) {
      double total = 0;
      for (const Index pair : mdp.pairs(from)) {
        for (const Outcome& outcome : mdp.outcomes(pair)) {
          const double later = outcome.terminated ? 0 : discount * v[outcome.next_state];
          total += to_double(policy[pair] * mdp.probability(outcome)) *
                   (to_double(mdp.reward(outcome)) + later);
        }
      }
      change = std::max(change, std::abs(total - std::exchange(v[from], total)));
    }
  }
  return v[mdp.states().find(state).value()];
}

}  // namespace

BOOST_AUTO_TEST_CASE(cases_have_their_known_values) {
  const std::vector<std::array<std::string, 4>> known = {
      {"six-cell", "text", "Start", "3.5"},
      {"six-cell", "stochastic-hall", "Hall", "1810/419"},
      {"six-cell", "stuck-hall", "C", "-10"},
      {"six-cell", "", "B", "-713740/140629"},
      {"random-walk", "", "B", "2/6"},
      {"random-walk:states=19", "", "3", "-7/10"},
      {"gridworld-5x5", "", "r0c1", "561900194067938611806437000/63930087070970054436332951"},
      {"cliff-walking", "edge", "36", "-13"},
      {"cliff-walking", "safe", "36", "-17"},
      {"short-corridor", "mostly-right", "1", "-840/19"},
      {"short-corridor", "mostly-left", "1", "-1560/19"},
      {"frozenlake-4x4", "", "0", "483/34649"},
      {"loop", "", "2", "57670/16153"}};
  for (const auto& [name, policy, state, value] : known) {
    const double error = swept_value(name, policy, state) - to_double(parse_number(value));
    BOOST_TEST_INFO(name + " " + policy);
    BOOST_TEST(std::abs(error) < 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(every_case_is_complete_and_exports_unchanged) {
  for (const CaseSummary& summary : case_summaries()) {
    BOOST_TEST_INFO_SCOPE(summary.name);
    const Model model = load_case(summary.name);
    BOOST_TEST(model.name == summary.name);
    BOOST_TEST((!summary.description.empty() && !summary.source.empty() && model.start));
    BOOST_TEST(model.description == summary.description);
    BOOST_TEST(model.mdp.state_count() == summary.states);
    BOOST_TEST(model.mdp.actions().size() == summary.actions);
    // Without a discount a case is one of average reward, and must say so.
    BOOST_TEST(model.discount.has_value() != summary.description.ends_with("average reward"));

    std::vector<std::string> policies = {"uniform"};
    if (summary.actions > 1) policies.emplace_back("optimal");
    for (const auto& entry : model.policies) policies.push_back(entry.first);
    for (const std::string& policy : policies) {
      const std::string path = "golden/data/v1/" + summary.name + "/" + policy + ".json";
      BOOST_TEST(std::filesystem::exists(path), path << " is missing");
    }
    if (model.mdp.outcome_count() > 100'000) continue;
    BOOST_TEST(as_json(strict_model_from_json(JsonValue::parse(as_json(model), model.name))) ==
               as_json(model));
  }
}

// Each table was compared with Gymnasium's own, outcome for outcome, when its hash was taken.
BOOST_AUTO_TEST_CASE(the_gymnasium_tables_stay_as_they_are) {
  const std::map<std::string, std::string> hashes = {
      {"cliff-walking", "crc64:896b8edc340173e5"},
      {"cliff-walking:slippery=1", "crc64:76d22e7f1f5abed7"},
      {"frozenlake-4x4", "crc64:4e1da3b36aba84a6"},
      {"frozenlake-4x4:slippery=0", "crc64:eb559bcc4ffb5855"},
      {"frozenlake-8x8", "crc64:0dbc87f8574568c5"},
      {"frozenlake-8x8:slippery=0", "crc64:422db74fd687b75c"},
      {"taxi", "crc64:80103fb297f38c90"},
      {"taxi:rainy=1", "crc64:180b533e78675a84"},
      {"Taxi-v4:rainy=1", "crc64:c4e872d7656ccfc1"}};
  for (const auto& [name, hash] : hashes) {
    BOOST_TEST_INFO(name);
    BOOST_TEST(table_hash(load_case(name).mdp) == hash);
  }
}

BOOST_AUTO_TEST_CASE(the_hash_sees_every_part_of_an_outcome) {
  const auto hash = [](const char* action, const char* next, const char* chance, const char* reward,
                       bool terminated) {
    MdpBuilder builder;
    builder.add("a", action, "a", Real(1) - parse_formula(chance), Real(7));
    builder.add("b", action, "a", 1, 0);
    builder.add("a", action, next, parse_formula(chance), parse_formula(reward), terminated);
    return table_hash(std::move(builder).build());
  };
  const std::set<std::string> hashes = {
      hash("x", "a", "1/2", "1", false),       hash("y", "a", "1/2", "1", false),
      hash("x", "b", "1/2", "1", false),       hash("x", "a", "1/3", "1", false),
      hash("x", "a", "1/2", "2", false),       hash("x", "a", "1/2", "1", true),
      hash("x", "a", "exp(-1)", "1", false),   hash("x", "a", "exp(-2)", "1", false),
      hash("x", "a", "1/2", "sqrt(2)", false), hash("x", "a", "1/2", "sqrt(2)+1e-60", false)};
  BOOST_TEST(hashes.size() == 10U);
}

BOOST_AUTO_TEST_CASE(a_garnet_has_its_branching_and_follows_its_seed) {
  std::set<std::string> hashes;
  for (int seed = 1; seed <= 20; ++seed) {
    const CaseRecipe recipe{"garnet", {{"seed", seed}, {"branching", seed}}};
    const Mdp mdp = load_case(recipe).mdp;
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      BOOST_TEST_REQUIRE(std::ssize(mdp.outcomes(pair)) == seed);
    }
    BOOST_TEST(table_hash(load_case(recipe).mdp) == table_hash(mdp));
    hashes.insert(table_hash(load_case(CaseRecipe{"garnet", {{"seed", seed}}}).mdp));
  }
  BOOST_TEST(hashes.size() == 20U);
}

BOOST_AUTO_TEST_CASE(names_are_forgiving_and_settings_are_checked) {
  BOOST_TEST(load_case("FrozenLake4x4").name == "frozenlake-4x4");
  BOOST_TEST(load_case("Random_Walk:states=5").name == "random-walk");
  expect_refusal([] { (void)load_case("clif-walking"); }, "did you mean 'cliff-walking'");
  expect_refusal([] { (void)load_case("random-walk:states=0"); }, "from 1 to");
  expect_refusal([] { (void)load_case("random-walk:size=3"); }, "random-walk:states=5");
  expect_refusal([] { (void)load_case("loop:states=3"); }, "no parameters");
}

BOOST_FIXTURE_TEST_CASE(a_file_wins_over_a_case_and_a_folder_does_not, Scratch) {
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::rename(file("state,next_state,probability,reward\na,a,1,0\n"), folder + "/loop");
  std::filesystem::current_path(folder);
  std::filesystem::create_directory("six-cell");
  BOOST_TEST(load_model("loop", notices).mdp.state_count() == 1U);
  BOOST_TEST(load_model("six-cell", notices).mdp.state_count() == 6U);
  std::filesystem::current_path(before);
}
