// A large solve spends a quarter of its time in page faults unless freed memory is used again, and
// new memory comes in huge pages, which many Linux systems grant only on request. The libraries
// leave the heap alone. The Python extension asks for huge pages for its own blocks, and only the
// programs, which define RLORACLE_OWNS_HEAP, change how the whole heap behaves.

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

// A sanitizer needs its own operators.
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

constexpr std::uintptr_t page = 4096;
constexpr std::uintptr_t huge_page = 1 << 21;

void ask_for_huge_pages(char* begin, const char* end) {
  begin -= reinterpret_cast<std::uintptr_t>(begin) % page;
  madvise(begin, end - begin, MADV_HUGEPAGE);
}

#ifdef RLORACLE_OWNS_HEAP
/// Small jobs stay in the heap's first huge page's worth, and never pay for clearing one.
char* prepare_heap() {
  // The most that glibc allows. Larger blocks still go back to the system when they are freed.
  constexpr int largest_heap_block = 1 << 25;
  mallopt(M_MMAP_THRESHOLD, largest_heap_block);
  mallopt(M_TRIM_THRESHOLD, 8 * largest_heap_block);
  mallopt(M_TOP_PAD, largest_heap_block / 2);
  return static_cast<char*>(sbrk(0)) + huge_page;
}

void follow_heap() {
  static char* const begin = prepare_heap();
  static std::atomic<char*> known_end;
  char* const end = static_cast<char*>(sbrk(0));
  if (end <= begin || end == known_end.load(std::memory_order_relaxed)) return;
  known_end.store(end, std::memory_order_relaxed);
  ask_for_huge_pages(begin, end);
}
#else
void follow_heap() {}
#endif

}  // namespace

void* operator new(std::size_t size) {
  auto* block = static_cast<char*>(std::malloc(size == 0 ? 1 : size));
  if (block == nullptr) throw std::bad_alloc();
  follow_heap();
  if (size >= huge_page) ask_for_huge_pages(block, block + size);
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

#endif
