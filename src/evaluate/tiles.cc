#include "evaluate/tiles.h"

#include <algorithm>
#include <numeric>

#include "base/failure.h"
#include "evaluate/movement.h"
#include "ir/sharding.h"
#include "tensor/shard_devices.h"
#include "tensor/strided_copy.h"

namespace hlotool {
namespace {

int64_t OffsetOf(const Dims& origin, const Dims& strides) {
  return std::inner_product(origin.begin(), origin.end(), strides.begin(), int64_t{0});
}

}  // namespace

Tensor CutTile(const Tensor& whole, const SplitPlan& plan, int64_t tile) {
  if (plan.shard_dims() == whole.dims() && tile == 0) return whole;
  const ShardRegion region = plan.Region(tile);
  if (!region.has_data()) return Tensor::Zeros(whole.type(), plan.shard_dims());
  const Dims strides = RowMajorStrides(whole.dims());
  return Resized(Strided(whole, region.extent, OffsetOf(region.origin, strides), strides),
                 plan.shard_dims());
}

void PutTile(Tensor& whole, const SplitPlan& plan, int64_t tile, const Tensor& piece) {
  const ShardRegion region = plan.Region(tile);
  if (!region.has_data()) return;
  const Dims strides = RowMajorStrides(whole.dims());
  const int width = ByteWidth(whole.type());
  const StridedCopy copy(region.extent, width, RowMajorStrides(piece.dims()), strides);
  copy(piece.data(), whole.mutable_data() + OffsetOf(region.origin, strides) * width);
}

Tiling::Tiling(const Dims& whole_dims, const Sharding& sharding)
    : plan_(SplitPlan::FromSharding(whole_dims, sharding)),
      devices_(DevicesByShard(sharding)),
      copies_(std::max<int64_t>(std::ssize(devices_) / plan_.shard_count(), 1)) {}

int64_t Tiling::PlaceOf(int64_t device) const {
  if (plan_.shard_count() == 1 && devices_.size() <= 1) return 0;
  const auto found = std::ranges::find(devices_, device);
  if (found == devices_.end()) throw Failure("a sharding gives device {} no tile", device);
  return found - devices_.begin();
}

int64_t Tiling::HolderOf(int64_t tile, int64_t peer) const {
  if (devices_.empty()) return std::max<int64_t>(peer, 0);
  return devices_[tile * copies_ + (peer < 0 ? 0 : PlaceOf(peer) % copies_)];
}

std::vector<const Sharding*> ShardingsOfArrays(const Instruction& inst) {
  const Sharding* whole = inst.Has(attr::kSharding) ? &inst.Get(attr::kSharding) : nullptr;
  const std::vector<const Shape*> leaves = inst.shape->Leaves();
  const bool is_list = whole != nullptr && whole->kind == Sharding::Kind::kTuple;
  std::vector<const Sharding*> shardings;
  for (size_t i = 0; i < leaves.size(); ++i) {
    const Sharding* own =
        !is_list ? whole : (i < whole->elements.size() ? whole->elements[i] : nullptr);
    const bool says_where = own != nullptr && own->kind != Sharding::Kind::kUnknown &&
                            own->kind != Sharding::Kind::kManual &&
                            own->kind != Sharding::Kind::kUnreduced;
    if (leaves[i]->is_array()) shardings.push_back(says_where ? own : nullptr);
  }
  return shardings;
}

}  // namespace hlotool
