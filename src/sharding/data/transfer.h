// Moves the data of an array to its shards and back, in memory that does not grow with it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "base/progress.h"
#include "sharding/data/blocks.h"

namespace hlotool {

// Where and how one shard's data lies in its file.
struct ShardStorage {
  int64_t data_offset = 0;
  bool fortran_order = false;
  bool big_endian = false;
};

// Each access reads or writes, as the direction has it, some bytes at an offset in a file.
struct Transfer {
  const SplitPlan& plan;
  StoredArray whole;
  bool whole_in_order = false;
  std::function<void(int64_t offset, std::span<std::byte>)> access_whole;
  std::function<ShardStorage(int64_t shard)> storage;
  std::function<void(int64_t shard, int64_t offset, std::span<std::byte>)> access_shard;
  BlockLimits limits = {};
};

inline std::string_view AsText(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Both advance `progress` by the bytes of the whole. Padding may be left unwritten, so the shards
// must start out as zeros.
void CopyToShards(const Transfer& transfer, ProgressBar& progress);
void CopyFromShards(const Transfer& transfer, ProgressBar& progress);
// From one set of shards to another of the same whole, which is never accessed.
void CopyBetweenShards(const Transfer& from, const Transfer& to, ProgressBar& progress);

// Shards of one unit each may be copies of their neighbours, which only their values tell. Returns
// the plan that they came from, given one that was made without the whole's size.
SplitPlan PlanWithCopies(const Transfer& transfer);

}  // namespace hlotool
