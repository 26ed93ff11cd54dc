#include "proto/writer.h"

#include <google/protobuf/arena.h>
#include <google/protobuf/text_format.h>

#include <array>
#include <utility>

#include "ir/canonical_frames.h"
#include "ir/unique_names.h"
#include "proto/wire.h"
#include "proto/write/checks.h"
#include "proto/write/values.h"

namespace hlotool {
namespace {

int64_t ProtoId(CompId id) { return int64_t{Index(id)} + 1; }

// Older XLAs need instruction ids that are unique in 32 bits. Newer ones give each computation a
// table as long as its largest id, so such ids cost them 3.4 GB for 4,000 small computations; their
// own ids count afresh in each computation, under its id.
bool NeedsWideIds(const Module& module) {
  constexpr uint64_t kMostTableRows = uint64_t{1} << 23;
  uint64_t last_id = 0;
  uint64_t rows = 0;
  for (const Computation& computation : module.computations()) {
    rows += last_id;
    last_id += computation.instructions.size();
  }
  return rows > kMostTableRows;
}

// In the order in which XLA keeps them.
CompList Callees(const Instruction& inst) {
  if (inst.opcode == Opcode::kWhile) return {inst.Get(attr::kBody), inst.Get(attr::kCondition)};
  if (inst.opcode == Opcode::kConditional) return inst.Branches();
  CompList callees;
  inst.ForEachCallee([&](CompId callee) { callees.push_back(callee); });
  return callees;
}

void FillStackFrames(pb::StackFrameIndexProto* out, const StackFrames& tables) {
  for (const std::string_view name : tables.file_names) out->add_file_names(std::string(name));
  for (const std::string_view name : tables.function_names)
    out->add_function_names(std::string(name));
  for (const StackFrames::Location& place : tables.locations) {
    pb::StackFrameIndexProto::FileLocation* row = out->add_file_locations();
    row->set_file_name_id(place.file_name_id);
    row->set_function_name_id(place.function_name_id);
    row->set_line(place.line);
    row->set_end_line(place.end_line);
    row->set_column(place.column);
    row->set_end_column(place.end_column);
  }
  for (const StackFrames::Frame& frame : tables.frames) {
    pb::StackFrameIndexProto::StackFrame* row = out->add_stack_frames();
    row->set_file_location_id(frame.location_id);
    row->set_parent_frame_id(frame.parent_id);
  }
}

void FillAliases(pb::HloModuleProto* out, const ModuleHeader& header) {
  for (const Alias& alias : header.input_output_alias) {
    auto* entry = out->mutable_input_output_alias()->add_entries();
    Fill(entry->mutable_output_shape_index(), alias.output_path);
    entry->set_parameter_number(alias.operand);
    Fill(entry->mutable_parameter_shape_index(), alias.operand_path);
    entry->set_kind(alias.must_alias ? pb::MUST_ALIAS : pb::MAY_ALIAS);
  }
  for (const BufferDonor& donor : header.buffer_donors) {
    auto* entry = out->mutable_buffer_donor()->add_entries();
    entry->set_parameter_number(donor.parameter);
    Fill(entry->mutable_parameter_shape_index(), donor.path);
  }
}

void AppendField(std::string& out, uint32_t number, size_t size) {
  using Stream = google::protobuf::io::CodedOutputStream;
  std::array<uint8_t, 16> start = {};
  const uint8_t* const end = Stream::WriteVarint64ToArray(
      size, Stream::WriteTagToArray(number << 3 | proto::kDelimited, start.data()));
  out.append(reinterpret_cast<const char*>(start.data()), end - start.data());
}

// A message takes ten times the memory of its bytes, so each instruction is encoded as soon as it
// is filled. Messages that are written end to end read as one.
class ModuleWriter {
 public:
  explicit ModuleWriter(const Module& module)
      : module_(module),
        names_(module),
        frames_(module),
        numbers_by_computation_(NeedsWideIds(module)),
        ids_(module.instructions().size()) {}

  // Longer than kMaxProtoBytes, and then unfinished, if the module is too large.
  std::string Write() {
    const ModuleHeader& header = module_.header;
    pb::HloModuleProto message;
    pb::HloModuleProto* const out = &message;
    out->set_name(std::string(header.name));
    out->set_entry_computation_name(std::string(names_[module_.entry]));
    std::string bytes = std::exchange(message, {}).SerializeAsString();
    out->set_entry_computation_id(ProtoId(module_.entry));
    for (const Computation& computation : module_.computations()) {
      const std::string encoded = Encode(computation);
      AppendField(bytes, pb::HloModuleProto::kComputationsFieldNumber, encoded.size());
      bytes += encoded;
      if (std::ssize(bytes) > kMaxProtoBytes) return bytes;
      if (header.is_scheduled && !computation.is_fused)
        WriteSequence(out->mutable_schedule()->add_sequences(), computation);
    }
    WriteSignature(out->mutable_host_program_shape(), header.entry_layout, module_[module_.entry]);
    FillAliases(out, header);
    if (!frames_.tables.frames.empty())
      FillStackFrames(out->mutable_stack_frame_index(), frames_.tables);
    if (!header.frontend_attributes.empty())
      Fill(out->mutable_frontend_attributes(), header.frontend_attributes);
    for (const OriginRecovery& recovery : header.origin_recoveries) {
      auto* entry = out->mutable_original_value_recovery_table()->add_entries();
      Fill(entry->mutable_old_original_array(), recovery.lost);
      Fill(entry->mutable_new_original_array(), recovery.kept);
      if (recovery.recipe != nullptr)
        proto::Merge(ModuleWriter(*recovery.recipe).Write(), *entry->mutable_recovery_module());
    }
    out->AppendToString(&bytes);
    return bytes;
  }

