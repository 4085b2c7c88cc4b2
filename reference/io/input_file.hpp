#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace rloracle {

/// UTF-8 text that is read once, block by block, so that a pipe serves as well as a file.
class InputFile {
 public:
  /// The path "-" is standard input. Throws InputError if the file cannot be read.
  explicit InputFile(const std::string& path);
  /// Text that is already in memory.
  InputFile(std::string name, std::string_view text)
      : name_(std::move(name)), file_(nullptr, nullptr), size_(text.size()), block_(text) {}

  /// Fit for a message.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// In bytes; 0 for a pipe.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The bytes at hand, at first without a byte-order mark; empty at the end of the file.
  [[nodiscard]] std::string_view block() const { return block_; }
  /// Replaces the block by the next one.
  void advance();
  /// Lengthens the block; false at the end of the file.
  bool extend();
  [[nodiscard]] bool holds_json() const;

 private:
  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::size_t size_ = 0;
  std::string block_;
};

/// Throws InputError: "FILE, line N: message". What has no lines gives the line 0.
[[noreturn]] void fail_at(std::string_view file, std::size_t line, std::string_view message);

}  // namespace rloracle
