#include "rloracle/verify/verify.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/results.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/io/json_writer.hpp"

namespace rloracle::cli {
namespace {

struct VerifiedFile {
  std::string path;
  Verification verification;
  /// Why the file could not be judged.
  std::optional<std::string> error;

  [[nodiscard]] Status status() const {
    if (error) return Status::bad_input;
    return verification.passed() ? Status::success : Status::fail;
  }
};

VerifiedFile verify_file(const std::string& path) {
  std::string place;  // the reader's messages name the file already
  try {
    const Golden golden = read_golden(path);
    place = printable(path) + ": ";
    return {path, verify(golden)};
  } catch (const Error& error) {
    return {path, {}, place + error.what()};
  }
}

void write_file_verdict(JsonWriter& json, Status status) {
  json.member("verdict", std::array{"pass", "fail", "error"}.at(static_cast<std::size_t>(status)));
}

void write_verified_json(Sink& sink, const std::vector<VerifiedFile>& files, Status worst) {
  JsonWriter json(sink);
  write_file_verdict(json.begin_object(), worst);
  json.key("files").begin_array();
  for (const VerifiedFile& file : files) {
    write_file_verdict(json.begin_object().member("file", file.path), file.status());
    if (file.error) {
      json.member("reason", *file.error);
    } else if (const auto& objection = file.verification.objection) {
      json.member("entry", objection->entry).member("reason", objection->reason);
    } else {
      json.member("numbers", file.verification.numbers);
    }
    json.end_object();
  }
  json.end_array().end_object();
}

std::string verified_line(const VerifiedFile& file) {
  const std::string path = printable(file.path);
  if (const auto& objection = file.verification.objection) {
    return fmt::format("FAIL  {}: {}: {}\n", path, objection->entry, objection->reason);
  }
  const std::size_t count = file.verification.numbers;
  return fmt::format("PASS  {}: {} number{} proven\n", path, count, count == 1 ? "" : "s");
}

}  // namespace

Report verify_report(const Arguments& arguments) {
  const std::vector<std::string> paths = arguments.texts("FILE");
  if (paths.empty()) throw InputError("name at least one golden file");
  std::vector<VerifiedFile> files;
  Status worst = Status::success;
  for (const std::string& path : paths) {
    worst = std::max(worst, files.emplace_back(verify_file(path)).status());
  }
  const auto write_text = [=](Sink& sink) {
    for (const VerifiedFile& file : files) {
      if (!file.error) sink.write(verified_line(file));
    }
  };
  Report report{worst, write_text, [=](Sink& sink) { write_verified_json(sink, files, worst); }};
  for (const VerifiedFile& file : files) {
    if (file.error) report.errors.push_back(*file.error);
  }
  return report;
}

Command verify_command() {
  return {
      "verify",
      "Prove every number in golden files, without the solver",
      {{"FILE", "Golden files", Parameter::repeated}},
      [](const Arguments& arguments) { return print_report(verify_report(arguments), arguments); }};
}

}  // namespace rloracle::cli
