// What stands in the way of running a module, found before any work starts.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <ranges>

#include "base/byte_size.h"
#include "base/checked.h"
#include "evaluate/evaluate.h"
#include "evaluate/factorizations.h"
#include "evaluate/kernel_limits.h"
#include "evaluate/manual_regions.h"
#include "evaluate/plan.h"
#include "ir/literal.h"
#include "ir/op_roles.h"
#include "ir/python_source.h"
#include "ir/trip_count.h"

namespace hlotool {
namespace {

bool IsMarker(const Module& module, const Instruction& inst) {
  return ReturnsItsOperand(MarkerOf(inst)) && inst.operands.size() == 1 &&
         Matches(module.shape(inst.operands[0]), *inst.shape, {.dynamism = true});
}

// Arrays in memory are neither tiled nor packed.
bool KeepsBytes(const Shape& from, const Shape& to) {
  return from.is_array() && to.is_array() && from.ByteSize() == to.ByteSize() &&
         (from.type == to.type || std::min(BitWidth(from.type), BitWidth(to.type)) >= 8);
}

std::string_view WhyNoKernel(const Instruction& inst) {
  switch (inst.opcode) {
    case Opcode::kInfeed:
    case Opcode::kOutfeed:
    case Opcode::kRecv:
    case Opcode::kRecvDone:
    case Opcode::kSend:
    case Opcode::kSendDone:
      return "it exchanges data with another program";
    case Opcode::kOpaque:
      return "the opcode is unknown";
    default:
      return "the evaluator has no kernel for it";
  }
}

// Empty if the op can be run.
std::string WhyNot(const Module& module, const Instruction& inst) {
  switch (inst.opcode) {
    case Opcode::kCustomCall:
      if (IsMarker(module, inst) || MarkerOf(inst) == Marker::kAllocation ||
          EdgeOf(inst) != RegionEdge::kNone || IsFactorization(module, inst))
        return "";
      return Format("the code of `{}` is not in the module", inst.Get(attr::kCustomCallTarget));
    case Opcode::kConstant:
      return inst.Get(attr::kValue).IsElided() ? "the dump leaves its values out" : "";
    case Opcode::kBitcast:
      if (KeepsBytes(module.shape(inst.operands[0]), *inst.shape)) return "";
      return "its value depends on how a device pads or packs arrays";
    case Opcode::kAsyncDone:
      return module.AsyncStartOf(inst) != nullptr ? "" : "its start cannot be traced";
    default:
      if (inst.Has(attr::kPermuteSliceSizes) || inst.Get(attr::kHasDynamicRoot))
        return "the evaluator has no kernel for this form of it";
      if (IsControlFlow(inst.opcode) || IsCollective(inst) || FindKernel(inst.opcode) != nullptr)
        return WhyKernelRefuses(module, inst);
      return std::string(WhyNoKernel(inst));
  }
}

// Once, where the module does not say.
int64_t RunsOfCallees(const Module& module, const Instruction& inst) {
  return TripCount(module, inst).value_or(1);
}

// `steps` is by computation. A conditional counts its longest branch.
double StepsOfCallees(const Module& module, const Instruction& inst,
                      std::span<const double> steps) {
  double total = 0;
  for (const CompId callee : CalleesToRun(module, inst)) {
    const double own = 1 + steps[Index(callee)];
    total = inst.opcode == Opcode::kConditional ? std::max(total, own) : total + own;
  }
  return total * static_cast<double>(RunsOfCallees(module, inst));
}

struct ShapeFacts {
  const Shape* valueless = nullptr;  // A leaf that no tensor can hold.
  const Shape* largest = nullptr;
  int64_t largest_bytes = 0;
};

class ObstacleFinder {
 public:
  ObstacleFinder(const Module& module, int64_t max_bytes)
      : module_(module),
        max_bytes_(max_bytes),
        plans_(module),
        sources_(module),
        nesting_(module.computations().size(), kUnreached) {}

  Diagnostics Find() && {
    CheckParameters();
    nesting_[Index(module_.entry)] = 0;
    for (const Computation& computation : std::views::reverse(module_.computations())) {
      const CompId id = module_.IdOf(computation);
      if (nesting_[Index(id)] == kUnreached) continue;
      for (const Plan::Step& step : plans_.Of(id).steps) Check(*step.inst);
    }
    CheckLength();
    found_.Sort();
    return std::move(found_);
  }

 private:
  static constexpr int kUnreached = -1;

