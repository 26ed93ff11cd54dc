#pragma once

#include <optional>
#include <vector>

#include "proto/read/context.h"
#include "proto/read/outline.h"

namespace hlotool::proto {

// What is read from the distinct parts of an outline, each when it is first asked for. What is
// refused is not kept, so every instruction that has it gets the error.
class Parts {
 public:
  Parts(Context& context, const ModuleOutline& outline);

  const Shape* ShapeOf(const InstructionOutline& inst) {
    const Shape*& shape = shapes_[inst.shape];
    return shape != nullptr ? shape : shape = ReadNewShape(inst.shape);
  }
  const Metadata* MetadataOf(const InstructionOutline& inst);
  // Valid until the next call.
  const pb::HloInstructionProto& FormOf(const InstructionOutline& inst);
  // None if it is unknown.
  std::optional<Opcode> OpcodeOf(const InstructionOutline& inst);
  // All but the control predecessors. `inst` has its opcode, shape and operands.
  void AddAttributes(const InstructionOutline& outline, const Instruction& inst,
                     std::span<const CompId> callees, std::vector<Attribute>& attributes);

 private:
  struct Form {
    std::optional<Opcode> opcode;
    std::optional<std::span<const Attribute>> attributes;  // If they follow from the form alone.
  };

  const Shape* ReadNewShape(uint32_t number);

  Context& context_;
  const ModuleOutline& outline_;
  std::vector<const Shape*> shapes_;
  std::vector<const Metadata*> metadata_;
  std::vector<Form> forms_;
  pb::OpMetadata metadata_message_;
  // One form at a time is decoded. Most are not needed again.
  pb::HloInstructionProto form_message_;
  std::optional<uint32_t> decoded_form_;
};

}  // namespace hlotool::proto
