#pragma once

#include <array>
#include <span>
#include <vector>

#include "ir/module.h"
#include "stablehlo/tree/tree.h"

namespace hlotool::mlir {

// Remembers the instructions that an op gave, so that an op with the same name, attributes and
// types can get copies of them. The readers share equal attributes, so addresses are enough to go
// by.
class RepeatedOps {
 public:
  static constexpr size_t kMostOperands = 8;
  static constexpr size_t kMostFields = 16;
  static constexpr size_t kMostInstructions = 4;

  struct Made {
    // What followed it the last time, which is then fetched early.
    mutable const Made* next = nullptr;
    std::span<const uintptr_t> key;
    // The last is the result. Their operands are places in one list: the op's operands, and then
    // these instructions.
    std::span<const Instruction> instructions;
    // For each of their attributes, the field whose span it has; or else kOpcodeSpan or kOwnSpan.
    const uint8_t* span_sources = nullptr;
    uint32_t with_operand_spans = 0;  // A bit for each.
  };

  RepeatedOps(const Tree& tree, const Module& module, size_t value_count);

  // Whether all that it gives follows from its name, attributes and types.
  static bool IsPlain(const Op& op);

  // Null if no such op is known. Remember may then follow.
  const Made* Find(const Op& op);
  // The op gave the module's instructions from `first` on.
  void Remember(const Op& op, std::span<const InstId> operands, size_t first);

  // Copies of the attributes that point into the text of `op`. Moves `span_sources` past theirs.
  std::span<const Attribute> Moved(std::span<const Attribute> attributes,
                                   const uint8_t*& span_sources, const Op& op) const;

 private:
  static constexpr uint8_t kOpcodeSpan = kMostFields;
  static constexpr uint8_t kOwnSpan = kMostFields + 1;

  const Made* FindByKey(const Op& op);
  bool HasKey(const Made* made) const;
  const Made* Follow(const Made* made);

  const Tree& tree_;
  Arena arena_;
  const Module& module_;
  std::vector<const Made*> slots_;  // A newer op pushes out an older one.
  std::vector<const Made*> by_twin_;
  const Made* last_ = nullptr;
  size_t slot_ = 0;
  // Of the last op that was asked about: its name, and the addresses of its types and fields.
  std::array<uintptr_t, 2 + kMostOperands + 2 * kMostFields> key_ = {};
  size_t key_size_ = 0;
};

}  // namespace hlotool::mlir
