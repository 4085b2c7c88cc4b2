#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <system_error>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <gmp.h>
#include <unistd.h>

#include "rloracle/cli/command.hpp"
#include "rloracle/cli/results.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/io/unfinished_files.hpp"

namespace rloracle::cli {
namespace {

constexpr const char* out_of_memory = "out of memory; ask for less, for instance with --digits";

/// GMP allows no way back from a failed allocation, and by itself would abort.
void* allocated_or_exit(void* block) {
  if (block != nullptr) return block;
  remove_unfinished();
  std::fprintf(stderr, "error: %s\n", out_of_memory);  // NOLINT(modernize-use-std-print)
  std::_Exit(static_cast<int>(Status::bad_input));
}

void exit_when_numbers_fill_memory() {
  mp_set_memory_functions([](std::size_t size) { return allocated_or_exit(std::malloc(size)); },
                          [](void* block, std::size_t, std::size_t size) {
                            return allocated_or_exit(std::realloc(block, size));
                          },
                          nullptr);
}

void declare(CLI::App& app, const Parameter& parameter) {
  if (parameter.kind == Parameter::flag) {
    app.add_flag(parameter.name, parameter.help)->disable_flag_override();
    return;
  }
  CLI::Option* option = app.add_option(parameter.name, parameter.help);
  option->required(parameter.kind == Parameter::required)->type_name("VALUE");
  if (parameter.kind == Parameter::repeated) {
    option->expected(1, -1)->allow_extra_args(option->get_positional());
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

Arguments arguments_of(const CLI::App& app) {
  std::map<std::string, std::vector<std::string>> given;
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0) given[option->get_name()] = option->results();
  }
  Arguments arguments(std::move(given));
  arguments.command = app.get_name();
  return arguments;
}

/// One line at the cursor of a terminal, from the first second of work on. The cursor returns to
/// the line's start, and the line is wiped when work on it ends or output begins.
class TerminalProgress {
 public:
  void operator()(std::string_view stage, double share) const {
    if (std::chrono::steady_clock::now() - start_ < std::chrono::seconds(1)) return;
    // The wipe stays in the output buffer until the first result follows it.
    fmt::print(stderr, "\r\x1b[K{} {:.0f}%\r", stage, 100 * share);
    if (isatty(STDOUT_FILENO) != 0) std::fputs("\x1b[K", stdout);
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

Status run_command(const Command& command, const Arguments& arguments) {
  remove_unfinished_on_signals();
  exit_when_numbers_fill_memory();
  const std::optional<ThreadLimit> threads = thread_limit(arguments);
  std::optional<ProgressScope> progress;
  if (isatty(STDERR_FILENO) != 0) progress.emplace(TerminalProgress{});
  const Status status = command.run(arguments);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
  return status;
}

}  // namespace

Status run_program(const std::vector<Command>& commands, int argc, char** argv) {
  CLI::App app("A verified reference and test oracle for reinforcement learning", "rloracle");
  app.set_version_flag("--version", RLORACLE_VERSION);
  app.require_subcommand(0, 1);
  for (const Command& command : commands) {
    CLI::App& own = *app.add_subcommand(command.name, command.summary);
    // Declaring every command's options would take a quarter of a small case's time.
    if (std::find(argv + 1, argv + argc, std::string_view(command.name)) == argv + argc) continue;
    for (const Parameter& parameter : command.parameters) declare(own, parameter);
    declare(own, {"--json", "Print the result as JSON", Parameter::flag});
    declare(own, {"--threads", "How many threads to use (default: all)"});
  }
  std::string problem;
  try {
    app.parse(argc, argv);
    for (const Command& command : commands) {
      const CLI::App& own = *app.get_subcommand(command.name);
      if (own.parsed()) return run_command(command, arguments_of(own));
    }
    problem = "name a command\n\n" + app.help();
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Status::success;
  } catch (const CLI::ParseError& error) {
    problem = printable(error.what()) + "; see --help";
  } catch (const std::bad_alloc&) {
    problem = out_of_memory;
  } catch (const std::logic_error& error) {
    problem = fmt::format("a fault in rloracle, please report it: {}", error.what());
  } catch (const std::exception& error) {
    problem = printable(error.what());
  }
  fmt::print(stderr, "error: {}\n", problem);
  return Status::bad_input;
}

}  // namespace rloracle::cli
