#include "rloracle/vectors/rule.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "rloracle/core/number_text.hpp"
#include "rloracle/rules/named.hpp"
#include "rloracle/rules/returns.hpp"

namespace rloracle::vectors {
namespace {

/// Ratios and probabilities may have been made from logarithms of a magnitude up to about 10.
double roundings_of(Kind kind) {
  if (kind == Kind::ratio) return 32;
  const bool chance = kind == Kind::policy || kind == Kind::prior || kind == Kind::probability ||
                      kind == Kind::behaviour_probability;
  return chance ? 16 : 1;
}

std::size_t length_of(const Rule& rule, const Inputs& inputs, char axis) {
  for (const Input& input : rule.inputs) {
    const std::size_t place = input.axes.find(axis);
    if (place != std::string_view::npos) return inputs.find(input.name)->second.shape[place];
  }
  return 1;
}

Departure convention_named(const Rule& rule, const std::string& name) {
  std::vector<Departure> offered = departures_of(rule);
  std::erase_if(offered, [](const Departure& d) { return !d.fault->convention; });
  if (offered.empty()) throw InputError(fmt::format("{} has no conventions to declare", rule.name));
  const std::size_t colon = name.find(':');
  for (const Departure& departure : offered) {
    if (colon == std::string::npos || departure.fault->name != name.substr(0, colon)) continue;
    const auto amount = try_parse_number(name.substr(colon + 1));
    if (try_parse_number(departure.label) && amount && *amount >= 0 && *amount <= 1000) {
      return {departure.fault, departure.form, name.substr(colon + 1)};
    }
  }
  std::vector<std::string> names;
  for (const Departure& departure : offered) names.push_back(departure.name());
  const auto found = std::ranges::find(
      names, named(names, name, fmt::format("convention of {}", rule.name), std::identity{}));
  return offered[found - names.begin()];
}

Rule with_shared_faults(Rule rule) {
  for (const auto family : {target_faults, return_faults}) {
    for (const Fault* fault : concerning(rule.parts, family())) {
      if (std::ranges::count(rule.faults, fault, &Forms::fault) == 0)
        rule.faults.emplace_back(*fault);
    }
  }
  return rule;
}

}  // namespace

Forms::Forms(const Fault& of) : fault(&of) {
  for (const FaultForm form : forms_of({fault})) labels.push_back(form.declared().name);
}

std::string Departure::name() const {
  return std::string(fault->name) + (label.empty() ? "" : ":" + label);
}

const Input* Rule::input(std::string_view input_name) const {
  const auto found = std::ranges::find(inputs, input_name, &Input::name);
  return found == inputs.end() ? nullptr : &*found;
}

bool Rule::has(Kind kind) const { return std::ranges::count(inputs, kind, &Input::kind) > 0; }

bool Rule::has_axis(char axis) const {
  return std::ranges::any_of(
      inputs, [&](const Input& input) { return input.axes.find(axis) != std::string_view::npos; });
}

Call::Call(const Rule& rule, const Inputs& inputs, std::span<const Departure> departures)
    : rule_(rule), inputs_(inputs), departures_(departures) {
  for (const Departure& departure : departures) {
    const Fault& fault = *departure.fault;
    const std::size_t index =
        departure.label.empty() ? departure.form - 1 : fault.index_of(departure.label);
    if (index < fault.forms.size()) variation_.add({fault, index});
  }
}

const std::vector<double>& Call::plain(std::string_view name) const {
  const auto found = inputs_.find(name);
  if (found == inputs_.end()) throw std::logic_error(fmt::format("no argument {}", name));
  return found->second.values;
}

Numbers Call::numbers(std::string_view name) const {
  const std::vector<double>& values = plain(name);
  const double roundings = roundings_of(rule_.input(name)->kind);
  return tabulated(values.size(), [&](std::size_t i) { return Number(values[i], roundings); });
}

std::size_t Call::length(char axis) const { return length_of(rule_, inputs_, axis); }

Number Call::discount() const {
  const Number gamma = number("gamma");
  const Departure* wrong = find(fault::wrong_discount);
  if (wrong == nullptr) return gamma;
  if (wrong->label == "squared") return gamma * gamma;
  const std::string_view label = wrong->label;
  const Number x(to_double(parse_number(label.substr(label.find('-') + 1))), 1);
  return label.starts_with("minus") ? gamma - x : label.starts_with("times") ? gamma * x : x;
}

const Departure* Call::find(const Fault& fault) const {
  for (const Departure& departure : departures_) {
    if (departure.fault == &fault) return &departure;
  }
  return nullptr;
}

std::size_t Call::form(const Fault& fault) const {
  const Departure* departure = find(fault);
  return departure == nullptr ? 0 : departure->form;
}

Number Call::amount(const Fault& fault) const {
  return {to_double(parse_number(find(fault)->label)), 1};
}

std::string_view axis_name(char axis) {
  constexpr std::array names = {"time",   "batch",   "actions", "dimensions",
                                "groups", "samples", "tokens"};
  return names.at(std::string_view("tbadgsk").find(axis));
}

std::string axes_text(std::string_view axes) {
  std::vector<std::string_view> names;
  for (const char axis : axes) names.push_back(axis_name(axis));
  return fmt::format("[{}]", fmt::join(names, ", "));
}

std::vector<std::size_t> shape_of(const Rule& rule, const Inputs& inputs, std::string_view axes) {
  std::vector<std::size_t> shape;
  for (const char axis : axes) shape.push_back(length_of(rule, inputs, axis));
  return shape;
}

const std::vector<Rule>& all_rules() {
  static const std::vector<Rule> rules = [] {
    std::vector<Rule> all;
    for (const auto family : {return_rules, off_policy_rules, target_rules, loss_rules,
                              advantage_rules, distribution_rules, search_rules}) {
      for (Rule& rule : family()) all.push_back(with_shared_faults(std::move(rule)));
    }
    return all;
  }();
  return rules;
}

const Rule& rule_named(std::string_view name) {
  std::vector<const Rule*> rules;
  for (const Rule& rule : all_rules()) rules.push_back(&rule);
  return *named(rules, name, "rule", &Rule::name);
}

std::vector<Departure> departures_of(const Rule& rule) {
  std::vector<Departure> departures;
  for (const Forms& forms : rule.faults) {
    for (std::size_t k = 0; k < forms.labels.size(); ++k) {
      departures.push_back({forms.fault, k + 1, std::string(forms.labels[k])});
    }
  }
  return departures;
}

std::vector<Departure> conventions_named(const Rule& rule, const std::vector<std::string>& names) {
  std::vector<Departure> declared;
  for (const std::string& name : names) {
    Departure departure = convention_named(rule, name);
    if (std::ranges::count(declared, departure.fault, &Departure::fault) > 0) {
      throw InputError(fmt::format("{} is declared twice; keep one", departure.fault->name));
    }
    declared.push_back(std::move(departure));
  }
  return declared;
}

Input discount_input() {
  return {.name = "gamma", .kind = Kind::parameter, .choices = {0.5, 0.99, 0, 0.9, 1}};
}

Forms wrong_discounts() {
  return {fault::wrong_discount,
          {"1", "0.99", "0.9", "0.95", "0.97", "0.98", "0.995", "0.997", "0.999", "0.8", "0.5",
           "squared", "minus-0.01", "times-0.99", "times-0.95", "times-0.9"}};
}

Lanes lanes_of(std::size_t rows, std::size_t columns, Along along) {
  Lanes lanes(along == Along::rows ? rows : along == Along::columns ? columns : 1);
  for (std::size_t i = 0; i < rows * columns; ++i) {
    lanes[along == Along::rows ? i / columns : i % lanes.size()].push_back(i);
  }
  return lanes;
}

Numbers gathered(const Numbers& all, const std::vector<std::size_t>& places) {
  return tabulated(places.size(), [&](std::size_t k) { return all[places[k]]; });
}

}  // namespace rloracle::vectors
