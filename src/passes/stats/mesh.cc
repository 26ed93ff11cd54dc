#include "passes/stats/mesh.h"

#include <algorithm>
#include <tuple>

#include "base/checked.h"
#include "base/format.h"
#include "ir/sharding.h"
#include "ir/shardy.h"

namespace hlotool {

int64_t DeviceMesh::size() const {
  return AllPositive(sizes) ? CheckedProduct(sizes).value_or(0) : 0;
}

DeviceMesh FindMesh(const Module& module) {
  DeviceMesh mesh;
  const auto consider = [&](DeviceMesh other) {
    const auto merit = [](const DeviceMesh& one) {
      return std::tuple(!one.names.empty(), one.size(), one.sizes.size());
    };
    if (other.size() > 1 && other.size() <= kMaxListedDevices && merit(other) > merit(mesh))
      mesh = std::move(other);
  };
  const auto consider_named = [&](const Mesh& named) {
    if (named.single_device || !named.devices.IsWellFormed() ||
        named.devices.size() > kMaxListedDevices)
      return;
    // XLA makes up names such as these when it has lost the user's.
    const bool is_made_up = !named.axis_names.empty() && named.axis_names[0] == "axis_0";
    if (!is_made_up)
      consider({named.devices.dims,
                {named.axis_names.begin(), named.axis_names.end()},
                named.devices.Expand()});
  };
  for (const FrontendAttribute& attribute : module.header.frontend_attributes) {
    if (attribute.name != kShardyMeshesAttribute) continue;
    for (const auto& [symbol, stated] :
         ParseShardyMeshes(attribute.value).value_or(ShardyMeshes())) {
      DeviceMesh one = {.devices = stated.device_ids};
      for (const ShardyMesh::Axis& axis : stated.axes) {
        one.sizes.push_back(axis.size);
        one.names.push_back(axis.name);
      }
      if (one.devices.empty() || std::ssize(one.devices) == one.size()) consider(one);
    }
  }
  for (const Instruction& inst : module.instructions()) {
    if (inst.attributes.empty()) continue;
    const Sharding& sharding = inst.Get(attr::kSharding);
    if (sharding.named != nullptr) consider_named(sharding.named->mesh);
    if (const ReplicaGroups& groups = inst.Get(attr::kReplicaGroups);
        groups.form == ReplicaGroups::Form::kMesh)
      consider_named(groups.mesh);
    if (sharding.kind != Sharding::Kind::kTiled || !sharding.tiles.is_iota()) continue;
    Dims sizes =
        sharding.tiles.iota_dims.size() > 1 ? sharding.tiles.iota_dims : sharding.tiles.dims;
    sizes.erase(std::remove(sizes.begin(), sizes.end(), 1), sizes.end());
    consider({sizes});
  }
  return mesh;
}

std::string AxesInWords(const DeviceMesh& mesh, const std::vector<Dims>& groups, bool are_pairs) {
  const Dims places =
      mesh.devices.empty() ? Iota(mesh.size()) : Dims(mesh.devices.begin(), mesh.devices.end());
  if (mesh.size() <= 1 || groups.empty() || !IsPermutation(places)) return "";
  const Dims place_of = Inverse(places);
  std::vector<bool> varies(mesh.sizes.size());
  for (const Dims& group : groups) {
    for (const int64_t device : group) {
      if (device < 0 || device >= mesh.size()) return "";
      int64_t own = place_of[device];
      int64_t first = place_of[group[0]];
      for (size_t axis = varies.size(); axis-- > 0;
           own /= mesh.sizes[axis], first /= mesh.sizes[axis])
        varies[axis] = varies[axis] || own % mesh.sizes[axis] != first % mesh.sizes[axis];
    }
  }
  std::string axes;
  int64_t members = 1;
  for (size_t axis = 0; axis < varies.size(); ++axis) {
    if (!varies[axis]) continue;
    members *= mesh.sizes[axis];
    axes += (axes.empty() ? "" : " and ") +
            (mesh.names.empty() ? Format("axis {}", axis) : Format("`{}`", mesh.names[axis]));
  }
  if (axes.empty()) return "";
  return Format("{} {}{}",
                are_pairs ? "along" : (std::ssize(groups[0]) == members ? "over" : "over part of"),
                axes, mesh.names.empty() ? Format(" of a {} mesh", Join(mesh.sizes, "x")) : "");
}

}  // namespace hlotool
