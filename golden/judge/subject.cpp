#include "rloracle/judge/subject.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/findings/findings.hpp"
#include "rloracle/format/layout.hpp"
#include "rloracle/io/json_value.hpp"
#include "rloracle/io/model_json.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle {
namespace {

/// Or any other file of ours, which the reader of golden files then names.
bool is_golden(const JsonValue& json) {
  const std::optional<JsonValue> format = json.is_object() ? json.find("format") : std::nullopt;
  return format && format->is_string() && format->string().starts_with("rloracle");
}

Policy stated_policy(const Golden& golden) {
  if (golden.question.policy) return *golden.question.policy;
  const Mdp& mdp = golden.model.mdp;
  std::vector<Index> chosen(mdp.state_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.is_terminal(state)) continue;
    const auto action = mdp.actions().find(golden.control->policy[state].value_or(""));
    const auto pair = action ? mdp.find_pair(state, *action) : std::nullopt;
    if (!pair) {
      throw InputError(
          fmt::format("the golden file's policy has no available action in state {}; run verify",
                      quoted_text(mdp.states()[state])));
    }
    chosen[state] = *pair;
  }
  return Policy::deterministic(mdp, chosen);
}

/// A file of optimal values with a horizon names only the first step's choices.
void require_lasting_choices(const Golden& golden, const Policy& first) {
  Question question{.discount = golden.question.discount,
                    .horizon = golden.question.horizon,
                    .quantities = {Quantity::v},
                    .digits = 20};
  const EnclosureVector best = solve(golden.model.mdp, question).values.at(Quantity::v);
  question.policy = first;
  const EnclosureVector kept = solve(golden.model.mdp, question).values.at(Quantity::v);
  for (Index state = 0; state < best.size(); ++state) {
    if (best[state].overlaps(kept[state])) continue;
    throw InputError(
        "the golden file's optimal policy changes with the steps left, and a check needs one that "
        "stays; give --policy");
  }
}

std::vector<Rational> optimal_action_values(const Mdp& mdp, const Rational& discount) {
  const std::vector<Rational> q =
      solve(mdp, {.discount = discount, .digits = 30}).values.at(Quantity::q).midpoints();
  const std::size_t width = mdp.actions().size();
  std::vector<Rational> table(mdp.state_count() * width);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    table[mdp.state_of(pair) * width + mdp.action_of(pair)] = q[pair];
  }
  return table;
}

std::vector<Rational> table_for(TableUse use, const Experiment& experiment, const Settings& given,
                                const Settings& probe) {
  const auto either = [&](auto member) {
    return ((given.*member).empty() ? probe : given).*member;
  };
  if (use == TableUse::none) return {};
  if (use == TableUse::baseline) return given.values;
  std::vector<Rational> table =
      either(by_action(use) ? &Settings::action_values : &Settings::values);
  if (table.empty() && use == TableUse::frozen_values) return value_baseline(experiment);
  if (table.empty() && is_frozen(use)) {
    table = optimal_action_values(*experiment.mdp, experiment.discount);
  }
  if (use == TableUse::two_frozen_tables || use == TableUse::two_initial_tables) {
    std::vector<Rational> second = either(&Settings::second_action_values);
    if (second.empty()) second = table;
    table.resize(second.size());
    table.insert(table.end(), second.begin(), second.end());
  }
  return table;
}

}  // namespace

Model load_subject(const std::string& name_or_path, std::string_view default_probe,
                   Notices& notices, bool needs_policy) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(name_or_path, ignored)) {
    return name_or_path == "probe" ? load_case(default_probe) : load_model(name_or_path, notices);
  }
  InputFile file(name_or_path);
  if (!file.holds_json()) return load_model(name_or_path, notices);
  const JsonValue json = JsonValue::read(std::move(file));
  if (!is_golden(json)) return model_from_json(json, notices);
  Golden golden = golden_from_json(json);
  Settings probe = golden.model.probe.value_or(Settings{});
  probe.policy = stated_policy(golden);
  if (needs_policy && golden.question.horizon && !golden.question.policy) {
    require_lasting_choices(golden, *probe.policy);
  }
  if (golden.question.horizon) probe.time_limit = golden.question.horizon;
  Model model = std::move(golden.model);
  model.probe = std::move(probe);
  model.discount = golden.question.discount;
  model.start = golden.question.start;
  return model;
}

