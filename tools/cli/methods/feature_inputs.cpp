#include "rloracle/cli/methods/feature_inputs.hpp"

#include <filesystem>

#include "rloracle/cli/methods/method.hpp"
#include "rloracle/core/errors.hpp"

namespace rloracle::cli {
namespace {

FeatureTable numbered_features(std::vector<std::vector<Rational>> rows) {
  FeatureTable table{.rows = std::move(rows)};
  for (std::size_t j = 1; j <= table.rows[0].size(); ++j) {
    table.names.push_back(fmt::format("f{}", j));
  }
  return table;
}

}  // namespace

bool lists_numbers(const std::string& text) {
  std::error_code too_long;
  return text != "-" && text.find_first_not_of("0123456789+-./eE,; ") == std::string::npos &&
         !std::filesystem::exists(text, too_long);
}

FeatureTable feature_table_argument(const Arguments& arguments, const std::string& name,
                                    const Mdp& mdp, bool by_action, WidthCheck check) {
  const std::string given = arguments.text(name).value();
  if (lists_numbers(given)) return numbered_features(*matrix_argument(arguments, name));
  Notices notices;
  FeatureTable table = read_features(given, mdp, by_action, notices, check);
  print_notices(notices);
  return table;
}

FeatureTable features_argument(const Arguments& arguments, const Model& model, WidthCheck check) {
  if (arguments.has("--features")) {
    return feature_table_argument(arguments, "--features", model.mdp, false, check);
  }
  if (model.features.empty()) {
    throw InputError("the model has no features; give --features FILE, with state,f1,f2 and so on");
  }
  return numbered_features(model.features);
}

}  // namespace rloracle::cli
