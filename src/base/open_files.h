#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace hlotool {

// Keeps some of many numbered files open: there may be more than the system allows.
template <class File>
class OpenFiles {
 public:
  OpenFiles() : slots_(std::clamp<int64_t>(sysconf(_SC_OPEN_MAX) / 4, 1, 256)) {}

  // Where that file is kept. If `number` there differs, the caller replaces the file.
  struct Slot {
    int64_t number = -1;
    std::optional<File> file;
  };
  Slot& SlotOf(int64_t number) { return slots_[number % slots_.size()]; }
  std::vector<Slot>& slots() { return slots_; }

 private:
  std::vector<Slot> slots_;
};

}  // namespace hlotool
