// The arguments and results of a module that runs on several devices.
#pragma once

#include <optional>
#include <vector>

#include "evaluate/evaluate.h"

namespace hlotool {

// For each ArgumentSlot, and for each array of the result. Null where the module states none.
std::vector<const Sharding*> ArgumentShardings(const Module& module);
std::vector<const Sharding*> ResultShardings(const Module& module);

// The array that pieces of this shape make up, with any padding that they have.
Dims WholeDims(const Shape& piece, const Sharding& sharding);

// By device. Throws Failure if the pieces are not those of the module's parameters. An argument
// without a sharding goes to all devices as it is.
std::vector<Tensors> CutArguments(const Module& module, DeviceCounts counts, const Tensors& wholes);

// Result `index` of all devices, by its sharding.
Tensor JoinResult(const std::vector<Tensors>& by_device, size_t index, const Sharding& sharding,
                  const Dims& whole_dims);

// Between arrays by device, and arrays whose first dimension is the device.
std::vector<Tensors> Unstacked(const Tensors& stacks, int64_t devices);
Tensors Stacked(const std::vector<Tensors>& by_device);

}  // namespace hlotool
