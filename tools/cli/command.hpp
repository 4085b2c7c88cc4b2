#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rloracle/core/model.hpp"
#include "rloracle/core/number_range.hpp"

namespace rloracle::cli {

/// The program's exit status.
enum class Status { success = 0, fail = 1, bad_input = 2, inconclusive = 3 };

/// An option if its name starts with "--", and otherwise a positional argument.
struct Parameter {
  enum Kind { optional, required, flag, repeated };

  std::string name;
  std::string help;
  Kind kind = optional;
};

/// A value for every state, or for every state and action, row after row.
struct ArrayTable {
  bool by_action;
  std::vector<double> values;
};

/// What the user typed, by parameter name. The readers throw InputError that names the option.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, std::vector<std::string>> given)
      : given_(std::move(given)) {}

  [[nodiscard]] bool has(const std::string& name) const { return given_.contains(name); }
  [[nodiscard]] bool json() const { return has("--json"); }
  [[nodiscard]] std::vector<std::string> texts(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] std::optional<Rational> number(
      const std::string& name, const std::optional<NumberRange>& range = std::nullopt) const;
  /// A whole number from `least` to `most`.
  [[nodiscard]] std::optional<long> count(const std::string& name, long least, long most) const;

  /// Its name helps to decide which case the model `probe` is.
  std::string command;

  // What a caller in the same process has in memory, in place of a file's name.
  /// By option, such as "--policy".
  std::map<std::string, Policy> policies;
  std::map<std::string, ArrayTable> tables;
  /// For a check's MODEL and --start.
  std::shared_ptr<const Model> model;
  /// For iterate's --initial, by state.
  std::optional<std::vector<std::optional<Rational>>> initial;
  /// The numbers in each row of the array that a method judges.
  std::size_t row_width = 0;

 private:
  std::map<std::string, std::vector<std::string>> given_;
};

/// Throws InputError if one of the options is given: it does not apply to `what`.
void refuse_options(const Arguments& arguments, const std::vector<std::string>& options,
                    std::string_view what);

/// Every command also takes --json and --threads.
struct Command {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::function<Status(const Arguments&)> run;
};

/// Prints the notices on standard error, and empties the list.
void print_notices(Notices& notices);

/// While it lives, what the calling thread gives to print_notices goes into a list instead.
class NoticeScope {
 public:
  explicit NoticeScope(Notices& collected);
  ~NoticeScope();
  NoticeScope(const NoticeScope&) = delete;
  NoticeScope& operator=(const NoticeScope&) = delete;

 private:
  Notices* outer_;
};

/// Parses the command line, runs the command, and turns errors into messages and a status.
[[nodiscard]] Status run_program(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace rloracle::cli
