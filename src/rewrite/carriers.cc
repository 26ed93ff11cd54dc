#include "rewrite/carriers.h"

#include <algorithm>

#include "ir/op_roles.h"
#include "rewrite/dead_code.h"
#include "rewrite/formula.h"

namespace hlotool {
namespace {

using formula::Value;
using formula::Values;

class Recoder {
 public:
  Recoder(Rewriter& rewriter, ElementType from, ElementType to)
      : rewriter_(rewriter),
        module_(rewriter.module()),
        from_(from),
        to_(to),
        has_parts_(IsComplex(from) && !IsComplex(to)),
        shapes_(module_.store(), [this](Shape& shape) {
          if (shape.type != from_) return;
          shape = Shape::Array(to_, has_parts_ ? formula::Joined({shape.dims, {2}}) : shape.dims);
        }) {}

  void Recode(CompId id) {
    for (const InstId member : InstList(module_[id].instructions)) {
      const Opcode opcode = module_[member].opcode;
      if (opcode == Opcode::kParameter || opcode == Opcode::kCopy ||
          opcode == Opcode::kOptBarrier || (RunsCallees(opcode) && opcode != Opcode::kScan) ||
          ReturnsItsOperand(MarkerOf(module_[member])))
        RecodeCarrier(member, id);
    }
    Builder builder = Builder::AtEnd(rewriter_, id);
    const Value root(builder, rewriter_.Current(module_[id].root));
    const Value encoded = Encoded(root);
    const Attribute* sharding = module_[root.id()].Find(attr::kSharding);
    if (sharding != nullptr && !has_parts_) rewriter_.SetAttribute(encoded.id(), *sharding);
    rewriter_.SetRoot(id, encoded.id());
  }

  void RecodeHeader() {
    Signature& signature = rewriter_.header().entry_layout;
    signature = {shapes_.Of(signature.parameters), shapes_.Of(signature.result)};
  }

 private:
  bool Changes(const Shape& shape) { return shapes_.Of(&shape) != &shape; }

  void RecodeCarrier(InstId id, CompId parent) {
    Builder before = Builder::Before(rewriter_, id);
    InstList operands(module_[id].operands.begin(), module_[id].operands.end());
    for (InstId& operand : operands)
      operand = Encoded(Value(before, rewriter_.Current(operand))).id();
    rewriter_.SetOperands(id, operands);
    const Shape& old = module_.shape(id);
    if (!Changes(old)) return;
    rewriter_.MapShapes(id, shapes_);
    if (has_parts_) rewriter_.RemoveAttribute(id, attr::kSharding);
    Builder after = Builder::AtEnd(rewriter_, parent);
    after.InheritFrom(id);
    rewriter_.ReplaceUses(id, Decoded(Value(after, id), old).id());
  }

  Value Encoded(Value x) {
    if (!Changes(x.shape())) return x;
    if (x.shape().is_tuple()) {
      Values elements = Elements(x);
      for (Value& element : elements) element = Encoded(element);
      return Tuple(x.builder(), elements);
    }
    if (!has_parts_) return Convert(x, to_);
    const Dims column = formula::Joined({x.dims(), {1}});
    return formula::Concatenate(
        {Reshape(Convert(Real(x), to_), column), Reshape(Convert(Imag(x), to_), column)}, x.rank());
  }

  Value Decoded(Value x, const Shape& old) {
    if (!Changes(old)) return x;
    if (old.is_tuple()) {
      Values elements = Elements(x);
      for (size_t i = 0; i < elements.size(); ++i)
        elements[i] = Decoded(elements[i], old.element(i));
      return Tuple(x.builder(), elements);
    }
    if (!has_parts_) return Convert(x, from_);
    const auto part = [&](int64_t i) {
      return Convert(Reshape(SliceInDimension(x, old.rank(), i, i + 1), old.dims),
                     ComponentType(from_));
    };
    return MakeComplex(part(0), part(1));
  }

  Rewriter& rewriter_;
  const Module& module_;
  ElementType from_;
  ElementType to_;
  bool has_parts_;
  ShapeMap shapes_;
};

}  // namespace

void ChangeCarriedType(Rewriter& rewriter, ElementType from, ElementType to) {
  Recoder recoder(rewriter, from, to);
  const std::vector<bool> runs = RunOnArrays(rewriter.module());
  for (size_t i = 0; i < runs.size(); ++i) {
    if (runs[i]) recoder.Recode(static_cast<CompId>(i));
  }
  recoder.RecodeHeader();
}

}  // namespace hlotool
