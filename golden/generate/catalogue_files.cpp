#include "rloracle/generate/catalogue_files.hpp"

#include <fmt/format.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/generate/generate.hpp"

namespace rloracle {
namespace {

/// Also kept as enclosures, so that the stored files hold every kind of certificate.
constexpr std::string_view enclosed_case = "frozenlake-4x4";

void add_case_files(std::vector<CatalogueFile>& files, const std::string& name) {
  const Model model = load_case(name);
  std::map<std::string, std::optional<Policy>> policies(model.policies.begin(),
                                                        model.policies.end());
  policies.emplace("uniform", Policy::uniform(model.mdp));
  policies.emplace("optimal", std::nullopt);
  for (const auto& [label, policy] : policies) {
    Question question{model.discount.value_or(1), policy, model.start};
    question.quantities = default_golden_quantities(question);
    try {
      files.push_back({fmt::format("{}/{}.json", name, label), generate_golden(model, question)});
    } catch (const DomainError&) {
      continue;  // this policy has no finite values
    }
    if (name != enclosed_case) continue;
    question.digits = 30;
    files.push_back(
        {fmt::format("{}/{}-digits.json", name, label), generate_golden(model, question)});
  }
}

}  // namespace

std::vector<CatalogueFile> catalogue_files() {
  std::vector<CatalogueFile> files;
  for (const std::string& name : case_names()) add_case_files(files, name);
  return files;
}

}  // namespace rloracle
