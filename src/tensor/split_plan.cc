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

int64_t TotalOf(const Dims& sections) {
  int64_t total = 0;
  for (const int64_t size : sections) {
    if (size < 1) throw Failure("a section has the size {}, but a size is at least 1", size);
    total = CheckedAdd(total, size).value_or(INT64_MAX);
  }
  return total;
}

// The least size from `size` on that `count` shards can share without cutting a unit.
int64_t SharedSize(int64_t size, int64_t unit, int64_t count) {
  const int64_t rows = std::max<int64_t>(unit, 1);
  int64_t units = size / rows + (size % rows == 0 ? 0 : 1);
  const bool is_copied = unit > 0 && units < count;
  while (is_copied && count % units != 0) ++units;
  const std::optional<int64_t> even = CheckedAdd(units, is_copied ? 0 : LeastPadding(units, count));
  const std::optional<int64_t> shared = even ? CheckedMultiply(*even, rows) : even;
  if (!shared)
    throw Failure("whole units of {} make more rows than a signed 64-bit integer holds", rows);
  return *shared;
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

std::optional<size_t> SplitPlan::DimensionOf(const Sections& sections) const {
  if (sections.empty()) return std::nullopt;
  std::optional<size_t> found = sections.dimension;
  if (found && *found >= rank()) throw Failure("there is no dimension {}", *found);
  for (size_t d = 0; d < rank(); ++d) {
    if (counts_[d] == 1) continue;
    if (found && found != d)
      throw Failure("sections and units are for one dimension, but the counts {} split several",
                    Join(counts_));
    found = d;
  }
  return found;
}

int64_t SplitPlan::SetSections(Sections sections, size_t dimension, bool pads_least) {
  const int64_t whole = whole_dims_[dimension];
  const int64_t unit = sections.unit;
  if (sections.sizes.empty() && whole > 0) sections.sizes = {whole};
  if (TotalOf(sections.sizes) != whole) {
    throw Failure("the sections {} add up to {}, but dimension {} has size {}",
                  Join(sections.sizes), TotalOf(sections.sizes), dimension, whole);
  }
  if (whole == 0) return paddings_[dimension] = 0;
  const int64_t last = sections.sizes.back();
  if (pads_least) paddings_[dimension] = SharedSize(last, unit, shard_count_) - last;
  if (!CheckedAdd(whole, paddings_[dimension]))
    throw Failure("dimension {} is too long to pad", dimension);
  sections_ = std::move(sections);
  sections_.dimension = dimension;
  int64_t shard = 0;
  for (size_t i = 0; i < sections_.sizes.size(); ++i) {
    const int64_t size = PaddedSection(i);
    shard += std::max(size / shard_count_, unit);
    if (size == SharedSize(size, unit, shard_count_)) continue;
    const std::string part =
        sections_.sizes.size() == 1 ? Format("dimension {}", dimension) : Format("section {}", i);
    if (unit == 0)
      throw Failure("{} has size {}, which does not divide into {} shards", part, size,
                    shard_count_);
    if (size % unit != 0)
      throw Failure("{} has size {}, which is no whole number of units of {}", part, size, unit);
    throw Failure("{} has {} of {}, which {} shards cannot share: one count must divide the other",
                  part, Counted(size / unit, "unit"), unit, shard_count_);
  }
  return shard;
}

int64_t SplitPlan::PaddedSection(size_t index) const {
  const bool is_last = index + 1 == sections_.sizes.size();
  return sections_.sizes[index] + (is_last ? paddings_[*sections_.dimension] : 0);
}

SplitPlan SplitPlan::FromWhole(std::span<const int64_t> whole_dims, std::span<const int64_t> counts,
                               const Paddings& paddings, const Sections& sections) {
  SplitPlan plan(whole_dims, counts);
  plan.whole_dims_.assign(whole_dims.begin(), whole_dims.end());
  plan.SetPaddings(paddings.given);
  const Dims working = WorkingPaddings(whole_dims, plan.counts_, plan.paddings_);
  if (paddings.least) plan.paddings_ = working;
  const std::optional<size_t> sectioned = plan.DimensionOf(sections);
  for (size_t d = 0; d < plan.rank(); ++d) {
    const int64_t padding = plan.paddings_[d];
    const std::optional<int64_t> padded = CheckedAdd(whole_dims[d], padding);
    if (!padded) {
      throw Failure(
          "dimension {} has size {} and padding {}, more than a signed 64-bit integer holds", d,
          whole_dims[d], padding);
    }
    if (d == sectioned) {
      plan.shard_dims_.push_back(plan.SetSections(sections, d, paddings.least));
      continue;
    }
    if (padding != working[d]) RefuseUneven(d, whole_dims[d], padding, counts[d], working);
    plan.shard_dims_.push_back(*padded / counts[d]);
  }
  ExpectCountableElements(plan.whole_dims_, "an array");
  ExpectCountableElements(plan.shard_dims_, "a shard");
  return plan;
}

SplitPlan SplitPlan::FromShard(std::span<const int64_t> shard_dims, std::span<const int64_t> counts,
                               std::span<const int64_t> paddings, const Sections& sections) {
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
  const std::optional<size_t> d = plan.DimensionOf(sections);
  if (!d) return plan;
  if (!sections.sizes.empty()) plan.whole_dims_[*d] = TotalOf(sections.sizes);
  SplitPlan sectioned = FromWhole(plan.whole_dims_, counts, {plan.paddings_}, sections);
  if (sectioned.shard_dims_ == plan.shard_dims_) return sectioned;
  throw Failure(
      "sections of {} give shards of size {} in dimension {}, but these have {}\n"
      "The sizes are those of the whole's parts, not of a shard's.",
      Join(sections.sizes), sectioned.shard_dims_[*d], *d, shard_dims[*d]);
}

SplitPlan SplitPlan::FromSharding(std::span<const int64_t> whole_dims, const Sharding& sharding,
                                  const Sections& sections) {
  if (sharding.kind == Sharding::Kind::kTuple) {
    throw Failure("the sharding is that of a tuple, not of one array");
  }
  Dims counts = sharding.TileCounts();
  if (counts.empty()) counts.assign(whole_dims.size(), 1);
  if (counts.size() != whole_dims.size()) {
    throw Failure("the sharding tiles {}, but the array [{}] has {}",
                  Counted(counts.size(), "dimension"), Join(whole_dims), whole_dims.size());
  }
  return FromWhole(whole_dims, counts, {.least = true}, sections);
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

std::map<int64_t, std::vector<Stripe>> SplitPlan::Stripes(int64_t begin, int64_t end) const {
  std::map<int64_t, std::vector<Stripe>> stripes;
  int64_t section_start = 0;
  int64_t in_shard = 0;
  for (size_t i = 0; i < sections_.sizes.size(); ++i) {
    const int64_t size = PaddedSection(i);
    const int64_t share = std::max(size / shard_count_, sections_.unit);
    const int64_t holders = shard_count_ / (size / share);
    const int64_t stop = std::min(end - section_start, size);
    for (int64_t row = std::max<int64_t>(begin - section_start, 0); row < stop;) {
      const Stripe stripe = {section_start + row, in_shard + row % share,
                             std::min(share - row % share, stop - row), row / share * holders};
      for (int64_t copy = 0; copy < holders; ++copy)
        stripes[stripe.first_holder + copy].push_back(stripe);
      row += stripe.size;
    }
    section_start += size;
    in_shard += share;
  }
  return stripes;
}

void SplitPlan::ExpectShardCount(int64_t count, std::string_view claim) const {
  if (count == shard_count_) return;
  throw Failure("{}, but the counts [{}] make {}", claim, Join(counts_),
                Counted(shard_count_, "shard"));
}

}  // namespace hlotool
