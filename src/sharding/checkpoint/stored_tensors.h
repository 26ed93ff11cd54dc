#pragma once

#include <vector>

#include "base/open_files.h"
#include "sharding/checkpoint/checkpoint.h"
#include "sharding/data/transfer.h"

namespace hlotool {

using PlaceAccess = std::function<void(std::span<const FilePlace> holders, int64_t offset,
                                       std::span<std::byte> run)>;

// For tensor `index` of `spread`, whose plan this is. `access` gets all the places that hold a
// shard.
Transfer TransferOf(const RankSpread& spread, size_t index, const SplitPlan& plan,
                    int element_bytes, PlaceAccess access);

// Reads a checkpoint's tensors where they are stored.
class StoredTensors {
 public:
  explicit StoredTensors(const Checkpoint& checkpoint) : checkpoint_(checkpoint) {}

  // Its reads throw Failure where ranks that should have the same shard do not.
  Transfer Reading(size_t index, const SplitPlan& plan, int element_bytes);
  // Throws Failure if a file was written to since its header was read.
  void ExpectUnchanged() const;

 private:
  InputFile& Open(size_t file);

  const Checkpoint& checkpoint_;
  OpenFiles<InputFile> files_;
  std::vector<std::byte> copy_;
};

}  // namespace hlotool
