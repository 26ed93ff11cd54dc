// What the commands that evaluate a module have in common.
#pragma once

#include <string>
#include <vector>

#include "cli/inputs.h"

namespace hlotool {

inline constexpr int64_t kUsualMaxMemory = int64_t{4} << 30;

void DeclareMaxMemory(Options& options, int64_t& max_bytes);

// Reports what cannot be run, and then throws Failure.
void RefuseObstacles(const Module& module, int64_t max_bytes, const ReadOptions& read,
                     const Console& console);

// An export takes its sizes from the argument files, and runs as on the CPU.
void SpecializeForArguments(Specialization& specialization, const std::vector<std::string>& paths);

}  // namespace hlotool
