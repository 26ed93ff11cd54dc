#include "rewrite/builder.h"

#include <utility>

#include "base/failure.h"
#include "ir/literal.h"
#include "ir/rules/op_checker.h"
#include "rewrite/references.h"

namespace hlotool {

const Metadata* MetadataForAnother(Store& store, const Metadata* metadata) {
  if (metadata == nullptr || metadata->rare == nullptr) return metadata;
  RareMetadata rare = *metadata->rare;
  rare.scheduling_name = {};
  Metadata copy = *metadata;
  copy.rare = store.Keep(rare);
  return store.Keep(copy);
}

Builder Builder::Before(Rewriter& rewriter, InstId id) {
  Builder builder(rewriter, rewriter.module()[id].parent);
  builder.before_ = id;
  builder.InheritFrom(id);
  return builder;
}

Builder Builder::InPlaceOf(Rewriter& rewriter, InstId id) {
  Builder builder = Before(rewriter, id);
  builder.control_predecessors_ = rewriter.module()[id].Find(attr::kControlPredecessors);
  return builder;
}

Builder Builder::Callee(std::string_view name) const {
  Builder callee(*rewriter_, rewriter_->AddComputation(name));
  rewriter_->SetExecutionThread(callee.computation_, module()[computation_].execution_thread);
  callee.metadata_ = metadata_;
  callee.span_ = span_;
  callee.written_op_ = written_op_;
  return callee;
}

void Builder::InheritFrom(InstId id) {
  metadata_ = MetadataForAnother(module().store(), module()[id].metadata);
  span_ = module().spans(id).opcode;
  written_op_ = module()[id].written_op;
}

const Shape* Builder::Infer(const Instruction& inst) const {
  Diagnostics diagnostics;
  if (const Shape* shape = InferShape(module(), inst, {}, diagnostics)) return shape;
  throw Failure("cannot build `{}`: {}", inst.name, diagnostics.all().front().message);
}

InstId Builder::Add(Opcode opcode, std::span<const InstId> operands,
                    std::vector<Attribute> attributes, const Shape* shape, std::string_view name) {
  if (control_predecessors_ != nullptr && opcode != Opcode::kConstant &&
      opcode != Opcode::kParameter)
    attributes.push_back(*control_predecessors_);
  Instruction inst = {.opcode = opcode,
                      .written_op = written_op_,
                      .parent = computation_,
                      .shape = shape,
                      .metadata = metadata_,
                      .name = rewriter_->FreshName(name.empty() ? Info(opcode).name : name),
                      .operands = module().store().KeepAll(operands),
                      .attributes = module().KeepAttributes(opcode, attributes)};
  MapOperands(module().store(), inst,
              [this](InstId operand) { return rewriter_->Current(operand); });
  if (shape == nullptr) inst.shape = Infer(inst);
  return rewriter_->Insert(inst, {.name = span_, .opcode = span_}, before_);
}

InstId Builder::Parameter(int64_t number, const Shape& shape, std::string_view name) {
  return Add(Opcode::kParameter, {}, {module().MakeAttribute(attr::kParameterNumber, number)},
             module().store().Intern(shape), name);
}

InstId Builder::Constant(Literal literal) {
  const Shape* shape = literal.shape;
  return Add(Opcode::kConstant, {}, {module().MakeAttribute(attr::kValue, std::move(literal))},
             shape);
}

InstId Builder::Scalar(ElementType type, uint64_t bits) {
  std::optional<InstId>& shared = rewriter_->SharedScalar(computation_, type, bits);
  if (shared) return *shared;
  Literal literal = {.shape = module().store().Intern(Shape::Array(type))};
  literal.PushBits(bits);
  if (IsComplex(type)) literal.PushBits(0);
  shared = Constant(std::move(literal));
  rewriter_->Share(*shared);
  rewriter_->SetMetadata(*shared, nullptr);  // It has no one source.
  return *shared;
}

InstId Builder::BroadcastScalar(InstId scalar, const Shape& shape) {
  static const Dims kNoDimensions;
  return Add(Opcode::kBroadcast, {&scalar, 1}, {{Attr::kDimensions, {}, &kNoDimensions}},
             module().store().Intern(shape));
}

InstId Builder::Tuple(std::span<const InstId> elements) {
  // Inference limits the size of a tuple, which guards against text and need not hold here.
  ShapeList shapes;
  for (const InstId element : elements) shapes.push_back(&module().shape(element));
  return Add(Opcode::kTuple, elements, {},
             module().store().Intern(Shape::Tuple(std::move(shapes))));
}

InstId Builder::GetTupleElement(InstId tuple, int64_t index) {
  return Add(Opcode::kGetTupleElement, {&tuple, 1}, {module().MakeAttribute(attr::kIndex, index)});
}

InstId Builder::WithLayoutOf(InstId model, InstId id) {
  const Layout& layout = module().shape(model).layout;
  if (module().shape(id).layout == layout) return id;
  Shape shape = module().shape(id);
  shape.layout = layout;
  shape.layout.splits.clear();  // They are positions in the other array.
  rewriter_->SetShape(id, shape);
  return id;
}

InstId Builder::Slice(InstId operand, SliceRanges ranges) {
  const Attribute slice = module().MakeAttribute(attr::kSlice, std::move(ranges));
  return WithLayoutOf(operand, Add(Opcode::kSlice, {&operand, 1}, {slice}));
}

InstId Builder::Concatenate(std::span<const InstId> parts, int64_t dimension) {
  if (parts.size() == 1) return parts[0];
  const Attribute along = module().MakeAttribute(attr::kDimensions, Dims{dimension});
  return WithLayoutOf(parts[0], Add(Opcode::kConcatenate, parts, {along}));
}

InstId Builder::Pad(InstId operand, InstId value, Padding padding) {
  const InstId operands[] = {operand, value};
  const Attribute amounts = module().MakeAttribute(attr::kPadding, std::move(padding));
  return WithLayoutOf(operand, Add(Opcode::kPad, operands, {amounts}));
}

InstId Builder::DynamicUpdateSlice(InstId operand, InstId update, std::span<const InstId> starts) {
  InstList operands = {operand, update};
  operands.insert(operands.end(), starts.begin(), starts.end());
  return WithLayoutOf(operand, Add(Opcode::kDynamicUpdateSlice, operands));
}

CompId Builder::Finish(InstId root) {
  rewriter_->SetRoot(computation_, root);
  return computation_;
}

void Fold(Rewriter& rewriter, InstId id, Literal value) {
  rewriter.Replace(id, Builder::Before(rewriter, id).Constant(std::move(value)));
}

}  // namespace hlotool
