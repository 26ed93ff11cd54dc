#pragma once

#include <string>
#include <vector>

#include "passes/stats/shares.h"

namespace hlotool {

// What one Python line or scope costs more than it did.
struct ShareChange {
  std::string before;  // Empty if it is new, or stands for what has no metadata.
  std::string after;
  double flops = 0;
  double bytes = 0;
  double bytes_at_peak = 0;
  double collective_bytes = 0;

  const std::string& name() const { return after.empty() ? before : after; }
};

// Only those that changed; first those that moved the largest part of a total.
std::vector<ShareChange> ShareChanges(const std::vector<Share>& before,
                                      const std::vector<Share>& after, Breakdown by);

}  // namespace hlotool
