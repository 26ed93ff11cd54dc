// What the report's page shows beyond a Summary. It refers to the module's instructions.
#pragma once

#include <map>
#include <vector>

#include "passes/stats/mesh.h"
#include "passes/stats/peak_memory.h"
#include "passes/stats/shares.h"

namespace hlotool {

struct Profile {
  std::vector<ScopeNode> scopes;
  // The entry; or, if the peak falls in a callee that is far longer, that one, as with a step
  // that is one loop or one call.
  CompId charted = {};
  Timeline timeline;
  std::vector<Allocation> held_by_callers;
  std::map<CompId, std::vector<Allocation>> held_by_callees;  // At their own peaks.
  DeviceMesh mesh;
};

Profile ProfileOf(const Module& module, const Device* device);

}  // namespace hlotool
