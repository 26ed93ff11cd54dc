#include "proto/read/outline.h"

#include <algorithm>

#include "proto/wire.h"

namespace hlotool::proto {
namespace {

void AddIds(const Fields& field, std::vector<int64_t>& ids) {
  if (!field.is_delimited()) return ids.push_back(field.integer());
  WireInput in(field.value());
  for (uint64_t id = 0; !in.ExpectAtEnd(); ids.push_back(static_cast<int64_t>(id))) {
    if (!in.ReadVarint64(&id)) throw Undecodable();
  }
}

void ExpectSound(const Fields& fields) {
  if (!fields.is_sound()) throw Undecodable();
}

}  // namespace

void Decode(std::string_view bytes, google::protobuf::MessageLite& message) {
  if (!Merge(bytes, message)) throw Undecodable();
}

ModuleOutline::ModuleOutline(std::string_view bytes) {
  Fields fields(bytes);
  while (fields.NextOfAnyType()) {
    if (fields.number() == pb::HloModuleProto::kComputationsFieldNumber && fields.is_delimited()) {
      computations.push_back(OutlineComputation(fields.value()));
    } else {
      Decode(fields.whole(), header);
    }
  }
  ExpectSound(fields);
}

ComputationOutline ModuleOutline::OutlineComputation(std::string_view bytes) {
  using Message = pb::HloComputationProto;
  ComputationOutline computation;
  instructions_.clear();
  Fields fields(bytes);
  while (fields.NextOfAnyType()) {
    const uint32_t number = fields.number();
    if (number == Message::kInstructionsFieldNumber && fields.is_delimited())
      instructions_.push_back(OutlineInstruction(fields.value()));
    if (number == Message::kNameFieldNumber) computation.name = fields.value();
    if (number == Message::kExecutionThreadFieldNumber)
      computation.execution_thread = fields.value();
    if (number == Message::kIdFieldNumber) computation.id = fields.integer();
    if (number == Message::kRootIdFieldNumber) computation.root_id = fields.integer();
  }
  ExpectSound(fields);
  computation.instructions = arena_.KeepAll<InstructionOutline>(instructions_);
  return computation;
}

[[gnu::flatten]] InstructionOutline ModuleOutline::OutlineInstruction(std::string_view bytes) {
  using Message = pb::HloInstructionProto;
  // One that is longer holds a constant, and is not worth a copy.
  constexpr size_t kLongestCopied = 1 << 16;
  const bool copies_form = bytes.size() <= kLongestCopied;
  InstructionOutline inst;
  std::string_view shape;
  form_.clear();
  for (std::vector<int64_t>& ids : references_) ids.clear();
  Fields fields(bytes);
  while (fields.NextOfAnyType()) {
    // clang-format off
    switch (fields.number()) {
      case Message::kNameFieldNumber: inst.name = fields.value(); break;
      case Message::kIdFieldNumber: inst.id = fields.integer(); break;
      case Message::kShapeFieldNumber: shape = fields.value(); break;
      case Message::kMetadataFieldNumber: inst.metadata = metadata.NumberOf(fields.value()); break;
      case Message::kOperandIdsFieldNumber: AddIds(fields, references_[0]); break;
      case Message::kControlPredecessorIdsFieldNumber: AddIds(fields, references_[1]); break;
      case Message::kCalledComputationIdsFieldNumber: AddIds(fields, references_[2]); break;
      default: if (copies_form) form_ += fields.whole();
    }
    // clang-format on
  }
  ExpectSound(fields);
  inst.shape = shapes.NumberOf(shape);
  inst.form = copies_form ? forms.NumberOf(form_, [this] { return arena_.KeepText(form_); })
                          : forms.NumberOf(bytes);
  inst.operand_count = references_[0].size();
  inst.predecessor_count = references_[1].size();
  inst.callee_count = references_[2].size();
  auto* next =
      arena_.Allocate<int64_t>(inst.operand_count + inst.predecessor_count + inst.callee_count);
  inst.references = next;
  for (const std::vector<int64_t>& ids : references_) next = std::ranges::copy(ids, next).out;
  return inst;
}

}  // namespace hlotool::proto
