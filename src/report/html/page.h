// One HTML file that needs no network. Its markup, style and scripts are in page/.
#pragma once

#include <string>

#include "base/output.h"
#include "passes/stats/profile.h"
#include "passes/stats/summary.h"

namespace hlotool {

// The page reads the same JSON that the commands give to programs. Empty for a part that is left
// out.
struct PageParts {
  std::string stats;
  std::string support;
  std::string diff;
};

void WritePage(const Module& module, const Summary& summary, const Profile& profile,
               const PageParts& parts, Output& output);

}  // namespace hlotool
