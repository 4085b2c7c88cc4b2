#include "rloracle/io/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <fmt/format.h>
#include <sys/stat.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/labels.hpp"

namespace rloracle {
namespace {

constexpr std::size_t input_block_size = 1 << 16;

int close_unless_standard(std::FILE* file) { return file == stdin ? 0 : std::fclose(file); }

[[noreturn]] void fail_to_read(std::string_view name) {
  throw InputError(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close_unless_standard) {
  if (!file_) fail_to_read(name_);
  struct stat status{};
  if (fstat(fileno(file_.get()), &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  extend();
  if (block_.find('\0') != block_.npos) {
    throw InputError(fmt::format("{} is not UTF-8 text; save it as CSV or JSON in UTF-8", name_));
  }
  constexpr std::string_view byte_order_mark = "\ufeff";
  if (block_.starts_with(byte_order_mark)) block_.erase(0, byte_order_mark.size());
}

void InputFile::advance() {
  block_.clear();
  extend();
}

bool InputFile::extend() {
  if (!file_ || std::feof(file_.get()) != 0) return false;
  const std::size_t had = block_.size();
  const std::size_t wanted = std::max(had, input_block_size);
  block_.resize(had + wanted);
  block_.resize(had + std::fread(block_.data() + had, 1, wanted, file_.get()));
  if (std::ferror(file_.get()) != 0) fail_to_read(name_);
  return block_.size() > had;
}

bool InputFile::holds_json() const {
  const std::size_t first = block_.find_first_not_of(" \t\r\n");
  return name_.ends_with(".json") || (first != block_.npos && block_[first] == '{');
}

void fail_at(std::string_view file, std::size_t line, std::string_view message) {
  if (line == 0) throw InputError(fmt::format("{}: {}", file, message));
  throw InputError(fmt::format("{}, line {}: {}", file, line, message));
}

}  // namespace rloracle
