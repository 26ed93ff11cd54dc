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

constexpr size_t kHugePage = 2 << 20;

// Grows the heap, and asks for huge pages there. What is allocated next then comes from those.
std::span<char> GrowHeap([[maybe_unused]] size_t bytes) {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
  constexpr int kLargestFromHeap = 32 << 20;  // The most that glibc lets it be.
  constexpr int kUsualPad = 128 << 10;
  mallopt(M_MMAP_THRESHOLD, kLargestFromHeap);
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(2 * bytes));
  // A small block with a large pad, since a page that malloc has touched stays small.
  constexpr size_t kSpacer = 2 * kUsualPad;
  mallopt(M_TOP_PAD, static_cast<int>(bytes + kHugePage));
  static char* volatile const kBlock = static_cast<char*>(std::malloc(kSpacer));
  mallopt(M_TOP_PAD, kUsualPad);
  const auto begin = reinterpret_cast<uintptr_t>(kBlock) + kSpacer;
  const auto room = reinterpret_cast<uintptr_t>(sbrk(0)) - begin;
  if (kBlock == nullptr || room < bytes + kHugePage / 2 || room > bytes + 2 * kHugePage)
    return {};  // It is not the top of the heap.
  const size_t gap = kHugePage - begin % kHugePage;
  char* const marked = kBlock + kSpacer + gap;
  madvise(marked, room - gap, MADV_HUGEPAGE);
  // What lies before the first huge page is kept out of use.
  [[maybe_unused]] static void* const volatile kUnused = std::malloc(gap);
  return {marked, room - gap};
#else
  return {};
#endif
}

}  // namespace

std::span<char> ExpectAllocations(size_t bytes) {
  if (bytes < kHugePage) return {};
  // Pages that stay untouched cost nothing, so one generous step serves all that follows.
  static const std::span<char> kMarked =
      GrowHeap(std::clamp<size_t>(8 * bytes, 64 << 20, 256 << 20));
  return kMarked.first(std::min(bytes, kMarked.size()));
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
