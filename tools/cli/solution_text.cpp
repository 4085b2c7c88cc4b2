#include "rloracle/cli/solution_text.hpp"

#include <fmt/format.h>

#include "rloracle/cli/grid_drawing.hpp"
#include "rloracle/cli/text_table.hpp"
#include "rloracle/cli/value_text.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/core/offered.hpp"

namespace rloracle::cli {
namespace {

template <class Text>
std::vector<std::string> label_cells(std::string heading, Index count, Text text) {
  std::vector<std::string> cells = {std::move(heading)};
  for (Index i = 0; i < count; ++i) cells.push_back(printable(text(i)));
  return cells;
}

void add_control_columns(TextTable& table, const Mdp& mdp, const Question& question,
                         const Solution& solution) {
  const Control& control = *solution.control;
  const auto action = [&](Index pair) { return mdp.actions()[mdp.action_of(pair)]; };
  const auto chosen = [&](Index state) {
    return mdp.is_terminal(state) ? std::string() : action(control.chosen[state]);
  };
  const auto optimal = [&](Index state) {
    std::string list;
    for (const Index pair : mdp.pairs(state)) {
      if (control.optimal[pair]) list += (list.empty() ? "" : ", ") + action(pair);
    }
    return list;
  };
  table.add_column(label_cells("policy", mdp.state_count(), chosen), TextTable::left);
  const char* exact_heading = question.average ? "optimal actions" : "actions with q* = v*";
  table.add_column(label_cells(solution.digits ? "actions not excluded" : exact_heading,
                               mdp.state_count(), optimal),
                   TextTable::left);
}

std::string heading_of(const Question& question, const Solution& solution,
                       std::optional<long> places) {
  std::string text = question.policy ? "Policy evaluation" : "Optimal control";
  if (question.average) {
    text += ", average reward";
  } else if (involves_rewards(question)) {
    text += ", discount " + readable(question.discount);
  }
  if (question.quantities.contains(Quantity::stationary) && question.start && !question.average) {
    text += "; for stationary, an episode that ends restarts";
  }
  if (question.horizon) text += fmt::format(", {} steps left", *question.horizon);
  if (!solution.digits) return text + ". Exact; --json gives every fraction in full.\n";
  return text + fmt::format(
                    ". Proven to {} digits, and rounded to {} places; --json gives the "
                    "bounds.\n",
                    *solution.digits, *places);
}

}  // namespace

void write_solution_text(Sink& sink, const Model& model, const Question& question,
                         const Solution& solution) {
  const Mdp& mdp = model.mdp;
  const std::optional<long> places = shown_places(question, solution);
  sink.write(heading_of(question, solution, places));
  draw_grid(sink, model, question, solution);

  const auto add_quantities = [&](TextTable& table, Shape shape) {
    for (const auto& [quantity, values] : solution.values) {
      if (info(quantity).shape != shape) continue;
      table.add_column(value_cells(info(quantity).name, values, places), TextTable::right);
    }
  };
  const auto write_if_filled = [&](const TextTable& table, std::size_t label_columns) {
    if (table.column_count() == label_columns) return;
    sink.put('\n');
    table.write(sink);
  };
  const auto state_name = [&](Index state) { return mdp.states()[state]; };

  TextTable by_state;
  by_state.add_column(label_cells("state", mdp.state_count(), state_name), TextTable::left);
  add_quantities(by_state, Shape::by_state);
  if (solution.control) add_control_columns(by_state, mdp, question, solution);
  write_if_filled(by_state, 1);

  TextTable by_pair;
  const auto state_of = [&](Index pair) { return state_name(mdp.state_of(pair)); };
  const auto action_of = [&](Index pair) { return mdp.actions()[mdp.action_of(pair)]; };
  by_pair.add_column(label_cells("state", mdp.pair_count(), state_of), TextTable::left);
  by_pair.add_column(label_cells("action", mdp.pair_count(), action_of), TextTable::left);
  add_quantities(by_pair, Shape::by_pair);
  write_if_filled(by_pair, 2);

  TextTable single;
  add_quantities(single, Shape::scalar);
  write_if_filled(single, 0);
  if (solution.control && solution.control->loss_bound != 0) {
    sink.write(
        fmt::format("\nThe policy loses less than 1e-{} against the optimum.\n", *solution.digits));
  }
}

}  // namespace rloracle::cli
