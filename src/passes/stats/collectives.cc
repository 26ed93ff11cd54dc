#include "passes/stats/collectives.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/format.h"
#include "ir/partitioning.h"
#include "ir/sharding.h"
#include "ir/shardy.h"

namespace hlotool {
namespace {

using enum Opcode;

// Empty unless the op is, or starts, a collective.
std::string_view KindOf(Opcode opcode) {
  static const auto kKinds = [] {
    std::array<std::string_view, kOpcodeCount> kinds;
    for (size_t i = 0; i < kinds.size(); ++i) {
      std::string_view name = ToString(static_cast<Opcode>(i));
      if (name.ends_with("-start")) name.remove_suffix(std::string_view("-start").size());
      if (std::ranges::count(kCollectiveKinds, name) > 0) kinds[i] = name;
    }
    return kinds;
  }();
  return kKinds[static_cast<size_t>(opcode)];
}

// How a collective arranges its devices.
struct Grouping {
  enum class Form : uint8_t { kPairs, kAllDevices, kEven, kUneven, kMesh };

  Form form = Form::kAllDevices;
  int64_t count = 0;
  int64_t size = 0;  // Of the largest group.

  auto operator<=>(const Grouping&) const = default;
};

Grouping GroupingOf(const Instruction& inst) {
  using enum Grouping::Form;
  if (inst.Has(attr::kSourceTargetPairs))
    return {kPairs, std::ssize(inst.Get(attr::kSourceTargetPairs))};
  const ReplicaGroups& groups = inst.Get(attr::kReplicaGroups);
  if (groups.form == ReplicaGroups::Form::kListed) {
    if (groups.listed.empty()) return {kAllDevices};
    const auto [least, most] = std::ranges::minmax_element(groups.listed, {}, &Dims::size);
    return {least->size() == most->size() ? kEven : kUneven, std::ssize(groups.listed),
            std::ssize(*most)};
  }
  const std::optional<DeviceGrid> grid = groups.AsGrid();
  if (!grid || grid->dims.size() != 2) return {kMesh};
  return {kEven, grid->dims[0], grid->dims[1]};
}

std::string Describe(const Grouping& grouping) {
  using enum Grouping::Form;
  const auto [form, count, size] = grouping;
  if (form == kPairs) return Counted(count, "pair");
  if (form == kAllDevices) return "all devices";
  if (form == kMesh) return "groups of a mesh";
  return Format("{} of {}{}", Counted(count, "group"), form == kUneven ? "up to " : "", size);
}

bool Cuts(const Sharding& sharding) {
  return std::ranges::any_of(sharding.TileCounts(), [](int64_t count) { return count > 1; }) ||
         std::ranges::any_of(sharding.elements, [](const Sharding* part) { return Cuts(*part); });
}

}  // namespace

const Shape& CollectiveResult(const Instruction& inst) {
  const bool lists_operands =
      inst.opcode == kAllGatherStart || inst.opcode == kCollectivePermuteStart;
  return lists_operands && inst.shape->elements.size() > 1 ? inst.shape->element(1) : *inst.shape;
}

int64_t GroupSize(const Instruction& inst) { return GroupingOf(inst).size; }

std::string GroupsInWords(const Instruction& inst) { return Describe(GroupingOf(inst)); }

std::vector<Collective> FindCollectives(const Module& module, std::span<const double> runs,
                                        const Sizes& sizes) {
  std::vector<Collective> found;
  std::set<std::tuple<std::string_view, int64_t, std::string_view>> chains;
  for (const Computation& computation : module.computations()) {
    const double times = runs[Index(module.IdOf(computation))];
    if (times == 0) continue;
    for (const InstId id : computation.instructions) {
      const Instruction& inst = module[id];
      const std::string_view kind = KindOf(inst.opcode);
      if (kind.empty()) continue;
      // TPUs repeat an overlapped collective in each fusion of its chain.
      const std::string_view chain = inst.FindFrontendAttribute("chain_id").value_or("");
      if (computation.is_fused && !chain.empty() &&
          !chains.emplace(kind, inst.Get(attr::kChannelId), chain).second) {
        continue;
      }
      found.push_back({&inst, kind, times, Times(times, sizes(CollectiveResult(inst)).data)});
    }
  }
  return found;
}

std::vector<CollectiveCost> CollectivesOf(const Module& module, std::span<const double> runs,
                                          const Sizes& sizes) {
  std::map<std::string_view, std::pair<CollectiveCost, std::set<Grouping>>> by_kind;
  for (const Collective& collective : FindCollectives(module, runs, sizes)) {
    auto& [cost, groupings] = by_kind[collective.kind];
    cost.count += collective.count;
    cost.bytes += collective.bytes;
    ++cost.instructions;
    groupings.insert(GroupingOf(*collective.inst));
  }
  std::vector<CollectiveCost> all;
  for (auto& [kind, found] : by_kind) {
    auto& [cost, groupings] = found;
    cost.kind = kind;
    for (const Grouping& grouping : groupings) cost.groups.push_back(Describe(grouping));
    std::ranges::sort(cost.groups);
    all.push_back(std::move(cost));
  }
  return all;
}

bool AwaitsPartitioning(const Module& module) {
  if (module.header.is_scheduled || IsPartitioned(module)) return false;
  return std::ranges::any_of(module.instructions(), [](const Instruction& inst) {
    if (inst.attributes.empty()) return false;
    if (inst.Has(attr::kSharding) && Cuts(inst.Get(attr::kSharding))) return true;
    const std::optional<std::string_view> text =
        inst.FindFrontendAttribute(kShardyShardingAttribute);
    if (!text) return false;
    if (const auto one = ParseShardySharding(*text)) return one->NamesAnAxis();
    return std::ranges::any_of(ParseShardyShardings(*text).value_or(ShardyShardings()),
                               &ShardySharding::NamesAnAxis);
  });
}

}  // namespace hlotool
