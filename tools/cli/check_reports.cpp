#include "rloracle/cli/check_reports.hpp"

namespace rloracle::cli {

Status status_of(Verdict verdict) {
  if (verdict == Verdict::pass) return Status::success;
  return verdict == Verdict::fail ? Status::fail : Status::inconclusive;
}

void print_finding(std::string_view label, std::string_view text) {
  fmt::print("{}", finding_text(label, text));
}

void print_findings(const Judgement& judgement, const Mdp& mdp, const WorstEntry& worst) {
  fmt::print("{}", findings_text(judgement, mdp, worst));
}

}  // namespace rloracle::cli
