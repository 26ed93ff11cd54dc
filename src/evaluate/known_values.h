// Constant folding, on demand.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "evaluate/kernel.h"
#include "ir/literal.h"

namespace hlotool {

// The module may grow meanwhile, but what it holds must not change.
class KnownValues {
 public:
  explicit KnownValues(const Module& module) : module_(module) {}

  // The array that an instruction gives, if that follows from constants by small steps. An op on a
  // large constant counts too, if its result is no larger.
  std::optional<Tensor> Of(InstId id);
  // The same as a scalar, if all its elements are one value. It may be of any size.
  std::optional<Tensor> UniformOf(InstId id);

 private:
  const std::optional<Value>& Small(InstId id);
  bool IsFoldable(const Instruction& inst) const;
  Value Compute(const Instruction& inst, std::vector<Value> operands) const;

  const Module& module_;
  absl::flat_hash_map<InstId, std::optional<Value>> small_;
};

Literal LiteralOf(const Tensor& tensor, Store& store);

}  // namespace hlotool
