#include "evaluate/interpreter.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/failure.h"
#include "evaluate/convert.h"
#include "evaluate/manual_regions.h"
#include "evaluate/movement.h"
#include "evaluate/trip_limit.h"

namespace hlotool {
namespace {

// A declared shape may differ from the value in float precision, and may be static where the value
// is smaller than its bound. Tuples are left as they are until their arrays are taken out.
void ConformArray(Value& value, const Shape& declared) {
  if (!declared.is_array()) return;
  if (value.array.type() != declared.type) value.array = Convert(value.array, declared.type);
  if (value.array.dims() == declared.dims) return;
  Dims dims = declared.dims;
  for (size_t i = 0; i < dims.size(); ++i) {
    if (declared.is_dynamic(i)) dims[i] = std::min(dims[i], value.array.dims()[i]);
  }
  value.array = Resized(value.array, dims);
}

void Conform(Value& value, const Shape& declared) {
  if (value.elements == nullptr) return ConformArray(value, declared);
  if (value.elements.use_count() > 1) value = Value::Tuple(*value.elements);
  for (size_t i = 0; i < declared.elements.size(); ++i)
    Conform((*value.elements)[i], declared.element(i));
}

bool IsTrue(const Tensor& predicate) { return *predicate.data<uint8_t>() != 0; }

// An index that is out of range chooses the last branch.
size_t ChosenBranch(const Tensor& selector, size_t count) {
  if (selector.type() == ElementType::kPred) return IsTrue(selector) ? 0 : 1;
  return std::min<size_t>(*selector.data<uint32_t>(), count - 1);
}

}  // namespace

Value Interpreter::Run(CompId computation, std::vector<Value> arguments) {
  const size_t depth = frames_.size();
  Enter(computation, arguments);
  ++kernels_waiting_;
  std::optional<Value> result = RunDownTo(depth);
  --kernels_waiting_;
  if (!result)
    throw Failure("cannot run `{}`: it is inside an op that applies a computation", awaited_->name);
  return *std::move(result);
}

std::optional<Value> Interpreter::RunDownTo(size_t depth) {
  const Shape& shape = *frames_[depth].plan->result;
  std::vector<Value> operands;
  while (awaited_ == nullptr) {
    operands.clear();
    if (frames_.back().next_step < frames_.back().plan->steps.size()) {
      Advance(operands);
      continue;
    }
    Value result = Leave();
    if (frames_.size() == depth) {
      Conform(result, shape);
      return result;
    }
    Resume(std::move(result));
  }
  return std::nullopt;
}

void Interpreter::Receive(Value result, std::span<const Value> all_offered) {
  if (seat_.watcher != nullptr) Show(all_offered, result);
  awaited_ = nullptr;
  offered_.clear();
  Finish(std::move(result));
}

void Interpreter::Show(std::span<const Value> operands, Value& result) {
  ConformArray(result, *step().inst->shape);
  Dims trips;
  for (const Frame& frame : frames_) {
    if (frame.trip >= 0) trips.push_back(frame.trip);
  }
  seat_.watcher->See({*step().inst, operands, result, seat_.device, std::move(trips)});
}

void Interpreter::Enter(CompId computation, std::span<Value> arguments) {
  const Plan& plan = shared_.plans.Of(computation);
  if (arguments.size() != plan.parameter_slots.size()) {
    throw Failure("`{}` takes {}, but is run with {}", module_[computation].name,
                  Counted(plan.parameter_slots.size(), "argument"), arguments.size());
  }
  frames_.push_back({.plan = &plan, .first_slot = slots_.size()});
  slots_.resize(slots_.size() + plan.slot_count);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (plan.parameter_slots[i] == Plan::kNoSlot) continue;
    ConformArray(arguments[i], module_.shape(module_[computation].parameters[i]));
    slot(plan.parameter_slots[i]) = std::move(arguments[i]);
  }
}

Value Interpreter::Leave() {
  Value result = std::move(slot(frames_.back().plan->root_slot));
  slots_.resize(frames_.back().first_slot);
  frames_.pop_back();
  return result;
}

