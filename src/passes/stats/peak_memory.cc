#include "passes/stats/peak_memory.h"

#include <algorithm>
#include <vector>

#include "ir/op_roles.h"
#include "passes/stats/in_place.h"

namespace hlotool {
namespace {

using enum Opcode;

// Storage, or a tuple of earlier values.
struct Value {
  double bytes = 0;
  uint32_t born = 0;
  uint32_t last_use = 0;
  uint32_t parts = 0;        // Which list of parts; the first is empty.
  bool is_argument = false;  // Of the module, so not to be overwritten.
  InstId maker = {};
};

class Lifetimes {
 public:
  Lifetimes(const Module& module, const Sizes& sizes, std::vector<Timeline>* timelines)
      : module_(module),
        timelines_(timelines),
        last_users_(module.instructions().size()),
        sizes_(sizes),
        value_of_(module.instructions().size()),
        scratch_(module.computations().size()) {}

  double Peak(std::span<const double> runs) {
    for (const Computation& computation : module_.computations()) {
      const size_t index = Index(module_.IdOf(computation));
      if (runs[index] > 0 && !computation.is_fused) scratch_[index] = Sweep(computation);
    }
    return std::min(scratch_[Index(module_.entry)], kMostAmount);
  }

 private:
  // Except in the entry, the peak is without parameters and results: the caller holds those.
  double Sweep(const Computation& computation) {
    const auto end = static_cast<uint32_t>(computation.instructions.size());
    in_entry_ = module_.IdOf(computation) == module_.entry;
    part_lists_.resize(1);
    values_.clear();
    values_.reserve(end);
    for (const InstId id : computation.instructions) {
      for (const InstId operand : module_[id].operands) last_users_[Index(operand)] = id;
    }
    for (now_ = 0; now_ < end; ++now_) {
      running_ = computation.instructions[now_];
      value_of_[Index(running_)] = Define(module_[running_]);
    }
    const size_t result = value_of_[Index(computation.root)];
    values_[result].last_use = end;
    if (in_entry_) ReuseDonatedArguments(result);

    Timeline* const timeline =
        timelines_ ? &(*timelines_)[Index(module_.IdOf(computation))] : nullptr;
    std::vector<double> change(size_t{end} + 2);
    for (size_t i = values_.size(); i-- > 0;) {
      Value& value = values_[i];
      if (value.is_argument) value = {value.bytes, 0, end, value.parts, true, value.maker};
      for (const size_t part : part_lists_[value.parts]) {
        values_[part].last_use = std::max(values_[part].last_use, value.last_use);
      }
      if (value.last_use == end && !in_entry_) continue;
      if (timeline != nullptr && value.bytes > 0)
        timeline->allocations.push_back({value.maker, value.bytes, value.born, value.last_use});
      change[value.born] += value.bytes;
      change[value.last_use + 1] -= value.bytes;
    }
    double live = 0;
    double peak = 0;
    for (size_t time = 0; time < end; ++time) {
      live += change[time];
      const std::optional<CompId> callee = NeediestCallee(module_[computation.instructions[time]]);
      const double level = live + (callee ? scratch_[Index(*callee)] : 0);
      if (timeline != nullptr) {
        timeline->levels.push_back(level);
        timeline->callees.push_back(callee);
        if (level > peak) timeline->peak_time = static_cast<uint32_t>(time);
      }
      peak = std::max(peak, level);
    }
    return peak;
  }

  // None if no callee needs anything.
  std::optional<CompId> NeediestCallee(const Instruction& inst) const {
    std::optional<CompId> neediest;
    if (!RunsCallees(inst.opcode)) return neediest;
    inst.ForEachCallee([&](CompId callee) {
      if (scratch_[Index(callee)] > (neediest ? scratch_[Index(*neediest)] : 0)) neediest = callee;
    });
    return neediest;
  }

  void ReuseDonatedArguments(size_t result) {
    for (const Alias& alias : module_.header.input_output_alias) {
      size_t value = result;
      for (const int64_t index : alias.output_path) value = Part(value, index);
      if (!values_[value].is_argument) values_[value].bytes = 0;
    }
  }

