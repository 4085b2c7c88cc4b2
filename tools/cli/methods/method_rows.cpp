#include "rloracle/cli/methods/method_rows.hpp"

#include <fmt/ranges.h>

#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/sampling_inputs.hpp"
#include "rloracle/judge/rows/row_reports.hpp"

namespace rloracle::cli {
namespace {

template <class Item>
void keep_columns(std::vector<Item>& items, const std::vector<std::size_t>& chosen) {
  if (items.empty()) return;
  std::vector<Item> kept;
  kept.reserve(chosen.size());
  for (const std::size_t column : chosen) kept.push_back(items[column]);
  items = std::move(kept);
}

/// A file's header narrows the claim.
RowBlocks claimed_blocks(const Arguments& arguments, const RowSource& rows, RowClaim& claim) {
  if (const auto* path = std::get_if<std::string>(&rows)) {
    std::vector<std::size_t> chosen;
    RowBlocks blocks = file_blocks(*path, claim.names, chosen);
    keep_columns(claim.names, chosen);
    keep_columns(claim.expected, chosen);
    for (FaultPlan& form : claim.forms) keep_columns(form.columns, chosen);
    return blocks;
  }
  require_row_width(arguments, claim.names);
  return array_blocks(std::get<1>(rows), claim.names.size());
}

}  // namespace

void require_row_width(const Arguments& arguments, const std::vector<std::string>& columns) {
  if (arguments.row_width == columns.size()) return;
  const auto named = std::span(columns).first(std::min<std::size_t>(columns.size(), 12));
  throw InputError(fmt::format("the shape is wrong: a row has {} numbers; expected {}, for {}{}",
                               arguments.row_width, columns.size(),
                               printable(fmt::to_string(fmt::join(named, ", "))),
                               named.size() < columns.size() ? " and so on" : ""));
}

void note_probed_time_limit(const Arguments& arguments, const Experiment& experiment) {
  if (!experiment.time_limit || arguments.has("--time-limit")) return;
  Notices notices = {fmt::format(
      "the model's probe sets a time limit of {}; --time-limit 0 is none", *experiment.time_limit)};
  print_notices(notices);
}

std::vector<FaultForm> declared_forms(const Arguments& arguments,
                                      const std::vector<const Fault*>& faults) {
  std::vector<FaultForm> forms;
  for (const std::string option : {"--convention", "--fault"}) {
    for (const std::string& name : arguments.texts(option)) {
      forms.push_back(fault_form_named(name, faults, option == "--convention"));
    }
  }
  return forms;
}

Report judge_rows(const RowClaim& claim, const Arguments& arguments, const RowSource& rows) {
  const RowCheckOptions options = row_options_argument(arguments);
  RowClaim narrowed = claim;
  const RowBlocks next_block = claimed_blocks(arguments, rows, narrowed);
  std::span<const double> block = first_block(next_block, rows);
  SuspectCheck check(narrowed, options, block);
  for (; !block.empty(); block = next_block()) check.add(block);
  return judged(check.report(), narrowed.names);
}

Report plan_rows(const RowClaim& claim, const Arguments& arguments) {
  const RowPlan plan = SuspectCheck(claim, row_options_argument(arguments)).plan();
  return report_of(Verdict::pass, plan_text(plan, claim.names), plan_json(plan, claim.names));
}

void sample_reference(const ReferenceRows& reference, const Arguments& arguments, long most_rows,
                      const RowTaker& take) {
  sample_rows(batch_means(reference.sampler, batch_argument(arguments)), reference.names.size(),
              arguments.count("--sample", 1, most_rows).value_or(10'000), seed_argument(arguments),
              take);
}

MeanReport judge_sampled(const RowClaim& claim, const Sampler& sampler, std::size_t rows,
                         const RowCheckOptions& options) {
  SuspectCheck check(claim, options);
  sample_rows(batch_means(sampler, options.batch), claim.expected.size(), rows, 0,
              [&](std::span<const double> block) { check.add(block); });
  return check.report();
}

}  // namespace rloracle::cli
