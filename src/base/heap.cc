#include "base/heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace hlotool {
namespace {

[[maybe_unused]] constexpr size_t kHugePage = 2 << 20;

}  // namespace

std::span<char> ExpectAllocations([[maybe_unused]] size_t bytes) {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
  constexpr size_t kLargestFromHeap = 32 << 20;  // The most that glibc lets it be.
  constexpr size_t kMostMarked = 256 << 20;
  constexpr int kUsualPad = 128 << 10;
  if (bytes < kHugePage) return {};
  bytes = std::min(bytes + kHugePage, kMostMarked);
  // Grow the heap by a block and its padding, mark it, and give the block back: what is allocated
  // next then comes from there.
  const size_t asked = std::min(bytes, kLargestFromHeap - kHugePage);
  mallopt(M_MMAP_THRESHOLD, kLargestFromHeap);
  mallopt(M_TRIM_THRESHOLD, 2 * kMostMarked);
  mallopt(M_TOP_PAD, static_cast<int>(bytes - asked) + kUsualPad);
  char* const block = static_cast<char*>(std::malloc(asked));
  mallopt(M_TOP_PAD, kUsualPad);
  if (block == nullptr) return {};
  const auto room = reinterpret_cast<uintptr_t>(sbrk(0)) - reinterpret_cast<uintptr_t>(block);
  if (room > 2 * kMostMarked || room < bytes) bytes = asked;  // It is not at the top of the heap.
  const size_t gap = kHugePage - reinterpret_cast<uintptr_t>(block) % kHugePage;
  madvise(block + gap, bytes - gap, MADV_HUGEPAGE);
  const std::span<char> marked(block + gap, bytes - gap);
  std::free(block);
  // What lies before the first huge page is kept out of use.
  [[maybe_unused]] static void* const volatile kUnused = std::malloc(gap);
  return marked;
#else
  return {};
#endif
}

void PreferHugePages([[maybe_unused]] void* block, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, block, bytes) != nullptr)
    madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

void ShareOneHeap() {
#ifdef __GLIBC__
  mallopt(M_ARENA_MAX, 1);
#endif
}

}  // namespace hlotool
