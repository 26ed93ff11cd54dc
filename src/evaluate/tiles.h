// Between a whole array and the pieces that devices hold of it.
#pragma once

#include <span>
#include <vector>

#include "ir/module.h"
#include "tensor/split_plan.h"
#include "tensor/tensor.h"

namespace hlotool {

// With zeros where the tile reaches past the array.
Tensor CutTile(const Tensor& whole, const SplitPlan& plan, int64_t tile);
// Nothing may share `whole`.
void PutTile(Tensor& whole, const SplitPlan& plan, int64_t tile, const Tensor& piece);

// Where the tiles of a sharding lie.
class Tiling {
 public:
  Tiling(const Dims& whole_dims, const Sharding& sharding);

  const SplitPlan& plan() const { return plan_; }
  // The device that has a tile. Of several, the one that is the same copy as `peer` is of its own.
  int64_t HolderOf(int64_t tile, int64_t peer = -1) const;
  int64_t TileOf(int64_t device) const { return PlaceOf(device) / copies_; }

 private:
  int64_t PlaceOf(int64_t device) const;

  SplitPlan plan_;
  std::vector<int64_t> devices_;  // By tile, and then by copy. Empty if all have the whole.
  int64_t copies_ = 1;
};

// The sharding of each array of an instruction; null where it has none.
std::vector<const Sharding*> ShardingsOfArrays(const Instruction& inst);

}  // namespace hlotool
