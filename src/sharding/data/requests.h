// sharding/data/ cuts an array in a file into shard files, and joins them again. This header is the
// way in, for `split` and `concat`. Every refusal throws Failure, and progress goes to `status`.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/output.h"
#include "tensor/array_file.h"
#include "tensor/split_plan.h"

namespace hlotool {

// Whether `path` holds an array or shards, rather than a module. A pipe, or a folder without a
// manifest, could be either: it counts as data unless the options ask to rewrite a module.
bool IsSplitData(const std::string& path, bool asks_for_module);
bool IsConcatData(const std::string& path, bool asks_for_module);

bool HasManifest(const std::string& folder);
// `path` itself, or for a checkpoint's folder or index the file that has the chosen tensor.
std::string FileOfArray(const std::string& path, const ArrayChoice& choice);

// Makes the plan that the user asked for. It needs the dimensions, which are in the files' headers.
using MakePlan = std::function<SplitPlan(std::span<const int64_t> dims)>;

struct SplitDataRequest {
  std::string input;
  std::string folder;  // -o; "-" if it was not given.
  MakePlan plan_from_whole;
  const Sharding* sharding = nullptr;  // If set, the manifest lists each shard's devices.
};

void SplitData(const SplitDataRequest& request, const ArrayChoice& choice, Output& status);

struct ConcatDataRequest {
  std::vector<std::string> inputs;  // A folder that `split` wrote, or shards in order.
  std::string output;               // -o; "-" is standard output.
  // Empty if no counts were given. For a folder it must agree with the manifest.
  MakePlan plan_from_shard;
  bool has_section_sizes = false;
  std::function<void(const SplitPlan&)> check_manifest;  // Throws Failure if the options disagree.
};

void ConcatData(const ConcatDataRequest& request, const ArrayChoice& choice, Output& out,
                Output& status);

}  // namespace hlotool
