// The least time that work can take on a device, at its peak rates.
#pragma once

#include <algorithm>
#include <string_view>

#include "passes/stats/cost_model.h"
#include "passes/support/device.h"

namespace hlotool {

// Seconds. The three may overlap, so only the longest is a bound.
struct TimeBound {
  double compute = 0;
  double memory = 0;
  double network = 0;

  double seconds() const { return std::max({compute, memory, network}); }
  std::string_view limit() const;  // The name of the longest.
  void Add(const TimeBound& other, double times = 1);
};

class TimeModel {
 public:
  // The model keeps the work of each instruction.
  TimeModel(const CostModel& model, const Device& device);

  // Of one execution, without the computations that it runs.
  TimeBound Of(const Instruction& inst) const;

 private:
  double BytesReceived(const Instruction& collective) const;

  const CostModel& model_;
  const Device& device_;
  double devices_ = 1;
  double share_ = 1;  // Of the module's work that one device does.
};

}  // namespace hlotool
