#include "tensor/shard_devices.h"

#include <algorithm>

#include "base/checked.h"
#include "base/failure.h"
#include "tensor/tensor.h"

namespace hlotool {
namespace {

std::vector<int64_t> ListDevices(const DeviceGrid& grid) {
  if (!grid.IsWellFormed()) throw Failure("the sharding's devices do not fill its grid");
  std::vector<int64_t> devices = grid.Expand();
  std::vector<int64_t> sorted = devices;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw Failure("the sharding names device {} twice", *twice);
  }
  return devices;
}

// One digit of a shard's number, as a digit of a device's position in the mesh.
struct Digit {
  int64_t stride;
  int64_t size;
};

std::vector<Digit> DigitsOf(const NamedSharding& named) {
  const Dims& sizes = named.mesh.devices.dims;
  const Dims strides = RowMajorStrides(sizes);
  std::vector<Digit> digits;
  for (const NamedSharding::Dimension& dimension : named.dimensions) {
    for (const AxisRef& axis : dimension.axes) {
      const int64_t size = axis.Size(named.mesh);
      const int64_t major = CheckedMultiply(axis.part_offset, size).value_or(0);
      if (major <= 0 || sizes[axis.axis] % major != 0) {
        throw Failure("the sharding uses a part that does not divide its mesh axis");
      }
      digits.push_back({strides[axis.axis] * (sizes[axis.axis] / major), size});
    }
  }
  return digits;
}

std::vector<int64_t> MeshDevicesByShard(const Sharding& sharding) {
  const Mesh& mesh = sharding.named->mesh;
  if (mesh.single_device) return {*mesh.single_device};
  if (mesh.devices.dims.empty()) return {};
  const std::vector<int64_t> devices = ListDevices(mesh.devices);
  const std::vector<Digit> digits = DigitsOf(*sharding.named);
  const int64_t shards = CheckedProduct(sharding.TileCounts()).value_or(INT64_MAX);
  const int64_t copies = std::ssize(devices) / shards;
  std::vector<int64_t> by_shard(devices.size());
  std::vector<int64_t> filled(copies == 0 ? 0 : shards);
  for (int64_t position = 0; position < std::ssize(devices); ++position) {
    int64_t shard = 0;
    for (const Digit& digit : digits) {
      shard = shard * digit.size + position / digit.stride % digit.size;
    }
    if (copies == 0 || filled[shard] == copies)
      throw Failure("the sharding uses a mesh axis twice");
    by_shard[shard * copies + filled[shard]++] = devices[position];
  }
  return by_shard;
}

}  // namespace

std::vector<int64_t> DevicesByShard(const Sharding& sharding) {
  switch (sharding.kind) {
    case Sharding::Kind::kMaximal:
      return {sharding.device};
    case Sharding::Kind::kTiled:
      return ListDevices(sharding.tiles);  // The copies of a tile are its trailing dimensions.
    case Sharding::Kind::kNamed:
      return MeshDevicesByShard(sharding);
    default:
      return {};
  }
}

}  // namespace hlotool
