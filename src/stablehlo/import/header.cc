// What the module and its entry's signature say: devices, layouts and donation.
#include "ir/normalize.h"
#include "ir/unique_names.h"
#include "parser/parser.h"
#include "stablehlo/import/importer.h"

namespace hlotool::mlir {
namespace {

// As XLA's runtime reads these for the entry.
const Shape* Placed(const Module& module, const Shape* shape, Fields attributes) {
  if (!shape->is_array()) return shape;
  const Field* mode = FindField(attributes, "mhlo.layout_mode");
  if (mode != nullptr && mode->value->text.starts_with('{')) {
    try {
      shape = ParseShapeArgument(Format("{}{}", *shape, mode->value->text), module);
    } catch (const Failure&) {
      Refuse("layout-order"_code, mode->span, "this is not a layout of {}", *shape);
    }
  }
  const Field* memory = FindField(attributes, "mhlo.memory_kind");
  if (memory == nullptr || !memory->value->text.ends_with("pinned_host")) return shape;
  Shape on_host = *shape;
  on_host.layout.memory_space = kHostMemorySpace;
  return module.store().Intern(on_host);
}

void ImportDonation(ModuleHeader& header, int64_t parameter, Fields attributes,
                    size_t result_count) {
  if (const Field* output = FindField(attributes, "tf.aliasing_output")) {
    const bool is_whole = result_count == 1 && output->value->integer == 0;
    header.input_output_alias.push_back(
        {is_whole ? Dims() : Dims{output->value->integer}, parameter});
    header.spans.input_output_alias = output->span;
  } else if (const Field* donor = FindField(attributes, "jax.buffer_donor")) {
    if (donor->value->integer != 0) header.buffer_donors.push_back({parameter});
    header.spans.buffer_donors = donor->span;
  }
}

}  // namespace

void Importer::ImportHeader(const Function& entry, const std::vector<Given>& given) {
  ModuleHeader& header = module.header;
  if (const std::string_view name = module_op_->Text("sym_name"); !name.empty())
    header.name = module.store().KeepText(SanitizedName(name));
  FrontendAttributes attributes;
  for (const auto& [name, value, span] : module_op_->fields) {
    if (name == "mhlo.num_partitions")
      std::tie(header.num_partitions, header.spans.num_partitions) = std::tie(value->integer, span);
    if (name == "mhlo.num_replicas")
      std::tie(header.replica_count, header.spans.replica_count) = std::tie(value->integer, span);
    if (name != "mhlo.frontend_attributes") continue;
    for (const Field& field : value->fields) {
      attributes.push_back({field.name, field.value->is_text()
                                            ? field.value->text
                                            : module.store().KeepText(ToString(*field.value))});
    }
  }
  if (!meshes.empty())
    attributes.push_back({kShardyMeshesAttribute, module.store().KeepText(ShardyText(meshes))});
  header.frontend_attributes = NormalFrontendAttributes(std::move(attributes));

  Signature& signature = header.entry_layout = module.SignatureOf(module.entry);
  if (module[module.entry].broken) return;
  const size_t result_count = entry.type->results.size();
  Attempt([&] {
    int64_t number = 0;
    for (size_t i = 0; i < entry.type->members.size(); ++i) {
      if (i < given.size() && given[i].value) continue;
      signature.parameters[number] =
          Placed(empty_, signature.parameters[number], ArgumentAttributes(entry, i));
      ImportDonation(header, number++, ArgumentAttributes(entry, i), result_count);
    }
    std::ranges::stable_sort(header.input_output_alias, {}, &Alias::output_path);
    ShapeList results =
        result_count == 1 ? ShapeList{signature.result} : signature.result->elements;
    for (size_t i = 0; i < results.size(); ++i)
      results[i] = Placed(empty_, results[i], ResultAttributes(entry, i));
    if (results.size() == result_count && !diagnostics.has_errors())
      signature.result = result_count == 1 ? results[0] : Intern(Shape::Tuple(results));
  });
}

}  // namespace hlotool::mlir
