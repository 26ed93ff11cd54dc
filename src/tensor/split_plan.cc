#include "tensor/split_plan.h"

#include <algorithm>

#include "base/checked.h"
#include "base/failure.h"
#include "ir/shape.h"
#include "ir/sharding.h"

namespace hlotool {
namespace {

void ExpectOnePerDimension(std::span<const int64_t> list, std::string_view noun, size_t rank) {
  if (list.size() == rank) return;
  throw Failure("the array has {}, which needs {}, not {}", Counted(rank, "dimension"),
                Counted(rank, noun), list.size());
}

void ExpectCountableElements(std::span<const int64_t> dims, std::string_view what) {
  if (CheckedProduct(dims)) return;
  throw Failure("{} of [{}] has more elements than a signed 64-bit integer holds", what,
                Join(dims));
}

int64_t LeastPadding(int64_t size, int64_t count) { return (count - size % count) % count; }

[[noreturn]] void RefuseUneven(size_t dimension, int64_t size, int64_t padding, int64_t count,
                               const Dims& working) {
  const std::string padded =
      padding == 0 ? "" : Format(" and padding {}, {} in all", padding, size + padding);
  throw Failure(
      "dimension {} has size {}{}, which does not divide into {} shards; a padding of {} would "
      "(--paddings {})",
      dimension, size, padded, count, working[dimension], Join(working));
}

// The paddings, with the least that divides in place of each that does not.
Dims WorkingPaddings(std::span<const int64_t> dims, const Dims& counts, Dims paddings) {
  for (size_t d = 0; d < dims.size(); ++d) {
    const int64_t least = LeastPadding(dims[d], counts[d]);
    if (paddings[d] % counts[d] != least) paddings[d] = least;
  }
  return paddings;
}

}  // namespace

SplitPlan::SplitPlan(std::span<const int64_t> dims, std::span<const int64_t> counts)
    : counts_(counts.begin(), counts.end()), paddings_(counts.size(), 0) {
  ExpectOnePerDimension(counts, "count", dims.size());
  for (size_t d = 0; d < rank(); ++d) {
    if (dims[d] == Shape::kUnbounded) throw Failure("dimension {} has no fixed size", d);
    if (dims[d] < 0) throw Failure("dimension {} has the negative size {}", d, dims[d]);
    if (counts[d] <= 0) {
      throw Failure("dimension {} has the count {}, but a count is at least 1", d, counts[d]);
    }
  }
  shard_count_ = CheckedProduct(counts).value_or(INT64_MAX);
  if (shard_count_ > kMaxShards) {
    throw Failure("the counts {} make more shards than the limit of {}", Join(counts), kMaxShards);
  }
}

void SplitPlan::SetPaddings(std::span<const int64_t> paddings) {
  if (paddings.empty()) return;
  ExpectOnePerDimension(paddings, "padding", rank());
  for (size_t d = 0; d < rank(); ++d) {
    if (paddings[d] < 0) {
      throw Failure("dimension {} has the padding {}, but a padding is at least 0", d, paddings[d]);
    }
    paddings_[d] = paddings[d];
  }
}

SplitPlan SplitPlan::FromWhole(std::span<const int64_t> whole_dims, std::span<const int64_t> counts,
                               const Paddings& paddings) {
  SplitPlan plan(whole_dims, counts);
  plan.whole_dims_.assign(whole_dims.begin(), whole_dims.end());
  plan.SetPaddings(paddings.given);
  const Dims working = WorkingPaddings(whole_dims, plan.counts_, plan.paddings_);
  if (paddings.least) plan.paddings_ = working;
  for (size_t d = 0; d < plan.rank(); ++d) {
    const int64_t padding = plan.paddings_[d];
    const std::optional<int64_t> padded = CheckedAdd(whole_dims[d], padding);
    if (!padded) {
      throw Failure(
          "dimension {} has size {} and padding {}, more than a signed 64-bit integer holds", d,
          whole_dims[d], padding);
    }
    if (padding != working[d]) RefuseUneven(d, whole_dims[d], padding, counts[d], working);
    plan.shard_dims_.push_back(*padded / counts[d]);
  }
  ExpectCountableElements(plan.whole_dims_, "an array");
  ExpectCountableElements(plan.shard_dims_, "a shard");
  return plan;
}

SplitPlan SplitPlan::FromShard(std::span<const int64_t> shard_dims, std::span<const int64_t> counts,
                               std::span<const int64_t> paddings) {
  SplitPlan plan(shard_dims, counts);
  plan.shard_dims_.assign(shard_dims.begin(), shard_dims.end());
  plan.SetPaddings(paddings);
  for (size_t d = 0; d < plan.rank(); ++d) {
    const std::optional<int64_t> joined = CheckedMultiply(shard_dims[d], counts[d]);
    if (!joined) {
      throw Failure(
          "dimension {} joins {} shards of size {}, more than a signed 64-bit integer holds", d,
          counts[d], shard_dims[d]);
    }
    if (plan.paddings_[d] > *joined) {
      throw Failure(
          "dimension {} joins {} of size {} into {}, too few to cut off a padding of {}; a padding "
          "of at most {} would work",
          d, Counted(counts[d], "shard"), shard_dims[d], *joined, plan.paddings_[d], *joined);
    }
    plan.whole_dims_.push_back(*joined - plan.paddings_[d]);
  }
  ExpectCountableElements(plan.shard_dims_, "a shard");
  ExpectCountableElements(plan.whole_dims_, "a joined array");
  return plan;
}

SplitPlan SplitPlan::FromSharding(std::span<const int64_t> whole_dims, const Sharding& sharding) {
  if (sharding.kind == Sharding::Kind::kTuple) {
    throw Failure("the sharding is that of a tuple, not of one array");
  }
  Dims counts = sharding.TileCounts();
  if (counts.empty()) counts.assign(whole_dims.size(), 1);
  if (counts.size() != whole_dims.size()) {
    throw Failure("the sharding tiles {}, but the array [{}] has {}",
                  Counted(counts.size(), "dimension"), Join(whole_dims), whole_dims.size());
  }
  return FromWhole(whole_dims, counts, {.least = true});
}

Dims SplitPlan::PaddedDims() const {
  Dims dims = whole_dims_;
  for (size_t d = 0; d < rank(); ++d) dims[d] += paddings_[d];
  return dims;
}

bool SplitPlan::is_padded() const {
  return std::ranges::any_of(paddings_, [](int64_t padding) { return padding != 0; });
}

Dims SplitPlan::Coordinates(int64_t shard) const {
  Dims coordinates(rank());
  for (size_t d = rank(); d-- > 0;) {
    coordinates[d] = shard % counts_[d];
    shard /= counts_[d];
  }
  return coordinates;
}

ShardRegion SplitPlan::Region(int64_t shard) const {
  ShardRegion region{.origin = Coordinates(shard), .extent = Dims(rank())};
  for (size_t d = 0; d < rank(); ++d) {
    region.origin[d] *= shard_dims_[d];
    region.extent[d] = std::clamp<int64_t>(whole_dims_[d] - region.origin[d], 0, shard_dims_[d]);
  }
  return region;
}

void SplitPlan::ExpectShardCount(int64_t count, std::string_view claim) const {
  if (count == shard_count_) return;
  throw Failure("{}, but the counts [{}] make {}", claim, Join(counts_),
                Counted(shard_count_, "shard"));
}

}  // namespace hlotool
