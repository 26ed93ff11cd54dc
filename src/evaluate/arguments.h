// From the files that a user names to the arguments of a module.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "tensor/tensor.h"

namespace hlotool {

// How the user's arrays relate to the parameters of a module that runs on several devices.
enum class ArgumentForm : uint8_t { kOwn, kWhole, kStacked };

// Reads a .npy file for each of the first ArgumentSlots, and draws the rest from `seed`. Throws
// Failure if a file does not fit its slot, if there are too many, or too few and no seed.
std::vector<Tensor> ReadArguments(const Module& module, std::span<const std::string> paths,
                                  std::optional<uint64_t> seed,
                                  ArgumentForm form = ArgumentForm::kOwn, int64_t devices = 1);

}  // namespace hlotool
