// Follows plans. Calls and loops use a stack of frames of its own, so their depth has no limit.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include "evaluate/dynamic_sizes.h"
#include "evaluate/kernel.h"
#include "evaluate/plan.h"
#include "ir/participants.h"

namespace hlotool {

// Is shown every instruction that runs on arrays, but for parameters and control flow.
class Watcher {
 public:
  struct Sight {
    const Instruction& inst;
    std::span<const Value> operands;  // Of a collective, those of every member.
    const Value& result;
    int64_t device;
    Dims trips;  // Of the loops around it, outermost first, from 0.
  };

  virtual void See(const Sight& sight) = 0;

 protected:
  ~Watcher() = default;
};

struct DeviceSeat {
  DeviceCounts counts;
  int64_t device = 0;
  Watcher* watcher = nullptr;
};

// One device. The module must be free of obstacles.
class Interpreter final : public Runner {
 public:
  // What is the same for all devices.
  struct Shared {
    explicit Shared(const Module& of) : module(of), plans(of), dynamic_sizes(of) {}

    const Module& module;
    Plans plans;
    DynamicSizes dynamic_sizes;
    absl::flat_hash_map<const Instruction*, Value> constants;  // Those that may be needed again.
  };

  Interpreter(Shared& shared, DeviceSeat seat)
      : shared_(shared), module_(shared.module), seat_(seat) {}

  void Start(std::vector<Value> arguments) { Enter(module_.entry, arguments); }
  // Runs until it has the entry's result, or must wait for other devices.
  std::optional<Value> Proceed() { return RunDownTo(0); }
  // What it waits at, or null; and with which operands.
  const Instruction* awaited() const { return awaited_; }
  std::span<const Value> offered() const { return offered_; }
  // Ends the wait. `all_offered` is for the watcher.
  void Receive(Value result, std::span<const Value> all_offered);

  Value Run(CompId computation, std::vector<Value> arguments) override;

 private:
  struct Frame {
    const Plan* plan = nullptr;
    size_t first_slot = 0;
    size_t next_step = 0;
    bool in_condition = false;  // Of the `while` at next_step, whose slot then holds the state.
    int64_t trip = -1;          // Of that loop.
  };

  std::optional<Value> RunDownTo(size_t depth);
  void Show(std::span<const Value> operands, Value& result);
  void Enter(CompId computation, std::span<Value> arguments);
  Value Leave();
  void Advance(std::vector<Value>& operands);
  Value Compute(const Plan::Step& step, std::span<Value> operands);
  void EnterCallee(const Instruction& inst, std::span<Value> operands);
  void TestCondition(Value state);
  void Resume(Value returned);
  void Finish(Value result);

  const Plan::Step& step() const { return frames_.back().plan->steps[frames_.back().next_step]; }
  Value& slot(uint32_t index) { return slots_[frames_.back().first_slot + index]; }

  Shared& shared_;
  const Module& module_;
  DeviceSeat seat_;
  std::vector<Frame> frames_;
  std::vector<Value> slots_;
  const Instruction* awaited_ = nullptr;
  std::vector<Value> offered_;
  int kernels_waiting_ = 0;  // For the computations that they apply.
};

}  // namespace hlotool
