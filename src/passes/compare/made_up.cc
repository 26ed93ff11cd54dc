#include "passes/compare/made_up.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "evaluate/convert.h"
#include "rewrite/element_types.h"

namespace hlotool::compare {
namespace {

// By instruction: how many places there are in an array that it goes on to index, or 0.
Dims IndexRanges(const Module& module) {
  using enum Opcode;
  Dims ranges(module.instructions().size());
  const auto note = [&](InstId id, int64_t range) {
    int64_t& known = ranges[Index(id)];
    if (range > 0 && !IsInexact(module.shape(id).type))
      known = known == 0 ? range : std::min(known, range);
  };
  // A callee is seen before its callers, and a user before its operands.
  for (const Computation& computation : module.computations()) {
    for (size_t at = computation.instructions.size(); at-- > 0;) {
      const InstId id = computation.instructions[at];
      const Instruction& inst = module[id];
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        const Dims& dims = module.shape(inst.operands[0]).dims;
        const size_t first_start = inst.opcode == kDynamicSlice ? 1 : 2;
        if ((inst.opcode == kGather && i == 1) ||
            (inst.opcode == kScatter && i == inst.operands.size() / 2)) {
          for (const int64_t d : inst.Get(inst.opcode == kGather ? attr::kStartIndexMap
                                                                 : attr::kScatterDimsToOperandDims))
            note(inst.operands[i], dims[d]);
        } else if (inst.opcode == kDynamicSlice || inst.opcode == kDynamicUpdateSlice) {
          if (i >= first_start && i - first_start < dims.size())
            note(inst.operands[i], dims[i - first_start]);
        } else if (inst.opcode == kCall || inst.opcode == kFusion) {
          const InstList& inner =
              module[inst.Get(inst.opcode == kCall ? attr::kToApply : attr::kCalls)].parameters;
          if (i < inner.size()) note(inst.operands[i], ranges[Index(inner[i])]);
        } else if (!IsPred(module.shape(inst.operands[i]).type)) {
          note(inst.operands[i], ranges[Index(id)]);
        }
      }
    }
  }
  return ranges;
}

// In [0, 1). The standard fixes the engine's output, but not that of its distributions.
double Uniform(std::mt19937_64& engine) { return static_cast<double>(engine() >> 11) * 0x1p-53; }

Tensor MadeUpFloats(ElementType type, const Dims& dims, Flavour flavour, std::mt19937_64& engine) {
  Tensor wide =
      Tensor::Uninitialized(IsComplex(type) ? ElementType::kC128 : ElementType::kF64, dims);
  // As a layer's weights are scaled, so that values neither blow up nor die out in a deep model.
  const int64_t inputs = dims.size() < 2 || wide.size() == 0 ? 1 : wide.size() / dims.back();
  const auto fan_in = static_cast<double>(inputs);
  const bool is_square = dims.size() >= 2 && dims.back() == dims[dims.size() - 2];
  const int64_t parts = IsComplex(type) ? 2 : 1;
  for (int64_t i = 0; i < wide.size() * parts; ++i) {
    double x = Uniform(engine);
    if (flavour == Flavour::kPositive) {
      // A heavy diagonal makes a matrix regular, and positive definite in either triangle.
      const bool is_diagonal = is_square && i % parts == 0 &&
                               i / parts % (dims.back() * dims.back()) % (dims.back() + 1) == 0;
      x = (0.1 + 0.9 * x) / fan_in + (is_diagonal ? 1 : 0);
    } else {
      x = (2 * x - 1) * (flavour == Flavour::kRough ? 3 : 1.7) / std::sqrt(fan_in);
      if (flavour == Flavour::kRough && engine() % 8 == 0) x = 0;
    }
    wide.mutable_data<double>()[i] = x;
  }
  return Convert(wide, type);
}

Tensor MadeUpIntegers(ElementType type, const Dims& dims, int64_t range, Flavour flavour,
                      std::mt19937_64& engine) {
  constexpr int64_t kUsualRange = 8;
  Tensor wide = Tensor::Uninitialized(ElementType::kS64, dims);
  const auto count = static_cast<uint64_t>(IsPred(type) ? 2 : (range > 0 ? range : kUsualRange));
  for (int64_t i = 0; i < wide.size(); ++i) {
    auto x = static_cast<int64_t>(engine() % count);
    if (flavour == Flavour::kPositive && range == 0 && !IsPred(type)) ++x;
    // Frameworks fill an embedding with NaN for an index that is too high, so only low ones stray.
    if (flavour == Flavour::kRough && IsSigned(type) && engine() % (range > 0 ? 16 : 2) == 0)
      x = -1 - x;
    wide.mutable_data<int64_t>()[i] = x;
  }
  return Convert(wide, type);
}

}  // namespace

Tensors MakeUpArguments(const Module& module, const std::vector<Dims>& dims, Flavour flavour,
                        uint64_t seed) {
  const Dims ranges = IndexRanges(module);
  std::mt19937_64 engine(seed);
  Tensors arguments;
  for (const ArgumentSlot& slot : ArgumentSlots(module)) {
    const ElementType type = slot.shape->type;
    const Dims& own = dims[arguments.size()];
    arguments.push_back(IsInexact(type) ? MadeUpFloats(type, own, flavour, engine)
                                        : MadeUpIntegers(type, own, ranges[Index(slot.parameter)],
                                                         flavour, engine));
  }
  return arguments;
}

Tensors Nudged(Tensors arguments, double relative, uint64_t seed) {
  std::mt19937_64 engine(seed);
  for (Tensor& argument : arguments) {
    if (!IsInexact(argument.type())) continue;
    Tensor wide =
        Convert(argument, IsComplex(argument.type()) ? ElementType::kC128 : ElementType::kF64);
    wide.Unshare();
    for (double& x : std::span(wide.mutable_data<double>(), wide.byte_size() / sizeof(double)))
      x *= 1 + relative * (2 * Uniform(engine) - 1);
    argument = Convert(wide, argument.type());
  }
  return arguments;
}

}  // namespace hlotool::compare
