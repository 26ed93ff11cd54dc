#include "sharding/lowering.h"

#include <algorithm>

#include "base/failure.h"

namespace hlotool {
namespace {

InstId Zeros(Builder& builder, const Shape& shape) {
  return builder.BroadcastScalar(builder.Scalar(shape.type, 0), shape);
}

InstId SliceOf(Builder& builder, InstId array, const ShardRegion& region) {
  SliceRanges ranges;
  for (size_t d = 0; d < region.origin.size(); ++d)
    ranges.push_back({.start = region.origin[d], .limit = region.origin[d] + region.extent[d]});
  return builder.Slice(array, std::move(ranges));
}

InstId PadTo(Builder& builder, InstId array, const Dims& dims) {
  const Shape& shape = builder.module().shape(array);
  if (shape.dims == dims) return array;
  Padding padding;
  for (size_t d = 0; d < dims.size(); ++d) padding.push_back({.high = dims[d] - shape.dims[d]});
  return builder.Pad(array, builder.Scalar(shape.type, 0), std::move(padding));
}

InstId RowsOf(Builder& builder, InstId array, size_t dimension, int64_t start, int64_t size) {
  const Dims& dims = builder.module().shape(array).dims;
  ShardRegion region = {Dims(dims.size(), 0), dims};
  region.origin[dimension] = start;
  region.extent[dimension] = size;
  return SliceOf(builder, array, region);
}

InstList SplitSections(Builder& builder, InstId whole, const SplitPlan& plan) {
  const size_t dimension = *plan.sections().dimension;
  const InstId padded = PadTo(builder, whole, plan.PaddedDims());
  InstList shards;
  for (const auto& [number, stripes] : plan.Stripes()) {
    InstList parts;
    for (const Stripe& stripe : stripes)
      parts.push_back(RowsOf(builder, padded, dimension, stripe.in_whole, stripe.size));
    shards.push_back(builder.Concatenate(parts, static_cast<int64_t>(dimension)));
  }
  return shards;
}

// Of copies, it takes the first.
InstId JoinSections(Builder& builder, std::span<const InstId> shards, const SplitPlan& plan) {
  const size_t dimension = *plan.sections().dimension;
  std::map<int64_t, InstId> by_row;
  for (const auto& [number, stripes] : plan.Stripes()) {
    for (const Stripe& stripe : stripes) {
      if (stripe.first_holder == number)
        by_row[stripe.in_whole] =
            RowsOf(builder, shards[number], dimension, stripe.in_shard, stripe.size);
    }
  }
  InstList parts;
  for (const auto& [row, part] : by_row) parts.push_back(part);
  return builder.Concatenate(parts, static_cast<int64_t>(dimension));
}

ElementType IndexType(const Dims& dims) {
  const bool is_wide = std::ranges::any_of(dims, [](int64_t size) { return size > INT32_MAX; });
  return is_wide ? ElementType::kS64 : ElementType::kS32;
}

void ExpectVariableHolds(const Shape& variable, const Shape& value, std::string_view role) {
  ExpectStaticArray(variable, "the variable");
  if (Matches(variable, value)) return;
  throw Failure("the variable is {}, but {} is {}: their {} differ", variable, role, value,
                variable.type != value.type ? "element types" : "dimensions");
}

// `emit(builder)` adds the instructions of the entry, and returns its root.
template <class Emit>
Module BuildModule(std::string_view name, Emit emit) {
  Module module;
  Rewriter rewriter(module);
  Builder builder = Builder::AtEnd(rewriter, rewriter.AddComputation("main"));
  rewriter.SetEntry(builder.Finish(emit(builder)));
  rewriter.Finish();
  module.header.name = name;
  module.header.entry_layout = module.SignatureOf(module.entry);
  return module;
}

}  // namespace

void ExpectStaticArray(const Shape& shape, std::string_view role) {
  if (!shape.is_array()) throw Failure("{} is {}, which is no array", role, shape);
  for (size_t d = 0; d < shape.dims.size(); ++d) {
    if (!shape.is_dynamic(d)) continue;
    throw Failure("{} is {}, whose dimension {} is dynamic; shards need fixed sizes", role, shape,
                  d);
  }
}

Shape Resized(const Shape& array, const Dims& dims) {
  Shape resized = array;
  resized.dims = dims;
  if (dims != array.dims) resized.layout.splits.clear();
  if (!resized.ByteSize())
    throw Failure("{} would take more bytes than a signed 64-bit integer holds", resized);
  return resized;
}

InstList EmitSplit(Builder& builder, InstId whole, const SplitPlan& plan) {
  const Shape shard_shape = Resized(builder.module().shape(whole), plan.shard_dims());
  if (plan.shard_count() == 1) return {PadTo(builder, whole, plan.shard_dims())};
  if (plan.has_sections()) return SplitSections(builder, whole, plan);
  InstList shards;
  for (int64_t shard = 0; shard < plan.shard_count(); ++shard) {
    const ShardRegion region = plan.Region(shard);
    const bool is_all_padding = !region.has_data() && region.extent != plan.shard_dims();
    shards.push_back(is_all_padding
                         ? Zeros(builder, shard_shape)
                         : PadTo(builder, SliceOf(builder, whole, region), plan.shard_dims()));
  }
  return shards;
}

InstId EmitConcat(Builder& builder, std::span<const InstId> shards, const Shape& whole,
                  const SplitPlan& plan) {
  InstId joined = shards[0];
  if (plan.shard_count() > 1 && plan.has_sections()) {
    joined = JoinSections(builder, shards, plan);
  } else if (plan.shard_count() > 1) {
    const Shape padded = Resized(whole, plan.PaddedDims());
    const ElementType index_type = IndexType(padded.dims);
    joined = Zeros(builder, padded);
    for (int64_t shard = 0; shard < plan.shard_count(); ++shard) {
      const ShardRegion region = plan.Region(shard);
      InstList starts;
      for (const int64_t start : region.origin) starts.push_back(builder.Scalar(index_type, start));
      joined = builder.DynamicUpdateSlice(joined, shards[shard], starts);
    }
  }
  if (!plan.is_padded()) return joined;
  return SliceOf(builder, joined, {.origin = Dims(plan.rank(), 0), .extent = plan.whole_dims()});
}

Module LowerSplit(const Shape& whole, const SplitPlan& plan, const Shape* variable) {
  if (variable != nullptr) ExpectVariableHolds(*variable, whole, "the array to split");
  return BuildModule(variable != nullptr ? "read_variable_split" : "split", [&](Builder& builder) {
    const InstId input = variable != nullptr ? builder.Parameter(0, *variable, "variable")
                                             : builder.Parameter(0, whole, "whole");
    return builder.Tuple(EmitSplit(builder, input, plan));
  });
}

Module LowerConcat(const Shape& shard, const SplitPlan& plan, const Shape* variable) {
  const Shape whole = Resized(shard, plan.whole_dims());
  if (variable != nullptr) ExpectVariableHolds(*variable, whole, "the joined array");
  Module module =
      BuildModule(variable != nullptr ? "assign_variable_concat" : "concat", [&](Builder& builder) {
        InstList shards;
        for (int64_t number = 0; number < plan.shard_count(); ++number)
          shards.push_back(builder.Parameter(number, shard, Format("shard{}", number)));
        if (variable != nullptr) builder.Parameter(plan.shard_count(), *variable, "variable");
        return EmitConcat(builder, shards, variable != nullptr ? *variable : whole, plan);
      });
  if (variable != nullptr) {
    module.header.entry_layout.result = module.header.entry_layout.parameters.back();
    module.header.input_output_alias = {{.operand = plan.shard_count()}};
  }
  return module;
}

}  // namespace hlotool
