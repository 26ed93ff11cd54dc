#include "sharding/data/transfer.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "base/checked.h"
#include "harness/catch.h"

namespace hlotool {
namespace {

using Elements = std::vector<uint16_t>;

SplitPlan RandomPlan(std::mt19937& random) {
  Dims shard;
  Dims counts;
  Dims paddings;
  for (size_t d = random() % 4; d > 0; --d) {
    shard.push_back(1 + static_cast<int64_t>(random() % 5));
    counts.push_back(1 + static_cast<int64_t>(random() % 3));
    const int64_t most = random() % 2 == 0 ? 0 : shard.back() * counts.back();
    paddings.push_back(static_cast<int64_t>(random() % (most + 1)));
  }
  return SplitPlan::FromShard(shard, counts, paddings);
}

SplitPlan RandomPlanWithSections(std::mt19937& random) {
  const auto up_to = [&](int most) { return 1 + static_cast<int64_t>(random() % most); };
  Dims whole(up_to(3));
  for (int64_t& size : whole) size = up_to(4);
  Sections sections = {.unit = up_to(3), .dimension = random() % whole.size()};
  Dims counts(whole.size(), 1);
  const int64_t count = counts[*sections.dimension] = int64_t{1} << up_to(3);
  for (int64_t i = up_to(3); i > 0; --i)
    sections.sizes.push_back(sections.unit *
                             (random() % 2 == 0 ? count * up_to(2) : count >> (random() % 2)));
  if (random() % 2 == 0) sections.sizes.push_back(up_to(40));  // To be padded.
  whole[*sections.dimension] =
      std::accumulate(sections.sizes.begin(), sections.sizes.end(), int64_t{0});
  return SplitPlan::FromWhole(whole, counts, {.least = true}, sections);
}

// The index in the padded whole of each index of a shard, along dimension `d`.
Dims RowsOfShard(const SplitPlan& plan, int64_t shard, size_t d) {
  Dims parts = plan.sections().dimension == d && plan.has_sections() ? plan.sections().sizes
                                                                     : Dims{plan.whole_dims()[d]};
  parts.back() += plan.paddings()[d];
  const int64_t unit = plan.sections().dimension == d ? plan.sections().unit : 1;
  const int64_t count = plan.counts()[d];
  const int64_t place = plan.Coordinates(shard)[d];
  Dims rows;
  int64_t start = 0;
  for (const int64_t size : parts) {
    const int64_t first = size / unit * place / count * unit;
    for (int64_t i = 0; i < std::max(size / count, unit); ++i) rows.push_back(start + first + i);
    start += size;
  }
  return rows;
}

// One element at a time, from the definition.
Elements ExpectedShard(const Transfer& transfer, const Elements& whole, int64_t shard) {
  const Dims& dims = transfer.plan.shard_dims();
  std::vector<Dims> rows;
  for (size_t d = 0; d < dims.size(); ++d) rows.push_back(RowsOfShard(transfer.plan, shard, d));
  const ShardStorage storage = transfer.storage(shard);
  const Dims from = StorageStrides(transfer.whole.dims, transfer.whole.fortran_order);
  const Dims to = StorageStrides(dims, storage.fortran_order);
  Elements expected(CheckedProduct(dims).value_or(0));
  for (int64_t i = 0; i < std::ssize(expected); ++i) {
    int64_t source = 0;
    bool is_data = true;
    for (size_t d = 0; d < dims.size(); ++d) {
      const int64_t index = rows[d][i / to[d] % dims[d]];
      is_data &= index < transfer.whole.dims[d];
      source += index * from[d];
    }
    if (!is_data) continue;
    expected[i] = storage.big_endian ? __builtin_bswap16(whole[source]) : whole[source];
  }
  return expected;
}

TEST_CASE("Blocks of any size move each element to its shard and back", "[sharding]") {
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    const SplitPlan plan = round % 3 == 0 ? RandomPlanWithSections(random) : RandomPlan(random);
    Elements whole(CheckedProduct(plan.whole_dims()).value_or(0));
    std::ranges::generate(whole, random);
    std::vector<Elements> shards(plan.shard_count(),
                                 Elements(CheckedProduct(plan.shard_dims()).value_or(0)));
    std::vector<ShardStorage> storage(shards.size());
    const bool mixed = random() % 2 == 0;
    for (ShardStorage& each : storage) each = {0, mixed && random() % 2 == 0, random() % 2 == 0};

    bool splitting = true;
    int64_t next_offset = 0;
    const bool in_order = random() % 2 == 0;
    const auto access = [](Elements& file, int64_t offset, std::span<std::byte> run, bool write) {
      REQUIRE(offset + run.size() <= 2 * file.size());
      const auto part = std::as_writable_bytes(std::span(file)).subspan(offset, run.size());
      std::ranges::copy(write ? run : part, (write ? part : run).begin());
    };
    const Transfer transfer{
        .plan = plan,
        .whole = {StoredType::Of(ElementType::kU16), {}, plan.whole_dims(), random() % 2 == 0},
        .whole_in_order = in_order,
        .access_whole =
            [&](int64_t offset, std::span<std::byte> run) {
              if (in_order) REQUIRE(offset == std::exchange(next_offset, offset + std::ssize(run)));
              access(whole, offset, run, !splitting);
            },
        .storage = [&](int64_t shard) { return storage[shard]; },
        .access_shard =
            [&](int64_t shard, int64_t offset, std::span<std::byte> run) {
              access(shards[shard], offset, run, splitting);
            },
        .limits = {int64_t{2} << (random() % 8), int64_t{4} << (random() % 10)}};

    StringOutput status;
    ProgressBar progress(status, "", 0);
    CopyToShards(transfer, progress);
    for (int64_t shard = 0; shard < plan.shard_count(); ++shard) {
      REQUIRE(shards[shard] == ExpectedShard(transfer, whole, shard));
    }
    const Elements original = std::exchange(whole, Elements(whole.size()));
    splitting = false;
    next_offset = 0;
    CopyFromShards(transfer, progress);
    REQUIRE(whole == original);
  }
}

TEST_CASE("A block keeps to its limit however the array is cut", "[sharding]") {
  constexpr int64_t kHuge = int64_t{1} << 33;
  for (const SplitPlan& plan : {SplitPlan::FromWhole(Dims{1, kHuge}, Dims{1, 2}, {}),
                                SplitPlan::FromWhole(Dims{kHuge, 2}, Dims{1, 2}, {}),
                                SplitPlan::FromWhole(Dims{kHuge, 1 << 20}, Dims{1, 1 << 20}, {}),
                                SplitPlan::FromWhole(Dims{9, 9}, Dims{1, 1}, {{0, kHuge}})}) {
    for (const bool fortran : {false, true}) {
      const Dims block = ChooseBlock(plan, {.element_bytes = 4, .whole_is_fortran = fortran}, {});
      CHECK(4 * block[0] * block[1] <= BlockLimits().block_bytes);
    }
  }
}

TEST_CASE("Runs lie past 2^32 bytes", "[sharding]") {
  const StoredArray array{StoredType::Of(ElementType::kF32), {}, {3, int64_t{1} << 32}, false, 128};
  std::vector<std::byte> buffer(16);
  Dims offsets;
  ForEachRun(array, {{1, 5}, {2, 2}}, buffer,
             [&](int64_t offset, std::span<std::byte> /*run*/) { offsets.push_back(offset); });
  CHECK(offsets == Dims{(int64_t{1} << 34) + 148, (int64_t{1} << 35) + 148});
}

}  // namespace
}  // namespace hlotool
