#include "rloracle/cli/check_reports.hpp"

namespace rloracle::cli {

Status status_of(Verdict verdict) {
  if (verdict == Verdict::pass) return Status::success;
  return verdict == Verdict::fail ? Status::fail : Status::inconclusive;
}

}  // namespace rloracle::cli
