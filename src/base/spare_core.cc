#include "base/spare_core.h"

#include <sched.h>

#include <chrono>
#include <exception>
#include <optional>
#include <thread>
#include <utility>

#include "base/heap.h"

namespace hlotool {
namespace {

thread_local bool forgone = false;

// Left to itself, Linux often queues a new thread behind its parent for a millisecond or two, which
// is most of the time that it was to save. Returns whether there is another core.
bool KeepOffThisCore([[maybe_unused]] pthread_attr_t& attributes) {
#ifdef __GLIBC__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return false;
  CPU_CLR(sched_getcpu(), &cores);
  return CPU_COUNT(&cores) > 0 &&
         pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores) == 0;
#else
  return std::thread::hardware_concurrency() > 1;
#endif
}

void* Run(void* work) {
  SpareCore::ForgoOnThisThread();
  (*static_cast<std::function<void()>*>(work))();
  return nullptr;
}

}  // namespace

SpareCore::SpareCore(std::function<void()> work) : work_(std::move(work)) {
  if (forgone) return;
  ShareOneHeap();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  started_ = KeepOffThisCore(attributes) && pthread_create(&thread_, &attributes, Run, &work_) == 0;
  pthread_attr_destroy(&attributes);
}

SpareCore::~SpareCore() {
  if (started_) pthread_join(thread_, nullptr);
}

void SpareCore::ForgoOnThisThread() { forgone = true; }

void RunBoth(bool is_worth_a_thread, const std::function<void()>& first,
             const std::function<void()>& second) {
  std::exception_ptr error;
  SharedCount finished;
  std::optional<SpareCore> core;
  if (is_worth_a_thread) {
    core.emplace([&] {
      try {
        second();
      } catch (...) {
        error = std::current_exception();
      }
      finished.Set(1);
    });
  }
  first();
  if (!core || !core->started()) return second();
  finished.WaitUntilAbove(0);
  if (error) std::rethrow_exception(error);
}

void SharedCount::Set(uint32_t value) {
  value_ = value;
  value_.notify_one();
}

uint32_t SharedCount::WaitUntilAbove(uint32_t value) const {
  // Most waits are shorter than going to sleep and being woken.
  constexpr auto kStaysAwake = std::chrono::microseconds(300);
  uint32_t seen = value_;
  if (seen > value) return seen;
  const auto bedtime = std::chrono::steady_clock::now() + kStaysAwake;
  for (; seen <= value; seen = value_) {
    if (std::chrono::steady_clock::now() > bedtime) value_.wait(seen);
  }
  return seen;
}

}  // namespace hlotool
