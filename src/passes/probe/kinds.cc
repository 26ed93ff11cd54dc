#include "passes/probe/kinds.h"

#include <algorithm>
#include <bit>

#include "base/escape.h"
#include "passes/extract/extract.h"
#include "passes/support/backend.h"
#include "passes/support/facts.h"
#include "passes/support/what_runs.h"
#include "rewrite/formula.h"
#include "rewrite/signature.h"
#include "toml/value.h"

namespace hlotool::probe {
namespace {

using enum Opcode;

bool IsAmong(Opcode opcode, std::initializer_list<Opcode> opcodes) {
  return std::ranges::count(opcodes, opcode) > 0;
}

ElementType FirstType(const Shape& shape) {
  for (const Shape* leaf : shape.Leaves()) {
    if (leaf->is_array()) return leaf->type;
  }
  return ElementType::kInvalid;
}

std::string FormOf(const Facts& facts, const Instruction& inst) {
  constexpr int64_t kCommonRank = 4;
  const ArrayFacts operands = facts.Operands(inst);
  std::string form;
  // These come first in the file, so that the rule for low ranks need not say so.
  if (operands.rank > kCommonRank) form += Format("operand_rank = {}\n", operands.rank);
  if (operands.dynamic || facts.Result(inst).dynamic) form += "dynamic = true\n";
  if (inst.opcode == kCustomCall)
    form += Format("target = {}\n", TomlText(inst.Get(attr::kCustomCallTarget)));
  if (IsAmong(inst.opcode, {kReduce, kReduceWindow, kScatter, kSort})) {
    const size_t on_one_array = inst.opcode == kSort ? 1 : (inst.opcode == kScatter ? 3 : 2);
    form += inst.operands.size() > on_one_array
                ? Format("operand_count = {{ min = {} }}\n", on_one_array + 1)
                : Format("operand_count = {}\n", on_one_array);
  }
  if (IsAmong(inst.opcode, {kReduce, kReduceWindow, kScatter, kSort, kAllReduce, kReduceScatter}))
    form += Format("combiner = \"{}\"\n", facts.Combiner(inst));
  if (inst.opcode == kDot)
    form += Format("attributes.algorithm = \"{}\"\n", inst.Get(attr::kDotAlgorithm));
  if (inst.opcode == kFft) {
    const Dims& lengths = inst.Get(attr::kFftLength);
    form += Format(
        "attributes.fft_type = \"{}\"\nattributes.fft_length = {{ count = {}, powers_of_two = {:d} "
        "}}\n",
        inst.Get(attr::kFftType), lengths.size() > 1 ? "{ min = 2 }" : "1",
        std::ranges::all_of(lengths, std::has_single_bit<uint64_t>));
  }
  if (inst.opcode == kRng)
    form += Format("attributes.distribution = \"{}\"\n", inst.Get(attr::kDistribution));
  if (inst.opcode == kRngBitGenerator) {
    form += Format("attributes.algorithm = \"{}\"\n", inst.Get(attr::kRngAlgorithm));
    // A rule sees the type of the state as the result's, so only `any_value` tells that of the
    // bits.
    const ElementType bits = inst.shape->Leaves().back()->type;
    form +=
        Format("{} = \"{}\"\n", bits == FirstType(*inst.shape) ? "all_values" : "any_value", bits);
  }
  if (inst.opcode == kConvolution) {
    for (const auto groups : {attr::kFeatureGroupCount, attr::kBatchGroupCount}) {
      if (inst.Has(groups) && inst.Get(groups) > 1)
        form += Format("attributes.{} = {{ min = 2 }}\n", Info(groups.attr).name);
    }
  }
  if (!IsAmong(inst.opcode, {kConvolution, kReduceWindow})) return form;
  const Window& window = inst.Get(attr::kWindow);
  const auto dilates = [&](auto member) {
    return static_cast<int>(
        std::ranges::any_of(window, [&](const WindowDimension& one) { return one.*member > 1; }));
  };
  return form + Format("attributes.window = {{ {}lhs_dilated = {}, rhs_dilated = {} }}\n",
                       inst.opcode == kConvolution ? Format("count = {}, ", window.size()) : "",
                       dilates(&WindowDimension::base_dilation),
                       dilates(&WindowDimension::window_dilation));
}

Kind KindOf(const Facts& facts, const Instruction& inst) {
  const Module& module = facts.module();
  Kind kind = {inst.opcode, FormOf(facts, inst)};
  // What a loop or a branch does is in its computations.
  if (IsAmong(inst.opcode, {kWhile, kConditional})) return {inst.opcode};
  kind.types_operand = !inst.operands.empty() && module.shape(inst.operands[0]).is_array() &&
                       !IsAmong(inst.opcode, {kSelect, kRngBitGenerator});
  kind.type = FirstType(kind.types_operand ? module.shape(inst.operands[0]) : *inst.shape);
  if (IsAmong(inst.opcode, {kConvert, kBitcastConvert, kDot, kConvolution}))
    kind.result = inst.shape->type;
  return kind;
}

// An op of constants alone could be folded away, and would then prove nothing.
void MakeUnfoldable(Module& sample) {
  const Computation& entry = sample[sample.entry];
  const Instruction& root = sample[entry.root];
  if (!entry.parameters.empty() || root.operands.empty() ||
      sample[root.operands[0]].opcode != kConstant)
    return;
  Rewriter rewriter(sample);
  const InstId first = root.operands[0];
  rewriter.SetOp(first, kParameter, {sample.MakeAttribute(attr::kParameterNumber, 0)});
  ChangeSignature(rewriter, sample.entry, {&first, 1}, entry.root);
  rewriter.Finish();
}

}  // namespace

void AddKindsOf(const Module& model, Samples& samples) {
  const Facts facts(model);
  for (const InstId id : WhatRuns(model)) {
    const Instruction& inst = model[id];
    if (IsStructural(inst.opcode) || inst.opcode == kOpaque || inst.shape->ElementCount() == 0)
      continue;
    const Kind kind = KindOf(facts, inst);
    if (samples.contains(kind)) continue;
    Module sample = IsAmong(inst.opcode, {kWhile, kConditional}) ? PlainSampleOf(inst.opcode)
                                                                 : ExtractInstruction(model, id, 0);
    MakeUnfoldable(sample);
    samples.emplace(kind, std::move(sample));
  }
}

std::optional<Module> WithNeighbour(Module sample) {
  const InstId root = sample[sample.entry].root;
  if (!sample.shape(root).is_array()) return std::nullopt;
  Rewriter rewriter(sample);
  Builder builder = Builder::AtEnd(rewriter, sample.entry);
  const formula::Value x(builder, root);
  InstList parameters = sample[sample.entry].parameters;
  parameters.push_back(builder.Parameter(std::ssize(parameters), x.shape(), "neighbour"));
  const formula::Value other(builder, parameters.back());
  ChangeSignature(rewriter, sample.entry, parameters,
                  (x.type() == ElementType::kPred ? x | other : x + other).id());
  rewriter.Finish();
  return sample;
}

}  // namespace hlotool::probe
