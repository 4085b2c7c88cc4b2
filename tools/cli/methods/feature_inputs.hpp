#pragma once

#include "rloracle/cli/command.hpp"
#include "rloracle/io/feature_table.hpp"

namespace rloracle::cli {

/// Whether an option's text is numbers, and not the name of a file.
[[nodiscard]] bool lists_numbers(const std::string& text);

/// The option's file, or its rows of numbers.
[[nodiscard]] FeatureTable feature_table_argument(const Arguments& arguments,
                                                  const std::string& name, const Mdp& mdp,
                                                  bool by_action, WidthCheck check = nullptr);
/// --features, or else the model's own.
[[nodiscard]] FeatureTable features_argument(const Arguments& arguments, const Model& model,
                                             WidthCheck check = nullptr);

}  // namespace rloracle::cli
