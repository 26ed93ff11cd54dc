#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "passes/stats/cost.h"
#include "passes/stats/sizes.h"

namespace hlotool {

// Sorted.
inline constexpr std::string_view kCollectiveKinds[] = {
    "all-gather",         "all-reduce",        "all-to-all",    "collective-broadcast",
    "collective-permute", "ragged-all-to-all", "reduce-scatter"};

struct Collective {
  const Instruction* inst = nullptr;
  std::string_view kind;
  double count = 0;
  double bytes = 0;  // Of all `count` executions.
};

// What it gives in the end, also if it is a start.
const Shape& CollectiveResult(const Instruction& inst);
// Of its largest group; 0 if it does not say.
int64_t GroupSize(const Instruction& inst);
// "2 groups of 4", "8 pairs".
std::string GroupsInWords(const Instruction& inst);

// Each once, whatever async ops and fusions wrap it. `runs` is how often each computation runs.
std::vector<Collective> FindCollectives(const Module& module, std::span<const double> runs,
                                        const Sizes& sizes);

// The same, added up by kind.
std::vector<CollectiveCost> CollectivesOf(const Module& module, std::span<const double> runs,
                                          const Sizes& sizes);

// Whether it has shardings that the partitioner has yet to turn into collectives.
bool AwaitsPartitioning(const Module& module);

}  // namespace hlotool
