#include "rloracle/harness/trial.hpp"

#include <ostream>
#include <utility>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/findings/findings.hpp"

namespace rloracle {
namespace {

/// A bijection of 31 bits. It parts neighbours, whose first draws many generators correlate.
std::uint64_t scrambled_seed(std::uint64_t count) {
  constexpr std::uint64_t mask = (1U << 31U) - 1;
  const std::uint64_t spread = (count * 0x9E3779B1U) & mask;
  return spread ^ (spread >> 15U);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const LearnerReport& report) {
  return stream << report.text;
}

Trial::Trial(std::shared_ptr<const Model> model, Experiment experiment, std::uint64_t seed)
    : model_(std::move(model)), experiment_(std::move(experiment)), seed_(seed) {
  experiment_.mdp = &model_->mdp;
  experiment_.start = restart_distribution(experiment_);
}

void Trial::order(std::size_t count, bool shared_stream) {
  const std::uint64_t first = RandomStream(seed_, 0).next();
  for (std::size_t k = 0; k < count; ++k) {
    ++ordered_;
    orders_.push_back(
        {scrambled_seed(first + ordered_), shared_stream ? 1 : ordered_, experiment_.steps});
  }
}

void Trial::add(std::span<const Run> runs) {
  if (runs.size() != orders_.size() || runs.empty()) {
    throw InputError(fmt::format("{} runs were ordered, not {}", orders_.size(), runs.size()));
  }
  const Mdp& mdp = model_->mdp;
  std::size_t size = 0;
  for (const bool by_action : output_by_action_) {
    size += std::size_t{mdp.state_count()} * (by_action ? mdp.actions().size() : 1);
  }
  for (const Run& run : runs) {
    if (run.output.size() != size) {
      throw InputError(
          fmt::format("the learner returned {} numbers; return {}: one for each state{}{}",
                      run.output.size(), size, output_by_action_[0] ? " and action" : "",
                      output_by_action_.size() > 1 ? ", and then the second table" : ""));
    }
    if (run.log.empty()) {
      throw InputError(
          "the learner took no step in the environment that it was given; use that one");
    }
  }
  orders_.clear();
  judge(runs);
}

LearnerReport Trial::report() const {
  LearnerReport report = report_;
  const bool wants_more = report.verdict == Verdict::inconclusive ||
                          (report.verdict == Verdict::fail && report.cause == nullptr);
  report.text += finding_text(
      "runs", fmt::format("{} on {}, from seed {}{}", report.runs,
                          model_->name.empty() ? "the model" : printable(model_->name), seed_,
                          wants_more && report.runs == budget_ ? "; the budget is spent" : ""));
  return report;
}

}  // namespace rloracle
