// Which devices meet in a collective. A device's number is replica * partitions + partition.
#pragma once

#include <vector>

#include "ir/module.h"

namespace hlotool {

struct DeviceCounts {
  int64_t replicas = 1;
  int64_t partitions = 1;

  int64_t total() const { return replicas * partitions; }
};

// What the module's header says, but at least one of each.
DeviceCounts DeclaredDevices(const Module& module);

// What the ids in its groups or pairs stand for.
GroupMode GroupModeOf(const Instruction& collective);

// As the header says. Where that says 1, as many as the collectives name.
DeviceCounts CountDevices(const Module& module);

// Its groups, or its pairs of source and target, as device numbers.
std::vector<Dims> ParticipantsOf(const Instruction& collective, DeviceCounts counts);

}  // namespace hlotool
