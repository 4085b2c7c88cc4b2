// A large solve spends a fifth of its time in page faults unless its arrays get huge pages, which
// many Linux systems grant only on request. Programs link this; the libraries leave new alone.

#include <cstdint>
#include <cstdlib>
#include <new>

#include <sys/mman.h>

// A sanitizer needs its own operators.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

void* operator new(std::size_t size) {
  void* block = std::malloc(size == 0 ? 1 : size);
  if (block == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 4096;
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  if (size >= huge_page) {
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(block) % page;
    madvise(static_cast<char*>(block) - lead, size + lead, MADV_HUGEPAGE);
  }
#endif
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

#endif
