#pragma once

#include "rloracle/cli/row_streams.hpp"
#include "rloracle/judge/rows/suspect_check.hpp"
#include "rloracle/rules/faults.hpp"
#include "rloracle/sampling/samplers.hpp"

// A method's sample rows. With DeepMethod::claim it takes --check, --plan and row_parameters();
// with DeepMethod::sampler, --sample, --seed and --fault.

namespace rloracle::cli {

/// A method's reference implementation. The sampler must own what it reads.
struct ReferenceRows {
  std::vector<std::string> names;
  /// Of single rows; --batch is applied to it.
  Sampler sampler;
};

/// Throws InputError unless the rows in memory have a number for each column.
void require_row_width(const Arguments& arguments, const std::vector<std::string>& columns);

/// Says so if the rows have a time limit that no option gave.
void note_probed_time_limit(const Arguments& arguments, const Experiment& experiment);

/// What the rows are made with: each --convention, and then any --fault. All must be among
/// `faults`.
[[nodiscard]] std::vector<FaultForm> declared_forms(const Arguments& arguments,
                                                    const std::vector<const Fault*>& faults);

/// A file may have any of the claim's columns, in any order; an array has all.
[[nodiscard]] Report judge_rows(const RowClaim& claim, const Arguments& arguments,
                                const RowSource& rows);
[[nodiscard]] Report plan_rows(const RowClaim& claim, const Arguments& arguments);

/// Gives --sample rows from --seed, each the mean of --batch. There may be `most_rows`.
void sample_reference(const ReferenceRows& reference, const Arguments& arguments, long most_rows,
                      const RowTaker& take);

/// The verdict on so many rows of the sampler, as a line of `selfcheck` needs it.
[[nodiscard]] MeanReport judge_sampled(const RowClaim& claim, const Sampler& sampler,
                                       std::size_t rows, const RowCheckOptions& options = {});

}  // namespace rloracle::cli
