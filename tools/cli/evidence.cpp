#include "rloracle/evidence/evidence.hpp"

#include <limits>

#include <fmt/format.h>

#include "rloracle/cli/commands.hpp"

namespace rloracle::cli {
namespace {

Status run_evidence(const Arguments& arguments) {
  const Evidence evidence =
      measure_evidence(arguments.has("--quick") ? quick_evidence : full_evidence,
                       arguments.count("--seed", 0, std::numeric_limits<long>::max()).value_or(0));
  fmt::print("{}", (arguments.json() ? evidence_json : evidence_text)(evidence));
  return meets_targets(evidence) ? Status::success : Status::fail;
}

}  // namespace

Command evidence_command() {
  return {"evidence",
          "Measure how the checks judge right and faulty code",
          {{"--quick", "Few repeats: seconds, not minutes", Parameter::flag},
           {"--seed", "The seed (default: 0)"}},
          run_evidence};
}

}  // namespace rloracle::cli
