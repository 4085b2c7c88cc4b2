// What `plan` prints.

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "rloracle/io/model_json.hpp"
#include "rloracle/judge/rows/row_reports.hpp"
#include "rloracle/judge/rows/row_terms.hpp"
#include "rloracle/judge/subject.hpp"

namespace rloracle {
namespace {

/// The settings that the estimator reads, by the names of a probe's keys.
std::vector<std::pair<std::string_view, double>> settings_read(const Estimator& estimator,
                                                               const Experiment& e) {
  std::vector<std::pair<std::string_view, double>> settings = {
      {"discount", to_double(e.discount)}, {"time_limit", e.time_limit.value_or(0)}};
  const auto add = [&](unsigned setting, std::string_view name, auto value) {
    if ((estimator.settings & setting) != 0) settings.emplace_back(name, value);
  };
  add(takes::step_size, "step_size", to_double(e.step_size));
  add(takes::steps, "steps", e.steps);
  add(takes::n, "n", e.lookahead);
  add(takes::lambda, "lambda", to_double(e.lambda));
  add(takes::epsilon, "epsilon", to_double(e.exploration));
  add(takes::group_size, "group_size", e.group_size);
  add(takes::rollouts, "rollouts", e.rollouts.value_or(1));
  add(takes::rollouts, "entropy", to_double(e.entropy));
  add(takes::clip, "clip", to_double(e.clip));
  return settings;
}

std::vector<double> table_values(const Experiment& experiment) {
  std::vector<double> values(experiment.table.size());
  std::ranges::transform(experiment.table, values.begin(),
                         [](const Rational& x) { return to_double(x); });
  return values;
}

std::string form_name(const FaultPlan& form) {
  if (!form.name.empty()) return fmt::format("{}:{}", form.fault->name, form.name);
  if (form.fault != &fault::wrong_discount) return std::string(form.fault->name);
  return fmt::format("{} ({:g})", form.fault->name, form.discount);
}

void write_columns(JsonWriter& json, const std::vector<Hypothesis>& columns) {
  json.key("mean").array(columns | std::views::transform(&Hypothesis::mean));
  json.key("deviation").array(columns | std::views::transform(&Hypothesis::deviation));
}

template <class Items>
std::string first_items(const Items& items) {
  constexpr std::size_t most_listed = 32;
  return fmt::format("{}{}", fmt::join(items | std::views::take(most_listed), ", "),
                     items.size() > most_listed ? ", ... (all with --json)" : "");
}

std::string mean_plan_text(const RowPlan& plan, std::vector<std::string> columns,
                           const std::string& settings) {
  std::string text = fmt::format("{}: right code passes within about {:.0f} rows of {}\n",
                                 plan.terms.estimator, plan.rows_to_pass, shape_text(plan.terms));
  for (std::string& column : columns) column = printable(column);
  text += finding_text("columns", first_items(columns)) + settings;
  text += finding_text("tolerance", fmt::format("{:.3g}", plan.terms.tolerance)) +
          rates_text(plan.terms.rates);
  text += faults_text("cannot show", plan.without_effect);
  if (plan.faults.empty()) return text;

  constexpr std::string_view layout = "  {:<34}{:>9}{:>14}{:>14}\n";
  const auto count = [](double rows) {
    if (!std::isfinite(rows)) return std::string("-");
    return rows < 1e9 ? fmt::format("{:.0f}", rows) : fmt::format("{:.1e}", rows);
  };
  text += "\n" + fmt::format(layout, "fault", "shift", "rows to FAIL", "rows to name");
  for (const FaultPlan& form : plan.faults) {
    text += fmt::format(layout, form_name(form),
                        form.columns.empty() ? "unknown" : fmt::format("{:.3g}", form.shift),
                        count(form.rows_to_fail), count(form.rows_to_name));
  }
  return text;
}

std::string mean_plan_json(const RowPlan& plan, const std::vector<std::string>& columns,
                           const std::function<void(JsonWriter&)>& write_settings) {
  Sink sink;
  JsonWriter json(sink);
  write_terms(json.begin_object(), plan.terms);
  write_row_count(json, "rows", plan.rows_to_pass);
  json.key("columns").array(columns);
  write_columns(json, plan.terms.expected);
  if (write_settings) write_settings(json);
  json.key("faults").begin_array();
  for (const FaultPlan& form : plan.faults) {
    json.begin_object().member("name", form.fault->name).member("discount", form.discount);
    if (!form.name.empty()) json.member("form", form.name);
    form.columns.empty() ? json.key("shift").null() : json.member("shift", form.shift);
    write_row_count(json, "rows_to_fail", form.rows_to_fail);
    write_row_count(json, "rows_to_name", form.rows_to_name);
    write_columns(json, form.columns);
    json.end_object();
  }
  json.end_array().key("cannot_show").array(fault_names(plan.without_effect)).end_object();
  return sink.text();
}

}  // namespace

std::string plan_text(const RowPlan& plan, const std::vector<std::string>& names) {
  return mean_plan_text(plan, names, "");
}

std::string plan_json(const RowPlan& plan, const std::vector<std::string>& names) {
  return mean_plan_json(plan, names, {});
}

std::string plan_text(const RowPlan& plan, const Experiment& experiment) {
  const Estimator estimator = estimator_named(plan.terms.estimator);
  std::vector<std::string> settings;
  for (const auto& [name, value] : settings_read(estimator, experiment)) {
    settings.push_back(name == "time_limit" && value == 0 ? "no time limit"
                                                          : fmt::format("{} {}", name, value));
    std::ranges::replace(settings.back(), '_', ' ');
  }
  std::string text = finding_text("settings", first_items(settings));
  if (!experiment.table.empty())
    text += finding_text("table", first_items(table_values(experiment)));
  return mean_plan_text(plan, column_names(estimator, experiment), text);
}

std::string plan_json(const RowPlan& plan, const Experiment& experiment) {
  const Estimator estimator = estimator_named(plan.terms.estimator);
  return mean_plan_json(plan, column_names(estimator, experiment), [&](JsonWriter& json) {
    json.key("settings").begin_object();
    for (const auto& [name, value] : settings_read(estimator, experiment))
      json.key(name).literal(fmt::format("{}", value));
    write_json(json.key("policy"), *experiment.mdp, experiment.policy);
    if (experiment.behaviour && (estimator.settings & takes::behaviour) != 0) {
      write_json(json.key("behaviour"), *experiment.mdp, *experiment.behaviour);
    }
    if (experiment.new_policy && (estimator.settings & takes::clip) != 0) {
      write_json(json.key("new_policy"), *experiment.mdp, *experiment.new_policy);
    }
    json.key("table").array(table_values(experiment)).end_object();
  });
}

}  // namespace rloracle
