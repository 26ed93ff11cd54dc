// The geometry of moving an array between files through a small buffer, one block at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "tensor/split_plan.h"
#include "tensor/stored_array.h"

namespace hlotool {

struct Box {
  Dims origin;
  Dims extent;

  // Of a box that fits in memory.
  size_t size() const;
};

Box Intersect(const Box& a, const Box& b);

struct BlockLimits {
  // A block grows until each read and write is this long. Small blocks stay in the processor's
  // cache between the two.
  int64_t run_bytes = 256 << 10;
  int64_t block_bytes = 16 << 20;
};

// How the files lie, as far as it matters for the shape of a block.
struct Traffic {
  int64_t element_bytes = 1;
  bool whole_is_fortran = false;
  bool whole_in_order = false;  // It is a pipe, so each block must follow the one before.
  bool some_shard_is_c = true;
  bool some_shard_is_fortran = false;
};

// The extent that makes the shortest read or write as long as it can be. The whole is not empty.
Dims ChooseBlock(const SplitPlan& plan, const Traffic& traffic, const BlockLimits& limits);

// Visits each cell that meets `area`, of a grid of `cell`-sized boxes that starts at 0 and is cut
// off at `bounds`. The area is not empty.
void ForEachCell(const Box& area, std::span<const int64_t> cell, std::span<const int64_t> bounds,
                 bool fortran_order, const std::function<void(const Box&)>& visit);

// Pairs the stretches of the file that hold `box` with the parts of `buffer`, which holds the box
// alone, in the file's order.
void ForEachRun(const StoredArray& array, const Box& box, std::span<std::byte> buffer,
                const std::function<void(int64_t offset, std::span<std::byte>)>& visit);

}  // namespace hlotool