  // Calls that each call the last one twice, or a huge trip count, describe more work than could
  // ever end.
  void CheckLength() {
    constexpr double kMostSteps = 0x1p40;
    std::vector<double> steps(module_.computations().size());
    for (const Computation& computation : module_.computations()) {
      const CompId id = module_.IdOf(computation);
      if (nesting_[Index(id)] == kUnreached) continue;
      for (const Plan::Step& step : plans_.Of(id).steps) {
        steps[Index(id)] += 1 + StepsOfCallees(module_, *step.inst, steps);
        if (steps[Index(id)] <= kMostSteps) continue;
        return ReportUnrunnable(*step.inst,
                                "it unfolds into more than the limit of 2^40 instructions");
      }
    }
  }

  void CheckParameters() {
    int64_t total = 0;
    for (const InstId id : module_[module_.entry].parameters) {
      if (!CheckShape(module_[id]) || total > max_bytes_) continue;
      total =
          CheckedAdd(total, module_.shape(id).ByteSize().value_or(INT64_MAX)).value_or(INT64_MAX);
      if (total > max_bytes_) ReportMemory(module_[id], "the parameters up to here take", total);
    }
  }

  void Check(const Instruction& inst) {
    if (const std::string reason = WhyNot(module_, inst); !reason.empty())
      return ReportUnrunnable(inst, reason);
    CheckShape(inst);
    // A kernel runs its callees on the C++ stack.
    const int outer = nesting_[Index(inst.parent)];
    const int inner = outer + (IsControlFlow(inst.opcode) ? 0 : 1);
    const CompList callees = CalleesToRun(module_, inst);
    for (const CompId callee : callees)
      nesting_[Index(callee)] = std::max(nesting_[Index(callee)], inner);
    if (!callees.empty() && outer == kMaxNesting && inner > outer) {
      ReportUnrunnable(
          inst,
          Format("ops that apply a computation to elements nest more than {} deep", kMaxNesting));
    }
  }

  bool CheckShape(const Instruction& inst) {
    const ShapeFacts facts = FactsOf(*inst.shape);
    if (facts.valueless != nullptr) {
      ReportUnrunnable(inst, Format("{} is not an array of a bounded size", *facts.valueless));
    } else if (facts.largest_bytes > max_bytes_) {
      ReportMemory(inst, Format("{} takes", *facts.largest), facts.largest_bytes);
    }
    return facts.valueless == nullptr && facts.largest_bytes <= max_bytes_;
  }

  ShapeFacts FactsOf(const Shape& shape) {
    if (shape.is_token()) return {};
    if (!shape.is_tuple()) {
      const std::optional<int64_t> bytes = shape.is_array() ? shape.ByteSize() : std::nullopt;
      if (!bytes || Contains(shape.dims, Shape::kUnbounded)) return {.valueless = &shape};
      return {.largest = &shape, .largest_bytes = *bytes};
    }
    if (const auto known = tuples_.find(&shape); known != tuples_.end()) return known->second;
    ShapeFacts worst;
    for (const Shape* element : shape.elements) {
      const ShapeFacts facts = FactsOf(*element);
      if (facts.valueless != nullptr || facts.largest_bytes > worst.largest_bytes) worst = facts;
      if (worst.valueless != nullptr) break;
    }
    return tuples_[&shape] = worst;
  }

  void ReportUnrunnable(const Instruction& inst, std::string_view reason) {
    AddSource(inst, found_.Error("run-unsupported"_code, module_.spans(module_.IdOf(inst)).opcode,
                                 "cannot run {} `{}`: {}", module_.OpAsWritten(inst),
                                 module_.NameAsWritten(inst), reason));
  }

  void ReportMemory(const Instruction& inst, std::string_view what, int64_t bytes) {
    AddSource(inst, found_
                        .Error("run-memory"_code, module_.spans(module_.IdOf(inst)).shape,
                               "cannot run `{}`: {} {}, and the memory limit is {}", inst.name,
                               what, FormatByteSize(bytes), FormatByteSize(max_bytes_))
                        .Help("--max-memory changes the limit"));
  }

  void AddSource(const Instruction& inst, Diagnostic& diagnostic) {
    const PythonSource source = sources_.OfOrOfCaller(inst);
    if (!source.empty()) diagnostic.AddNote(ToString(source));
  }

  const Module& module_;
  const int64_t max_bytes_;
  Plans plans_;
  PythonSources sources_;
  std::vector<int> nesting_;  // By computation: the most kernels that can be waiting for it.
  absl::flat_hash_map<const Shape*, ShapeFacts> tuples_;
  Diagnostics found_;
};

}  // namespace

Diagnostics FindObstacles(const Module& module, int64_t max_bytes) {
  return ObstacleFinder(module, max_bytes).Find();
}

}  // namespace hlotool
