#pragma once

#include <atomic>
#include <optional>

#include "base/spare_core.h"

namespace hlotool {

// While it lives, a spare core has the kernel clear the pages that about `bytes` of allocations are
// going to need. It is for a reader that has no other work for that core.
class ReadyPages {
 public:
  explicit ReadyPages(size_t bytes);
  ReadyPages(const ReadyPages&) = delete;
  ReadyPages& operator=(const ReadyPages&) = delete;
  ~ReadyPages() { is_wanted_ = false; }

 private:
  std::atomic<bool> is_wanted_ = true;
  std::optional<SpareCore> worker_;
};

}  // namespace hlotool
