// The cost of a module by Python line or by scope.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "passes/stats/time_bound.h"

namespace hlotool {

enum class Breakdown : uint8_t { kNone, kSource, kScope };

// The part of the cost that comes from one Python line or one scope.
struct Share {
  std::string name;
  Work work;
  double collective_bytes = 0;
  double largest_array = 0;
  double bytes_at_peak = 0;
  TimeBound time;
  int64_t instructions = 0;
  // For telling a line again when an edit has moved it.
  int32_t line = 0;
  std::set<size_t> op_name_hashes;
};

// The most flops first. `device` may be null.
std::vector<Share> SharesOf(const CostModel& model, Breakdown by, const Device* device);

// The same as a tree of scopes, down to the primitives. A node comes after its parent, and includes
// its children. Its seconds are the sum of each instruction's bound.
struct ScopeNode {
  std::string name;
  size_t parent = 0;
  double flops = 0;
  double bytes = 0;
  double seconds = 0;
  InstId example = {};
};

std::vector<ScopeNode> ScopeTreeOf(const CostModel& model, const Device* device);

// The arrays that the instruction adds to memory.
absl::InlinedVector<const Shape*, 2> NewArraysOf(const Module& module, const Instruction& inst);

}  // namespace hlotool
