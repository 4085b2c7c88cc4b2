#include "rloracle/judge/expectation/episode_files.hpp"

#include "rloracle/io/csv_writer.hpp"
#include "rloracle/io/json_writer.hpp"
#include "rloracle/io/table_reader.hpp"
#include "rloracle/judge/rows/judged_rows.hpp"

namespace rloracle {
namespace {

void write_action_chances(JsonWriter& json, const Mdp& mdp, const Policy& policy) {
  const std::vector<double> chances = action_chances(mdp, policy);
  const std::size_t width = mdp.actions().size();
  json.begin_array();
  for (Index state = 0; state < mdp.state_count(); ++state) {
    json.array(std::span(chances).subspan(state * width, width));
  }
  json.end_array();
}

void write_listed_settings(JsonWriter& json, const ExpectationCheck& check) {
  const Experiment& e = check.experiment();
  const Mdp& mdp = *e.mdp;
  json.member("estimator", check.estimator().name);
  json.key("states").array(mdp.states().names()).key("actions").array(mdp.actions().names());
  json.key("columns").array(begins_at_each_state(check.rule())
                                ? std::vector<std::string>{"estimate"}
                                : column_names(check.estimator(), e));
  json.member("discount", to_double(e.discount));
  if (e.time_limit) json.member("time_limit", *e.time_limit);
  if ((check.estimator().settings & takes::n) != 0) json.member("n", e.lookahead);
  if ((check.estimator().settings & takes::lambda) != 0) json.member("lambda", to_double(e.lambda));
  write_action_chances(json.key("policy"), mdp, e.policy);
  if (is_off_policy(check.rule())) {
    write_action_chances(json.key("behaviour"), mdp, acting_policy(check.rule(), e));
  }
  if (check.estimator().table == TableUse::none) return;
  json.key("values").begin_array();
  for (Index state = 0; state < mdp.state_count(); ++state) json.value(to_double(e.entry(state)));
  json.end_array();
}

}  // namespace

void write_episode_table(Sink& sink, const ExpectationCheck& check) {
  const Mdp& mdp = *check.experiment().mdp;
  CsvWriter csv(sink);
  csv.header({"row", "probability", "episode", "state", "action", "reward", "next_state",
              "terminated", "truncated"});
  for (std::size_t row = 0; row < check.rows().size(); ++row) {
    const EpisodeList::Group& group = check.rows()[row];
    const double probability = to_double(group.probability);
    for (std::size_t member = 0; member < group.members.size(); ++member) {
      for (const EpisodeStep<Rational>& step : check.episodes()[group.members[member]].steps) {
        csv.plain(std::to_string(row)).number(probability).plain(std::to_string(member));
        csv.label(mdp.states()[step.state]).label(mdp.actions()[mdp.action_of(step.pair)]);
        csv.number(to_double(step.reward)).label(mdp.states()[step.next_state]);
        csv.flag(step.terminated).flag(step.truncated).end_row();
      }
    }
  }
}

void write_episode_json(Sink& sink, const ExpectationCheck& check) {
  const Mdp& mdp = *check.experiment().mdp;
  JsonWriter json(sink);
  write_listed_settings(json.begin_object(), check);
  json.key("episodes").begin_array();
  for (const EpisodeList::Entry& episode : check.episodes()) {
    using Listed = EpisodeStep<Rational>;
    const auto list = [&](std::string_view name, auto field) {
      json.key(name).array(std::views::transform(episode.steps, field));
    };
    json.begin_object(JsonWriter::one_line);
    list("states", &Listed::state);
    list("actions", [&](const Listed& step) { return mdp.action_of(step.pair); });
    list("rewards", [](const Listed& step) { return to_double(step.reward); });
    list("next_states", &Listed::next_state);
    list("terminated", &Listed::terminated);
    list("truncated", &Listed::truncated);
    json.end_object();
  }
  json.end_array().key("rows").begin_array();
  for (const EpisodeList::Group& group : check.rows()) {
    json.begin_object(JsonWriter::one_line).key("episodes").array(group.members);
    json.member("probability", to_double(group.probability));
    json.member("exact_probability", group.probability).end_object();
  }
  json.end_array().end_object();
}

std::vector<double> read_estimates(const std::string& path, const Estimator& estimator,
                                   Experiment& experiment, Notices& notices) {
  std::vector<double> estimates;
  if (begins_at_each_state(episode_rule_of(estimator))) {
    TableReader table(InputFile(path), {{"estimate"}}, notices);
    while (table.next()) estimates.push_back(table.real(0));
    return estimates;
  }
  JudgedRows rows(path, estimator, experiment);
  for (std::span<const double> block; !(block = rows.next_block()).empty();) {
    estimates.insert(estimates.end(), block.begin(), block.end());
  }
  return estimates;
}

}  // namespace rloracle
