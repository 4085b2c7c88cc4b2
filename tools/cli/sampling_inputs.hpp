#pragma once

#include <cstdint>
#include <limits>

// What the two halves of `sample` share, with each other and with the Python package.

#include "rloracle/cli/subject.hpp"

namespace rloracle::cli {

[[nodiscard]] inline std::uint64_t seed_argument(const Arguments& arguments) {
  return arguments.count("--seed", 0, std::numeric_limits<long>::max()).value_or(0);
}

[[nodiscard]] inline Experiment with_fault_argument(const Arguments& arguments,
                                                    const Experiment& experiment, Parts parts) {
  const std::optional<std::string> name = arguments.text("--fault");
  return name ? with_named_fault(experiment, *name, parts) : experiment;
}

/// The rows of a reference estimator. The constructor finds any fault in the arguments.
class RowSampling {
 public:
  RowSampling(const Arguments& arguments, const Estimation& asked, long most_rows);
  RowSampling(const RowSampling&) = delete;
  RowSampling& operator=(const RowSampling&) = delete;

  /// Gives whole rows, block by block.
  void run(const std::function<void(std::span<const double>)>& take) const;

 private:
  Experiment experiment_;
  Sampler sampler_;
  long rows_;
  std::uint64_t seed_;
};

/// The experiment of a run that is yet to be made, with the initial tables that are given.
/// `needs_policy` is that of Subject::settings.
[[nodiscard]] Experiment run_as_asked(const Arguments& arguments, const Subject& subject,
                                      const Learner& learner, bool needs_policy);

void sample_learner(const Arguments& arguments);

}  // namespace rloracle::cli
