#include "ir/participants.h"

#include <algorithm>

#include "ir/devices.h"
#include "ir/op_roles.h"

namespace hlotool {
namespace {

std::vector<Dims> ListedIds(const Instruction& collective) {
  return collective.Has(attr::kSourceTargetPairs) ? collective.Get(attr::kSourceTargetPairs)
                                                  : collective.Get(attr::kReplicaGroups).Expand();
}

int64_t IdsNamed(const Instruction& collective) {
  if (const auto grid = collective.Get(attr::kReplicaGroups).AsGrid()) return grid->size();
  int64_t count = 1;
  for (const Dims& ids : ListedIds(collective)) {
    for (const int64_t id : ids) count = std::max(count, std::min(id, kMaxListedDevices) + 1);
  }
  return count;
}

}  // namespace

GroupMode GroupModeOf(const Instruction& collective) {
  if (!collective.Has(attr::kChannelId)) return GroupMode::kCrossReplica;
  if (collective.Get(attr::kUseGlobalDeviceIds)) return GroupMode::kFlattenedId;
  const bool could_be_global =
      SlotOf(collective.opcode, attr::kUseGlobalDeviceIds).presence != Presence::kIgnored;
  return could_be_global ? GroupMode::kCrossReplicaAndPartition : GroupMode::kCrossPartition;
}

DeviceCounts DeclaredDevices(const Module& module) {
  return {std::max<int64_t>(module.header.replica_count, 1),
          std::max<int64_t>(module.header.num_partitions, 1)};
}

DeviceCounts CountDevices(const Module& module) {
  DeviceCounts counts = DeclaredDevices(module);
  int64_t devices = 1;
  for (const Instruction& inst : module.instructions()) {
    if (!IsCollective(inst)) continue;
    const GroupMode mode = GroupModeOf(inst);
    int64_t& count = mode == GroupMode::kFlattenedId      ? devices
                     : mode == GroupMode::kCrossPartition ? counts.partitions
                                                          : counts.replicas;
    count = std::max(count, IdsNamed(inst));
  }
  if (devices / counts.replicas > counts.partitions) counts.partitions = devices / counts.replicas;
  return counts;
}

std::vector<Dims> ParticipantsOf(const Instruction& collective, DeviceCounts counts) {
  const GroupMode mode = GroupModeOf(collective);
  const bool by_partition = mode == GroupMode::kCrossPartition;
  std::vector<Dims> listed = ListedIds(collective);
  if (listed.empty() && !collective.Has(attr::kSourceTargetPairs)) {
    listed = {Iota(mode == GroupMode::kFlattenedId ? counts.total()
                   : by_partition                  ? counts.partitions
                                                   : counts.replicas)};
  }
  if (mode == GroupMode::kFlattenedId) return listed;
  std::vector<Dims> groups;
  for (const Dims& ids : listed) {
    if (mode == GroupMode::kCrossReplicaAndPartition) {
      Dims& group = groups.emplace_back();
      for (const int64_t replica : ids) {
        for (const int64_t partition : Iota(counts.partitions))
          group.push_back(replica * counts.partitions + partition);
      }
      continue;
    }
    // The same ids meet once for each value of the coordinate that they do not stand for.
    for (const int64_t other : Iota(by_partition ? counts.replicas : counts.partitions)) {
      Dims& group = groups.emplace_back();
      for (const int64_t id : ids)
        group.push_back(by_partition ? other * counts.partitions + id
                                     : id * counts.partitions + other);
    }
  }
  return groups;
}

}  // namespace hlotool
