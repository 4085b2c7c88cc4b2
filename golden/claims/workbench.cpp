#include "rloracle/claims/workbench.hpp"

#include <filesystem>

#include <fmt/format.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/io/named_policy.hpp"

namespace rloracle {
namespace {

/// The file beside the claims if there is one, and otherwise the name as it stands.
std::string beside_claims(const Claim& claim, const std::string& name) {
  const std::filesystem::path path = std::filesystem::path(claim.folder.value_or("")) / name;
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) ? path.string() : name;
}

template <class Value, class Make>
const Value& kept(std::map<std::vector<std::string>, Value>& store, const Claim& claim,
                  std::vector<std::string> key, const Make& make) {
  key.push_back(claim.model);
  if (claim.folder) key.push_back(*claim.folder);
  const auto found = store.find(key);
  return (found != store.end() ? found : store.emplace(std::move(key), make()).first)->second;
}

}  // namespace

const Model& Workbench::model(const Claim& claim) {
  if (claim.model.empty()) throw InputError("the claim names no model and no update; give one");
  return kept(models_, claim, {}, [&] {
    return claim.folder ? load_model(beside_claims(claim, claim.model), notices_)
                        : load_case(claim.model);
  });
}

const std::optional<Policy>& Workbench::policy(const Claim& claim) {
  return kept(policies_, claim, {claim.policy}, [&]() -> std::optional<Policy> {
    const Model& own = model(claim);
    if (claim.policy.empty()) {
      if (!has_choices(own.mdp)) return Policy::uniform(own.mdp);
      throw InputError("the claim names no policy; give " + policy_choices(own));
    }
    return named_policy(
        own, is_policy_name(own, claim.policy) ? claim.policy : beside_claims(claim, claim.policy),
        notices_);
  });
}

const std::optional<StateDistribution>& Workbench::start(const Claim& claim) {
  if (claim.start.empty()) return model(claim).start;
  return kept(starts_, claim, {claim.start}, [&] {
    return read_start(beside_claims(claim, claim.start), model(claim).mdp, notices_);
  });
}

const Solution& Workbench::solution(const Claim& claim, const std::string& request,
                                    const std::function<Solution()>& compute) {
  const std::string discount = claim.discount ? to_text(*claim.discount) : "";
  return kept(solutions_, claim, {claim.policy, discount, claim.start, claim.given, request},
              compute);
}

void Workbench::note(const Claim& claim, std::string_view message) {
  notices_.push_back(fmt::format("{}, line {}: {}", claim.file, claim.line, message));
}

}  // namespace rloracle
