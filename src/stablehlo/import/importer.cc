// Making instructions.
#include "stablehlo/import/importer.h"

#include <cstring>

#include "ir/fold_integers.h"
#include "ir/literal.h"
#include "ir/normalize.h"

namespace hlotool::mlir {

Importer::Importer(Tree& tree, EditableModule& module, Diagnostics& diagnostics, bool lenient,
                   size_t value_count)
    : tree(tree),
      module(module),
      diagnostics(diagnostics),
      lenient(lenient),
      empty_(module),
      locations_(module, ++tree.import_count),
      repeated_(tree, module, value_count),
      bindings_(value_count) {
  module.header.name = kEntryName;
  module.Reserve(value_count + value_count / 2);
}

std::string_view Importer::NumberedName(std::string_view stem) {
  const size_t size = stem.size() + 1 + next_number_.size();
  char* const name = module.store().Allocate<char>(size);
  std::memcpy(name, stem.data(), stem.size());
  name[stem.size()] = '.';
  std::memcpy(name + stem.size() + 1, next_number_.data(), next_number_.size());
  // Only now, since copying bytes that were just written one by one stalls the processor.
  size_t place = next_number_.size();
  for (; place > 0 && next_number_[place - 1] == '9'; --place) next_number_[place - 1] = '0';
  if (place == 0) next_number_.insert(place++, 1, '0');
  ++next_number_[place - 1];
  return {name, size};
}

InstId Importer::Emit(Opcode opcode, std::span<const InstId> operands, const Shape* shape,
                      std::vector<Attribute>& attributes) {
  Instruction inst = {.opcode = opcode,
                      .written_op = site.written_op,
                      .shape = shape,
                      .metadata = site.metadata,
                      .operands = module.store().KeepAll(operands)};
  if (!attributes.empty() || !Info(opcode).elementwise)
    SetNormalAttributes(module, inst, attributes);
  if (refines && opcode != Opcode::kConstant) {
    const auto folded = FoldIntegers(module, inst, [this](InstId id) { return Known(id); });
    if (folded) return Constant(shape, *folded);
  }
  inst.name = NumberedName(Info(opcode).name);
  const InstId id = module.Add(inst, site.spans);
  scopes_.back().members.push_back(id);
  return id;
}

InstId Importer::Emit(Opcode opcode, std::span<const InstId> operands, const Shape* shape,
                      std::initializer_list<Attribute> attributes) {
  scratch_.assign(attributes);
  return Emit(opcode, operands, shape, scratch_);
}

InstId Importer::Constant(const Shape* shape, std::span<const int64_t> elements) {
  Literal literal = {.shape = shape};
  for (const int64_t element : elements) literal.PushBits(element);
  return Emit(Opcode::kConstant, {}, shape,
              {module.MakeAttribute(attr::kValue, std::move(literal))});
}

InstId Importer::Tuple(std::span<const InstId> values) {
  ShapeList shapes;
  for (const InstId value : values) shapes.push_back(&module.shape(value));
  if (std::ranges::any_of(shapes, &Shape::is_invalid)) return Broken(nullptr);
  return Emit(Opcode::kTuple, values, Intern(Shape::Tuple(std::move(shapes))));
}

InstId Importer::Pack(std::span<const InstId> values) {
  return values.size() == 1 ? values[0] : Tuple(values);
}

InstId Importer::Element(InstId tuple, int64_t index) {
  const Shape* shape = module.shape(tuple).At(Dims{index});
  if (shape == nullptr) return Broken(nullptr);
  const InstId id = Emit(Opcode::kGetTupleElement, {&tuple, 1}, shape,
                         {module.MakeAttribute(attr::kIndex, index)});
  // A tuple's sharding has an entry for each of its leaves.
  const std::vector<const Sharding*>& shardings = module[tuple].Get(attr::kSharding).elements;
  if (shardings.size() == module.shape(tuple).elements.size() && !shape->is_tuple())
    module.SetAttribute(id, {attr::kSharding, {}, shardings[index]});
  return id;
}

InstList Importer::Unpack(InstId packed, size_t count) {
  if (count == 1) return {packed};
  InstList values;
  for (size_t i = 0; i < count; ++i) values.push_back(Element(packed, static_cast<int64_t>(i)));
  return values;
}

const Shape* Importer::ShapeOf(const Type& type, Span where) const {
  if (type.shape != nullptr) return type.shape;
  if (lenient) return Intern({.type = ElementType::kOpaque});
  const bool is_scalar = type.kind == Type::Kind::kElement;
  throw Mistake{Describe("unknown-type"_code, where, "HLO has no type for {}", type)
                    .Help("a value is a ranked tensor{}, a token or a tuple",
                          is_scalar ? Format(", such as tensor<{}>", type) : "")};
}

std::optional<Dims> Importer::Known(InstId id) const {
  const auto of_constant = [this](InstId operand) {
    return FoldIntegers(module, module[operand], [](InstId) { return std::nullopt; });
  };
  return FoldIntegers(module, module[id], of_constant);
}

}  // namespace hlotool::mlir
