#include "rloracle/io/unfinished_files.hpp"

#include <array>
#include <atomic>
#include <csignal>

#include <unistd.h>

namespace rloracle {
namespace {

/// More than a command has open at once.
std::array<std::atomic<const char*>, 8> unfinished_paths;

void replace_unfinished(const char* old, const char* fresh) {
  for (std::atomic<const char*>& slot : unfinished_paths) {
    if (const char* expected = old; slot.compare_exchange_strong(expected, fresh)) return;
  }
}

void remove_unfinished_and_end(int signal) {
  remove_unfinished();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void note_unfinished(const std::string& path) { replace_unfinished(nullptr, path.c_str()); }
void forget_unfinished(const std::string& path) { replace_unfinished(path.c_str(), nullptr); }

void remove_unfinished() {
  for (const char* path : unfinished_paths) {
    if (path != nullptr) unlink(path);
  }
}

void remove_unfinished_on_signals() {
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(signal, remove_unfinished_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace rloracle
