#include "ir/rules/replica_groups.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/checked.h"
#include "ir/devices.h"
#include "ir/participants.h"

namespace hlotool {
namespace {

using Form = ReplicaGroups::Form;

const ReplicaGroups& GroupsOf(const OpChecker& op) { return op.Get(attr::kReplicaGroups); }

bool IsImplicit(const ReplicaGroups& groups) {
  return groups.form == Form::kListed && groups.listed.empty();
}

int64_t IdCount(const ReplicaGroups& groups) {
  if (groups.form == Form::kIota) return groups.iota.size();
  if (groups.form == Form::kMesh) return groups.mesh.single_device ? 1 : groups.mesh.devices.size();
  int64_t count = 0;
  for (const Dims& group : groups.listed) count += std::ssize(group);
  return count;
}

int64_t FirstGroupSize(const ReplicaGroups& groups) {
  if (groups.form == Form::kListed) return std::ssize(groups.listed[0]);
  if (groups.form == Form::kIota) return groups.iota.dims[1];
  return SizeOfAxes(groups.mesh, groups.mesh_axes);
}

bool ExpectSoundGrid(OpChecker& op, const DeviceGrid& grid) {
  if (grid.IsWellFormed()) return true;
  const Span where = op.span(attr::kReplicaGroups);
  const int64_t given =
      grid.is_iota() ? CheckedProduct(grid.iota_dims).value_or(0) : std::ssize(grid.listed);
  if (grid.size() > 0 && given > 0 && given != grid.size()) {
    op.Error("replica-group-list"_code, where, "[{}] has places for {}, but the list gives {}",
             Join(grid.dims), Counted(grid.size(), "device"), given);
  } else if (grid.iota_permutation.size() != grid.iota_dims.size() ||
             !IsPermutation(grid.iota_permutation)) {
    op.Error("replica-group-list"_code, where, "T({}) is not an order of the {} of [{}]",
             Join(grid.iota_permutation), Counted(grid.iota_dims.size(), "dimension"),
             Join(grid.iota_dims));
  } else {
    op.Error("replica-group-list"_code, where,
             "the sizes in {} must be positive, with a product that fits in 64 bits", grid);
  }
  return false;
}

bool ExpectSoundMesh(OpChecker& op, const ReplicaGroups& groups) {
  if (groups.mesh.single_device) return true;
  if (!ExpectSoundGrid(op, groups.mesh.devices)) return false;
  // The order of the devices has no bearing on the axes, and the plain one is never listed.
  const DeviceGrid& devices = groups.mesh.devices;
  const ReplicaGroups plain = {.form = Form::kMesh,
                               .mesh = {.devices = {devices.dims, {devices.size()}, {0}}},
                               .mesh_axes = groups.mesh_axes};
  const std::optional<DeviceGrid> grid = plain.AsGrid();
  if (grid && grid->dims[1] > 1) return true;
  op.Error("replica-group-list"_code, op.span(attr::kReplicaGroups), "{}",
           grid ? "groups on a mesh must have more than one member"
                : "the axes of the groups overlap, or do not divide those of the mesh");
  return false;
}

bool ExpectSoundCompactList(OpChecker& op) {
  const ReplicaGroups& groups = GroupsOf(op);
  if (groups.form == Form::kListed) return true;
  if (groups.form == Form::kMesh) return ExpectSoundMesh(op, groups);
  if (groups.iota.dims.size() == 2) return ExpectSoundGrid(op, groups.iota);
  op.Error("replica-group-list"_code, op.span(attr::kReplicaGroups),
           "compact groups start with [groups,members], not [{}]", Join(groups.iota.dims));
  return false;
}

// Why the groups do not hold each of 0, 1, 2... once; empty if they do.
std::string FindWrongId(const ReplicaGroups& groups, std::string_view noun) {
  std::vector<int64_t> ids = groups.mesh.devices.listed;
  if (groups.mesh.single_device) ids.push_back(*groups.mesh.single_device);
  for (const Dims& group : groups.listed) {
    if (group.empty()) return "a replica group is empty";
    ids.insert(ids.end(), group.begin(), group.end());
  }
  std::vector<bool> seen(ids.size());
  std::optional<int64_t> wrong;
  for (const int64_t id : ids) {
    if (id >= 0 && id < std::ssize(ids) && !seen[id]) {
      seen[id] = true;
    } else if (!wrong) {
      wrong = id;
    }
  }
  if (!wrong) return "";
  const int64_t missing = std::find(seen.begin(), seen.end(), false) - seen.begin();
  if (*wrong >= 0 && *wrong < std::ssize(ids)) {
    return Format("the groups name {} {} twice, and leave out {}", noun, *wrong, missing);
  }
  return Format("the groups name {} {} and leave out {}, but must hold each of 0 to {}", noun,
                *wrong, missing, ids.size() - 1);
}

bool ExpectEachIdOnce(OpChecker& op) {
  const std::string problem = FindWrongId(GroupsOf(op), IdSpaceOf(op).noun);
  if (problem.empty()) return true;
  op.Error("replica-group-ids"_code, op.span(attr::kReplicaGroups), "{}", problem);
  return false;
}

bool ExpectAllIds(OpChecker& op) {
  const IdSpace space = IdSpaceOf(op);
  const int64_t count = IdCount(GroupsOf(op));
  if (space.count == 1 || count == space.count) return true;
  Diagnostic& error = op.Error("replica-group-count"_code, op.span(attr::kReplicaGroups),
                               "the groups hold {}, but the module has {}",
                               Counted(count, space.noun), space.count);
  error.Note(
      "with {}`channel_id`{}, the ids count up to {}", op.Has(attr::kChannelId) ? "a " : "no ",
      op.Get(attr::kUseGlobalDeviceIds) ? " and `use_global_device_ids`" : "", space.setting);
  return false;
}

bool ExpectEqualSizes(OpChecker& op) {
  const std::vector<Dims>& groups = GroupsOf(op).listed;
  for (size_t i = 1; i < groups.size(); ++i) {
    if (groups[i].size() == groups[0].size()) continue;
    op.Error("replica-group-sizes"_code, op.span(attr::kReplicaGroups),
             "`{}` needs groups of one size, but group 0 has {} and group {} has {}", op.name(),
             Counted(groups[0].size(), "member"), i, groups[i].size());
    return false;
  }
  return true;
}

bool ExpectGlobalIdsUsable(OpChecker& op) {
  if (!op.Get(attr::kUseGlobalDeviceIds)) return true;
  const bool has_channel = op.Has(attr::kChannelId);
  if (has_channel && !IsImplicit(GroupsOf(op))) return true;
  op.Error("global-device-ids"_code, op.span(attr::kUseGlobalDeviceIds),
           "`use_global_device_ids` needs {}",
           has_channel ? "`replica_groups` that list the devices" : "a `channel_id`");
  return false;
}

}  // namespace

IdSpace IdSpaceOf(const OpChecker& op) {
  const ModuleHeader& header = op.module().header;
  const int64_t replicas = header.knows_device_counts ? header.replica_count : 1;
  const int64_t partitions = header.knows_device_counts ? header.num_partitions : 1;
  const GroupMode scope = GroupModeOf(op.inst());
  if (scope == GroupMode::kCrossPartition) return {"partition", "`num_partitions`", partitions};
  if (scope != GroupMode::kFlattenedId) return {"replica", "`replica_count`", replicas};
  return {"device", "`replica_count` times `num_partitions`",
          CheckedMultiply(replicas, partitions).value_or(INT64_MAX)};
}

bool ExpectReplicaGroups(OpChecker& op, GroupSizes sizes) {
  if (!ExpectGlobalIdsUsable(op)) return false;
  if (IsImplicit(GroupsOf(op))) return true;
  return ExpectSoundCompactList(op) && ExpectEachIdOnce(op) && ExpectAllIds(op) &&
         (sizes == GroupSizes::kAny || ExpectEqualSizes(op));
}

bool WarnOfReplicaGroups(OpChecker& op) {
  if (!ExpectSoundCompactList(op)) return false;
  // Devices may stay out of such an op, so only a repeat is plainly wrong.
  std::vector<int64_t> ids;
  for (const Dims& group : GroupsOf(op).listed) ids.insert(ids.end(), group.begin(), group.end());
  std::ranges::sort(ids);
  if (const auto repeat = std::ranges::adjacent_find(ids); repeat != ids.end()) {
    op.Warning("replica-group-ids"_code, op.span(attr::kReplicaGroups),
               "the groups name {} {} twice", IdSpaceOf(op).noun, *repeat);
  }
  return true;
}

std::optional<int64_t> DevicesPerGroup(const OpChecker& op) {
  const ModuleHeader& header = op.module().header;
  const bool implicit = IsImplicit(GroupsOf(op));
  const bool spans_partitions = GroupModeOf(op.inst()) == GroupMode::kCrossReplicaAndPartition;
  if (!header.knows_device_counts && (implicit || spans_partitions)) return std::nullopt;
  const int64_t members = implicit ? IdSpaceOf(op).count : FirstGroupSize(GroupsOf(op));
  if (!spans_partitions) return members;
  return CheckedMultiply(members, header.num_partitions).value_or(INT64_MAX);
}

Diagnostic& LabelGroups(const OpChecker& op, Diagnostic& diagnostic) {
  const IdSpace space = IdSpaceOf(op);
  const Span where = op.span(attr::kReplicaGroups);
  if (IsImplicit(GroupsOf(op))) {
    diagnostic.Label(where, "one group of all {}s, and {} is {}", space.noun, space.setting,
                     space.count);
  } else {
    diagnostic.Label(where, "groups of {}", Counted(FirstGroupSize(GroupsOf(op)), space.noun));
  }
  const int64_t partitions = op.module().header.num_partitions;
  if (GroupModeOf(op.inst()) == GroupMode::kCrossReplicaAndPartition && partitions > 1) {
    diagnostic
        .Note("with a `channel_id`, each replica takes part with its {} partitions", partitions)
        .Help("if the ids are those of devices, add `use_global_device_ids=true`");
  }
  return diagnostic;
}

}  // namespace hlotool
