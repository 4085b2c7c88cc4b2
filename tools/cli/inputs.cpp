#include "rloracle/cli/inputs.hpp"

#include <filesystem>

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/offered.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/io/named_policy.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle::cli {
namespace {

std::set<Quantity> quantities_listed(const std::vector<std::string>& lists) {
  std::set<Quantity> chosen;
  for (const std::string& list : lists) {
    std::vector<std::string> names;
    boost::split(names, list, [](char c) { return c == ','; });
    for (const std::string& name : names) {
      const auto alike = std::ranges::find_if(quantities, [&](const QuantityInfo& entry) {
        return folded(entry.name) == folded(name);
      });
      chosen.insert(alike != quantities.end() ? alike->quantity : quantity_named(name));
    }
  }
  return chosen;
}

}  // namespace

std::vector<Parameter> model_parameters() {
  return {{"MODEL", "A CSV or JSON file, or the name of a case", Parameter::required},
          {"--gamma", "The discount, from 0 to 1 (default: the model's own)"},
          {"--policy", "uniform (default), optimal, one of the model's policies, or a file"},
          {"--start", "A file with the start distribution (default: the model's own)"}};
}

std::vector<Parameter> question_parameters() {
  std::vector<std::string_view> names(quantities.size());
  std::ranges::transform(quantities, names.begin(), &QuantityInfo::name);
  std::vector<Parameter> parameters = model_parameters();
  parameters.insert(
      parameters.end(),
      {{"--horizon", "Cut the episode after this many steps"},
       {"--average", "Reward per step in the long run, in place of a discount", Parameter::flag},
       {"--exact", "Give fractions, however long", Parameter::flag},
       {"--digits", "Give this many proven digits"},
       {"--show", fmt::format("A comma list from {}", fmt::join(names, ", ")),
        Parameter::repeated}});
  return parameters;
}

Model model_argument(const Arguments& arguments) {
  Notices notices;
  Model model = load_model(arguments.text("MODEL").value(), notices);
  print_notices(notices);
  if (const auto path = arguments.text("--start")) {
    model.start = read_start(*path, model.mdp, notices);
    print_notices(notices);
  }
  return model;
}

Rational discount_argument(const Arguments& arguments, const Model& model) {
  std::optional<Rational> discount = arguments.number("--gamma", zero_to_one);
  if (!discount) discount = model.discount;
  if (!discount) throw InputError("the model states no discount; give one, as in --gamma 0.99");
  return *discount;
}

std::optional<Policy> policy_argument(const Arguments& arguments, const Model& model) {
  if (arguments.policies.contains("--policy")) return arguments.policies.at("--policy");
  Notices notices;
  if (!arguments.has("--policy") && has_choices(model.mdp)) {
    notices.push_back("the policy is uniform; --policy takes " + policy_choices(model));
  }
  std::optional<Policy> policy =
      named_policy(model, arguments.text("--policy").value_or("uniform"), notices);
  print_notices(notices);
  return policy;
}

Question question_argument(const Arguments& arguments, const Model& model) {
  Question question{.discount = 1, .start = model.start, .average = arguments.has("--average")};
  if (!question.average && !model.discount && !arguments.has("--gamma") &&
      !arguments.has("--horizon")) {
    question.average = names_case(arguments.text("MODEL").value());  // a case of average reward
  }
  if (question.average) question.quantities = {Quantity::gain, Quantity::bias};
  if (question.average && arguments.number("--gamma").value_or(1) != 1) {
    throw InputError("average reward has no discount; give --average or --gamma, not both");
  }
  question.horizon = arguments.count("--horizon", 1, longest_horizon);
  question.digits = arguments.count("--digits", 1, most_digits);
  question.exact = arguments.has("--exact");
  if (question.exact && question.digits) {
    throw InputError("--exact and --digits exclude each other; give one");
  }
  if (arguments.has("--show")) question.quantities = quantities_listed(arguments.texts("--show"));
  for (const Quantity quantity : question.quantities) {
    if (!info(quantity).needs_start || question.start) continue;
    throw InputError(fmt::format("{} needs a start distribution; give one with --start FILE",
                                 info(quantity).name));
  }
  question.policy = policy_argument(arguments, model);
  if (!question.average && (involves_rewards(question) || arguments.has("--gamma"))) {
    question.discount = discount_argument(arguments, model);
  }
  return question;
}

void require_few_copies(const Rational& x, std::size_t count) {
  const long bits = bit_length(mpq_numref(raw(x))) + bit_length(mpq_denref(raw(x)));
  const NumberAllowance allowance;
  for (std::size_t k = 0; k < count; ++k) NumberAllowance::spend(0.3 * static_cast<double>(bits));
}

void refuse_overwriting_inputs(const Arguments& arguments, const std::vector<Parameter>& inputs,
                               const std::string& output) {
  for (const Parameter& input : inputs) {
    std::error_code not_a_file;
    if (std::filesystem::equivalent(arguments.text(input.name).value_or(""),
                                    arguments.text(output).value_or(""), not_a_file)) {
      throw InputError(fmt::format("{} would overwrite the file given as {}", output, input.name));
    }
  }
}

}  // namespace rloracle::cli
