#include "sharding/checkpoint/stored_tensors.h"

#include "base/failure.h"

namespace hlotool {

Transfer TransferOf(const RankSpread& spread, size_t index, const SplitPlan& plan,
                    int element_bytes, PlaceAccess access) {
  std::vector<std::vector<FilePlace>> holders(plan.shard_count());
  for (int64_t rank = 0; rank < spread.ranks; ++rank)
    holders[spread.cuts[index].ShardOf(rank)].push_back(spread.places[index * spread.ranks + rank]);
  return {.plan = plan,
          .whole = {.stored = {.bytes = static_cast<uint8_t>(element_bytes)},
                    .dims = plan.whole_dims()},
          .storage = [](int64_t /*shard*/) { return ShardStorage(); },
          .access_shard = [holders = std::move(holders), access = std::move(access)](
                              int64_t shard, int64_t offset,
                              std::span<std::byte> run) { access(holders[shard], offset, run); }};
}

Transfer StoredTensors::Reading(size_t index, const SplitPlan& plan, int element_bytes) {
  const auto read = [this](std::span<const FilePlace> holders, int64_t offset,
                           std::span<std::byte> run) {
    Open(holders[0].file).Read(holders[0].offset + offset, run);
    for (const FilePlace& other : holders.subspan(1)) {
      copy_.resize(run.size());
      Open(other.file).Read(other.offset + offset, copy_);
      if (AsText(copy_) != AsText(run))
        throw Failure("{} and {} should have the same values, but they differ",
                      checkpoint_.paths[holders[0].file], checkpoint_.paths[other.file]);
    }
  };
  return TransferOf(checkpoint_.spread, index, plan, element_bytes, read);
}

InputFile& StoredTensors::Open(size_t file) {
  const auto number = static_cast<int64_t>(file);
  auto& slot = files_.SlotOf(number);
  if (slot.number != number) {
    slot.file.emplace(checkpoint_.paths[file]);
    slot.number = number;
  }
  return *slot.file;
}

void StoredTensors::ExpectUnchanged() const {
  for (size_t i = 0; i < checkpoint_.paths.size(); ++i)
    ExpectSameVersion(checkpoint_.versions[i], VersionOf(checkpoint_.paths[i]),
                      checkpoint_.paths[i]);
}

}  // namespace hlotool