Experiment experiment_of(const Model& model, TableUse use, const Settings& given) {
  if (!model.discount)
    throw InputError("the model states no discount; give one, as in --gamma 0.99");
  const Settings probe = model.probe.value_or(Settings{});
  const auto either = [&](auto member) { return (given.*member ? given : probe).*member; };
  Experiment e{&model.mdp, either(&Settings::policy).value_or(Policy::uniform(model.mdp)),
               *model.discount, model.start};
  e.behaviour = either(&Settings::behaviour);
  e.time_limit = either(&Settings::time_limit);
  if (e.time_limit == 0) e.time_limit.reset();
  e.steps = either(&Settings::steps).value_or(e.steps);
  e.lookahead = either(&Settings::n).value_or(e.lookahead);
  e.group_size = either(&Settings::group_size).value_or(e.group_size);
  e.step_size = either(&Settings::step_size).value_or(e.step_size);
  e.lambda = either(&Settings::lambda).value_or(e.lambda);
  e.exploration = either(&Settings::epsilon).value_or(e.exploration);
  e.rollouts = either(&Settings::rollouts);
  e.new_policy = either(&Settings::new_policy);
  e.clip = either(&Settings::clip).value_or(e.clip);
  e.entropy = either(&Settings::entropy).value_or(e.entropy);
  e.table = table_for(use, e, given, probe);
  return e;
}

void declare_convention(Experiment& experiment, std::string_view name, Parts parts) {
  experiment = with_form(experiment, fault_form_named(name, faults_of(parts), true));
}

std::optional<double> probe_tolerance(const Model& model, const Estimator& estimator) {
  if (!model.probe) return std::nullopt;
  const auto found = model.probe->tolerance.find(estimator.name);
  if (found == model.probe->tolerance.end()) return std::nullopt;
  return to_double(found->second);
}

std::vector<double> action_chances(const Mdp& mdp, const Policy& policy) {
  const std::size_t width = mdp.actions().size();
  std::vector<double> chances(mdp.state_count() * width);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    chances[mdp.state_of(pair) * width + mdp.action_of(pair)] = to_double(policy[pair]);
  }
  return chances;
}

std::vector<Index> usual_columns(const Estimator& estimator, const Mdp& mdp) {
  const bool by_pair = estimator.shape == Shape::by_pair;
  std::vector<Index> columns;
  for (Index i = 0; i < (by_pair ? mdp.pair_count() : mdp.state_count()); ++i) {
    if (by_pair || !mdp.is_terminal(i)) columns.push_back(i);
  }
  return columns;
}

std::vector<std::string> column_names(const Estimator& estimator, const Experiment& experiment) {
  const Mdp& mdp = *experiment.mdp;
  std::vector<std::string> names;
  for (const Index i : estimator.columns(experiment)) {
    names.push_back(estimator.shape == Shape::by_pair ? pair_column_name(mdp, i) : mdp.states()[i]);
  }
  return names;
}

std::vector<std::size_t> choose_columns(Experiment& experiment, const Estimator& estimator,
                                        std::span<const SampleColumn> given) {
  const bool by_pair = estimator.shape == Shape::by_pair;
  std::vector<std::size_t> places;
  experiment.columns.clear();
  for (std::size_t place = 0; place < given.size(); ++place) {
    const SampleColumn& column = given[place];
    if (column.action.has_value() != by_pair) {
      throw InputError(fmt::format("rows of {} have one column for each {}, unlike that of {}",
                                   estimator.name, by_pair ? "state:action" : "state",
                                   describe_entry(*experiment.mdp, column.state, column.action)));
    }
    if (by_pair ? !column.pair : experiment.mdp->is_terminal(column.state)) continue;
    places.push_back(place);
    experiment.columns.push_back(by_pair ? *column.pair : column.state);
  }
  if (places.empty())
    throw InputError("every column is of a terminal state or an unavailable action");
  return places;
}

}  // namespace rloracle
