#include "rloracle/judge/replay/run_files.hpp"

#include "rloracle/io/csv_writer.hpp"

namespace rloracle {

void write_log(Sink& sink, const Mdp& mdp, const Learner& learner,
               std::span<const Experience> log) {
  const bool two_tables = learner.method == Method::two_tables;
  const bool has_next_action = learner.by_action() && !learner.takes_minibatches();
  CsvWriter csv(sink);
  for (const char* name : {"state", "action", "reward", "next_state", "terminated", "truncated"}) {
    csv.plain(name);
  }
  if (has_next_action) csv.plain("next_action");
  if (two_tables) csv.plain("updated_table");
  csv.end_row();
  for (const Experience& step : log) {
    csv.label(mdp.states()[step.from.state]).label(mdp.actions()[*step.from.action]);
    csv.number(step.reward).label(mdp.states()[step.next.state]);
    csv.flag(step.terminated).flag(step.truncated);
    if (has_next_action) csv.label(mdp.actions()[*step.next.action]);
    if (two_tables) csv.plain(step.updates_second ? "B" : "A");
    csv.end_row();
  }
}

void write_value_table(Sink& sink, const Mdp& mdp, std::span<const double> table, bool by_action) {
  CsvWriter csv(sink);
  csv.plain("state");
  if (by_action) csv.plain("action");
  csv.plain("value").end_row();
  const Index width = by_action ? mdp.actions().size() : 1;
  for (Index i = 0; i < table.size(); ++i) {
    csv.label(mdp.states()[i / width]);
    if (by_action) csv.label(mdp.actions()[i % width]);
    csv.number(table[i]).end_row();
  }
}

}  // namespace rloracle
