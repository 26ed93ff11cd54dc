#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ir/dims.h"

namespace hlotool {

struct Sharding;

inline constexpr int64_t kMaxShards = int64_t{1} << 20;

// The zeros that follow the data in each dimension.
struct Paddings {
  Dims given;          // Empty for none.
  bool least = false;  // In place of `given`: the least that makes each size divide.
};

// What the one dimension that is split consists of, as with the heads of a fused q, k and v.
struct Sections {
  // The whole is parts of these sizes end to end, and a shard has its share of each. Empty for one
  // part. Padding lengthens the last.
  Dims sizes;
  // Never cut inside this many rows; 0 for no unit. Neighbours get the same unit of a part that has
  // too few.
  int64_t unit = 0;
  std::optional<size_t> dimension;  // If absent, the one whose count is over 1.

  bool empty() const { return sizes.empty() && unit == 0; }
  bool operator==(const Sections&) const = default;
};

// Rows of the padded whole that lie together in a shard, along the dimension of the sections.
struct Stripe {
  int64_t in_whole = 0;
  int64_t in_shard = 0;
  int64_t size = 0;
  int64_t first_holder = 0;  // The first shard that has these rows. Later ones have copies.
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
                             const Paddings& paddings, const Sections& sections = {});
  // `paddings` may be empty. Without the sizes of sections, no shard is taken for a copy.
  static SplitPlan FromShard(std::span<const int64_t> shard_dims, std::span<const int64_t> counts,
                             std::span<const int64_t> paddings, const Sections& sections = {});
  // As XLA's partitioner cuts it, with the least padding. A sharding that cuts nothing gives one
  // shard.
  static SplitPlan FromSharding(std::span<const int64_t> whole_dims, const Sharding& sharding,
                                const Sections& sections = {});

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
  ShardRegion Region(int64_t shard) const;  // Only without sections.

  bool has_sections() const { return !sections_.empty(); }
  const Sections& sections() const { return sections_; }  // With their sizes and dimension.
  // With sections: what each shard has of these rows of the padded whole, in order and without
  // gaps.
  std::map<int64_t, std::vector<Stripe>> Stripes(int64_t begin = 0, int64_t end = INT64_MAX) const;

  // Throws Failure unless the plan has that many shards. `claim` says where the number is from,
  // as in "--n is 5" or "5 files were given".
  void ExpectShardCount(int64_t count, std::string_view claim) const;

 private:
  SplitPlan(std::span<const int64_t> dims, std::span<const int64_t> counts);
  void SetPaddings(std::span<const int64_t> paddings);
  std::optional<size_t> DimensionOf(const Sections& sections) const;
  // Returns the size of a shard along their dimension.
  int64_t SetSections(Sections sections, size_t dimension, bool pads_least);
  int64_t PaddedSection(size_t index) const;

  Dims whole_dims_;
  Dims shard_dims_;
  Dims counts_;
  Dims paddings_;
  Sections sections_;
  int64_t shard_count_ = 1;
};

}  // namespace hlotool
