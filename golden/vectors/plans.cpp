#include <fmt/format.h>

#include "rloracle/vectors/drawing.hpp"

namespace rloracle::vectors {
namespace {

void add_dyadic_plans(const Rule& rule, std::vector<Plan>& plans) {
  // The square lets a wrong axis through without an exception.
  constexpr std::array<std::array<std::size_t, 3>, 7> shapes = {
      {{1, 1, 1}, {4, 1, 3}, {1, 2, 3}, {3, 2, 4}, {4, 4, 4}, {2, 3, 1}, {5, 8, 2}}};
  for (const auto& [steps, rows, width] : shapes) {
    plans.push_back({fmt::format("dyadic-{}", plans.size() + 1), steps, rows, width, true});
  }
  if (rule.has(Kind::terminated)) {
    constexpr std::array names = {"neither", "terminated", "truncated", "both"};
    for (unsigned bits = 0; bits < (rule.has(Kind::truncated) ? 4 : 2); ++bits) {
      plans.push_back({fmt::format("flags-{}", names[bits]), 2, 1, 3, true, Plan::all_alike, bits});
    }
    const std::size_t combinations = rule.has_axis('t') ? 64 : 4;
    plans.push_back({"flags-combined", 3, combinations, 2, true, Plan::every_combination});
  }
  const auto add = [&](std::string id, Plan::Pattern pattern, Storage storage) {
    plans.push_back({std::move(id), 2, 4, 4, true, Plan::random, 0, pattern, 0, {}, storage});
  };
  if (rule.has(Kind::action_value) || rule.has_axis('s')) {
    add("ties", Plan::tied, Storage::float64);
    plans.back().flags = Plan::none;  // a termination would hide the tie
  }
  if (rule.has(Kind::reward) || rule.has(Kind::value)) {
    add("zeros", Plan::sparse, Storage::float64);
    add("constant", Plan::constant, Storage::float64);
  }
  add("types-float64", Plan::mixed, Storage::float64);
  add("types-float32", Plan::mixed, Storage::float32);
  if (rule.has(Kind::reward)) add("types-integer", Plan::mixed, Storage::integer_rewards);
}

/// Every parameter at its first edge value, or at its last.
std::map<std::string, double> corner(const Rule& rule, bool last) {
  std::map<std::string, double> given;
  for (const Input& input : rule.inputs) {
    if (input.choices.empty()) continue;
    given.emplace(input.name, last ? input.choices.back() : input.choices[2]);
  }
  return given;
}

}  // namespace

std::vector<Plan> plans_for(const Rule& rule, std::size_t size) {
  std::vector<Plan> plans;
  add_dyadic_plans(rule, plans);
  const bool sequential = rule.has_axis('t') || (rule.has_axis('k') && !rule.has_axis('s'));
  const auto add = [&](std::string id) -> Plan& {
    return plans.emplace_back(
        Plan{std::move(id), 4, sequential || rule.has_axis('s') ? 2U : 7U, 3});
  };
  for (const Input& input : rule.inputs) {
    for (std::size_t k = 2; k < input.choices.size(); ++k) {
      Plan& plan = add(fmt::format("edge-{}-{}", input.name, input.choices[k]));
      plan.given.emplace(input.name, input.choices[k]);
      plan.steps = 6;
    }
  }
  if (corner(rule, false).size() > 1) {
    add("edges-first").given = corner(rule, false);
    add("edges-last").given = corner(rule, true);
  }
  for (const int exponent : {-6, -3, 1, 3, 5}) {
    if (rule.any_magnitude) add(fmt::format("scale-1e{}", exponent)).exponent = exponent;
  }
  add("positive").pattern = Plan::positive;
  add("negative").pattern = Plan::negative;
  if (rule.has_axis('a') || rule.has_axis('d') || rule.has_axis('s')) {
    plans.push_back({"wide", 2, 3, 11});
  }
  // A choice shows little of the scores behind it, so it takes many to tell formulas apart.
  if (rule.has(Kind::visits)) plans.push_back({"many-choices", 1, 400, 4});
  if (rule.has(Kind::mean) && rule.has(Kind::nearby)) {
    // With one dimension, a floor under each term is also one under their sum.
    plans.push_back(
        {.id = "far-tail", .steps = 1, .rows = 16, .width = 1, .pattern = Plan::far, .since = 2});
  }
  if (!sequential) {
    // Pairing every sample with every other, as one fault does, takes quadratic time.
    const std::size_t rows = std::min<std::size_t>(size / (rule.has_axis('s') ? 32 : 8) + 1, 300);
    plans.push_back({"long", 3, rows, 4});
    return plans;
  }
  plans.push_back({"long", size, 1, 2, false, Plan::rare});
  // Nothing fades here, so a sum that stops early shows.
  plans.push_back({"long-unbroken", size / 8 + 1, 1, 2, false, Plan::none});
  plans.back().given = corner(rule, true);
  return plans;
}

}  // namespace rloracle::vectors
