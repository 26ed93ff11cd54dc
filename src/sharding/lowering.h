// A plan as HLO instructions. Every refusal throws Failure.
#pragma once

#include <span>

#include "rewrite/builder.h"
#include "tensor/split_plan.h"

namespace hlotool {

// Only an array of fixed size has a plan. `role` names the value in the refusal.
void ExpectStaticArray(const Shape& shape, std::string_view role);

// The element type and layout of `array`, with other dimensions.
Shape Resized(const Shape& array, const Dims& dims);

// Each shard is a slice, a padded slice or zeros, so the padded whole never exists. With sections
// it is slices end to end.
InstList EmitSplit(Builder& builder, InstId whole, const SplitPlan& plan);

// The result is the instruction added last, unless it is the only shard.
InstId EmitConcat(Builder& builder, std::span<const InstId> shards, const Shape& whole,
                  const SplitPlan& plan);

// From the whole to a tuple of shards. With a variable, that is the parameter.
Module LowerSplit(const Shape& whole, const SplitPlan& plan, const Shape* variable = nullptr);

// From one parameter for each shard to the whole. A variable is a last parameter, whose buffer the
// result takes.
Module LowerConcat(const Shape& shard, const SplitPlan& plan, const Shape* variable = nullptr);

}  // namespace hlotool
