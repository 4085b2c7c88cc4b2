#include "rloracle/generate/catalogue_files.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/format/stored_model.hpp"
#include "rloracle/generate/generate.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle {
namespace {

/// Also kept as enclosures, so that the stored files hold every kind of certificate.
constexpr std::string_view enclosed_case = "frozenlake-4x4";
constexpr std::size_t longest_exact_file = 500'000;
constexpr Index most_pairs_with_gradient = 1000;

/// Exact where that is short. The limits keep the stored files small.
std::string catalogue_text(const Model& model, Question question, const CaseRecipe& recipe) {
  const Mdp& mdp = model.mdp;
  question.quantities = default_golden_quantities(question);
  if (mdp.pair_count() > most_pairs_with_gradient) question.quantities.erase(Quantity::gradient);
  if (case_summary(recipe.name).stored_briefly) question.quantities = {Quantity::v};
  if (mdp.outcome_count() > most_stored_case_outcomes) question.digits = default_digits;
  Sink sink;
  if (write_golden(sink, model, question, recipe) || sink.text().size() <= longest_exact_file) {
    return sink.text();
  }
  question.digits = default_digits;
  return catalogue_text(model, question, recipe);
}

void add_case_files(std::vector<CatalogueFile>& files, const std::string& name,
                    std::string suffix) {
  const CaseRecipe recipe = case_recipe(name).value();
  const Model model = load_case(recipe);
  std::ranges::replace(suffix, '=', '-');
  std::map<std::string, std::optional<Policy>> policies;
  if (model.mdp.actions().size() > 1) policies.emplace("optimal", std::nullopt);
  if (suffix.empty() || policies.empty()) policies.emplace("uniform", Policy::uniform(model.mdp));
  if (suffix.empty()) policies.insert(model.policies.begin(), model.policies.end());
  for (const auto& [label, policy] : policies) {
    Question question{model.discount.value_or(1), policy, model.start};
    question.average = !model.discount;
    const std::string stem = fmt::format("{}/{}{}", recipe.name, label, suffix);
    files.push_back({stem + ".json", catalogue_text(model, question, recipe)});
    if (name != enclosed_case) continue;
    question.digits = default_digits;
    files.push_back({stem + "-digits.json", catalogue_text(model, question, recipe)});
  }
}

}  // namespace

std::vector<CatalogueFile> catalogue_files() {
  std::vector<CatalogueFile> files;
  for (const CaseSummary& summary : case_summaries()) {
    add_case_files(files, summary.name, "");
    for (const std::string& variant : summary.variants) {
      add_case_files(files, summary.name + ":" + variant, "-" + variant);
    }
  }
  return files;
}

}  // namespace rloracle
