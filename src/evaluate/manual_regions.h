// A manual region, as `shard_map` makes, is code for one device inside a module that is not yet
// partitioned. Every device runs the whole module, takes its tile where a region begins, and gets
// the tiles of the others where it ends.
#pragma once

#include <span>
#include <vector>

#include "evaluate/kernel.h"

namespace hlotool {

enum class RegionEdge : uint8_t { kNone, kEntry, kExit };

// In GSPMD's form or in Shardy's.
RegionEdge EdgeOf(const Instruction& inst);

// These throw Failure if the shardings at the edge are missing or do not fit.
int64_t DevicesAtEdge(const Module& module, const Instruction& edge);
Value EnterRegion(const Module& module, const Instruction& edge, std::span<const Value> operands,
                  int64_t partition);
// By partition, from the operands of each.
std::vector<Value> LeaveRegion(const Module& module, const Instruction& edge,
                               const std::vector<std::span<const Value>>& operands);

}  // namespace hlotool
