#include "stablehlo/write/prepare.h"

#include <algorithm>

#include "rewrite/dead_code.h"
#include "rewrite/decompositions/control_flow.h"
#include "rewrite/decompositions/data_movement.h"
#include "rewrite/element_types.h"
#include "rewrite/formula.h"

namespace hlotool::mlir {
namespace {

using formula::Value;
using enum Opcode;

std::vector<Attribute> AttributesOf(const Instruction& inst) {
  std::vector<Attribute> attributes(inst.attributes.begin(), inst.attributes.end());
  std::erase_if(attributes, [](const Attribute& one) { return one.attr == Attr::kSharding; });
  return attributes;
}

// A float type that holds every value of both. Neither of f16 and bf16 holds the other.
ElementType CommonFloat(ElementType a, ElementType b) {
  if (HoldsAll(a, b)) return a;
  return HoldsAll(b, a) ? b : ElementType::kF32;
}

// HLO lets a reducer have another precision than its op.
std::optional<InstId> InTypeOfReducer(Builder& builder, const Instruction& inst) {
  const Module& module = builder.module();
  if (!inst.Has(attr::kToApply) || !IsFloat(inst.shape->type)) return std::nullopt;
  const ElementType type = module.root(inst.Get(attr::kToApply)).shape->type;
  if (!IsFloat(type)) return std::nullopt;
  InstList operands;
  for (const InstId id : inst.operands)
    operands.push_back(IsFloat(module.shape(id).type) ? Convert(Value(builder, id), type).id()
                                                      : id);
  if (type == inst.shape->type && std::ranges::equal(operands, inst.operands)) return std::nullopt;
  const InstId wide = builder.Add(inst.opcode, operands, AttributesOf(inst),
                                  module.store().Intern(inst.shape->WithType(type)));
  return Convert(Value(builder, wide), inst.shape->type).id();
}

// HLO lets the operands of an op have other precisions than its result.
std::optional<InstId> WithOnePrecision(Builder& builder, const Instruction& inst) {
  const Module& module = builder.module();
  const auto type_of = [&](InstId id) { return module.shape(id).type; };
  ElementType widest = inst.shape->type;
  bool is_mixed = false;
  for (const InstId operand : inst.operands) {
    if (!IsFloat(type_of(operand))) continue;
    is_mixed |= IsFloat(widest) && type_of(operand) != widest;
    widest = IsFloat(widest) ? CommonFloat(widest, type_of(operand)) : type_of(operand);
  }
  if (!is_mixed) return std::nullopt;
  InstList operands;
  for (const InstId id : inst.operands)
    operands.push_back(IsFloat(type_of(id)) ? Convert(Value(builder, id), widest).id() : id);
  const Shape* shape =
      IsFloat(inst.shape->type) ? module.store().Intern(inst.shape->WithType(widest)) : inst.shape;
  return Convert(Value(builder, builder.Add(inst.opcode, operands, AttributesOf(inst), shape)),
                 inst.shape->type)
      .id();
}

// Splits a collective of several arrays, since StableHLO's takes one array, or several of one type.
InstId OneForEachOperand(Builder& builder, const Instruction& inst) {
  InstList results;
  for (const InstId operand : inst.operands) {
    const Instruction one = {.opcode = inst.opcode,
                             .shape = inst.shape->elements[results.size()],
                             .operands = {&operand, 1},
                             .attributes = inst.attributes};
    const std::optional<InstId> converted = InTypeOfReducer(builder, one);
    results.push_back(converted
                          ? *converted
                          : builder.Add(one.opcode, one.operands, AttributesOf(one), one.shape));
  }
  return builder.Tuple(results);
}

std::optional<InstId> WithOneKindOfFactor(Builder& builder, const Instruction& inst) {
  const Value lhs(builder, inst.operands[0]);
  const Value rhs(builder, inst.operands[1]);
  const auto is_f8 = [](Value x) { return IsFloat(x.type()) && BitWidth(x.type()) == 8; };
  if (lhs.type() == rhs.type() || (is_f8(lhs) && is_f8(rhs)) || inst.operands.size() != 2)
    return std::nullopt;
  ElementType type = inst.shape->type;
  for (const Value x : {lhs, rhs}) {
    if (IsFloat(x.type()) && IsFloat(type)) {
      type = CommonFloat(type, x.type());
    } else if (IsFloat(x.type()) == IsFloat(type) && BitWidth(x.type()) > BitWidth(type)) {
      type = x.type();
    }
  }
  const InstId factors[] = {Convert(lhs, type).id(), Convert(rhs, type).id()};
  return builder.Add(inst.opcode, factors, AttributesOf(inst), inst.shape);
}

bool TakesOneType(Opcode opcode) {
  constexpr Opcode kMovers[] = {
      kConcatenate, kPad,     kDynamicUpdateSlice, kDynamicSlice, kSlice, kTranspose,
      kReverse,     kReshape, kBroadcast,          kGather};
  return (Info(opcode).elementwise && Info(opcode).infers_shape) ||
         std::ranges::count(kMovers, opcode) > 0;
}

std::optional<InstId> Replacement(Builder& builder, const Instruction& inst) {
  const Module& module = builder.module();
  const bool is_pred = inst.shape->type == ElementType::kPred;
  switch (inst.opcode) {
    case kFusion:
      return builder.Add(kCall, inst.operands,
                         {module.MakeAttribute(attr::kToApply, inst.Get(attr::kCalls))},
                         inst.shape);
    case kAsyncDone:
    case kAllGatherDone:
    case kAllReduceDone:
    case kCollectivePermuteDone:
    case kCopyDone:
      return Synchronous(builder, inst);
    case kAllReduce:
    case kReduceScatter:
    case kCollectiveBroadcast:
    case kCollectivePermute:
      if (inst.shape->is_tuple() && inst.shape->elements.size() == inst.operands.size() &&
          !inst.Has(attr::kPermuteSliceSizes))
        return OneForEachOperand(builder, inst);
      [[fallthrough]];
    case kReduce:
    case kReduceWindow:
    case kScatter:
      return InTypeOfReducer(builder, inst);
    case kDot:
    case kConvolution:
      return WithOneKindOfFactor(builder, inst);
    case kBitcast:
      return BitcastAsReshape(builder, inst);
    case kTopk:
      return inst.Get(attr::kLargest) ? std::nullopt : std::optional(TopkAsSort(builder, inst));
    case kAllToAll:
      return inst.shape->is_tuple() ? std::optional(AllToAllOfOneArray(builder, inst))
                                    : std::nullopt;
    default:
      // XLA reads StableHLO's sum of flags as `xor`.
      if (inst.opcode == kAdd && is_pred) return builder.Add(kOr, inst.operands);
      return TakesOneType(inst.opcode) ? WithOnePrecision(builder, inst) : std::nullopt;
  }
}

void RewriteOnce(Module& module) {
  Rewriter rewriter(module);
  const size_t count = module.instructions().size();
  std::vector<size_t> uses(count);
  for (const Instruction& inst : module.instructions()) {
    for (const InstId operand : inst.operands) ++uses[Index(operand)];
  }
  for (size_t i = 0; i < count; ++i) {
    const auto id = static_cast<InstId>(i);
    const Instruction inst = module[id];
    Builder builder = Builder::Before(rewriter, id);
    const std::optional<InstId> replacement = Replacement(builder, inst);
    if (!replacement) continue;
    rewriter.Replace(id, *replacement);
    if (ToString(inst.opcode).ends_with("-done") && uses[Index(inst.operands[0])] == 1)
      rewriter.Remove(inst.operands[0]);
  }
  rewriter.Finish();
}

}  // namespace

void PrepareForStablehlo(Module& module) {
  // What stands for an asynchronous op may need rewriting in turn.
  RewriteOnce(module);
  RewriteOnce(module);
  DropUncalled(module);
}

}  // namespace hlotool::mlir
