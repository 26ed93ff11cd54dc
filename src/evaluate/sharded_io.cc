#include "evaluate/sharded_io.h"

#include <algorithm>

#include "base/failure.h"
#include "evaluate/movement.h"
#include "evaluate/tiles.h"
#include "ir/sharding.h"

namespace hlotool {

std::vector<const Sharding*> ArgumentShardings(const Module& module) {
  std::vector<const Sharding*> shardings;
  for (const InstId id : module[module.entry].parameters)
    std::ranges::copy(ShardingsOfArrays(module[id]), std::back_inserter(shardings));
  return shardings;
}

std::vector<const Sharding*> ResultShardings(const Module& module) {
  return ShardingsOfArrays(module.root(module.entry));
}

Dims WholeDims(const Shape& piece, const Sharding& sharding) {
  const Dims counts = SplitPlan::FromSharding(piece.dims, sharding).counts();
  return SplitPlan::FromShard(piece.dims, counts, {}).whole_dims();
}

std::vector<Tensors> CutArguments(const Module& module, DeviceCounts counts,
                                  const Tensors& wholes) {
  const std::vector<ArgumentSlot> slots = ArgumentSlots(module);
  const std::vector<const Sharding*> shardings = ArgumentShardings(module);
  std::vector<Tensors> by_device(counts.total());
  for (size_t i = 0; i < slots.size(); ++i) {
    const bool is_cut = shardings[i] != nullptr && wholes[i].rank() == slots[i].shape->rank();
    const Tiling tiling(wholes[i].dims(), is_cut ? *shardings[i] : Sharding());
    if (tiling.plan().shard_dims() != slots[i].shape->dims) {
      throw Failure("argument {} is {}, which {} into the {} that `{}` is on each device", i,
                    Shape::Array(wholes[i].type(), wholes[i].dims()),
                    is_cut ? "its sharding does not cut" : "no sharding cuts", *slots[i].shape,
                    module[slots[i].parameter].name);
    }
    Tensors tiles;
    for (const int64_t tile : Iota(tiling.plan().shard_count()))
      tiles.push_back(CutTile(wholes[i], tiling.plan(), tile));
    for (const int64_t device : Iota(counts.total()))
      by_device[device].push_back(tiles[tiling.TileOf(device % counts.partitions)]);
  }
  return by_device;
}

Tensor JoinResult(const std::vector<Tensors>& by_device, size_t index, const Sharding& sharding,
                  const Dims& whole_dims) {
  const Tiling tiling(whole_dims, sharding);
  Tensor whole = Tensor::Uninitialized(by_device[0][index].type(), whole_dims);
  for (const int64_t tile : Iota(tiling.plan().shard_count())) {
    const auto holder = static_cast<size_t>(tiling.HolderOf(tile));
    if (holder >= by_device.size() || by_device[holder][index].dims() != tiling.plan().shard_dims())
      throw Failure("the sharding of result {} does not fit the devices' pieces", index);
    PutTile(whole, tiling.plan(), tile, by_device[holder][index]);
  }
  return whole;
}

std::vector<Tensors> Unstacked(const Tensors& stacks, int64_t devices) {
  std::vector<Tensors> by_device(devices);
  for (const Tensor& stack : stacks) {
    const Dims dims(stack.dims().begin() + 1, stack.dims().end());
    for (const int64_t device : Iota(devices))
      by_device[device].push_back(
          Strided(stack, dims, device * (stack.size() / devices), RowMajorStrides(dims)));
  }
  return by_device;
}

Tensors Stacked(const std::vector<Tensors>& by_device) {
  Tensors stacks;
  for (size_t i = 0; i < by_device[0].size(); ++i) {
    Dims dims = by_device[0][i].dims();
    dims.insert(dims.begin(), std::ssize(by_device));
    std::byte* next =
        stacks.emplace_back(Tensor::Uninitialized(by_device[0][i].type(), dims)).mutable_data();
    for (const Tensors& own : by_device) {
      if (own[i].dims() != by_device[0][i].dims())
        throw Failure("result {} has other sizes on different devices, so it cannot be stacked", i);
      next = std::copy_n(own[i].data(), own[i].byte_size(), next);
    }
  }
  return stacks;
}

}  // namespace hlotool
