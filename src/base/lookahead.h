#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <utility>

#include "base/spare_core.h"

namespace hlotool {

// A sequence of batches that are filled ahead of their use on a spare core, or else on demand.
template <class Batch>
class Lookahead {
 public:
  // `fill` gets a batch that may have been used before, and returns whether more follow it.
  Lookahead(std::function<bool(Batch&)> fill, bool is_worth_a_thread) : fill_(std::move(fill)) {
    if (is_worth_a_thread) core_.emplace([this] { FillAll(); });
  }

  ~Lookahead() {
    abandoned_ = true;
    returned_.Set(taken_ + kDepth);
  }

  // Null after the last. The one before is no longer to be used. Throws what `fill` threw.
  Batch* Next() {
    if (ended_) return nullptr;
    const bool is_ahead = core_ && core_->started();
    Slot& slot = slots_[is_ahead ? taken_ % kDepth : 0];
    if (is_ahead) {
      returned_.Set(taken_);
      filled_.WaitUntilAbove(taken_++);
    } else {
      Fill(slot);
    }
    ended_ = slot.is_last;
    if (slot.error) std::rethrow_exception(slot.error);
    return &slot.batch;
  }

 private:
  static constexpr uint32_t kDepth = 16;

  struct alignas(64) Slot {
    Batch batch;
    bool is_last = false;
    std::exception_ptr error;
  };

  void Fill(Slot& slot) {
    try {
      slot.is_last = !fill_(slot.batch);
    } catch (...) {
      slot.is_last = true;
      slot.error = std::current_exception();
    }
  }

  void FillAll() {
    for (uint32_t index = 0;; ++index) {
      if (index >= kDepth) returned_.WaitUntilAbove(index - kDepth);
      if (abandoned_) return;
      Slot& slot = slots_[index % kDepth];
      Fill(slot);
      filled_.Set(index + 1);
      if (slot.is_last) return;
    }
  }

  std::array<Slot, kDepth> slots_;
  SharedCount filled_;
  SharedCount returned_;
  std::function<bool(Batch&)> fill_;
  std::atomic<bool> abandoned_ = false;
  uint32_t taken_ = 0;
  bool ended_ = false;
  std::optional<SpareCore> core_;  // Last, so that it ends first.
};

}  // namespace hlotool
