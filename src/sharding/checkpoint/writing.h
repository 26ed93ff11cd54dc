// Writes a checkpoint anew, a block at a time. Every refusal throws Failure and leaves the folder
// as it was. A terminal for `status` shows progress.
#pragma once

#include <string>

#include "base/output.h"
#include "sharding/checkpoint/checkpoint.h"

namespace hlotool {

// What the file of each rank would hold, in the order of the checkpoint's tensors.
std::vector<SafetensorsEntry> ShardsOfRank(const Checkpoint& checkpoint, const RankSpread& spread);

// `spread` needs no places. The result replaces an earlier split, and no other file.
void WriteRanks(const Checkpoint& checkpoint, RankSpread spread, const std::string& folder,
                Output& status);

// `path` is a folder, or for the tensors alone a name that ends in .safetensors.
void WriteWhole(Checkpoint checkpoint, const std::string& path, Output& status);

}  // namespace hlotool