 private:
  std::string Encode(const Computation& computation) {
    const CompId id = module_.IdOf(computation);
    pb::HloComputationProto message;
    pb::HloComputationProto* const out = &message;
    out->set_name(std::string(names_[id]));
    std::string bytes = std::exchange(message, {}).SerializeAsString();
    out->set_id(ProtoId(id));
    if (numbers_by_computation_) next_id_ = ProtoId(id) << 32;
    for (const InstId member : computation.instructions) {
      google::protobuf::Arena arena(scratch_.data(), scratch_.size());
      pb::HloInstructionProto* const inst = pb::HloInstructionProto::default_instance().New(&arena);
      WriteInstruction(inst, member);
      const size_t size = inst->ByteSizeLong();
      AppendField(bytes, pb::HloComputationProto::kInstructionsFieldNumber, size);
      bytes.resize(bytes.size() + size);
      if (std::ssize(bytes) > kMaxProtoBytes) return bytes;
      inst->SerializeWithCachedSizesToArray(
          reinterpret_cast<uint8_t*>(&bytes[bytes.size() - size]));
    }
    out->set_root_id(ids_[Index(computation.root)]);
    WriteSignature(out->mutable_program_shape(), module_.SignatureOf(id), computation);
    out->set_is_fusion_computation(computation.is_fused);
    if (computation.execution_thread != kMainThread)
      out->set_execution_thread(std::string(computation.execution_thread));
    out->AppendToString(&bytes);
    return bytes;
  }

  void WriteSignature(pb::ProgramShapeProto* out, const Signature& signature,
                      const Computation& computation) {
    for (size_t i = 0; i < signature.parameters.size(); ++i) {
      Fill(out->add_parameters(), *signature.parameters[i]);
      // The entry layout of an invalid module may have parameters to spare.
      const bool exists = i < computation.parameters.size();
      out->add_parameter_names(std::string(exists ? names_[computation.parameters[i]] : ""));
    }
    Fill(out->mutable_result(), *signature.result);
  }

  void WriteSequence(pb::HloScheduleProto::Entry* out, const Computation& computation) {
    out->set_key(ProtoId(module_.IdOf(computation)));
    for (const InstId id : computation.instructions)
      out->mutable_value()->add_instruction_ids(ids_[Index(id)]);
  }

  void WriteInstruction(pb::HloInstructionProto* out, InstId id) {
    const Instruction& inst = module_[id];
    out->set_id(ids_[Index(id)] = next_id_++);
    out->set_name(std::string(names_[id]));
    out->set_opcode(std::string(inst.opcode_name()));
    Fill(out->mutable_shape(), *inst.shape);
    for (const InstId operand : inst.operands) out->add_operand_ids(ids_[Index(operand)]);
    for (const InstId predecessor : inst.Get(attr::kControlPredecessors))
      out->add_control_predecessor_ids(ids_[Index(predecessor)]);
    for (const CompId callee : Callees(inst)) out->add_called_computation_ids(ProtoId(callee));
    FillAttributes(out, inst);
    if (inst.metadata != nullptr) {
      Fill(out->mutable_metadata(), *inst.metadata);
      out->mutable_metadata()->set_stack_frame_id(frames_.NewId(inst.metadata->stack_frame_id));
    }
  }

  const Module& module_;
  UniqueNames names_;
  CanonicalFrames frames_;
  bool numbers_by_computation_;
  std::vector<int64_t> ids_;
  int64_t next_id_ = 1;
  std::vector<char> scratch_ = std::vector<char>(1 << 14);
};

std::string AsTextFormat(std::string_view binary) {
  google::protobuf::Arena arena;
  pb::HloModuleProto* const message = pb::HloModuleProto::default_instance().New(&arena);
  proto::Merge(binary, *message);
  google::protobuf::TextFormat::Printer printer;
  printer.SetUseShortRepeatedPrimitives(true);
  std::string text;
  printer.PrintToString(*message, &text);
  return text;
}

}  // namespace

std::optional<std::string> WriteProto(const Module& module, Diagnostics& diagnostics,
                                      const ProtoWriteOptions& options) {
  if (!CheckWritable(module, options, diagnostics)) return std::nullopt;
  WarnOfLosses(module, options.encoding, diagnostics);
  std::string bytes = ModuleWriter(module).Write();
  if (options.encoding == ProtoEncoding::kText && std::ssize(bytes) <= kMaxProtoBytes)
    bytes = AsTextFormat(bytes);
  if (std::ssize(bytes) <= kMaxProtoBytes) return bytes;
  ReportTooLarge(module.header.spans.name, diagnostics);
  return std::nullopt;
}

}  // namespace hlotool
