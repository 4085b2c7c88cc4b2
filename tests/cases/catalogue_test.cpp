#include "rloracle/cases/catalogue.hpp"

#include "io/scratch.hpp"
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
  for (const std::string& name : case_names()) {
    BOOST_TEST_INFO_SCOPE(name);
    const Model model = load_case(name);
    BOOST_TEST(model.name == name);
    BOOST_TEST(
        (!model.description.empty() && !model.source.empty() && model.discount && model.start));
    BOOST_TEST(as_json(strict_model_from_json(JsonValue::parse(as_json(model), name))) ==
               as_json(model));
  }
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
