// What belongs to the module as a whole.
#include <algorithm>
#include <tuple>

#include "ir/unique_names.h"
#include "proto/read/context.h"

namespace hlotool::proto {
namespace {

Signature ReadSignature(Store& store, const pb::ProgramShapeProto& message) {
  Signature signature = {.result = ReadShape(store, message.result())};
  for (const pb::ShapeProto& parameter : message.parameters())
    signature.parameters.push_back(ReadShape(store, parameter));
  return signature;
}

Aliasing ReadAliases(const pb::HloInputOutputAliasProto& message) {
  Aliasing aliasing;
  for (const auto& entry : message.entries()) {
    aliasing.push_back({ToDims(entry.output_shape_index()), entry.parameter_number(),
                        ToDims(entry.parameter_shape_index()),
                        CheckedEnum(entry.kind(), pb::Kind_ARRAYSIZE, "kind") == pb::MUST_ALIAS});
  }
  std::ranges::stable_sort(aliasing, std::less<Dims>(), &Alias::output_path);
  const auto twice = std::ranges::adjacent_find(aliasing, {}, &Alias::output_path);
  if (twice != aliasing.end())
    Refuse("proto-value"_code, "output {{{}}} is aliased twice", Join(twice->output_path));
  return aliasing;
}

std::vector<BufferDonor> ReadDonors(const pb::HloBufferDonorProto& message) {
  std::vector<BufferDonor> donors;
  for (const auto& entry : message.entries())
    donors.push_back({entry.parameter_number(), ToDims(entry.parameter_shape_index())});
  const auto key = [](const BufferDonor& donor) { return std::tie(donor.parameter, donor.path); };
  std::ranges::sort(donors, std::less<>(), key);
  donors.erase(std::ranges::unique(donors, {}, key).begin(), donors.end());
  return donors;
}

std::shared_ptr<const Module> ReadRecipe(Context& outer, const pb::HloModuleProto& message) {
  if (outer.inside_recipe)
    Refuse("proto-value"_code, "a recovery module holds a further recovery module");
  auto recipe = std::make_shared<EditableModule>();
  Context context(*recipe, outer.diagnostics, outer.lenient);
  context.inside_recipe = true;
  return ReadModule(context, context.Keep(message.SerializeAsString())) ? recipe : nullptr;
}

std::vector<OriginRecovery> ReadRecoveries(Context& context, const pb::HloModuleProto& message) {
  std::vector<OriginRecovery> recoveries;
  for (const auto& entry : message.original_value_recovery_table().entries()) {
    const bool has_recipe = !entry.recovery_module().computations().empty();
    recoveries.push_back({ReadOriginArray(context, entry.old_original_array()),
                          ReadOriginArray(context, entry.new_original_array()),
                          has_recipe ? ReadRecipe(context, entry.recovery_module()) : nullptr});
  }
  std::ranges::stable_sort(recoveries, std::less<>(), [](const OriginRecovery& recovery) {
    return std::tie(recovery.lost.instruction, recovery.lost.index);
  });
  return recoveries;
}

}  // namespace

void ReadStackFrames(Context& context, const pb::StackFrameIndexProto& message) {
  StackFrames& tables = context.module.stack_frames;
  for (const std::string& name : message.file_names())
    tables.file_names.push_back(context.Keep(name));
  for (const std::string& name : message.function_names())
    tables.function_names.push_back(context.Keep(name));
  for (const auto& place : message.file_locations()) {
    tables.locations.push_back({place.file_name_id(), place.function_name_id(), place.line(),
                                place.end_line(), place.column(), place.end_column()});
  }
  for (const auto& frame : message.stack_frames())
    tables.frames.push_back({frame.file_location_id(), frame.parent_frame_id()});
}

void ReadHeader(Context& context, const pb::HloModuleProto& message) {
  ModuleHeader& header = context.module.header;
  header.name = context.KeepName(message.name(), SanitizedName(message.name()));
  header.is_scheduled = message.has_schedule();
  header.knows_device_counts = false;
  header.entry_layout = context.module.SignatureOf(context.module.entry);
  header.frontend_attributes = ReadFrontendAttributes(context, message.frontend_attributes());
  header.buffer_donors = ReadDonors(message.buffer_donor());
  const auto attempt = [&](std::string_view field, auto read) {
    try {
      read();
    } catch (Refusal& refusal) {
      context.diagnostics.Add(std::move(refusal.diagnostic)).Note("in the module's `{}`", field);
    }
  };
  attempt("host_program_shape", [&] {
    if (message.has_host_program_shape())
      header.entry_layout = ReadSignature(context.store, message.host_program_shape());
  });
  attempt("input_output_alias",
          [&] { header.input_output_alias = ReadAliases(message.input_output_alias()); });
  attempt("original_value_recovery_table",
          [&] { header.origin_recoveries = ReadRecoveries(context, message); });
}

}  // namespace hlotool::proto
