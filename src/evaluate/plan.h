// What to run of a computation, in which order, and where each value is kept until its last use.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "evaluate/kernel.h"

namespace hlotool {

using Kernel = Value (*)(const KernelCall&);

// Null if no family has one.
Kernel FindKernel(Opcode opcode);

// Whether the evaluator enters the op's callees itself, without a kernel or the C++ stack.
bool IsControlFlow(Opcode opcode);

// The computations that running `inst` may run.
CompList CalleesToRun(const Module& module, const Instruction& inst);

struct Plan {
  static constexpr uint32_t kNoSlot = UINT32_MAX;

  struct Use {
    uint32_t slot = 0;
    bool is_last = false;
  };

  struct Step {
    const Instruction* inst = nullptr;
    Kernel kernel = nullptr;
    uint32_t first_use = 0;  // In `uses`, which has one for each operand.
    uint32_t slot = 0;
    bool has_dynamic_sizes = false;
    bool meets_others = false;  // It needs the operands of other devices.
  };

  std::vector<Step> steps;  // Only what the root needs, and no parameters.
  std::vector<Use> uses;
  std::vector<uint32_t> parameter_slots;  // kNoSlot for one that is not needed.
  const Shape* result = nullptr;
  uint32_t root_slot = 0;
  uint32_t slot_count = 0;
};

// Makes each computation's plan when it is first asked for.
class Plans {
 public:
  explicit Plans(const Module& module);

  const Plan& Of(CompId id) {
    std::optional<Plan>& plan = plans_[Index(id)];
    if (!plan) plan = Make(module_[id]);
    return *plan;
  }

 private:
  Plan Make(const Computation& computation);
  std::vector<InstId> NeededInOrder(const Computation& computation);

  const Module& module_;
  std::vector<std::optional<Plan>> plans_;
  std::vector<uint32_t> uses_left_;  // By instruction.
  std::vector<uint32_t> slots_;      // By instruction.
};

}  // namespace hlotool
