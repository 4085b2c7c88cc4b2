#include "rloracle/cli/check_inputs.hpp"

namespace rloracle::cli {

std::size_t batch_argument(const Arguments& arguments) {
  return arguments.count("--batch", 1, most_learner_steps).value_or(1);
}

ErrorRates rates_argument(const Arguments& arguments, ErrorRates defaults) {
  if (const auto rate = arguments.number("--alpha", above_zero(1)))
    defaults.false_fail = to_double(*rate);
  if (const auto rate = arguments.number("--beta", above_zero(1)))
    defaults.false_pass = to_double(*rate);
  return defaults;
}

RowCheckOptions row_options_argument(const Arguments& arguments) {
  const auto read = [&](const std::string& name, std::optional<int> most) -> std::optional<double> {
    const std::optional<Rational> value = arguments.number(name, above_zero(most));
    return value ? std::optional(to_double(*value)) : std::nullopt;
  };
  RowCheckOptions options{.tolerance = read("--tolerance", std::nullopt),
                          .batch = batch_argument(arguments)};
  options.rounding = arguments.number("--rounding") == 0 ? 0 : read("--rounding", std::nullopt);
  options.rates = rates_argument(arguments, options.rates);
  return options;
}

Precision precision_argument(const Arguments& arguments) {
  return precision_named(arguments.text("--precision").value_or("float32"));
}

Learner learner_argument(const Arguments& arguments) {
  return learner_named(*arguments.text("--learner"), arguments.has("--policy"),
                       arguments.has("--behaviour"));
}

}  // namespace rloracle::cli
