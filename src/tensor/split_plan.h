#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/dims.h"

namespace hlotool {

struct Sharding;

inline constexpr int64_t kMaxShards = int64_t{1} << 20;

// The zeros that follow the data in each dimension.
struct Paddings {
  Dims given;          // Empty for none.
  bool least = false;  // In place of `given`: the least that makes each size divide.
};

// Where a shard lies in the whole.
struct ShardRegion {
  Dims origin;  // In the padded whole, so it may be past the end of the data.
  Dims extent;  // How much of the shard, from its start, is data. The rest is padding.

  bool has_data() const { return !Contains(extent, 0); }
};

// How an array is cut into a grid of equal shards, which are numbered in row-major order. Every
// plan is consistent and its sizes fit 64 bits: the factories throw Failure otherwise.
class SplitPlan {
 public:
  static SplitPlan FromWhole(std::span<const int64_t> whole_dims, std::span<const int64_t> counts,
                             const Paddings& paddings);
  // `paddings` may be empty.
  static SplitPlan FromShard(std::span<const int64_t> shard_dims, std::span<const int64_t> counts,
                             std::span<const int64_t> paddings);
  // As XLA's partitioner cuts it, with the least padding. A sharding that cuts nothing gives one
  // shard.
  static SplitPlan FromSharding(std::span<const int64_t> whole_dims, const Sharding& sharding);

  size_t rank() const { return counts_.size(); }
  const Dims& whole_dims() const { return whole_dims_; }
  const Dims& shard_dims() const { return shard_dims_; }
  const Dims& counts() const { return counts_; }
  const Dims& paddings() const { return paddings_; }  // Always one for each dimension.
  Dims PaddedDims() const;
  bool is_padded() const;
  int64_t shard_count() const { return shard_count_; }

  // The shard's place in the grid.
  Dims Coordinates(int64_t shard) const;
  ShardRegion Region(int64_t shard) const;

  // Throws Failure unless the plan has that many shards. `claim` says where the number is from,
  // as in "--n is 5" or "5 files were given".
  void ExpectShardCount(int64_t count, std::string_view claim) const;

 private:
  SplitPlan(std::span<const int64_t> dims, std::span<const int64_t> counts);
  void SetPaddings(std::span<const int64_t> paddings);

  Dims whole_dims_;
  Dims shard_dims_;
  Dims counts_;
  Dims paddings_;
  int64_t shard_count_ = 1;
};

}  // namespace hlotool
