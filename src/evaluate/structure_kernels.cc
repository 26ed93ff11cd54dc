// Constants, tuples, tokens, and the ops that hand a value on unchanged.
#include <algorithm>

#include "evaluate/factorizations.h"
#include "evaluate/kernel.h"
#include "ir/literal.h"
#include "ir/op_roles.h"

namespace hlotool {
namespace {

Value FromLiteral(const Literal& literal) {
  const Shape& shape = *literal.shape;
  if (shape.is_tuple()) {
    std::vector<Value> elements;
    for (const Literal* element : literal.elements) elements.push_back(FromLiteral(*element));
    return Value::Tuple(std::move(elements));
  }
  if (!shape.is_array()) return {};
  Tensor tensor = Tensor::Uninitialized(shape.type, shape.dims);
  auto* const bytes = tensor.mutable_data<uint8_t>();
  const size_t stored = std::min(literal.bytes().size(), tensor.byte_size());
  std::fill(std::copy_n(literal.bytes().begin(), stored, bytes), bytes + tensor.byte_size(), 0);
  return tensor;
}

std::vector<Value> Take(std::span<Value> values) {
  return {std::move_iterator(values.begin()), std::move_iterator(values.end())};
}

Value Constant(const KernelCall& call) { return FromLiteral(call.inst.Get(attr::kValue)); }
Value Zero(const KernelCall& call) { return ZerosOf(call.result); }
Value FirstOperand(const KernelCall& call) { return std::move(call.operands[0]); }
Value Tuple(const KernelCall& call) { return Value::Tuple(Take(call.operands)); }

Value GetTupleElement(const KernelCall& call) {
  return (*call.operands[0].elements)[call.inst.Get(attr::kIndex)];
}

Value TupleSelect(const KernelCall& call) {
  return std::move(call.operands[*call.operand(0).data<uint8_t>() != 0 ? 1 : 2]);
}

Value CopyStart(const KernelCall& call) {
  return Value::Tuple({call.operands[0], call.operands[0], ZerosOf(call.result.element(2))});
}

Value CopyDone(const KernelCall& call) { return call.operands[0].elements->front(); }

Value SecondPart(const KernelCall& call) { return (*call.operands[0].elements)[1]; }

// Any other target is an obstacle.
Value CustomCall(const KernelCall& call) {
  if (IsFactorization(call.module, call.inst)) return Factorize(call);
  return MarkerOf(call.inst) == Marker::kAllocation ? Zero(call) : FirstOperand(call);
}

// An async op only gathers operands until its done, which runs the callee.
Value InFlight(std::vector<Value> operands, const Shape& shape) {
  std::vector<Value> parts = {Value::Tuple(std::move(operands))};
  for (size_t i = 1; i < shape.elements.size(); ++i) parts.push_back(ZerosOf(shape.element(i)));
  return Value::Tuple(std::move(parts));
}

Value AsyncStart(const KernelCall& call) { return InFlight(Take(call.operands), call.result); }

Value AsyncUpdate(const KernelCall& call) {
  std::vector<Value> bound = *call.operands[0].elements->front().elements;
  bound.insert(bound.end(), call.operands.begin() + 1, call.operands.end());
  return InFlight(std::move(bound), call.result);
}

}  // namespace

Value ZerosOf(const Shape& shape) {
  if (shape.is_array()) return Tensor::Zeros(shape.type, shape.dims);
  if (!shape.is_tuple()) return {};
  std::vector<Value> elements;
  for (const Shape* element : shape.elements) elements.push_back(ZerosOf(*element));
  return Value::Tuple(std::move(elements));
}

std::vector<Tensor> ArraysOf(const Value& value) {
  if (value.elements == nullptr)
    return IsArrayType(value.array.type()) ? std::vector{value.array} : std::vector<Tensor>();
  std::vector<Tensor> arrays;
  for (const Value& element : *value.elements)
    std::ranges::move(ArraysOf(element), std::back_inserter(arrays));
  return arrays;
}

std::span<const KernelRow> StructureKernels() {
  static constexpr KernelRow kRows[] = {
      {Opcode::kAddDependency, FirstOperand},
      {Opcode::kAfterAll, Zero},
      {Opcode::kAllGatherDone, SecondPart},
      {Opcode::kAllReduceDone, FirstOperand},
      {Opcode::kAsyncStart, AsyncStart},
      {Opcode::kAsyncUpdate, AsyncUpdate},
      {Opcode::kCollectivePermuteDone, SecondPart},
      {Opcode::kConstant, Constant},
      {Opcode::kCopy, FirstOperand},
      {Opcode::kCopyDone, CopyDone},
      {Opcode::kCopyStart, CopyStart},
      {Opcode::kCustomCall, CustomCall},
      {Opcode::kDomain, FirstOperand},
      {Opcode::kGetTupleElement, GetTupleElement},
      {Opcode::kOptBarrier, FirstOperand},
      {Opcode::kPartitionId, Zero},
      {Opcode::kReplicaId, Zero},
      {Opcode::kTuple, Tuple},
      {Opcode::kTupleSelect, TupleSelect},
  };
  return kRows;
}

}  // namespace hlotool
