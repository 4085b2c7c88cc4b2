// libFuzzer's entry. tools/fuzz names the target in the environment.

#include <cstdint>
#include <cstdlib>

#include "rloracle/core/parallel.hpp"
#include "targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const rloracle::ThreadLimit repeatable(1);
  static const char* const name = std::getenv("RLORACLE_FUZZ_TARGET");
  rloracle::testing::run_fuzz_target(name == nullptr ? "" : name,
                                     {reinterpret_cast<const char*>(data), size});
  return 0;
}
