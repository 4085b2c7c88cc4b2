#pragma once

#include <functional>
#include <map>

#include "rloracle/claims/claims.hpp"
#include "rloracle/core/solution.hpp"

namespace rloracle {

/// Keeps what several claims share, so that no file is read and no question solved twice.
class Workbench {
 public:
  explicit Workbench(Notices& notices) : notices_(notices) {}

  [[nodiscard]] const Model& model(const Claim& claim);
  /// Empty for "optimal". Only a model without choices needs none to be named.
  [[nodiscard]] const std::optional<Policy>& policy(const Claim& claim);
  /// The claim's own, or else the model's.
  [[nodiscard]] const std::optional<StateDistribution>& start(const Claim& claim);

  /// What `compute` gave for the first claim with these settings and this `request`.
  [[nodiscard]] const Solution& solution(const Claim& claim, const std::string& request,
                                         const std::function<Solution()>& compute);

  void note(const Claim& claim, std::string_view message);

 private:
  using Key = std::vector<std::string>;

  Notices& notices_;
  std::map<Key, Model> models_;
  std::map<Key, std::optional<Policy>> policies_;
  std::map<Key, std::optional<StateDistribution>> starts_;
  std::map<Key, Solution> solutions_;
};

}  // namespace rloracle
