#include "rloracle/io/output_file.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/labels.hpp"
#include "rloracle/io/unfinished_files.hpp"

namespace rloracle {
namespace {

bool is_standard_output(const struct stat& file) {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
         output.st_ino == file.st_ino;
}

/// A table keeps its labels as they are, so on a terminal their control codes are spelt out.
std::string for_terminal(std::string_view text) {
  std::string shown;
  for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
    shown += printable(text.substr(0, end)) + '\n';
  }
  return shown + printable(text);
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail();
  if (path_ == "-" || (exists && is_standard_output(old))) {
    file_ = stdout;
  } else if (exists && !S_ISREG(old.st_mode)) {
    file_ = std::fopen(path_.c_str(), "wb");
  } else if (!exists || access(path_.c_str(), W_OK) == 0) {
    open_beside_target();
    if (exists && file_ != nullptr) fchmod(fileno(file_), old.st_mode & 0777);
  }
  if (file_ == nullptr) fail();
}

void OutputFile::open_beside_target() {
  std::filesystem::path target = path_;
  // The last link may point to a file that does not exist yet.
  while (is_symlink(target)) target = target.parent_path() / read_symlink(target);
  target_ = target;
  for (int attempt = 0; file_ == nullptr; ++attempt) {
    temporary_ = target.parent_path() / fmt::format(".rloracle-{}-{}.tmp", getpid(), attempt);
    file_ = std::fopen(temporary_.c_str(), "wbx");
    if (file_ == nullptr && errno != EEXIST) fail();
  }
  note_unfinished(temporary_);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  if (!temporary_.empty()) std::remove(temporary_.c_str());
  forget_unfinished(temporary_);
}

void OutputFile::drain(std::string& buffer) {
  if (isatty(fileno(file_)) != 0) buffer = for_terminal(buffer);
  if (std::fwrite(buffer.data(), 1, buffer.size(), file_) != buffer.size()) fail();
  buffer.clear();
}

void OutputFile::commit() {
  flush();
  if (std::fflush(file_) != 0) fail();
  if (temporary_.empty()) return;
  if (fsync(fileno(file_)) != 0 || std::fclose(std::exchange(file_, nullptr)) != 0 ||
      std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail();
  }
  forget_unfinished(temporary_);
  temporary_.clear();
}

void OutputFile::fail() const {
  const std::string reason = std::strerror(errno);
  throw Error(
      fmt::format("cannot write {}: {}", path_ == "-" ? "the output" : printable(path_), reason));
}

}  // namespace rloracle
