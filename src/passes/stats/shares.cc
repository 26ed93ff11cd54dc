#include "passes/stats/shares.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "ir/op_roles.h"
#include "ir/python_source.h"
#include "passes/stats/collectives.h"
#include "passes/stats/peak_memory.h"

namespace hlotool {
namespace {

// The op name without its last part, which names the primitive.
std::string ScopeOf(const Instruction& inst) {
  const std::string_view name = inst.metadata != nullptr ? inst.metadata->op_name : "";
  const size_t slash = name.substr(0, name.find_first_of("[;")).rfind('/');
  return slash == name.npos ? "" : std::string(name.substr(0, slash));
}

// Cut at the slashes outside parentheses.
std::vector<std::string_view> PathOf(std::string_view op_name) {
  op_name = op_name.substr(0, op_name.find_first_of("[;"));
  std::vector<std::string_view> path;
  int depth = 0;
  for (size_t start = 0, i = 0; i <= op_name.size(); ++i) {
    if (i < op_name.size()) depth += op_name[i] == '(' ? 1 : (op_name[i] == ')' ? -1 : 0);
    if (i < op_name.size() && (op_name[i] != '/' || depth > 0)) continue;
    if (i > start) path.push_back(op_name.substr(start, i - start));
    start = i + 1;
  }
  return path;
}

// Calls `visit(inst, times, bound)` for each instruction that runs.
template <class Visit>
void ForEachRunning(const CostModel& model, std::span<const double> runs, const Device* device,
                    Visit visit) {
  const std::optional<TimeModel> times =
      device != nullptr ? std::optional(TimeModel(model, *device)) : std::nullopt;
  for (const Instruction& inst : model.module().instructions()) {
    if (const double count = runs[Index(inst.parent)]; count > 0)
      visit(inst, count, times ? times->Of(inst) : TimeBound());
  }
}

}  // namespace

absl::InlinedVector<const Shape*, 2> NewArraysOf(const Module& module, const Instruction& inst) {
  using enum Opcode;
  absl::InlinedVector<const Shape*, 2> arrays;
  constexpr Opcode kPassOn[] = {kAddDependency,
                                kAllGatherStart,
                                kAllReduceStart,
                                kAsyncDone,
                                kAsyncStart,
                                kAsyncUpdate,
                                kBitcast,
                                kCall,
                                kCollectivePermuteStart,
                                kConditional,
                                kCopyStart,
                                kDomain,
                                kGetTupleElement,
                                kOptBarrier,
                                kTuple,
                                kWhile};
  if (module[inst.parent].is_fused || (inst.opcode == kParameter && inst.parent != module.entry) ||
      std::ranges::find(kPassOn, inst.opcode) != std::end(kPassOn) || IsShardingMarker(inst)) {
    return arrays;
  }
  if (inst.shape->is_array()) arrays.push_back(inst.shape);
  for (const Shape* element : inst.shape->elements) {
    if (element->is_array()) arrays.push_back(element);
  }
  return arrays;
}

std::vector<Share> SharesOf(const CostModel& model, Breakdown by, const Device* device) {
  const Module& module = model.module();
  const std::vector<double> runs = model.Runs(CostModel::Branches::kCostliest);
  PythonSources sources(module);
  std::map<std::string, Share> by_name;
  absl::flat_hash_map<std::pair<const Metadata*, CompId>, Share*> known;
  const auto share_of = [&](const Instruction& inst) -> Share& {
    Share*& share = known[{inst.metadata, inst.parent}];
    if (share != nullptr) return *share;
    const PythonSource source = sources.OfOrOfCaller(inst);
    share = &by_name[by == Breakdown::kSource ? FileAndLine(source) : ScopeOf(inst)];
    share->line = source.line;
    share->op_name_hashes.insert(std::hash<std::string_view>()(source.op_name));
    return *share;
  };
  ForEachRunning(
      model, runs, device, [&](const Instruction& inst, double times, const TimeBound& bound) {
        Share& share = share_of(inst);
        ++share.instructions;
        share.work.Add(model.OwnWork(module.IdOf(inst)), times);
        share.time.Add(bound, times);
        for (const Shape* shape : NewArraysOf(module, inst))
          share.largest_array = std::max(share.largest_array, model.sizes()(*shape).storage);
      });
  for (const Collective& collective : FindCollectives(module, runs, model.sizes()))
    share_of(*collective.inst).collective_bytes += collective.bytes;
  for (const Allocation& one :
       LiveAtPeak(module, MemoryTimelines(module, runs, model.sizes()), module.entry).allocations)
    share_of(module[one.maker]).bytes_at_peak += one.bytes;
  std::vector<Share> shares;
  for (auto& [name, share] : by_name) {
    share.name = name;
    shares.push_back(std::move(share));
  }
  std::ranges::stable_sort(shares, std::greater(), [](const Share& one) {
    return std::pair(one.work.flops, one.work.bytes);
  });
  return shares;
}

std::vector<ScopeNode> ScopeTreeOf(const CostModel& model, const Device* device) {
  constexpr size_t kDeepest = 64;
  const Module& module = model.module();
  std::vector<ScopeNode> nodes = {
      {std::string(module.header.name), 0, 0, 0, 0, module[module.entry].root}};
  std::map<std::pair<size_t, std::string_view>, size_t> children;
  std::set<std::string> shapes;  // What has no scope goes by its op and shape.
  PythonSources sources(module);
  const std::vector<double> runs = model.Runs(CostModel::Branches::kCostliest);
  ForEachRunning(
      model, runs, device, [&](const Instruction& inst, double times, const TimeBound& bound) {
        const Work& work = model.OwnWork(module.IdOf(inst));
        if (work.flops == 0 && work.bytes == 0 && bound.seconds() == 0) return;
        std::vector<std::string_view> path =
            PathOf(inst.metadata != nullptr ? inst.metadata->op_name : "");
        // In a shared callee, JAX leaves the scope to the call.
        if (path.size() <= 1) path = PathOf(sources.OfOrOfCaller(inst).op_name);
        if (path.empty())
          path = {ToString(inst.opcode), *shapes.insert(ToString(*inst.shape)).first};
        size_t node = 0;
        for (const std::string_view name : std::span(path).first(std::min(path.size(), kDeepest))) {
          const auto [child, is_new] = children.try_emplace({node, name}, nodes.size());
          if (is_new) nodes.push_back({std::string(name), node, 0, 0, 0, module.IdOf(inst)});
          node = child->second;
        }
        nodes[node].flops += Times(times, work.flops);
        nodes[node].bytes += Times(times, work.bytes);
        nodes[node].seconds += Times(times, bound.seconds());
      });
  for (size_t i = nodes.size(); i-- > 1;) {
    for (const auto amount : {&ScopeNode::flops, &ScopeNode::bytes, &ScopeNode::seconds})
      nodes[nodes[i].parent].*amount += nodes[i].*amount;
  }
  return nodes;
}

}  // namespace hlotool
