#include "passes/stats/collective_list.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "ir/participants.h"
#include "ir/python_source.h"
#include "ir/trip_count.h"
#include "passes/stats/collectives.h"
#include "passes/stats/mesh.h"

namespace hlotool {
namespace {

struct LoopPlace {
  std::string_view part;
  bool is_counted = true;
};

// By computation.
std::vector<LoopPlace> LoopPlaces(const Module& module) {
  std::vector<LoopPlace> places(module.computations().size());
  for (const Computation& computation : std::views::reverse(module.computations())) {
    for (const InstId id : computation.instructions) {
      const Instruction& inst = module[id];
      inst.ForEachCallee([&](CompId callee) {
        LoopPlace place = places[Index(inst.parent)];
        if (inst.opcode == Opcode::kWhile) {
          place = {callee == inst.Get(attr::kBody) ? "body" : "condition",
                   place.is_counted && TripCount(module, inst).has_value()};
        }
        if (!place.part.empty()) places[Index(callee)] = place;
      });
    }
  }
  return places;
}

}  // namespace

std::vector<ListedCollective> ListCollectives(const CostModel& model) {
  constexpr int64_t kMostDevices = 1 << 16;
  const Module& module = model.module();
  const std::vector<LoopPlace> places = LoopPlaces(module);
  const DeviceMesh mesh = FindMesh(module);
  DeviceCounts counts = CountDevices(module);
  if (counts.replicas == 1) counts.partitions = std::max(counts.partitions, mesh.size());
  PythonSources sources(module);
  std::map<std::string, std::pair<std::shared_ptr<const std::vector<Dims>>, std::string>> by_groups;
  std::vector<ListedCollective> list;
  for (const Collective& one :
       FindCollectives(module, model.Runs(CostModel::Branches::kAll), model.sizes())) {
    const Instruction& inst = *one.inst;
    const bool are_pairs = inst.Has(attr::kSourceTargetPairs);
    TextBuffer key;
    AppendValue(key << static_cast<int>(GroupModeOf(inst)),
                *inst.Find(are_pairs ? Attr::kSourceTargetPairs : Attr::kReplicaGroups));
    const auto [entry, is_new] = by_groups.try_emplace(std::string(key.view()));
    auto& [members, axes] = entry->second;
    if (is_new && counts.partitions <= kMostDevices / counts.replicas) {
      members = std::make_shared<const std::vector<Dims>>(ParticipantsOf(inst, counts));
      axes = AxesInWords(mesh, *members, are_pairs);
    }
    const LoopPlace place = places[Index(inst.parent)];
    list.push_back({module.IdOf(inst), std::string(module.NameAsWritten(inst)),
                    std::string(module[inst.parent].name), one.kind,
                    ToString(CollectiveResult(inst)), one.bytes / one.count, one.count,
                    place.is_counted, place.part, FileAndLine(sources.OfOrOfCaller(inst)),
                    GroupsInWords(inst), axes, members});
  }
  std::ranges::stable_sort(list, std::greater(),
                           [](const ListedCollective& one) { return one.bytes * one.count; });
  return list;
}

}  // namespace hlotool
