// Runs a valid module on the CPU.
#pragma once

#include <vector>

#include "base/diagnostic.h"
#include "ir/participants.h"
#include "tensor/tensor.h"

namespace hlotool {

// An array among the entry's parameters. A tuple stands for its leaves, and a token for nothing.
struct ArgumentSlot {
  InstId parameter = {};
  const Shape* shape = nullptr;
};

std::vector<ArgumentSlot> ArgumentSlots(const Module& module);

// Whether the tensor has the shape's type, and its sizes or, where they are dynamic, smaller ones.
bool Fits(const Tensor& tensor, const Shape& shape);

// An error for each instruction that the result needs and that cannot be run within `max_bytes`.
// Allocates no tensor.
Diagnostics FindObstacles(const Module& module, int64_t max_bytes);

// The same module, with the library calls that have a plain meaning written out as ops.
Module WithLibraryCallsExpanded(Module module);

// How a module is spread over devices.
struct Spread {
  DeviceCounts counts;
  bool has_collectives = false;
  bool has_manual_regions = false;  // Then it is not yet partitioned.

  // Whether its arguments and results are the pieces of one device among several.
  bool is_per_device = false;
};

// Both throw Failure past the limit on devices, the first only if one cannot run alone.
Spread SpreadOf(const Module& module);
void RequireFewDevices(DeviceCounts counts);

class Watcher;
using Tensors = std::vector<Tensor>;

// The arrays of the result, in order, from one argument for each slot. A module that is per device
// runs as device 0 alone. Throws Failure if there are obstacles, if an argument does not fit, or
// past the MemoryLimit.
Tensors Evaluate(const Module& module, Tensors arguments, Watcher* watcher = nullptr);

// The same for each device. Also throws Failure if devices wait for each other in vain.
std::vector<Tensors> EvaluateOnDevices(const Module& module, DeviceCounts counts,
                                       std::vector<Tensors> arguments, Watcher* watcher = nullptr);

}  // namespace hlotool
