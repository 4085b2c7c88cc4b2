#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/inputs.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/judge/learner_reports.hpp"

namespace rloracle::cli {
namespace {

Status run_transitions(const Arguments& arguments) {
  return print_report(transitions_report(arguments, *arguments.text("LOG")), arguments);
}

}  // namespace

Report transitions_report(const Arguments& arguments, const LogSource& log) {
  const Model model = subject_argument(arguments);
  const std::optional<Policy> policy =
      arguments.has("--policy") ? policy_argument(arguments, model) : Policy::uniform(model.mdp);
  if (!policy) {
    throw InputError(fmt::format("transitions solves nothing; give the policy {}",
                                 arguments.model ? "itself" : "by its name or its file"));
  }
  std::optional<std::size_t> time_limit = arguments.count("--time-limit", 0, most_learner_steps);
  if (time_limit == 0) time_limit.reset();
  TransitionOptions options{.tests_start = !arguments.has("--no-start")};
  options.rates = rates_argument(arguments, options.rates);
  if (const auto tolerance = arguments.number("--tolerance", above_zero(1))) {
    options.tolerance = to_double(*tolerance);
  }

  TransitionCheck check(model.mdp, *policy, model.start, time_limit, options);
  if (const auto* steps = std::get_if<LogInMemory>(&log)) {
    for (std::size_t row = 0; row < steps->size; ++row) check.add(steps->step(row, model.mdp));
  } else {
    Notices notices;
    read_log(std::get<std::string>(log), model.mdp, notices,
             [&](const LoggedStep& step) { check.add(step); });
    print_notices(notices);
  }
  return judged(check.report(), model.mdp);
}

Command transitions_command() {
  std::vector<Parameter> parameters = subject_parameters_with({"--time-limit"});
  std::erase_if(parameters,
                [](const Parameter& p) { return p.name == "--gamma" || p.name == "--policy"; });
  parameters.insert(
      parameters.end(),
      {{"LOG", "The environment's steps, in order", Parameter::required},
       {"--policy", "A PASS covers what this policy can reach (default: every action)"},
       {"--tolerance",
        "A PASS shows every probability to be this near the model's (default: 0.05)"},
       {"--alpha", "The chance that a right environment fails (default: 1e-6)"},
       {"--beta", "The chance that one outside the tolerance passes (default: 1e-6)"},
       {"--no-start", "Do not test where episodes begin", Parameter::flag}});
  return {"transitions", "Judge an environment by the frequencies in a log", parameters,
          run_transitions};
}

}  // namespace rloracle::cli
