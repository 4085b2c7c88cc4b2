#include "rloracle/solve/solve.hpp"

#include <fmt/format.h>

#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/inputs.hpp"
#include "rloracle/cli/results.hpp"
#include "rloracle/cli/solution_text.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/format/solution_json.hpp"

namespace rloracle::cli {
namespace {

Status run_solve(const Arguments& arguments) {
  const Model model = model_argument(arguments);
  const auto [question, solution] = solve_as_asked(arguments, model);
  OutputFile output(arguments.text("--out").value_or("-"));
  if (arguments.json()) {
    JsonWriter json(output);
    write_solution(json.begin_object(), model.mdp, solution);
    json.end_object();
  } else {
    write_solution_text(output, model, question, solution);
  }
  output.commit();
  return Status::success;
}

}  // namespace

Solved solve_as_asked(const Arguments& arguments, const Model& model) {
  Question question = question_argument(arguments, model);
  if (question.start && !arguments.has("--show")) question.quantities.insert(Quantity::objective);
  Solution solution = solve(model.mdp, question);
  if (solution.digits && !question.digits) {
    Notices notices = {fmt::format("this answer has {} proven digits; {}", *solution.digits,
                                   has_formulas(model.mdp, question)
                                       ? "--digits N asks for more"
                                       : "--exact asks for fractions")};
    print_notices(notices);
  }
  return {std::move(question), std::move(solution)};
}

Command solve_command() {
  std::vector<Parameter> parameters = question_parameters();
  parameters.push_back({"--out", "Write to this file"});
  return {"solve", "Compute true values, exactly or to proven digits", parameters, run_solve};
}

}  // namespace rloracle::cli
