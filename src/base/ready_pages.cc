#include "base/ready_pages.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/heap.h"

namespace hlotool {

ReadyPages::ReadyPages(size_t bytes) {
  // A file that is mostly weights needs far less than its size suggests.
  constexpr size_t kMostCleared = 64 << 20;
  [[maybe_unused]] const std::span<char> pages = ExpectAllocations(std::min(bytes, kMostCleared));
#ifdef MADV_POPULATE_WRITE
  if (pages.empty()) return;
  worker_.emplace([this, pages] {
    constexpr size_t kStep = 2 << 20;
    // This changes no byte, so it is safe while the other thread writes.
    for (size_t done = 0; done + kStep <= pages.size() && is_wanted_; done += kStep)
      madvise(pages.data() + done, kStep, MADV_POPULATE_WRITE);
  });
#endif
}

}  // namespace hlotool
