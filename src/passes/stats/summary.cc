#include "passes/stats/summary.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "base/format.h"
#include "ir/op_roles.h"
#include "ir/python_source.h"
#include "passes/stats/collectives.h"

namespace hlotool {
namespace {

using enum Opcode;

// `counts` is indexed by the enum.
template <class Enum>
std::vector<Tally> Ranked(const std::vector<int64_t>& counts) {
  std::vector<Tally> tallies;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) tallies.push_back({ToString(static_cast<Enum>(i)), counts[i]});
  }
  std::ranges::stable_sort(tallies, std::greater(), &Tally::count);
  return tallies;
}

void CountInstructions(const Module& module, Summary& summary) {
  std::vector<int64_t> opcodes(kOpcodeCount);
  std::vector<int64_t> types(static_cast<size_t>(ElementType::kBuffer) + 1);
  for (const Computation& computation : module.computations()) {
    ++summary.computations;
    for (const InstId id : computation.instructions) {
      ++summary.instructions;
      ++opcodes[static_cast<size_t>(module[id].opcode)];
      if (module.shape(id).is_array()) ++types[static_cast<size_t>(module.shape(id).type)];
    }
  }
  summary.opcodes = Ranked<Opcode>(opcodes);
  summary.element_types = Ranked<ElementType>(types);
}

std::vector<LargeArray> LargestArrays(const CostModel& model, const SummaryOptions& options) {
  struct Candidate {
    double storage;
    size_t order;
    InstId id;
    const Shape* shape;
  };
  const Module& module = model.module();
  const std::vector<double> runs = model.Runs(CostModel::Branches::kAll);
  std::vector<Candidate> all;
  for (const Computation& computation : module.computations()) {
    if (runs[Index(module.IdOf(computation))] == 0) continue;
    for (const InstId id : computation.instructions) {
      for (const Shape* shape : NewArraysOf(module, module[id]))
        all.push_back({model.sizes()(*shape).storage, all.size(), id, shape});
    }
  }
  const size_t rows = options.Rows(all.size());
  std::ranges::partial_sort(all, all.begin() + static_cast<ptrdiff_t>(rows), {},
                            [](const Candidate& c) { return std::pair(-c.storage, c.order); });
  PythonSources sources(module);
  std::vector<LargeArray> arrays;
  for (const Candidate& array : std::span(all).first(rows)) {
    const Instruction& inst = module[array.id];
    const Shape& shape = *array.shape;
    arrays.push_back({std::string(inst.name), std::string(module[inst.parent].name),
                      shape.layout.HasDetails() ? WithLayout(shape) : ToString(shape),
                      FileAndLine(sources.OfOrOfCaller(inst)), model.sizes()(shape)});
  }
  return arrays;
}

PeakSummary PeakOf(const CostModel& model) {
  const Module& module = model.module();
  const LiveSet live = LiveAtPeak(
      module, MemoryTimelines(module, model.Runs(CostModel::Branches::kAll), model.sizes()),
      module.entry);
  PythonSources sources(module);
  PeakSummary peak = {std::string(module.NameAsWritten(module[live.at])),
                      FileAndLine(sources.OfOrOfCaller(module[live.at]))};
  std::map<std::pair<bool, std::string>, LiveLine> by_line;
  for (const Allocation& one : live.allocations) {
    const Instruction& inst = module[one.maker];
    const bool is_argument = inst.opcode == kParameter;
    const std::string source = is_argument ? "" : FileAndLine(sources.OfOrOfCaller(inst));
    LiveLine& line =
        by_line.try_emplace({is_argument, source}, LiveLine{source, is_argument}).first->second;
    line.bytes += one.bytes;
    ++line.arrays;
    if (one.bytes <= line.largest_bytes) continue;
    line.largest_bytes = one.bytes;
    line.largest = module.NameAsWritten(inst);
    line.largest_shape = ToString(*inst.shape);
  }
  for (auto& [key, line] : by_line) peak.lines.push_back(std::move(line));
  std::ranges::stable_sort(peak.lines, std::greater(), &LiveLine::bytes);
  return peak;
}

void NameUnknowns(const Module& module, Summary& summary) {
  for (const InstId id : summary.cost.unknown_loops) {
    summary.unknown_loops.emplace_back(module[id].name);
  }
  std::set<std::string_view> names;
  for (const InstId id : summary.cost.unknown_ops) {
    const Instruction& inst = module[id];
    names.insert(inst.opcode == kCustomCall ? inst.Get(attr::kCustomCallTarget)
                                            : inst.opcode_name());
  }
  summary.unknown_ops = {names.begin(), names.end()};
}

}  // namespace

Summary Summarize(const Module& module, const SummaryOptions& options) {
  const bool is_by_part = options.by != Breakdown::kNone || options.device;
  const CostModel model(module,
                        is_by_part ? CostModel::Keep::kOwnWork : CostModel::Keep::kOnlyTotals);
  const Shape& result = *module.root(module.entry).shape;
  Summary summary = {.module = std::string(module.header.name),
                     .result = ToString(result),
                     .result_bytes = model.sizes()(result).data,
                     .cost = model.Totals(),
                     .arrays = LargestArrays(model, options)};
  for (const InstId id : module[module.entry].parameters) {
    summary.parameters.push_back(ToString(module.shape(id)));
    summary.parameter_bytes += model.sizes()(module.shape(id)).data;
  }
  CountInstructions(module, summary);
  NameUnknowns(module, summary);
  if (is_by_part) {
    summary.shares =
        SharesOf(model, options.by == Breakdown::kScope ? Breakdown::kScope : Breakdown::kSource,
                 options.device ? &*options.device : nullptr);
  }
  for (const Share& share : summary.shares) summary.time.Add(share.time);
  summary.is_compiled = module.header.is_scheduled;
  if (options.lists_peak) summary.peak = PeakOf(model);
  if (options.lists_collectives) summary.listed_collectives = ListCollectives(model);
  return summary;
}

}  // namespace hlotool
