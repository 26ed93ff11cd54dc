#pragma once

#include "evaluate/evaluate.h"

namespace hlotool::compare {

enum class Flavour : uint8_t {
  kPositive,  // Keeps logs, roots and factorizations finite.
  kSigned,
  kRough,  // Larger, with zeros, and a few indices out of range.
};

// An array for each ArgumentSlot, of the given sizes.
Tensors MakeUpArguments(const Module& module, const std::vector<Dims>& dims, Flavour flavour,
                        uint64_t seed);

// With each float moved by about `relative` of itself.
Tensors Nudged(Tensors arguments, double relative, uint64_t seed);

}  // namespace hlotool::compare
