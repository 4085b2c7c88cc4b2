#pragma once

#include "rloracle/core/model.hpp"

namespace rloracle {

struct FeatureTable {
  std::vector<std::string> names;
  /// By state, or by state * actions + action. What is terminal or not available may be left out,
  /// and then has zeros.
  std::vector<std::vector<Rational>> rows;
};

/// Throws if a number of features is too many.
using WidthCheck = void (*)(std::size_t);

/// Reads `state,f1,f2,...` or `state,action,f1,f2,...`, whatever the features are called. Without a
/// column `state`, the first holds the states if it is named as pandas and R name an index.
[[nodiscard]] FeatureTable read_features(const std::string& path, const Mdp& mdp, bool by_action,
                                         Notices& notices, WidthCheck check = nullptr);

}  // namespace rloracle
