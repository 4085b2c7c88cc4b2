#include <nanobind/stl/function.h>
#include <nanobind/stl/tuple.h>

#include "bindings.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/vectors/vector_files.hpp"

namespace rloracle::python {
namespace {

using Shape = std::vector<std::size_t>;
/// Its name, type, shape and entries.
using FunctionArgument = std::tuple<std::string, std::string, Shape, std::vector<double>>;
/// An exception's text, or each output's shape and entries.
using FunctionResult =
    std::variant<std::string, std::vector<std::pair<Shape, std::vector<double>>>>;
/// Is also told whether the arrays are to be float32.
using FunctionCaller = std::function<FunctionResult(std::vector<FunctionArgument>, bool)>;

vectors::Answer answer_of(const FunctionCaller& call, const vectors::Rule& rule,
                          const vectors::TestVector& vector) {
  std::vector<FunctionArgument> arguments;
  for (const vectors::Input& input : rule.inputs) {
    const vectors::Array& array = vector.inputs.find(input.name)->second;
    arguments.emplace_back(input.name, vectors::type_name(input, vector.storage), array.shape,
                           array.values);
  }
  FunctionResult result = call(std::move(arguments), vector.storage == vectors::Storage::float32);
  if (const auto* error = std::get_if<std::string>(&result)) return {.error = *error};
  vectors::Answer answer;
  for (auto& [shape, values] : std::get<1>(result)) {
    answer.outputs.push_back({std::move(shape), std::move(values)});
  }
  return answer;
}

}  // namespace

void bind_functions(nb::module_& module) {
  module.attr("standard_size") = vectors::standard_size;
  module.def(
      "describe_rule",
      [](const std::string& rule) {
        Sink sink;
        JsonWriter json(sink);
        vectors::write_rule(json.begin_object(), vectors::rule_named(rule));
        json.end_object();
        return sink.text();
      },
      "rule"_a);
  module.def(
      "check_function",
      [](const std::string& name, const FunctionCaller& call, std::uint32_t seed, std::size_t size,
         const std::vector<std::string>& conventions, const std::map<std::string, double>& fixed,
         bool integers, const std::optional<std::string>& precision,
         const std::vector<std::string>& outputs) {
        const vectors::Rule& rule = vectors::rule_named(name);
        vectors::CheckOptions options{{seed, size, conventions, fixed, integers}, {}, outputs};
        if (precision) options.precision = precision_named(*precision);
        const vectors::FunctionReport report = vectors::check_answers(
            name, [&](const auto& vector) { return answer_of(call, rule, vector); }, options);
        return cli::Report{cli::status_of(report.verdict),
                           [=](Sink& sink) { sink.write(report.text()); },
                           [=](Sink& sink) { report.write_json(sink); }};
      },
      "rule"_a, "call"_a, "seed"_a, "size"_a, "conventions"_a, "fixed"_a, "integers"_a,
      "precision"_a.none(), "outputs"_a);
}

}  // namespace rloracle::python
