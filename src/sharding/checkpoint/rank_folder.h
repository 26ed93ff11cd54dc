// The folder that a split of a checkpoint writes: a file for each rank, the other files, and a
// manifest, which docs/checkpoints.md describes. Every refusal throws Failure.
#pragma once

#include <string>
#include <vector>

#include "sharding/checkpoint/checkpoint.h"

namespace hlotool {

std::string RankFileName(int64_t rank);
// The name here of one of the checkpoint's other files. It differs where it could be taken for
// ours.
std::string KeptName(const std::string& name);

std::string FormatRankManifest(const Checkpoint& checkpoint, const RankSpread& spread);

bool IsRankFolder(const std::string& folder);
Checkpoint ReadRankFolder(const std::string& folder);
// All that its manifest lists, and the manifest itself.
std::vector<std::string> NamesInRankFolder(const std::string& folder);

}  // namespace hlotool
