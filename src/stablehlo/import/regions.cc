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

}  // namespace hlotool::mlir
