#include <limits>

#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/io/csv_writer.hpp"
#include "rloracle/io/json_writer.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/sampling/logged_run.hpp"

namespace rloracle::cli {
namespace {

constexpr long most_sampled_rows = 1'000'000'000'000;
constexpr long most_logged_steps = 10'000'000;

std::uint64_t seed_argument(const Arguments& arguments) {
  return arguments.count("--seed", 0, std::numeric_limits<long>::max()).value_or(0);
}

Experiment with_fault_argument(const Arguments& arguments, const Experiment& experiment,
                               Parts parts) {
  const std::optional<std::string> name = arguments.text("--fault");
  return name ? with_fault(experiment, fault_named(*name, parts)).front() : experiment;
}

void sample_estimator(const Arguments& arguments, const Subject& subject) {
  refuse_options(arguments, {"--initial-out", "--final-out"}, "--estimator");
  const Estimator estimator = estimator_named(*arguments.text("--estimator"));
  Experiment experiment =
      with_fault_argument(arguments, subject.experiment(estimator), estimator.parts);
  experiment.columns = usual_columns(estimator, subject.mdp());
  const std::vector<std::string> names = column_names(estimator, experiment);
  const Sampler sampler = batch_means(estimator.sampler(experiment), batch_argument(arguments));
  const long rows = arguments.count("--rows", 1, most_sampled_rows).value_or(10'000);

  OutputFile output(arguments.text("--out").value_or("-"));
  CsvWriter csv(output);
  JsonWriter json(output);
  const bool as_json = arguments.json();
  if (as_json) {
    json.begin_object().key("columns").array(names).key("rows").begin_array();
  } else {
    for (const std::string& name : names) csv.label(name);
    csv.end_row();
  }
  sample_rows(sampler, names.size(), rows, seed_argument(arguments),
              [&](std::span<const double> block) {
                for (; !block.empty(); block = block.subspan(names.size())) {
                  if (as_json) {
                    json.array(block.first(names.size()));
                    continue;
                  }
                  for (const double value : block.first(names.size())) csv.number(value);
                  csv.end_row();
                }
              });
  if (as_json) json.end_array().end_object();
  output.commit();
}

void write_learner_table(Sink& sink, const Mdp& mdp, const Learner& learner,
                         const std::vector<double>& table) {
  CsvWriter csv(sink);
  csv.plain("state");
  if (learner.by_action()) csv.plain("action");
  csv.plain("value").end_row();
  const auto width = static_cast<Index>(learner.width(mdp));
  for (Index i = 0; i < table.size(); ++i) {
    csv.label(mdp.states()[i / width]);
    if (learner.by_action()) csv.label(mdp.actions()[i % width]);
    csv.number(table[i]).end_row();
  }
}

void sample_learner(const Arguments& arguments, const Subject& subject) {
  refuse_options(arguments, {"--rows", "--baseline", "--table"}, "--learner");
  if (!arguments.has("--out") || !arguments.has("--initial-out") || !arguments.has("--final-out")) {
    throw InputError("a run is three files; give --out, --initial-out and --final-out");
  }
  const Mdp& mdp = subject.mdp();
  const Learner learner = learner_argument(arguments);
  if (learner.by_action()) refuse_options(arguments, {"--policy"}, learner.name);
  Experiment experiment = subject.experiment(learner.parts(), !learner.by_action());
  if (const auto steps = arguments.count("--steps", 1, most_logged_steps))
    experiment.steps = *steps;
  if (arguments.has("--initial"))
    experiment.table = subject.exact_table("--initial", learner.by_action());
  Behaviour behaviour;
  if (const auto limit = arguments.count("--time-limit", 0, most_logged_steps))
    behaviour.time_limit = *limit;
  const LoggedRun run = run_learner(with_fault_argument(arguments, experiment, learner.parts()),
                                    learner, behaviour, seed_argument(arguments));

  OutputFile log(*arguments.text("--out"));
  OutputFile initial(*arguments.text("--initial-out"));
  OutputFile final(*arguments.text("--final-out"));
  CsvWriter csv(log);
  csv.header({"state", "action", "reward", "next_state", "terminated", "truncated", "next_action"});
  for (const Experience& step : run.log) {
    csv.label(mdp.states()[step.from.state]).label(mdp.actions()[*step.from.action]);
    csv.number(step.reward).label(mdp.states()[step.next.state]);
    csv.flag(step.terminated)
        .flag(step.truncated)
        .label(mdp.actions()[*step.next.action])
        .end_row();
  }
  write_learner_table(initial, mdp, learner, run.initial);
  write_learner_table(final, mdp, learner, run.final);
  for (OutputFile* file : {&log, &initial, &final}) file->commit();
  if (arguments.json()) fmt::print("{{\"transitions\": {}}}\n", run.log.size());
}

Status run_sample(const Arguments& arguments) {
  if (arguments.has("--estimator") == arguments.has("--learner")) {
    throw InputError(fmt::format("give either --estimator ({}) or --learner ({})",
                                 estimator_names(), learner_names()));
  }
  (arguments.has("--learner") ? sample_learner : sample_estimator)(arguments, Subject(arguments));
  return Status::success;
}

}  // namespace

Command sample_command() {
  std::vector<Parameter> parameters = subject_parameters();
  parameters.push_back({"--estimator", "Write rows for check: one of " + estimator_names()});
  parameters.push_back({"--rows", "How many rows (default: 10000)"});
  parameters.push_back(batch_parameter());
  for (const Parameter& setting : setting_parameters()) parameters.push_back(setting);
  parameters.insert(
      parameters.end(),
      {{"--learner", "Write a run for replay, with td0's settings: one of " + learner_names()},
       {"--initial-out", "The file for a learner's initial table (random without --initial)"},
       {"--final-out", "The file for a learner's final table"},
       {"--fault", "Build in a known fault, such as terminal-bootstrapped"},
       {"--seed", "The seed (default: 0)"},
       {"--out", "The file for the rows or the log (default: standard output)"}});
  return {"sample", "Run a reference estimator or learner", parameters, run_sample};
}

}  // namespace rloracle::cli
