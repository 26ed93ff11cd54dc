#include "sharding/placement.h"

#include <algorithm>

#include "ir/partitioning.h"
#include "ir/sharding.h"

namespace hlotool {
namespace {

using Kind = Sharding::Kind;

// Under a manual or unreduced axis, devices hold different values for the same tile.
bool TilesAreValues(const Sharding& sharding) {
  if (sharding.kind == Kind::kNamed)
    return sharding.named->manual.empty() && sharding.named->unreduced.empty();
  return std::ranges::all_of(sharding.subgroups,
                             [](Kind kind) { return kind == Kind::kReplicated; });
}

}  // namespace

bool ShardsAreTiles(const Module& module, const Slot& leaf) {
  if (leaf.width() == 1 || leaf.sharding == nullptr || IsPartitioned(module)) return false;
  const SplitPlan& plan = *leaf.plan;
  const Sharding& sharding = *leaf.sharding;
  if (plan.sections().sizes.size() > 1 ||
      (plan.has_sections() && plan.Stripes().at(1)[0].first_holder == 0))
    return false;
  return sharding.TileCounts() == plan.counts() && TilesAreValues(sharding) &&
         SplitPlan::FromSharding(plan.whole_dims(), sharding).shard_dims() == plan.shard_dims();
}

std::vector<const Sharding*> ShardingsOfShards(const Module& module, const Slot& leaf) {
  if (!leaf.plan) return {leaf.sharding};
  Store& store = module.store();
  Sharding common = *leaf.sharding;
  common.group = Sharding::Group::kNone;  // A group is for arrays of one shape.
  if (ShardsAreTiles(module, leaf)) {
    if (common.kind == Kind::kTiled && common.subgroups.empty()) {
      std::vector<const Sharding*> shardings;
      for (const int64_t device : common.tiles.Expand())
        shardings.push_back(store.Keep(Sharding{.kind = Kind::kMaximal, .device = device}));
      return shardings;
    }
    common = {.kind = Kind::kReplicated};
  }
  return std::vector(leaf.width(), store.Keep(std::move(common)));
}

void SetTupleSharding(Editor& editor, InstId id, const Slot& slot) {
  Sharding tuple = {.kind = Kind::kTuple};
  for (const Slot* leaf : slot.Leaves()) {
    if (leaf->sharding == nullptr) return;
    const std::vector<const Sharding*> shardings = ShardingsOfShards(editor.module(), *leaf);
    tuple.elements.insert(tuple.elements.end(), shardings.begin(), shardings.end());
  }
  editor.Set(id, attr::kSharding, std::move(tuple));
}

}  // namespace hlotool