void Interpreter::Advance(std::vector<Value>& operands) {
  const Plan::Step& next = step();
  const std::span<const Plan::Use> uses = frames_.back().plan->uses;
  for (const Plan::Use& use : uses.subspan(next.first_use, next.inst->operands.size())) {
    if (use.is_last) {
      operands.push_back(std::move(slot(use.slot)));
    } else {
      operands.push_back(slot(use.slot));
    }
  }
  if (next.meets_others) {
    awaited_ = next.inst;
    offered_ = std::move(operands);
  } else if (next.kernel == nullptr) {
    EnterCallee(*next.inst, operands);
  } else if (seat_.watcher == nullptr || kernels_waiting_ > 0) {
    Finish(Compute(next, operands));
  } else {
    const std::vector<Value> unchanged = operands;  // Being shared, they are not overwritten.
    Value result = Compute(next, operands);
    Show(unchanged, result);
    Finish(std::move(result));
  }
}

Value Interpreter::Compute(const Plan::Step& step, std::span<Value> operands) {
  const Instruction& inst = *step.inst;
  if (inst.opcode == Opcode::kPartitionId || inst.opcode == Opcode::kReplicaId) {
    const auto [replica, partition] = std::div(seat_.device, seat_.counts.partitions);
    Tensor id = Tensor::Uninitialized(ElementType::kS64, {});
    *id.mutable_data<int64_t>() = inst.opcode == Opcode::kReplicaId ? replica : partition;
    return id;
  }
  if (inst.opcode == Opcode::kCustomCall && EdgeOf(inst) == RegionEdge::kEntry)
    return EnterRegion(module_, inst, operands, seat_.device % seat_.counts.partitions);
  if (step.has_dynamic_sizes)
    return step.kernel(
        {module_, inst, operands, shared_.dynamic_sizes.Resolve(inst, operands), *this});
  const KernelCall call = {module_, inst, operands, *inst.shape, *this};
  if (inst.opcode == Opcode::kConstant && inst.parent != module_.entry) {
    const auto [entry, is_new] = shared_.constants.try_emplace(&inst);
    if (is_new) entry->second = step.kernel(call);
    return entry->second;
  }
  return step.kernel(call);
}

void Interpreter::EnterCallee(const Instruction& inst, std::span<Value> operands) {
  switch (inst.opcode) {
    case Opcode::kWhile:
      return TestCondition(std::move(operands[0]));
    case Opcode::kConditional: {
      const CompList branches = inst.Branches();
      const size_t chosen = ChosenBranch(operands[0].array, branches.size());
      return Enter(branches[chosen], operands.subspan(chosen + 1, 1));
    }
    case Opcode::kAsyncDone: {
      std::vector<Value> bound = *operands[0].elements->front().elements;
      return Enter(CalleesToRun(module_, inst).front(), bound);
    }
    case Opcode::kFusion: {
      const CompId fused = inst.Get(attr::kCalls);  // It may leave its last operands unread.
      return Enter(fused, operands.first(module_[fused].parameters.size()));
    }
    default:
      return Enter(inst.Get(attr::kToApply), operands);
  }
}

void Interpreter::TestCondition(Value state) {
  frames_.back().in_condition = true;
  TripLimit::Check(module_, *step().inst, ++frames_.back().trip);
  slot(step().slot) = state;
  Enter(step().inst->Get(attr::kCondition), {&state, 1});
}

// Goes on with the step whose callee has returned.
void Interpreter::Resume(Value returned) {
  const Instruction& inst = *step().inst;
  if (inst.opcode != Opcode::kWhile) return Finish(std::move(returned));
  if (!std::exchange(frames_.back().in_condition, false)) return TestCondition(std::move(returned));
  Value state = std::move(slot(step().slot));
  if (!IsTrue(returned.array)) return Finish(std::move(state));
  Enter(inst.Get(attr::kBody), {&state, 1});
}

void Interpreter::Finish(Value result) {
  ConformArray(result, *step().inst->shape);
  slot(step().slot) = std::move(result);
  ++frames_.back().next_step;
  frames_.back().trip = -1;
}

}  // namespace hlotool
