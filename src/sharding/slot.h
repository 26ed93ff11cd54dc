// The parameters or the results of a module as a tree, with a plan on each array that is cut.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ir/module.h"
#include "ir/shardy.h"
#include "tensor/split_plan.h"

namespace hlotool {

// An array or a tuple. The top of a tree is the list of all parameters or results. The shards of an
// array take its place in the tuple around it, so what follows them moves back.
struct Slot {
  const Shape* shape = nullptr;
  const Sharding* sharding = nullptr;    // Of a leaf, if the module gives it one.
  std::optional<ShardySharding> shardy;  // The same as Shardy states it.
  std::vector<Slot> elements;
  std::unique_ptr<const SplitPlan> plan;
  // Settle() fills in these two.
  bool changes = false;
  int64_t new_index = 0;  // In the tuple around it; of an array that is cut, that of shard 0.

  static Slot Of(const Shape& shape);

  int64_t width() const { return plan ? plan->shard_count() : 1; }
  std::vector<Slot*> Leaves();
  std::vector<const Slot*> Leaves() const;
  // The path must exist.
  const Slot& At(std::span<const int64_t> path) const;

  // Gives each leaf its part of the sharding of `inst`, if that has one.
  void TakeSharding(const Instruction& inst);
  // Call it on the top once all plans are set.
  void Settle();

  // The rest are for tuples, and tell what becomes of something that describes the old one.
  Dims NewPath(std::span<const int64_t> path) const;
  // `old` is this tuple in any layout.
  const Shape* NewShape(const Shape& old, Store& store) const;
  // Flags are one for each leaf or each element; a list of another length stays as it is.
  BoolList NewFlags(const BoolList& flags) const;
};

}  // namespace hlotool
