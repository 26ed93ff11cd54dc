// What any op, argument or result may carry: shardings and frontend attributes.
#include "ir/normalize.h"
#include "ir/op_roles.h"
#include "parser/parser.h"
#include "proto/reader.h"
#include "stablehlo/import/importer.h"

namespace hlotool::mlir {

const Sharding* Importer::ImportSharding(const Field& field) {
  const std::string_view text = field.value->text;
  if (const Sharding* const* known = shardings_.Find(text)) return *known;
  try {
    const Sharding* sharding = text.starts_with('{') ? ParseShardingArgument(text, empty_)
                                                     : ReadShardingProto(text, module);
    // As XLA does, take tiles on one device for that device.
    if (sharding->kind == Sharding::Kind::kTiled && sharding->tiles.IsWellFormed() &&
        sharding->tiles.size() == 1)
      sharding = module.store().Keep(
          Sharding{.kind = Sharding::Kind::kMaximal, .device = sharding->tiles.Expand()[0]});
    return shardings_.Insert(text, sharding).first;
  } catch (const Failure& failure) {
    const std::string_view why = failure.what();
    Refuse("malformed-sharding"_code, field.span, "{}", why.substr(0, why.find('\n')));
  }
}

void Importer::AddFrontendAttribute(InstId id, std::string_view name, std::string_view value) {
  FrontendAttributes all = module[id].Get(attr::kFrontendAttributes);
  all.push_back({name, module.store().KeepText(value)});
  module.SetAttribute(id, module.MakeAttribute(attr::kFrontendAttributes,
                                               NormalFrontendAttributes(std::move(all))));
}

void Importer::SetShardings(InstId id, const ShardyShardings& shardings, Span where) {
  Sharding tuple = {.kind = Sharding::Kind::kTuple};
  const std::vector<const Shape*> leaves = module.shape(id).Leaves();
  try {
    for (size_t i = 0; i < shardings.size(); ++i) {
      const ShardyMesh& mesh = shardings[i].FindMesh(meshes);
      const size_t rank = shardings[i].dimensions.size();
      if (i < leaves.size() && !mesh.is_maximal() && rank != leaves[i]->dims.size())
        throw Failure("this sharding has {}, but the value is {}", Counted(rank, "dimension"),
                      *leaves[i]);
      tuple.elements.push_back(module.store().Keep(ToHloSharding(shardings[i], mesh, manual_axes)));
    }
  } catch (const Failure& failure) {
    Refuse("sharding-mesh"_code, where, "{}", failure.what());
  }
  if (tuple.elements.empty()) return;
  const bool is_one = !module.shape(id).is_tuple() && tuple.elements.size() == 1;
  module.SetAttribute(id, {attr::kSharding, where,
                           is_one ? tuple.elements[0] : module.store().Keep(std::move(tuple))});
}

void Importer::Annotate(InstId id, Fields fields, bool with_sharding) {
  for (const Field& field : fields) {
    // A quick test for the prefixes `sdy.` and `mhlo.`, which most fields lack.
    if (field.name.size() < 5 || (field.name[3] != '.' && field.name[4] != '.')) continue;
    if (!with_sharding && field.name.ends_with(".sharding")) continue;
    if (field.name == "mhlo.sharding") {
      Instruction& inst = module[id];
      std::vector<Attribute> attributes(inst.attributes.begin(), inst.attributes.end());
      std::erase_if(attributes, [](const Attribute& old) { return old.attr == Attr::kSharding; });
      attributes.push_back({attr::kSharding, field.span, ImportSharding(field)});
      SetNormalAttributes(module, inst, attributes);
    } else if (field.name == "sdy.sharding") {
      const std::string_view text = field.value->text;
      if (text.starts_with('[') || text.starts_with("#sdy.sharding_per_value")) {
        const ShardyShardings shardings = ReadShardy(field, &ShardyReader::ReadShardings);
        SetShardings(id, shardings, field.span);
        AddFrontendAttribute(id, kShardyShardingAttribute, ShardyText(shardings));
      } else {
        const ShardySharding sharding = ReadShardy(field, &ShardyReader::ReadSharding);
        SetShardings(id, {sharding}, field.span);
        AddFrontendAttribute(id, kShardyShardingAttribute, ShardyText(sharding));
      }
    } else if (field.name == "sdy.sharding_rule") {
      AddFrontendAttribute(id, kShardyRuleAttribute, field.value->text);
    } else if (field.name == "mhlo.frontend_attributes") {
      for (const auto& [name, value, span] : field.value->fields)
        AddFrontendAttribute(id, name, value->is_text() ? value->text : ToString(*value));
    } else if (field.name == "mhlo.is_same_data_across_replicas" &&
               module[id].opcode == Opcode::kParameter) {
      const bool is_same = field.value->kind == Node::Kind::kUnit || field.value->integer != 0;
      module.SetAttribute(
          id, module.MakeAttribute(attr::kParameterReplication,
                                   BoolList(module.shape(id).Leaves().size(), is_same)));
    }
  }
}

// Returns the function's root. As in XLA, a tuple of the results carries their HLO shardings, and
// each result with a Shardy sharding first passes through a marker that holds it.
InstId Importer::AnnotateResults(const Function& function, InstList results) {
  const Node* const attributes = function.result_attributes;
  if (attributes == nullptr || std::ranges::all_of(attributes->fields, [](const Field& one) {
        return one.value->fields.empty();
      }))
    return Pack(results);
  Sharding all = {.kind = Sharding::Kind::kTuple};
  const Sharding* unknown = module.store().Keep(Sharding{.kind = Sharding::Kind::kUnknown});
  bool has_sharding = false;
  for (size_t i = 0; i < results.size(); ++i) {
    const Shape& shape = module.shape(results[i]);
    if (shape.is_invalid()) return Pack(results);
    const Sharding* sharding = unknown;
    if (const Field* field = FindField(ResultAttributes(function, i), "sdy.sharding")) {
      const ShardyShardings shardings = {ReadShardy(*field, &ShardyReader::ReadSharding)};
      results[i] = Emit(Opcode::kCustomCall, {&results[i], 1}, &shape,
                        {module.MakeAttribute(attr::kCustomCallTarget, kResultShardingTarget),
                         module.MakeAttribute(attr::kCustomCallHasSideEffect, true)});
      AddFrontendAttribute(results[i], kShardyShardingAttribute, ShardyText(shardings));
      SetShardings(results[i], shardings, field->span);
      sharding = &module[results[i]].Get(attr::kSharding);
      module.RemoveAttribute(results[i], attr::kSharding);
    } else if (const Field* text = FindField(ResultAttributes(function, i), "mhlo.sharding")) {
      sharding = ImportSharding(*text);
    }
    has_sharding |= sharding != unknown;
    const bool is_tuple = sharding->kind == Sharding::Kind::kTuple;
    const std::vector<const Sharding*> leaves =
        is_tuple ? sharding->elements : std::vector(shape.Leaves().size(), sharding);
    all.elements.insert(all.elements.end(), leaves.begin(), leaves.end());
  }
  if (!has_sharding) return Pack(results);
  const InstId tuple = Tuple(results);
  module.SetAttribute(tuple, module.MakeAttribute(attr::kSharding, std::move(all)));
  return results.size() == 1 ? Element(tuple, 0) : tuple;
}

}  // namespace hlotool::mlir
