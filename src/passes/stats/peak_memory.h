// Device storage over a run, if instructions run in the order listed and each array is freed after
// its last use. docs/stats.md has all the assumptions.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/module.h"
#include "passes/stats/sizes.h"

namespace hlotool {

// Times count the instructions of one computation.
struct Allocation {
  InstId maker = {};
  double bytes = 0;
  uint32_t born = 0;
  uint32_t last_use = 0;
};

// Of one computation, without what its caller holds for it.
struct Timeline {
  std::vector<Allocation> allocations;
  std::vector<double> levels;                  // By time, with the peak of the callee.
  std::vector<std::optional<CompId>> callees;  // By time: the one that needs most.
  uint32_t peak_time = 0;
};

struct LiveSet {
  std::vector<Allocation> allocations;
  InstId at = {};  // The innermost instruction that is running.
};

// `runs` is how often each computation runs.
double PeakMemory(const Module& module, std::span<const double> runs, const Sizes& sizes);
// By computation.
std::vector<Timeline> MemoryTimelines(const Module& module, std::span<const double> runs,
                                      const Sizes& sizes);
// What a computation and its callees hold at its peak.
LiveSet LiveAtPeak(const Module& module, std::span<const Timeline> timelines, CompId id);

}  // namespace hlotool
