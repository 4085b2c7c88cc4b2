#include "rloracle/cli/check_reports.hpp"

namespace rloracle::cli {

Status status_of(Verdict verdict) {
  if (verdict == Verdict::pass) return Status::success;
  return verdict == Verdict::fail ? Status::fail : Status::inconclusive;
}

Report report_of(Verdict verdict, std::string text, std::string json) {
  return {status_of(verdict), [text = std::move(text)](Sink& sink) { sink.write(text); },
          [json = std::move(json)](Sink& sink) { sink.write(json); }};
}

}  // namespace rloracle::cli
