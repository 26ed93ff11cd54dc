// What `split` and `concat` do with arrays in files. Every refusal throws Failure.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/console.h"
#include "cli/options.h"
#include "ir/element_type.h"
#include "sharding/plan.h"

namespace hlotool {

struct DataOptions {
  // --tensor and --dtype.
  void Declare(Options& options);
  bool any_given() const { return tensor || type; }

  std::optional<std::string> tensor;
  std::optional<ElementType> type;
};

// Whether `path` holds an array or shards, and so no module. A stream cannot be looked into, and
// shards need no manifest, so there it depends on whether the options ask for a module.
bool IsSplitData(const std::string& path, bool asks_for_module);
bool IsConcatData(const std::string& path, bool asks_for_module);

// Makes the command line's plan, once the files have told the dimensions.
using MakePlan = std::function<SplitPlan(std::span<const int64_t> dims)>;

struct SplitDataRequest {
  std::string input;
  std::string folder;  // -o; "-" if it was not given.
  MakePlan plan_from_whole;
  const Sharding* sharding = nullptr;  // If the plan comes from one: the manifest lists devices.
};

void SplitData(const SplitDataRequest& request, const DataOptions& options, const Console& console);

struct ConcatDataRequest {
  std::vector<std::string> inputs;  // A folder that `split` wrote, or shards in order.
  std::string output;               // -o; "-" is standard output.
  // Empty if no counts were given. For a folder it must agree with the manifest.
  MakePlan plan_from_shard;
  std::function<void(const SplitPlan&)> check_manifest;  // Throws Failure.
};

void ConcatData(const ConcatDataRequest& request, const DataOptions& options,
                const Console& console);

}  // namespace hlotool
