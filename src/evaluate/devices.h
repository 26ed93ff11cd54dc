#pragma once

#include <vector>

#include "evaluate/interpreter.h"

namespace hlotool {

// Runs the entry on each device in turn, each until it needs the others. Returns their results.
std::vector<Value> RunDevices(const Module& module, DeviceCounts counts,
                              std::vector<std::vector<Value>> parameters, Watcher* watcher);

}  // namespace hlotool
