#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace rloracle {

/// Collects text. By itself it keeps all of it in memory.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  void put(char character) { buffer_.push_back(character); }
  void write(std::string_view text) {
    buffer_.append(text);
    if (buffer_.size() >= block_size) drain(buffer_);
  }
  /// What has not been passed on: for a plain Sink, everything.
  [[nodiscard]] const std::string& text() const { return buffer_; }

 protected:
  void flush() { drain(buffer_); }

 private:
  static constexpr std::size_t block_size = 1 << 16;

  virtual void drain(std::string& /*buffer*/) {}

  std::string buffer_;
};

/// A file that is written whole or not at all: until commit(), any old file stays as it was.
/// A symbolic link is followed and kept. Devices and pipes are written directly.
/// Failures throw Error.
class OutputFile final : public Sink {
 public:
  /// The path "-" is standard output.
  explicit OutputFile(std::string path = "-");
  ~OutputFile() override;

  /// Call once, after the last write.
  void commit();

 private:
  void drain(std::string& buffer) override;
  void open_beside_target();
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;
  std::string temporary_;
  std::FILE* file_ = nullptr;
};

}  // namespace rloracle
