#include "rloracle/io/named_policy.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/model_files.hpp"

namespace rloracle {
namespace {

std::vector<std::string> policy_names(const Model& model) {
  std::vector<std::string> names = {"uniform", "optimal"};
  for (const auto& entry : model.policies) names.push_back(printable(entry.first));
  return names;
}

}  // namespace

bool has_choices(const Mdp& mdp) {
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.pairs(state).size() > 1) return true;
  }
  return false;
}

std::string policy_choices(const Model& model) {
  return fmt::format("{} or a file", fmt::join(policy_names(model), ", "));
}

bool is_policy_name(const Model& model, const std::string& name) {
  return name == "uniform" || name == "optimal" || model.policies.contains(name);
}

std::optional<Policy> named_policy(const Model& model, const std::string& name, Notices& notices) {
  if (name == "uniform") return Policy::uniform(model.mdp);
  if (name == "optimal") return std::nullopt;
  if (model.policies.contains(name)) return model.policies.at(name);
  std::error_code ignored;
  if (name != "-" && !std::filesystem::exists(name, ignored)) {
    const std::vector<std::string> known = policy_names(model);
    const auto alike = std::ranges::find(known, folded(name), folded);
    if (std::ranges::count(known, folded(name), folded) == 1 && is_policy_name(model, *alike)) {
      return named_policy(model, *alike, notices);
    }
    throw InputError(fmt::format("there is no policy or file named '{}'; give {}{}",
                                 printable(name), policy_choices(model), suggestion(name, known)));
  }
  return read_policy(name, model.mdp, notices);
}

}  // namespace rloracle
