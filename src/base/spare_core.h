#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <functional>

namespace hlotool {

// Runs `work` on another core than the caller's, if one is free for it, and waits for its end when
// destroyed. `work` must not throw.
class SpareCore {
 public:
  explicit SpareCore(std::function<void()> work);
  SpareCore(const SpareCore&) = delete;
  SpareCore& operator=(const SpareCore&) = delete;
  ~SpareCore();

  // If not, `work` is never run.
  bool started() const { return started_; }

  // Says that this thread is one of as many as there are cores.
  static void ForgoOnThisThread();

 private:
  std::function<void()> work_;
  pthread_t thread_ = {};
  bool started_ = false;
};

// Runs `second` on a spare core meanwhile if that is worth it, or else after `first`.
void RunBoth(bool is_worth_a_thread, const std::function<void()>& first,
             const std::function<void()>& second);

// A count that one thread raises and another waits for.
class alignas(64) SharedCount {
 public:
  void Set(uint32_t value);
  // Gives the count that it saw.
  uint32_t WaitUntilAbove(uint32_t value) const;

 private:
  std::atomic<uint32_t> value_ = 0;
};

}  // namespace hlotool
