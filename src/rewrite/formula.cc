#include "rewrite/formula.h"

#include <algorithm>
#include <utility>

#include "ir/float_bits.h"
#include "ir/literal.h"

namespace hlotool::formula {
namespace {

Value ChangeType(Opcode opcode, Value x, ElementType type) {
  if (x.type() == type) return x;
  Shape shape = x.shape().WithType(type);
  shape.layout = {.minor_to_major = shape.layout.minor_to_major};
  const InstId operand = x.id();
  return {x.builder(),
          x.builder().Add(opcode, {&operand, 1}, {}, x.builder().module().store().Intern(shape))};
}

}  // namespace

Value Value::Scalar(double number) const {
  const ElementType component = ComponentType(type());
  if (!IsFloat(component)) return Scalar(static_cast<int64_t>(number));
  return {*builder_, builder_->Scalar(type(), EncodeFloat(component, number))};
}

Value Value::Scalar(int64_t number) const {
  if (IsFloat(ComponentType(type()))) return Scalar(static_cast<double>(number));
  if (type() == ElementType::kPred) return {*builder_, builder_->Scalar(type(), number != 0)};
  const int spare = 64 - BitWidth(type());
  const uint64_t top = static_cast<uint64_t>(number) << spare;
  return {*builder_, builder_->Scalar(type(), IsSigned(type()) ? static_cast<int64_t>(top) >> spare
                                                               : top >> spare)};
}

const Literal* Value::literal() const {
  const Module& module = builder_->module();
  const Instruction* inst = &module[id_];
  if (inst->opcode == Opcode::kBroadcast && module.shape(inst->operands[0]).is_scalar())
    inst = &module[inst->operands[0]];
  if (inst->opcode != Opcode::kConstant) return nullptr;
  const Literal& literal = inst->Get(attr::kValue);
  return literal.content == Literal::Content::kFull ? &literal : nullptr;
}

const Literal* Value::uniform() const {
  const Literal* found = literal();
  return found != nullptr && found->shape->ElementCount() == 1 ? found : nullptr;
}

Value Emit(Builder& builder, Opcode opcode, const Values& operands,
           std::vector<Attribute> attributes, const std::optional<Shape>& shape) {
  InstList ids;
  for (const Value operand : operands) ids.push_back(operand.id());
  return {builder, builder.Add(opcode, ids, std::move(attributes),
                               shape ? builder.module().store().Intern(*shape) : nullptr)};
}

Value Value::Spread(Value other) const {
  if (!other.shape().is_scalar() || shape().is_scalar()) return other;
  return {*builder_, builder_->BroadcastScalar(other.id(), shape().WithType(other.type()))};
}

Value Apply(Opcode opcode, std::initializer_list<Value> operands,
            std::vector<Attribute> attributes) {
  const Value widest =
      std::ranges::max(operands, {}, [](const Value& operand) { return operand.shape().rank(); });
  InstList ids;
  for (const Value operand : operands) ids.push_back(widest.Spread(operand).id());
  return {widest.builder(), widest.builder().Add(opcode, ids, std::move(attributes))};
}

Value Compare(Direction direction, Value a, Value b) {
  return Apply(Opcode::kCompare, {a, b},
               {a.builder().module().MakeAttribute(attr::kDirection, direction)});
}

Value Convert(Value x, ElementType type) { return ChangeType(Opcode::kConvert, x, type); }

Value Bitcast(Value x, ElementType type) { return ChangeType(Opcode::kBitcastConvert, x, type); }

}  // namespace hlotool::formula
