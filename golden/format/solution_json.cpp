#include "rloracle/format/solution_json.hpp"

#include "rloracle/core/model_size.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/format/number_columns.hpp"

namespace rloracle {
namespace {

/// Lays out write(i) for each entry, with null for the actions that a state lacks.
template <class Write>
void write_shaped(JsonWriter& json, const Mdp& mdp, Shape shape, Write write) {
  if (shape == Shape::scalar) return write(0);
  json.begin_array();
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (shape == Shape::by_state) {
      write(state);
      continue;
    }
    json.begin_array();
    Index action = 0;
    for (const Index pair : mdp.pairs(state)) {
      for (; action < mdp.action_of(pair); ++action) json.null();
      write(pair);
      ++action;
    }
    for (; action < mdp.actions().size(); ++action) json.null();
    json.end_array();
  }
  json.end_array();
}

void write_control(JsonWriter& json, const Mdp& mdp, const Solution& solution) {
  const Control& control = *solution.control;
  const auto label = [&](Index pair) -> auto& { return mdp.actions()[mdp.action_of(pair)]; };
  write_shaped(json.key("optimal_actions"), mdp, Shape::by_state, [&](Index state) {
    json.begin_array();
    for (const Index pair : mdp.pairs(state)) {
      if (control.optimal[pair]) json.value(label(pair));
    }
    json.end_array();
  });
  write_shaped(json.key("policy"), mdp, Shape::by_state, [&](Index state) {
    mdp.is_terminal(state) ? json.null() : json.value(label(control.chosen[state]));
  });
  json.member("loss_bound",
              to_decimal(control.loss_bound, solution.digits.value_or(-1) + 1, Rounding::up));
}

}  // namespace

void write_values(JsonWriter& json, const Mdp& mdp, Shape shape, const EnclosureVector& values,
                  std::optional<long> digits) {
  const auto write_texts = [&](std::string_view key, const TextColumn& texts) {
    write_shaped(json.key(key), mdp, shape, [&](Index i) { json.plain_string(texts[i]); });
  };
  json.begin_object().key("float");
  if (digits) {
    const DecimalEnds ends(values, *digits + 1);
    write_shaped(json, mdp, shape, [&](Index i) { json.value(ends.middle[i]); });
    write_texts("lower", ends.lower);
    write_texts("upper", ends.upper);
  } else {
    write_shaped(json, mdp, shape, [&](Index i) { json.value(values.nearest_double(i)); });
    write_texts("exact", fraction_texts(values));
  }
  json.end_object();
}

void write_solution(JsonWriter& json, const Mdp& mdp, const Solution& solution) {
  for (const auto& entry : solution.values) {
    if (info(entry.first).shape == Shape::by_pair) require_few_gaps(mdp);
  }
  json.key("states").array(mdp.states().names());
  json.key("actions").array(mdp.actions().names());
  if (solution.digits) json.member("digits", *solution.digits);
  for (const auto& [quantity, values] : solution.values) {
    write_values(json.key(info(quantity).name), mdp, info(quantity).shape, values, solution.digits);
  }
  if (solution.control) write_control(json, mdp, solution);
}

}  // namespace rloracle
