#include <filesystem>

#include <fmt/format.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/inputs.hpp"
#include "rloracle/cli/methods/method.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/generate/catalogue_files.hpp"
#include "rloracle/generate/generate.hpp"
#include "rloracle/io/json_writer.hpp"

namespace rloracle::cli {
namespace {

std::vector<std::string> write_catalogue(const Arguments& arguments) {
  const std::string option = arguments.has("--all-cases") ? "--all-cases" : "--all-methods";
  for (const Parameter& parameter : question_parameters()) {
    if (!arguments.has(parameter.name)) continue;
    throw InputError(fmt::format("{} takes no {}", option, parameter.name));
  }
  if (arguments.has("--all-methods")) {
    if (arguments.has("--all-cases")) throw InputError("--all-cases takes no --all-methods");
    return write_method_examples(*arguments.text("--out"));
  }
  std::vector<std::string> paths;
  for (const CatalogueFile& file : catalogue_files()) {
    const auto path = std::filesystem::path(*arguments.text("--out")) / file.path;
    std::filesystem::create_directories(path.parent_path());
    OutputFile output(path.string());
    output.write(file.text);
    output.commit();
    paths.push_back(path.string());
  }
  return paths;
}

std::vector<std::string> write_one(const Arguments& arguments) {
  if (!arguments.has("MODEL")) throw InputError("name a MODEL, or give --all-cases");
  write_golden_as_asked(arguments, model_argument(arguments));
  return {*arguments.text("--out")};
}

Status run_golden(const Arguments& arguments) {
  const std::vector<std::string> paths =
      arguments.has("--all-cases") || arguments.has("--all-methods") ? write_catalogue(arguments)
                                                                     : write_one(arguments);
  if (paths.front() == "-") return Status::success;
  OutputFile output;
  if (arguments.json()) {
    JsonWriter(output).begin_object().key("files").array(paths).end_object();
  } else {
    for (const std::string& path : paths) output.write(fmt::format("wrote {}\n", printable(path)));
  }
  output.commit();
  return Status::success;
}

}  // namespace

void write_golden_as_asked(const Arguments& arguments, const Model& model) {
  const std::string path = *arguments.text("--out");
  refuse_overwriting_inputs(arguments, model_parameters());
  Question question = question_argument(arguments, model);
  if (!arguments.has("--show")) question.quantities = default_golden_quantities(question);
  OutputFile output(path);
  const std::string name = *arguments.text("MODEL");
  const std::optional<long> digits =
      write_golden(output, model, question, names_case(name) ? case_recipe(name) : std::nullopt);
  output.commit();
  if (digits && !question.digits) {
    Notices notices = {
        fmt::format(fmt::runtime(has_formulas(model.mdp, question)
                                     ? "the input holds formulas, so the file has {} proven digits"
                                     : "the fractions would be long, so the file has {} proven "
                                       "digits; --exact asks for them"),
                    *digits)};
    print_notices(notices);
  }
}

Command golden_command() {
  std::vector<Parameter> parameters = question_parameters();
  parameters.front().kind = Parameter::optional;
  parameters.push_back(
      {"--out", "The file to write, or - for standard output", Parameter::required});
  parameters.push_back({"--all-cases",
                        "Write the files of all catalogue cases into the folder --out",
                        Parameter::flag});
  parameters.push_back({"--all-methods",
                        "Write the golden data of the deep family into the folder --out",
                        Parameter::flag});
  return {"golden", "Write true values to a file that can be verified without the solver",
          parameters, run_golden};
}

}  // namespace rloracle::cli
