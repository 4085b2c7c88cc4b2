#pragma once

#include "rloracle/cli/methods/method_rows.hpp"
#include "rloracle/cli/selfcheck_trial.hpp"
#include "rloracle/sheets/sheet.hpp"

namespace rloracle::cli {

/// One golden file of a method: its name, and what the command is given.
struct MethodExample {
  std::string name;
  std::map<std::string, std::string> arguments;
};

/// A method of the deep family. Its one declaration yields the command, the Python call, the golden
/// data and the lines of `selfcheck`.
struct DeepMethod {
  std::string name;
  std::string summary;
  /// Besides --digits, --out and, with a judge, --check.
  std::vector<Parameter> parameters;
  Sheet (*truth)(const Arguments&);
  /// Judges what --check gives. Null where `check`, `replay` and `accuracy` do the judging.
  Report (*judge)(const Arguments&, const RowSource&) = nullptr;
  std::vector<MethodExample> examples;
  std::vector<SelfcheckTrial> (*trials)();
  /// In place of a judge: the moments that the mean test holds rows to. See method_rows.hpp.
  RowClaim (*claim)(const Arguments&) = nullptr;
  ReferenceRows (*sampler)(const Arguments&) = nullptr;
};

/// --digits, or else 30: those of any result that is no fraction.
[[nodiscard]] long digits_argument(const Arguments& arguments);

/// The option's numbers, written "1,2" or, in rows of one length, "1,2;3,4".
[[nodiscard]] std::optional<std::vector<std::vector<Rational>>> matrix_argument(
    const Arguments& arguments, const std::string& name);
/// The same in one line, which must have `size` numbers if that is given.
[[nodiscard]] std::optional<std::vector<Rational>> list_argument(
    const Arguments& arguments, const std::string& name, std::optional<std::size_t> size = {});

/// The method's sheet, which also goes to --out; or, given rows, its verdict on them.
[[nodiscard]] Report method_report(const DeepMethod& method, const Arguments& arguments,
                                   const std::optional<RowSource>& rows);
[[nodiscard]] Command method_command(const DeepMethod& method);

/// Writes `folder`/<method>/<example>.json for every example, and returns the paths.
std::vector<std::string> write_method_examples(const std::string& folder);

}  // namespace rloracle::cli
