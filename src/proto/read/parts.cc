#include "proto/read/parts.h"

#include "ir/old_names.h"

namespace hlotool::proto {
namespace {

// Whether reading its attributes looks at its shape or its operands.
bool NeedsMoreThanForm(Opcode opcode) {
  using enum Opcode;
  return opcode == kConstant || opcode == kConditional || opcode == kCollectivePermute ||
         opcode == kCollectivePermuteStart;
}

}  // namespace

Parts::Parts(Context& context, const ModuleOutline& outline)
    : context_(context),
      outline_(outline),
      shapes_(outline.shapes.size()),
      metadata_(outline.metadata.size()),
      forms_(outline.forms.size()) {}

const Shape* Parts::ReadNewShape(uint32_t number) {
  pb::ShapeProto message;
  Decode(outline_.shapes[number], message);
  return ReadShape(context_.store, message);
}

const Metadata* Parts::MetadataOf(const InstructionOutline& inst) {
  if (inst.metadata == InstructionOutline::kNoMetadata) return nullptr;
  const Metadata*& metadata = metadata_[inst.metadata];
  if (metadata != nullptr) return metadata;
  metadata_message_.Clear();
  Decode(outline_.metadata[inst.metadata], metadata_message_);
  return metadata = ReadMetadata(context_, metadata_message_);
}

const pb::HloInstructionProto& Parts::FormOf(const InstructionOutline& inst) {
  if (decoded_form_ != inst.form) {
    form_message_.Clear();
    Decode(outline_.forms[inst.form], form_message_);
    decoded_form_ = inst.form;
  }
  return form_message_;
}

std::optional<Opcode> Parts::OpcodeOf(const InstructionOutline& inst) {
  std::optional<Opcode>& opcode = forms_[inst.form].opcode;
  if (opcode) return opcode;
  const std::string& word = FormOf(inst).opcode();
  opcode = FindOpcode(word);
  if (const OldOpcode* old = opcode ? nullptr : FindOldOpcode(word)) opcode = old->opcode;
  return opcode;
}

void Parts::AddAttributes(const InstructionOutline& outline, const Instruction& inst,
                          std::span<const CompId> callees, std::vector<Attribute>& attributes) {
  Form& form = forms_[outline.form];
  if (form.attributes && callees.empty())
    return attributes.assign(form.attributes->begin(), form.attributes->end());
  const pb::HloInstructionProto& message = FormOf(outline);
  ReadOwnAttributes(context_, message, inst, callees, attributes);
  ReadCommonAttributes(context_, message, *inst.shape, attributes);
  if (callees.empty() && !NeedsMoreThanForm(inst.opcode) && !message.has_original_value())
    form.attributes = context_.store.KeepAll<Attribute>(attributes);
}

}  // namespace hlotool::proto
