#include "evaluate/known_values.h"

#include <algorithm>
#include <cstring>

#include "base/failure.h"
#include "evaluate/convert.h"
#include "evaluate/kernel_limits.h"
#include "evaluate/movement.h"
#include "evaluate/plan.h"
#include "ir/op_roles.h"

namespace hlotool {
namespace {

constexpr int64_t kMostKnownElements = 1024;

bool IsSmall(const Shape& shape) {
  return shape.is_array() && shape.ElementCount().value_or(INT64_MAX) <= kMostKnownElements;
}

class NoRunner final : public Runner {
 public:
  Value Run(CompId, std::vector<Value>) override { throw Failure("internal error: no callees"); }
};

}  // namespace

bool KnownValues::IsFoldable(const Instruction& inst) const {
  using enum Opcode;
  bool has_callee = false;
  inst.ForEachCallee([&](CompId) { has_callee = true; });
  if (has_callee || !inst.shape->is_array() || !inst.shape->dynamic.empty() || IsCollective(inst))
    return false;
  if (inst.opcode == kConstant) return !inst.Get(attr::kValue).IsElided();
  return inst.opcode != kCustomCall && inst.opcode != kPartitionId && inst.opcode != kReplicaId &&
         inst.opcode != kBitcast && FindKernel(inst.opcode) != nullptr;
}

Value KnownValues::Compute(const Instruction& inst, std::vector<Value> operands) const {
  NoRunner runner;
  return Convert(FindKernel(inst.opcode)({module_, inst, operands, *inst.shape, runner}).array,
                 inst.shape->type);
}

const std::optional<Value>& KnownValues::Small(InstId id) {
  for (InstList pending = {id}; !pending.empty();) {
    const InstId next = pending.back();
    const Instruction& inst = module_[next];
    std::optional<Value> value;
    if (inst.shape->is_array() && Contains(inst.shape->dims, 0) && inst.shape->dynamic.empty()) {
      value = Tensor::Zeros(inst.shape->type, inst.shape->dims);
    } else if (!small_.contains(next) && IsSmall(*inst.shape) && IsFoldable(inst)) {
      std::vector<Value> operands;
      const auto open = std::ranges::find_if(inst.operands, [&](InstId operand) {
        const auto known = small_.find(operand);
        if (known != small_.end() && known->second) operands.push_back(*known->second);
        return known == small_.end() || !known->second;
      });
      if (open != inst.operands.end() && !small_.contains(*open)) {
        pending.push_back(*open);
        continue;
      }
      if (open == inst.operands.end() && WhyKernelRefuses(module_, inst).empty())
        value = Compute(inst, std::move(operands));
    }
    small_.try_emplace(next, std::move(value));
    pending.pop_back();
  }
  return small_.at(id);
}

std::optional<Tensor> KnownValues::Of(InstId id) {
  if (const std::optional<Value>& value = Small(id)) return value->array;
  const Instruction& inst = module_[id];
  if (inst.operands.size() != 1 || !IsFoldable(inst)) return std::nullopt;
  const Instruction& operand = module_[inst.operands[0]];
  if (operand.opcode != Opcode::kConstant || !IsFoldable(operand) ||
      inst.shape->ElementCount() > operand.shape->ElementCount() ||
      !WhyKernelRefuses(module_, inst).empty())
    return std::nullopt;
  return Compute(inst, {Compute(operand, {})}).array;
}

std::optional<Tensor> KnownValues::UniformOf(InstId id) {
  const ElementType type = module_.shape(id).type;
  while (module_[id].opcode == Opcode::kBroadcast || module_[id].opcode == Opcode::kReshape)
    id = module_[id].operands[0];
  const std::optional<Value>& value = Small(id);
  if (!value || value->array.size() == 0 || value->array.type() != type) return std::nullopt;
  const Tensor& all = value->array;
  const size_t width = ByteWidth(type);
  if (std::memcmp(all.data(), all.data() + width, all.byte_size() - width) != 0)
    return std::nullopt;
  return Strided(all, {}, 0, {});
}

Literal LiteralOf(const Tensor& tensor, Store& store) {
  return {.shape = store.Intern(Shape::Array(tensor.type(), tensor.dims())),
          .owned = {tensor.data<uint8_t>(), tensor.data<uint8_t>() + tensor.byte_size()}};
}

}  // namespace hlotool
