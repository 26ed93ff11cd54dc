#include "evaluate/devices.h"

#include <absl/container/node_hash_map.h>

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

#include "base/failure.h"
#include "evaluate/collectives.h"
#include "evaluate/manual_regions.h"

namespace hlotool {
namespace {

// Who must be there for an instruction to go on.
struct Meetings {
  std::vector<Dims> groups;
  Dims group_of;   // By device; -1 if it meets nobody.
  Dims source_of;  // By device, in a permutation; -1 if nobody sends to it.
};

// Pairs that share a device go on together.
void JoinPairs(Meetings& meetings) {
  Dims leader = Iota(meetings.group_of.size());
  const auto find = [&](int64_t device) {
    while (leader[device] != device) device = leader[device] = leader[leader[device]];
    return device;
  };
  for (const Dims& pair : meetings.groups) {
    meetings.source_of[pair[1]] = pair[0];
    leader[find(pair[0])] = find(pair[1]);
  }
  meetings.groups.assign(leader.size(), {});
  for (const int64_t device : Iota(leader.size())) meetings.groups[find(device)].push_back(device);
}

Meetings MeetingsAt(const Instruction& inst, DeviceCounts counts) {
  Meetings meetings = {.group_of = Dims(counts.total(), -1), .source_of = Dims(counts.total(), -1)};
  if (EdgeOf(inst) == RegionEdge::kExit) {
    meetings.groups.resize(counts.replicas);
    for (const int64_t device : Iota(counts.total()))
      meetings.groups[device / counts.partitions].push_back(device);
  } else {
    meetings.groups = ParticipantsOf(inst, counts);
  }
  for (const Dims& group : meetings.groups) {
    if (std::ranges::any_of(group, [&](int64_t id) { return id < 0 || id >= counts.total(); }))
      throw Failure("cannot run `{}`: it names more than {}", inst.name,
                    Counted(counts.total(), "device"));
  }
  if (inst.Has(attr::kSourceTargetPairs)) JoinPairs(meetings);
  for (int64_t i = 0; i < std::ssize(meetings.groups); ++i) {
    for (const int64_t device : meetings.groups[i]) meetings.group_of[device] = i;
  }
  return meetings;
}

class Simulation {
 public:
  Simulation(const Module& module, DeviceCounts counts, Watcher* watcher)
      : shared_(module), counts_(counts), is_watched_(watcher != nullptr) {
    for (const int64_t device : Iota(counts.total()))
      devices_.emplace_back(shared_, DeviceSeat{counts, device, watcher});
  }

  std::vector<Value> Run(std::vector<std::vector<Value>> parameters) {
    std::vector<Value> results(devices_.size());
    for (const int64_t device : Iota(devices_.size())) {
      devices_[device].Start(std::move(parameters[device]));
      ready_.push_back(device);
    }
    size_t finished = 0;
    for (; !ready_.empty(); ready_.pop_front()) {
      const int64_t device = ready_.front();
      if (std::optional<Value> result = devices_[device].Proceed()) {
        results[device] = *std::move(result);
        ++finished;
      } else {
        MeetIfAllAreThere(device);
      }
    }
    if (finished < devices_.size()) FailOnDeadlock();
    return results;
  }

 private:
  const Meetings& MeetingsOf(const Instruction& inst) {
    const auto known = meetings_.find(&inst);
    return known != meetings_.end() ? known->second : meetings_[&inst] = MeetingsAt(inst, counts_);
  }

  // Devices in different branches meet at different instructions that are alike.
  bool WaitsAt(int64_t device, const Instruction& inst, const Dims& group) {
    const Instruction* own = devices_[device].awaited();
    if (own == nullptr || own == &inst) return own != nullptr;
    if (own->opcode != inst.opcode || own->parent == inst.parent ||
        !Matches(*own->shape, *inst.shape) ||
        own->Get(attr::kChannelId) != inst.Get(attr::kChannelId) ||
        EdgeOf(inst) != RegionEdge::kNone)
      return false;
    const Meetings& meetings = MeetingsOf(*own);
    return meetings.group_of[device] >= 0 && meetings.groups[meetings.group_of[device]] == group;
  }

  void MeetIfAllAreThere(int64_t device) {
    const Instruction& inst = *devices_[device].awaited();
    const Meetings& meetings = MeetingsOf(inst);
    const bool is_alone = meetings.group_of[device] < 0;
    const Dims group = is_alone ? Dims{device} : meetings.groups[meetings.group_of[device]];
    // From the back, since that is where those are that have yet to come.
    if (!std::all_of(group.rbegin(), group.rend(),
                     [&](int64_t other) { return WaitsAt(other, inst, group); }))
      return;
    std::vector<std::span<const Value>> offers;
    std::vector<Value> all_offered;
    for (const int64_t member : group) {
      offers.push_back(devices_[member].offered());
      if (is_watched_)
        all_offered.insert(all_offered.end(), offers.back().begin(), offers.back().end());
    }
    std::vector<Value> results;
    if (EdgeOf(inst) == RegionEdge::kExit) {
      results = LeaveRegion(shared_.module, inst, offers);
    } else if (is_alone || inst.Has(attr::kSourceTargetPairs)) {
      for (const int64_t member : group) {
        const int64_t source = meetings.source_of[member];
        results.push_back(
            Delivered(inst, devices_[member].offered(),
                      source < 0 ? std::span<const Value>() : devices_[source].offered()));
      }
    } else {
      Interpreter reducer(shared_, {counts_, device});
      results = Exchange(shared_.module, inst, offers, reducer);
    }
    for (size_t i = 0; i < group.size(); ++i) {
      devices_[group[i]].Receive(std::move(results[i]), all_offered);
      ready_.push_back(group[i]);
    }
  }

  [[noreturn]] void FailOnDeadlock() const {
    constexpr size_t kMostNamed = 8;
    std::map<std::string, Dims> by_place;
    for (const int64_t device : Iota(devices_.size())) {
      const Instruction* inst = devices_[device].awaited();
      by_place[inst == nullptr
                   ? "at the end of the program"
                   : Format("at {} `{}`", inst->opcode, shared_.module.NameAsWritten(*inst))]
          .push_back(device);
    }
    std::string places;
    for (const auto& [place, ids] : by_place) {
      places += Format("\n{}: device{} {}{}", place, ids.size() > 1 ? "s" : "",
                       Join(std::span(ids).first(std::min(ids.size(), kMostNamed)), ", "),
                       ids.size() > kMostNamed ? ", ..." : "");
    }
    throw Failure("the devices wait for each other in vain{}", places);
  }

  Interpreter::Shared shared_;
  DeviceCounts counts_;
  bool is_watched_;
  std::deque<Interpreter> devices_;
  std::deque<int64_t> ready_;
  absl::node_hash_map<const Instruction*, Meetings> meetings_;
};

}  // namespace

std::vector<Value> RunDevices(const Module& module, DeviceCounts counts,
                              std::vector<std::vector<Value>> parameters, Watcher* watcher) {
  return Simulation(module, counts, watcher).Run(std::move(parameters));
}

}  // namespace hlotool