  size_t Define(const Instruction& inst) {
    if (inst.opcode == kGetTupleElement) return Part(Operand(inst, 0), inst.Get(attr::kIndex));
    for (const InstId operand : inst.operands) values_[value_of_[Index(operand)]].last_use = now_;
    switch (inst.opcode) {
      case kParameter:
        return Add(
            {.bytes = in_entry_ ? sizes_(*inst.shape).on_device : 0, .is_argument = in_entry_});
      case kTuple:
        return Bundle({}, inst);
      case kAddDependency:
      case kAsyncUpdate:
      case kBitcast:
      case kDomain:
      case kOptBarrier:
      case kWhile:
        return Operand(inst, 0);
      // An op in flight holds its result, and then its operands.
      case kAllReduceStart:
        return Bundle({Allocate(*inst.shape)}, inst);
      case kCopyStart:
        return Bundle({Allocate(inst.shape->element(0))}, inst);
      case kAllGatherStart:
      case kAsyncStart:
      case kCollectivePermuteStart:
        if (inst.shape->elements.size() < 2) break;
        return Bundle({Allocate(inst.shape->element(1))}, inst);
      case kAllGatherDone:
      case kAllReduceDone:
      case kAsyncDone:
      case kCollectivePermuteDone:
      case kCopyDone:
        return Part(Operand(inst, 0), 0);
      default:
        break;
    }
    if (IsShardingMarker(inst) && inst.operands.size() == 1 &&
        &module_.shape(inst.operands[0]) == inst.shape) {
      return Operand(inst, 0);
    }
    if (!inst.shape->is_tuple()) return StorageFor(inst, 0, *inst.shape);
    std::vector<size_t> parts;
    for (const Shape* part : inst.shape->elements)
      parts.push_back(StorageFor(inst, parts.size(), *part));
    return AddTuple(std::move(parts));
  }

  // An operand is overwritten only at its last use. Before that, a compiler would copy it.
  size_t StorageFor(const Instruction& inst, size_t part, const Shape& shape) {
    const std::optional<size_t> operand = InPlaceOperand(module_, inst, part);
    const bool reuses = operand && !values_[Operand(inst, *operand)].is_argument &&
                        last_users_[Index(inst.operands[*operand])] == running_;
    return reuses ? Operand(inst, *operand) : Add({.bytes = sizes_(shape).on_device});
  }

  size_t Operand(const Instruction& inst, size_t index) const {
    return value_of_[Index(inst.operands[index])];
  }

  // A value that is not held in parts stands for each of them.
  size_t Part(size_t value, size_t index) const {
    const std::vector<size_t>& parts = part_lists_[values_[value].parts];
    return index < parts.size() ? parts[index] : value;
  }

  size_t Bundle(std::vector<size_t> parts, const Instruction& inst) {
    for (const InstId operand : inst.operands) parts.push_back(value_of_[Index(operand)]);
    return AddTuple(std::move(parts));
  }

  size_t Allocate(const Shape& shape) {
    if (!shape.is_tuple()) return Add({.bytes = sizes_(shape).on_device});
    std::vector<size_t> parts;
    for (const Shape* part : shape.elements)
      parts.push_back(Add({.bytes = sizes_(*part).on_device}));
    return AddTuple(std::move(parts));
  }

  size_t AddTuple(std::vector<size_t> parts) {
    part_lists_.push_back(std::move(parts));
    return Add({.parts = static_cast<uint32_t>(part_lists_.size() - 1)});
  }

  size_t Add(Value value) {
    value.born = value.last_use = now_;
    value.maker = running_;
    values_.push_back(value);
    return values_.size() - 1;
  }

  const Module& module_;
  std::vector<Timeline>* timelines_;  // Null if only the peak is wanted.
  InstList last_users_;               // By instruction.
  const Sizes& sizes_;
  std::vector<size_t> value_of_;  // By instruction.
  std::vector<double> scratch_;   // By computation.
  std::vector<Value> values_;     // Of the computation at hand.
  std::vector<std::vector<size_t>> part_lists_;
  uint32_t now_ = 0;
  InstId running_ = {};
  bool in_entry_ = false;
};

}  // namespace

double PeakMemory(const Module& module, std::span<const double> runs, const Sizes& sizes) {
  return Lifetimes(module, sizes, nullptr).Peak(runs);
}

std::vector<Timeline> MemoryTimelines(const Module& module, std::span<const double> runs,
                                      const Sizes& sizes) {
  std::vector<Timeline> timelines(module.computations().size());
  Lifetimes(module, sizes, &timelines).Peak(runs);
  return timelines;
}

LiveSet LiveAtPeak(const Module& module, std::span<const Timeline> timelines, CompId id) {
  LiveSet live;
  for (std::optional<CompId> next = id; next;) {
    const Timeline& timeline = timelines[Index(*next)];
    std::ranges::copy_if(
        timeline.allocations, std::back_inserter(live.allocations), [&](const Allocation& one) {
          return one.born <= timeline.peak_time && timeline.peak_time <= one.last_use;
        });
    live.at = module[*next].instructions[timeline.peak_time];
    next = timeline.callees[timeline.peak_time];
  }
  return live;
}

}  // namespace hlotool
