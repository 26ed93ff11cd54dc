// Regions become computations, which can see nothing outside themselves.
#include <absl/container/flat_hash_set.h>

#include <utility>

#include "ir/unique_names.h"
#include "stablehlo/import/op_import.h"

namespace hlotool::mlir {

void Importer::Open() {
  constexpr size_t kUsualSize = 4;  // Most computations are reducers.
  scopes_.push_back({.number = scope_ = ++scope_count_, .outer_site = site});
  scopes_.back().members.reserve(kUsualSize);
}

CompId Importer::Close(std::string_view name, InstId root, Span span) {
  Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  scope_ = scopes_.empty() ? 0 : scopes_.back().number;
  site = scope.outer_site;
  for (const auto& [id, binding] : scope.shadowed) bindings_[static_cast<size_t>(id)] = binding;
  if (!IsSanitized(name)) name = module.store().KeepText(SanitizedName(name));
  for (const std::string_view stem = name; !computation_names_.Insert(name, true).second;)
    name = NumberedName(stem);
  const CompId id = module.Add(Computation{
      .name = name, .instructions = std::move(scope.members), .root = root, .span = span});
  const auto is_broken = [&](InstId member) { return module[member].broken; };
  module[id].broken = is_broken(root) || std::ranges::any_of(module[id].parameters, is_broken);
  return id;
}

InstId Importer::Parameter(int64_t number, const Shape* shape, const Argument& details) {
  const Instruction inst = {
      .opcode = Opcode::kParameter,
      .broken = shape->is_invalid(),
      .written_op = site.written_op,
      .shape = shape,
      .metadata = locations_.Import(details.location),
      .name = NumberedName(Info(Opcode::kParameter).name),
      .attributes = {module.store().Keep(module.MakeAttribute(attr::kParameterNumber, number)), 1}};
  return scopes_.back().members.emplace_back(
      module.Add(inst, {details.span, details.span, details.span}));
}

InstId Importer::Broken(const Shape* shape) {
  const InstId id = Emit(Opcode::kOpaque, {}, shape != nullptr ? shape : Intern(Shape()));
  module[id].broken = true;
  return id;
}

bool Importer::IsCopyable(InstId id) const {
  const Instruction& inst = module[id];
  const bool is_splat = inst.opcode == Opcode::kBroadcast && inst.operands.size() == 1 &&
                        module[inst.operands[0]].opcode == Opcode::kConstant;
  return inst.opcode == Opcode::kConstant || is_splat || inst.broken;
}

void Importer::Shadow(ValueId id, InstId inst) {
  scopes_.back().shadowed.emplace_back(id, bindings_[static_cast<size_t>(id)]);
  Bind(id, inst);
}

InstId Importer::UseFromOutside(ValueId id, Span where) {
  const Binding binding = bindings_[static_cast<size_t>(id)];
  if (binding.scope == 0 || !IsCopyable(binding.inst)) {
    Refuse("captured-value"_code, where,
           "this value comes from outside the region, which in HLO only a constant can do");
  }
  const auto copy = [&](InstId original, std::span<const InstId> operands) {
    Instruction inst = module[original];
    inst.name = NumberedName(Info(inst.opcode).name);
    inst.operands = module.store().KeepAll(operands);
    scopes_.back().members.push_back(module.Add(inst, InstructionSpans(module.spans(original))));
    return scopes_.back().members.back();
  };
  InstList scalar;
  if (!module[binding.inst].operands.empty()) scalar = {copy(module[binding.inst].operands[0], {})};
  const InstId copied = copy(binding.inst, scalar);
  Shadow(id, copied);
  return copied;
}

std::vector<ValueId> Importer::Captures(std::span<const Region> regions) const {
  std::vector<ValueId> captured;
  absl::flat_hash_set<ValueId> seen;
  for (const Region& region : regions) {
    Walk(region, [&](const Op& op) {
      for (const ValueId id : op.operands) {
        const Binding binding = bindings_[static_cast<size_t>(id)];
        if (id < region.arguments[0] && binding.scope != 0 && !IsCopyable(binding.inst) &&
            seen.insert(id).second)
          captured.push_back(id);
      }
    });
  }
  return captured;
}

CompId Importer::ImportRegion(const Region& region, const RegionForm& form) {
  const Nesting nesting(depth_, site.spans.opcode);
  const auto is_invariant = [&](size_t i) {
    return i < form.invariants.size() && form.invariants[i];
  };
  absl::InlinedVector<size_t, 4> passed;
  ShapeList shapes;
  shapes.reserve(region.arguments.count);
  for (size_t i = 0; i < region.arguments.count; ++i) {
    if (is_invariant(i)) continue;
    const Type& type = *tree.TypeOf(region.arguments[i]);
    const bool is_refined = refines && type.has_open_size && i < form.arguments.size();
    passed.push_back(i);
    shapes.push_back(is_refined ? &module.shape(form.arguments[i])
                                : ShapeOf(type, region.details[i].span));
  }
  for (const ValueId id : form.captured) shapes.push_back(&module.shape(Use(id, {})));

  Open();
  InstList inputs;
  inputs.reserve(shapes.size());
  if (form.is_packed && shapes.size() != 1)
    inputs = Unpack(Parameter(0, Intern(Shape::Tuple(shapes))), shapes.size());
  for (size_t i = inputs.size(); i < shapes.size(); ++i)
    inputs.push_back(Parameter(std::ssize(inputs), shapes[i],
                               i < passed.size() ? region.details[passed[i]] : Argument()));
  for (size_t i = 0; i < inputs.size(); ++i)
    i < passed.size() ? Bind(region.arguments[passed[i]], inputs[i])
                      : Shadow(form.captured[i - passed.size()], inputs[i]);
  for (size_t i = 0; i < form.invariants.size(); ++i) {
    if (const std::optional<ValueId> outer = form.invariants[i])
      Bind(region.arguments[i], Use(*outer, {}));
  }
  InstList results = ImportOps(region);
  if (form.returns_captured) {
    size_t index = 0;
    std::erase_if(results, [&](InstId) { return is_invariant(index++); });
    results.insert(results.end(), inputs.begin() + std::ssize(passed), inputs.end());
  }
  const InstId root = Pack(results);
  return Close(NumberedName(form.name), root, site.spans.opcode);
}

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
