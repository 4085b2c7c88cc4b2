#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/io/input_file.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/rules/named.hpp"

namespace rloracle::cli {
namespace {

struct Precision {
  std::string_view name;
  double roundoff;
};

/// The reference's own doubles take half of float64's allowance.
constexpr std::array precisions = {Precision{"float32", 0x1p-24}, Precision{"float64", 0x1p-52}};

Log log_argument(const Arguments& arguments, const Mdp& mdp) {
  const std::string path = *arguments.text("LOG");
  Log log;
  Notices notices;
  read_log(path, mdp, notices, [&](const LoggedStep& step) {
    try {
      log.append(mdp, {.from = {step.state, step.action},
                       .reward = step.reward,
                       .next = {step.next_state, step.next_action},
                       .terminated = step.terminated,
                       .truncated = step.truncated});
    } catch (const InputError& error) {
      fail_at(printable(path), step.line, error.what());
    }
  });
  print_notices(notices);
  if (log.steps.empty())
    fail_at(printable(path), 1, "no row follows the header; write one for each step");
  return log;
}

/// What would turn INCONCLUSIVE into a verdict.
std::vector<std::string> replay_needs(const ReplayReport& report) {
  if (report.verdict != Verdict::inconclusive) return {};
  if (report.initial_too_coarse) return {"the initial table in as many digits as the final one"};
  std::vector<std::string> needs;
  for (const Fault* fault : report.not_excluded) {
    needs.push_back(
        fmt::format("{}{}", fault->exposed_by,
                    (fault->needs & trait::time_limit) != 0 ? ", or --no-time-limit" : ""));
  }
  return needs;
}

Status run_replay(const Arguments& arguments) {
  const Learner learner = learner_argument(arguments);
  const Subject subject(arguments);
  const Mdp& mdp = subject.mdp();
  const Experiment experiment = subject.experiment(learner.parts(), false);
  const std::string precision = arguments.text("--precision").value_or("float32");
  ReplayInput input{log_argument(arguments, mdp), subject.table("--initial", learner.by_action()),
                    subject.table("--final", learner.by_action()),
                    named(precisions, precision, "precision", &Precision::name).roundoff};
  input.has_time_limit = !arguments.has("--no-time-limit") ||
                         std::ranges::any_of(input.log.steps, &Experience::truncated);
  const ReplayReport report = replay(experiment, learner, input);

  const auto width = static_cast<Index>(learner.width(mdp));
  const auto entry = static_cast<Index>(report.worst);
  const WorstEntry worst{entry / width,
                         learner.by_action() ? std::optional(entry % width) : std::nullopt,
                         report.expected, report.observed};
  if (!arguments.json()) {
    fmt::print("{}: {}, {} transitions\n", verdict_word(report.verdict), learner.name,
               input.log.steps.size());
    print_findings(report, mdp, worst);
    print_finding("bound", fmt::format("{:.2g} in that entry, for {} and the digits printed",
                                       report.bound, precision));
    for (const std::string& need : replay_needs(report)) print_finding("needs", need);
    return status_of(report.verdict);
  }
  OutputFile output;
  JsonWriter json(output);
  write_findings(json.begin_object(), report, mdp, worst);
  json.member("learner", learner.name).member("transitions", input.log.steps.size());
  json.member("bound", report.bound).key("needs").array(replay_needs(report)).end_object();
  output.commit();
  return status_of(report.verdict);
}

}  // namespace

Command replay_command() {
  std::vector<Parameter> parameters = subject_parameters();
  std::erase_if(parameters,
                [](const Parameter& p) { return p.name == "--policy" || p.name == "--start"; });
  parameters.insert(
      parameters.end(),
      {{"LOG", "The transitions, in the order in which they were learnt from", Parameter::required},
       {"--learner", "One of " + learner_names(), Parameter::required},
       {"--step-size", "The learner's step size", Parameter::required},
       {"--initial", "The table before the first step, as a file or a number", Parameter::required},
       {"--final", "The table after the last step", Parameter::required},
       {"--precision", "The learner's arithmetic: float32 (default) or float64"},
       {"--no-time-limit", "Episodes are never truncated, so a log need not show it",
        Parameter::flag},
       convention_parameter()});
  return {"replay", "Judge every update of a logged run", parameters, run_replay};
}

}  // namespace rloracle::cli
