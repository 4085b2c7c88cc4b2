#include <cmath>

#include "io/scratch.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/io/run_tables.hpp"

using namespace rloracle;
using namespace rloracle::testing;

namespace {

const std::string head = "state,action,next_state,probability,reward,terminated\n";
const std::string clean = head + "0,0,0,1/4,-3/2,0\n0,0,1,3/4,1000,1\n0,1,0,1,0,0\n";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(tables, Scratch)

BOOST_AUTO_TEST_CASE(users_forms_give_the_clean_model) {
  for (const std::string& text : std::vector<std::string>{
           "\ufeff" + clean, "My model, with state and action\n\n" + clean + "\n,,,,,\n",
           head + "0,0,0,25%,\u22121.5,False\r\n\r\n0,0,1,75 %,1e3,TRUE\r\n0,1,0,100%,0,no",
           head + "0,0,0,.25,-1.5,0\r0,0,1,.75,\"1,000.0\",1\r# a remark\r0,1,0,1,0,0\r",
           head + "0.0,0.0,0,0.25,-1.5,0.0\n0,1.0,0.0,1,0,0\n 0 ,0,\"1.0\",3 / 4,+1000,1.0,,\n",
           std::string("sep=;\nState;Action;Next State;PROBABILITY;reward;terminated;;\n") +
               "0;0;0;0,25;-1,5;0\n0;0;1,0;0,750;1 000;1\n0;1;0;1;0;0\n",
           std::string("\treward\tstate\taction\tnext-state\tprobability\tterminated\tnotes\n") +
               "0\t-1.5\t0\t0\t0\t0.25\t0\t\n1\t1000\t0\t0\t1\t0.75\t1\ta, "
               "b\n2\t0\t0\t1\t0\t1\t0\t\n",
           std::string("# state action next_state probability reward terminated\n") +
               "0.00e+00 0 0 2.50e-01 -1.5 0\n0 0 1.00e+00 0.75 1000 1.00e+00\n0 1 0 1 0 0\n"}) {
    BOOST_TEST(as_csv(mdp(text)) == clean);
  }
  BOOST_TEST(notices.empty());
}

BOOST_AUTO_TEST_CASE(a_label_is_one_state_however_it_is_spelt) {
  BOOST_TEST(mdp(head + "caf\u00e9,x,cafe\u0301,1,0,0\n").state_count() == 1);
  BOOST_TEST(mdp(head + "10,x,1E+01,1,0,0\n").state_count() == 1);
  BOOST_TEST(mdp(head + "10,x,1e1,1,0,1\n").state_count() == 2);
}

BOOST_AUTO_TEST_CASE(faults_name_the_line_and_the_cause) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"", "no header"},
      {head, "line 1: there are no rows"},
      {"0,0,0,1,0,0\n", "line 1: the header lacks state"},
      {"state,action,next_state,probability,reward,done\na,b,a,1,0,1\n",
       "unknown 'done' but no terminated"},
      {"state,acton,next_state,probability,reward\na,b,a,1,0\n", "unknown 'acton' but no action"},
      {"state,next_state,probability,reward,Reward\na,a,1,0,0\n", "twice"},
      {"state,next_state,probability,,reward\na,a,1,1,0\n", "column 4 has no name"},
      {"0,0,0,1,0,0\n" + clean, "line 1: this row is neither"},
      {head + "\r\n\"a\nb\",x,a,1,0,0\r\na,x,a,1,nan,0\n", "line 5: column 'reward': 'nan'"},
      {head + "a,x,a,1,0,2\n", "'2' is not a flag"},
      {head + "a,x,a,1,0,-1\n", "'-1' is not a flag"},
      {head + "a,x,a,1,0\n", "has 5 cells"},
      {head + "a,x,a,1,0,5,0\n", "has 7 cells"},
      {head + "a,x,,1,0,0\n", "empty"},
      {head + "a,x,a,1,\"1/1,000\",0\n", "not a finite number"},
      {head + "a,x,a,1,0,0\n#1,x,a,1,0,\n", "line 3: column 'terminated'"},
      {head + "a,x,a,1,\"1,000\",0\n", "thousands"},
      {"state;next_state;probability;reward\na;a;1;1.000\na;b;0,0;0\n", "thousands"},
      {head + "a,x,a,1,0,0\n\"b,x,a,1,0,0\n", "line 3: a quotation mark"},
      {head + "\"" + std::string(3 << 20, 'x'), "limit"},
      {head + "caf\xe9,x,a,1,0,0\n", "UTF-8"},
      {head + "a,x,a,1,1e999999,0\n", "line 2: column 'reward': the exponent"},
      {head + "b,x,b,1,0,0\n\na,x,a,0.9,0,0\nb,y,b,1,0,0\na,x,b,0.9,0,0\n",
       "line 4: the probabilities of state 'a', action 'x' sum to 9/5"},
      {head + "a,x,a,0.33,0,0\na,x,b,0.33,0,1\na,x,c,0.33,0,1\n", "0.33 stands for 1/3"},
      {head + "a,x,a,1.5,0,0\na,x,b,-0.5,0,1\n", "negative"}};
  for (const auto& fault : faults) expect_refusal([&] { mdp(fault.first); }, fault.second);
}

