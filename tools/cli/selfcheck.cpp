#include <algorithm>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/methods/methods.hpp"
#include "rloracle/cli/text_table.hpp"
#include "rloracle/generate/generate.hpp"
#include "rloracle/judge/replay/replay.hpp"
#include "rloracle/judge/rows/row_check.hpp"
#include "rloracle/verify/verify.hpp"

namespace rloracle::cli {
namespace {

constexpr std::array selfcheck_cases = {"six-cell",      "random-walk",    "gridworld-5x5",
                                        "cliff-walking", "short-corridor", "frozenlake-4x4",
                                        "loop"};

SelfcheckTrial golden_trial(const std::string& name, bool optimal) {
  const Model model = load_case(name);
  Question question{.discount = *model.discount, .start = model.start};
  if (!optimal) question.policy = Policy::uniform(model.mdp);
  question.quantities = default_golden_quantities(question);
  const Golden golden = parse_golden(generate_golden(model, question), name);
  const Verification verification = verify(golden);
  const Index state = model.start ? support(*model.start).front() : 0;
  return {name,
          optimal ? "optimal values" : "uniform policy",
          fmt::format("verify {} numbers", verification.numbers),
          Verdict::pass,
          verification.passed() ? Verdict::pass : Verdict::fail,
          verification.passed()
              ? fmt::format("v({}) = {:.9g}", model.mdp.states()[state],
                            golden.values.at(Quantity::v).floats[state].value_or(0))
              : verification.objection->entry + ": " + verification.objection->reason};
}

/// Judges the right code and, if a fault is named, code with that fault.
template <class Judge>
void add_trials(std::vector<SelfcheckTrial>& trials, const std::string& subject,
                const std::string& check, const Experiment& experiment, const Fault* fault,
                Judge judge) {
  trials.push_back({"loop", subject, check, Verdict::pass, judge(experiment).verdict});
  if (fault == nullptr) return;
  const Judgement faulty = judge(with_fault(experiment, *fault).front());
  trials.push_back(faulty_trial("loop", subject, check, faulty, *fault));
}

void add_estimator_trials(std::vector<SelfcheckTrial>& trials) {
  const Model loop = load_case("loop");
  const Experiment plain{&loop.mdp, Policy::uniform(loop.mdp), *loop.discount, loop.start};
  const auto by_rows = [&](std::string_view name, const std::string& subject, std::size_t rows,
                           std::vector<Rational> table, std::string_view fault) {
    const Estimator estimator = estimator_named(name);
    Experiment declared = plain;
    declared.table = std::move(table);
    add_trials(trials, subject, fmt::format("mean of {} rows", rows), declared,
               fault.empty() ? nullptr : &fault_named(fault, estimator.parts),
               [&](const Experiment& run) -> Judgement {
                 return check_sampled(estimator, declared, run, rows, 0);
               });
  };
  // Each count is at least what the mean test plans for a PASS.
  by_rows("return", "Monte Carlo", 50'000, {}, "");
  by_rows("td0", "TD(0)", 5'000, {}, "terminal-bootstrapped");
  by_rows("reinforce", "REINFORCE", 850'000, {}, "gamma-t-dropped");
  by_rows("reinforce", "REINFORCE, b = v", 400'000, value_baseline(plain), "");
  by_rows("q-learning-error", "Q-learning", 50'000, {1, 4, 6, 2, 3, 5}, "sarsa-target");

  const auto by_replay = [&](const Learner& learner, const std::string& subject,
                             std::string_view fault) {
    Experiment limited = plain;
    limited.time_limit = 20;
    add_trials(trials, subject, fmt::format("replay {} steps", plain.steps), limited,
               &fault_named(fault, learner.parts()), [&](const Experiment& run) -> Judgement {
                 return replay_sampled(learner, limited, run, 0);
               });
  };
  by_replay(q_learning, "Q-learning", "truncation-as-termination");
}

Status run_selfcheck(const Arguments& arguments) {
  std::vector<SelfcheckTrial> trials;
  for (const char* name : selfcheck_cases) {
    trials.push_back(golden_trial(name, false));
    if (name != std::string_view("random-walk")) trials.push_back(golden_trial(name, true));
  }
  add_estimator_trials(trials);
  for (const DeepMethod& method : all_methods()) {
    std::ranges::move(method.trials(), std::back_inserter(trials));
  }
  const auto good =
      static_cast<std::size_t>(std::ranges::count_if(trials, &SelfcheckTrial::as_expected));
  const Verdict verdict = good == trials.size() ? Verdict::pass : Verdict::fail;

  if (arguments.json()) {
    OutputFile output;
    JsonWriter json(output);
    json.begin_object().member("verdict", verdict_name(verdict)).key("checks").begin_array();
    for (const SelfcheckTrial& trial : trials) {
      json.begin_object(JsonWriter::one_line).member("case", trial.model);
      json.member("subject", trial.subject).member("check", trial.check);
      json.member("expected", verdict_name(trial.wanted))
          .member("verdict", verdict_name(trial.verdict));
      json.member("finding", trial.finding).end_object();
    }
    json.end_array().end_object();
    output.commit();
    return status_of(verdict);
  }
  std::vector<std::vector<std::string>> columns = {
      {"case"}, {"subject"}, {"check"}, {"result"}, {"finding"}};
  for (const SelfcheckTrial& trial : trials) {
    const std::array row = {trial.model, trial.subject, trial.check, verdict_word(trial.verdict),
                            trial.finding + (trial.as_expected() ? "" : "  <- NOT AS EXPECTED")};
    for (std::size_t k = 0; k < row.size(); ++k) columns[k].push_back(row[k]);
  }
  TextTable table;
  for (auto& column : columns) table.add_column(std::move(column), TextTable::left);
  OutputFile output;
  table.write(output);
  output.commit();
  fmt::print(
      "\n{} of {} results are as expected: right code must pass, and faulty code must fail.\n",
      good, trials.size());
  return status_of(verdict);
}

}  // namespace

Command selfcheck_command() {
  return {"selfcheck",
          "Solve, verify and sample the first cases, and catch planted faults",
          {},
          run_selfcheck};
}

}  // namespace rloracle::cli
