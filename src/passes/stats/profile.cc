#include "passes/stats/profile.h"

#include <algorithm>

namespace hlotool {

Profile ProfileOf(const Module& module, const Device* device) {
  const CostModel model(module, CostModel::Keep::kOwnWork);
  const std::vector<Timeline> timelines =
      MemoryTimelines(module, model.Runs(CostModel::Branches::kAll), model.sizes());
  Profile profile = {
      .scopes = ScopeTreeOf(model, device), .charted = module.entry, .mesh = FindMesh(module)};
  double outside = 0;
  while (true) {
    const Timeline& timeline = timelines[Index(profile.charted)];
    const std::optional<CompId> callee = timeline.callees[timeline.peak_time];
    if (!callee || timelines[Index(*callee)].levels.size() < 4 * timeline.levels.size()) break;
    for (const Allocation& one : timeline.allocations) {
      if (one.born > timeline.peak_time || one.last_use < timeline.peak_time) continue;
      profile.held_by_callers.push_back(one);
      outside += one.bytes;
    }
    profile.charted = *callee;
  }
  profile.timeline = timelines[Index(profile.charted)];
  for (double& level : profile.timeline.levels) level += outside;
  for (const std::optional<CompId> callee : profile.timeline.callees) {
    if (callee && !profile.held_by_callees.contains(*callee))
      profile.held_by_callees[*callee] = LiveAtPeak(module, timelines, *callee).allocations;
  }
  return profile;
}

}  // namespace hlotool