BOOST_AUTO_TEST_CASE(lines_are_counted_across_blocks) {
  std::string text = head;
  for (int k = 0; k < 20'000; ++k) text += fmt::format("\"s {0}\",x,\"s {0}\",1,{0},0\r\n", k);
  const Mdp big = mdp(text);
  for (Index k = 0; k < 20'000; ++k) BOOST_REQUIRE(big.reward(big.outcomes(k)[0]) == k);
  expect_refusal([&] { mdp(text + "a,x,a,1,?,0"); }, "line 20002:");
}

BOOST_AUTO_TEST_CASE(a_successor_without_rows_is_reported) {
  const Mdp process = mdp("state,next_state,probability,reward\nHall,Hal,1,0\n");
  BOOST_TEST(process.is_terminal(1));
  BOOST_REQUIRE(notices.size() == 1U);
  BOOST_TEST(notices[0].ends_with("line 2: taken as terminal, having no rows: 'Hal'"));
}

BOOST_AUTO_TEST_CASE(labels_survive_a_round_trip_and_are_no_formulas) {
  const std::vector<std::string> names = {"=1+1", "'=1+1", "@a",  "-b",  "-3",
                                          "3",    "3.0",   " c ", "a,b", "\"q\"",
                                          "x\ny", "#d",    "'e",  "0.5", "\u22123"};
  MdpBuilder builder;
  for (const std::string& name : names) builder.add(name, name, name, 1, 0);
  const std::string text = as_csv(std::move(builder).build());
  const Mdp back = mdp(text);
  BOOST_TEST(back.states().names() == names);
  BOOST_TEST(back.actions().names() == names);
  for (const char* formula : {"\n=", ",=", "\"=", "\n@", "\n-b"}) {
    BOOST_TEST(text.find(formula) == text.npos);
  }
  const std::string policy = as_csv(back, Policy::uniform(back));
  BOOST_TEST(as_csv(back, read_policy(file(policy), back, notices)) == policy);
  BOOST_TEST(mdp(head + "1.0,x,1.1,1,0,1\n").states()[0] == "1.0");
}

BOOST_AUTO_TEST_CASE(policies_and_starts) {
  const Mdp model = mdp(head + "a,x,b,1,0,0\na,y,b,1,0,0\nb,x,end,1,0,1\n");
  const auto policy = [&](const std::string& text) {
    return as_csv(model, read_policy(file(text), model, notices));
  };
  const std::string columns = "state,action,probability\n";
  BOOST_TEST(policy("state,action\nb,x\na,y\nend,\n") == columns + "a,y,1\nb,x,1\n");
  BOOST_TEST(policy(columns + "a,x,0.333333333\na,y,0.666666667\nb,x,1\nb,y,0\n") ==
             columns + "a,x,1/3\na,y,2/3\nb,x,1\n");
  expect_refusal([&] { policy("state,action\na,x\n"); }, "omits 'b'");
  expect_refusal([&] { policy("state,action\na,x\nb,y\n"); },
                 "line 3: action 'y' is not available");
  expect_refusal([&] { policy("state,action\nA,x\n"); }, "did you mean 'a'");
  expect_refusal([&] { policy("state,action,prob\na,x,0\nb,x,1\n"); }, "unknown 'prob'");
  expect_refusal([&] { policy(columns + "a,x,.5\nb,x,1\na,x,.5\n"); },
                 "line 4: state 'a', action 'x' was");

  const auto start = [&](const std::string& rows) {
    return read_start(file("state,probability\n" + rows), model, notices);
  };
  BOOST_TEST(start("b,0.8\na,0.19999999999999996\n") ==
             StateDistribution({fraction(1, 5), fraction(4, 5), 0}));
  expect_refusal([&] { start("a,0.5\na,0.5\n"); }, "already given");
  expect_refusal([&] { start("a,50\nb,50\n"); }, "percentages");
}

BOOST_AUTO_TEST_CASE(value_tables_and_logs) {
  const Mdp model = mdp(clean);
  const auto values =
      read_value_table(file("state;action;value\n0;1;0,1\n1;0;-inf\n"), model, notices);
  BOOST_REQUIRE(values.size() == 2U);
  BOOST_TEST(
      (values[0].action == 1U && values[0].value == 0.1 && values[0].exact == fraction(1, 10)));
  BOOST_TEST((std::isinf(values[1].value) && !values[1].exact));
  expect_refusal([&] { (void)read_value_table(file("state,value\n0,1\n0.0,2\n"), model, notices); },
                 "already given on line 2");

  std::vector<LoggedStep> steps;
  const auto log = [&](const std::string& text) {
    read_log(file(text), model, notices, [&](const LoggedStep& step) { steps.push_back(step); });
  };
  log("episode,state,action,reward,next_state,terminated,truncated,next_action\n"
      "7,0,1,1/4,0,False,True,1\n8,0,0,2,1,True,False,None\n");
  BOOST_REQUIRE(steps.size() == 2U);
  BOOST_TEST((steps[0].truncated && !steps[0].terminated && steps[0].next_action == 1U));
  BOOST_TEST((steps[0].reward == 0.25 && steps[1].terminated && !steps[1].next_action));
  expect_refusal([&] { log("state,action,reward,next_state,terminated,timeout\n0,0,0,0,0,1\n"); },
                 "unknown 'timeout' but no truncated");
}

BOOST_AUTO_TEST_CASE(sample_rows) {
  const auto all = [&](const Mdp& model, const std::string& text) {
    SampleRows rows(file(text), model);
    std::string seen;
    for (const SampleColumn& column : rows.columns()) {
      seen += column.pair ? fmt::format("p{} ", *column.pair) : fmt::format("s{} ", column.state);
    }
    for (auto row = rows.next(); !row.empty(); row = rows.next()) {
      for (const double x : row) seen += fmt::format("|{}", x);
    }
    return seen;
  };
  const Mdp numbered = mdp(clean);
  BOOST_TEST(all(numbered, "Run 1\n,1,0\n0,0,1\n1,nan,1e999\n2,,-inf\n") ==
             "s1 s0 |0|1|nan|inf|nan|-inf");
  BOOST_TEST(all(numbered, "episode,0,Remarks\n5,2,good\n") == "s0 |2");
  BOOST_TEST(all(numbered, "Seed,1\n0:0,0:1\n3,4\n") == "p0 p1 |3|4");
  BOOST_TEST(all(numbered, "0:1;0:0\n0,5;1/4\n;\n") == "p1 p0 |0.5|0.25");
  BOOST_TEST(all(numbered, "0\n1\n\n\"\"\n") == "s0 |1|nan");
  expect_refusal([&] { all(numbered, "0,1\n1,2\n,\n1,2\n"); }, "line 3: every cell is empty");
  for (const char* headless : {"return\n0\n1\n", "0.5\n0\n1\n", "a,b\n0,1\n1,1\n",
                               "0,7\n0,1\n1,1\n", ",a,b\n0,1,1\n1,1,0\n", ",return\n0,1\n1,1\n"}) {
    expect_refusal([&] { all(numbered, headless); }, "line 1:");
  }

  const Mdp colons = mdp(head + "t:1,go:on,t,1,0,0\nt,1,t,1,0,0\n");
  BOOST_TEST(all(colons, "t:1:go:on,T\n1,2\n") == "p0 s1 |1|2");
  expect_refusal([&] { all(colons, "t:1\n1\n"); }, "more than one");
}

BOOST_AUTO_TEST_SUITE_END()
