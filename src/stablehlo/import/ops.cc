// Imports the ops of a region one by one, and goes on after a mistake.
#include <utility>

#include "stablehlo/import/op_import.h"

namespace hlotool::mlir {

InstList Importer::UseOperands(const Op& op) {
  InstList values;
  for (const ValueId id : op.operands) values.push_back(Use(id, op.spans.opcode));
  return values;
}

void Importer::StandAt(const Op& op) {
  site = {locations_.Import(op.location),
          op.name != nullptr ? op.name->number : uint16_t{0},
          {op.spans.name, op.spans.shape, op.spans.opcode}};
}

InstList Importer::ImportOps(const Region& region) {
  const Site outer = site;
  // The tree is far larger than the processor's cache, and its locations lie apart from its ops.
  constexpr int kOpsAhead = 4;
  const Op* ahead = region.first;
  for (int i = 0; i < kOpsAhead && ahead != nullptr; ++i) ahead = ahead->next;
  for (const Op* op = region.first; op != nullptr; op = op->next) {
    if (ahead != nullptr) {
      Prefetch(ahead->location, sizeof(Location));
      Prefetch(ahead = ahead->next, 2 * sizeof(Op));
    }
    StandAt(*op);
    const size_t scope_count = scopes_.size();
    try {
      if (op == region.last && op->role() == Role::kReturn) return UseOperands(*op);
      ImportOp(*op);
    } catch (Mistake& mistake) {
      while (scopes_.size() > scope_count) Close("abandoned", Broken(nullptr));
      if (!mistake.diagnostic.span.known()) mistake.diagnostic.span = op->spans.opcode;
      if (!mistake.diagnostic.span.known())
        mistake.diagnostic.Note("at a `{}` in `@{}`", op->name->written, function_name_);
      diagnostics.Add(std::move(mistake.diagnostic));
      BindAsBroken(*op);
    } catch (const FollowsEarlierMistake&) {
      BindAsBroken(*op);
    }
  }
  const bool may_have_returned = region.last != nullptr && (region.last->name == nullptr ||
                                                            region.last->name->row == nullptr ||
                                                            region.last->role() == Role::kReturn);
  if (!may_have_returned)
    diagnostics.Error("no-return"_code, outer.spans.opcode,
                      "a region of this op does not end in a `return`");
  return {Broken(nullptr)};
}

void Importer::ImportOp(const Op& op) {
  const bool depends_on_more = refines || !manual_axes.empty() || tree.types.has_quantized() ||
                               tree.types.has_open_size() || diagnostics.has_errors();
  if (depends_on_more || !RepeatedOps::IsPlain(op)) return ImportNewOp(op);
  ImportPlainOp(op);
}

void Importer::ImportPlainOp(const Op& op) {
  std::array<InstId, RepeatedOps::kMostOperands + RepeatedOps::kMostInstructions> values;
  size_t count = 0;
  for (; count < op.operands.size(); ++count)
    values[count] = Use(op.operands[count], op.spans.operand(count));
  const RepeatedOps::Made* const made = repeated_.Find(op);
  if (made == nullptr) {
    const size_t first = module.instructions().size();
    const size_t said = diagnostics.all().size();
    const size_t computations = module.computations().size();
    ImportNewOp(op);
    const size_t result = Index(bindings_[static_cast<size_t>(op.results[0])].inst);
    if (result >= first && result + 1 == module.instructions().size() &&
        said == diagnostics.all().size() && computations == module.computations().size())
      repeated_.Remember(op, {values.data(), count}, first);
    return;
  }
  const uint8_t* span_sources = made->span_sources;
  for (size_t i = 0; i < made->instructions.size(); ++i) {
    const auto [id, inst, spans] = module.AddBlank();
    inst = made->instructions[i];
    auto* const operands = module.store().Allocate<InstId>(inst.operands.size());
    for (size_t j = 0; j < inst.operands.size(); ++j) operands[j] = values[Index(inst.operands[j])];
    inst.operands = {operands, inst.operands.size()};
    if (!inst.attributes.empty())
      inst.attributes = repeated_.Moved(inst.attributes, span_sources, op);
    inst.metadata = site.metadata;
    inst.name = NumberedName(Info(inst.opcode).name);
    spans = op.spans;
    if ((made->with_operand_spans >> i & 1) == 0) spans.operands = nullptr;
    scopes_.back().members.push_back(values[count++] = id);
  }
  Bind(op.results[0], values[count - 1]);
}

void Importer::ImportNewOp(const Op& op) {
  if (op.name == nullptr) return BindAsBroken(op);
  if (op.name->row == nullptr && !lenient) throw Mistake{DescribeUnknownOp(tree, op)};
  OpImport import(*this, op);
  const auto is_lost = [&](InstId id) { return module.shape(id).is_invalid(); };
  std::ranges::any_of(import.operands, is_lost) ? BindAsBroken(op) : import.Run();
}

void Importer::BindAsBroken(const Op& op) {
  for (size_t i = 0; i < op.results.count; ++i) {
    const Type* type = tree.TypeOf(op.results[i]);
    const bool is_usable =
        type != nullptr && type->kind != Type::Kind::kFuture && !(refines && type->has_open_size);
    Bind(op.results[i], Broken(is_usable ? type->shape : nullptr));
  }
}

}  // namespace hlotool::mlir
