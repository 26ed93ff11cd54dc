// Calls of functions, composites, and ops that are kept without being understood.
#include <algorithm>

#include "ir/unique_names.h"
#include "stablehlo/import/op_import.h"

namespace hlotool::mlir {
namespace {

void CheckSignature(const OpImport& op, const Importer::Function& callee) {
  const std::string_view name = callee.name;
  const Type& type = *callee.type;
  if (type.members.size() != op.operands.size() || type.results.size() != op.op.results.count) {
    Refuse("callee-parameter-count"_code, {}, "`@{}` takes {} and gives {}, but this has {} and {}",
           name, Counted(type.members.size(), "argument"), Counted(type.results.size(), "result"),
           op.operands.size(), op.op.results.count);
  }
  for (size_t i = 0; i < type.members.size(); ++i) {
    const Type& given = *op.importer.tree.TypeOf(op.op.operands[i]);
    if (SameType(given, *type.members[i])) continue;
    Refuse("callee-parameter"_code, op.op.spans.operand(i), "this is {}, but `@{}` takes {}", given,
           name, *type.members[i]);
  }
  for (size_t i = 0; i < type.results.size(); ++i) {
    if (SameType(op.ResultType(i), *type.results[i])) continue;
    Refuse("callee-result"_code, op.op.spans.shape, "result {} is {}, but `@{}` gives {}", i,
           op.ResultType(i), name, *type.results[i]);
  }
}

// What refining passes to a function: the shapes of its arguments, and the values of those that may
// be sizes. The latter leave the op's operands.
std::vector<Given> TakeGiven(OpImport& op, const Importer::Function& callee) {
  const auto is_marked = [&](size_t i) {
    return !callee.op->regions.empty() && i < callee.op->regions[0].details.size() &&
           FindField(Importer::ArgumentAttributes(callee, i), "jax.global_constant") != nullptr;
  };
  const auto arguments = std::exchange(op.operands, {});
  std::vector<Given> given;
  bool is_arithmetic_on_sizes = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    given.push_back({&op.module.shape(arguments[i]), op.importer.Known(arguments[i])});
    is_arithmetic_on_sizes &= given[i].value || is_marked(i);
  }
  const bool takes_sizes = is_arithmetic_on_sizes ||
                           std::ranges::any_of(callee.type->members, &Type::has_open_size) ||
                           std::ranges::any_of(callee.type->results, &Type::has_open_size);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!takes_sizes && !is_marked(i)) given[i].value.reset();
    if (!given[i].value) op.operands.push_back(arguments[i]);
  }
  return given;
}

InstId MakeCall(OpImport& op, const Field& symbol) {
  Importer::Function& callee = op.importer.FindFunction(symbol.value->text, symbol.span);
  CheckSignature(op, callee);
  const std::vector<Given> given =
      op.importer.refines ? TakeGiven(op, callee) : std::vector<Given>();
  const CompId id = op.importer.Instantiate(callee, given, symbol.span);
  if (op.module[id].broken) throw FollowsEarlierMistake();
  op.Set(attr::kToApply, id, symbol.name);
  return op.Make(Opcode::kCall, op.module.root(id).shape);
}

// Results that the callee has folded to constants are constants here too.
void BindResultsOfCall(OpImport& op, InstId call) {
  if (!op.importer.refines) return op.Bind(call);
  InstList results = op.importer.Unpack(call, op.op.results.count);
  const InstId root = op.module[op.module[call].Get(attr::kToApply)].root;
  const std::span<const InstId> returned =
      results.size() == 1 ? std::span(&root, 1) : op.module[root].operands;
  for (size_t i = 0; i < std::min(results.size(), returned.size()); ++i) {
    if (const std::optional<Dims> known = op.importer.Known(returned[i]))
      results[i] = op.importer.Constant(&op.module.shape(returned[i]), *known);
  }
  op.BindEach(results);
}

bool IsNamespacedName(std::string_view name) {
  const auto is_letter = [](char byte) { return (byte | 32) >= 'a' && (byte | 32) <= 'z'; };
  const auto is_allowed = [&](char byte) {
    return is_letter(byte) || (byte >= '0' && byte <= '9') || byte == '_' || byte == '.' ||
           byte == '$';
  };
  return name.find('.') != name.npos && is_letter(name[0]) && !name.ends_with('.') &&
         name.find("..") == name.npos && std::ranges::all_of(name, is_allowed) &&
         name.find('$') > name.find('.');
}

}  // namespace

void ImportCall(OpImport& op) { BindResultsOfCall(op, MakeCall(op, op.Require("callee"))); }

const OpRow* RowOfComposite(const Op& op) {
  const std::string_view name = op.Text("name");
  // A scan has its body in the decomposition.
  if (!name.starts_with("chlo.") || name == "chlo.scan" || name == "chlo.ragged_dot")
    return nullptr;
  return FindRow(name).row;
}

void ImportComposite(OpImport& op) {
  const Field& name = op.Require("name");
  const Node* attributes = op.Find("composite_attributes");
  if (const OpRow* row = RowOfComposite(op.op))
    return op.RunAs(*row, attributes != nullptr ? attributes->fields : Fields());
  if (!IsNamespacedName(name.value->text))
    Refuse("composite-attributes"_code, name.span,
           "a composite's name has a namespace, as `my.op` does");
  op.Set(attr::kIsComposite, true);
  const InstId call = MakeCall(op, op.Require("decomposition"));
  const bool has_attributes = attributes != nullptr && attributes->kind == Node::Kind::kDictionary;
  op.importer.AddFrontendAttribute(call, "composite.attributes",
                                   has_attributes ? ToString(*attributes) : "{}");
  op.importer.AddFrontendAttribute(call, "composite.name", name.value->text);
  op.importer.AddFrontendAttribute(call, "composite.version",
                                   std::to_string(op.Integer("version", 0)));
  BindResultsOfCall(op, call);
}

void ImportNamedComputation(OpImport& op) {
  op.ExpectRegions(1);
  const CompId body =
      op.importer.ImportRegion(op.op.regions[0], {op.Require("name").value->text, op.operands});
  op.Set(attr::kToApply, body);
  op.Bind(op.Make(Opcode::kCall, op.module.root(body).shape));
}

void ImportUnknown(OpImport& op) {
  if (op.importer.warned_of.Insert(op.name(), true).second) {
    op.importer.diagnostics.Warning("kept-opaque"_code, op.op.spans.opcode,
                                    "unknown op `{}` is kept, and not checked", op.name());
  }
  op.Set(attr::kOpaqueOpcode, op.module.store().KeepText(SanitizedName(op.name())));
  if (!op.fields.empty()) {
    const Node dictionary = {.kind = Node::Kind::kDictionary, .fields = op.fields};
    op.Set(attr::kBackendConfig, {op.module.store().KeepText(ToString(dictionary))});
  }
  for (const ValueId captured : op.importer.Captures(op.op.regions))
    op.operands.push_back(op.importer.Use(captured, {}));
  op.Bind(op.Make(Opcode::kOpaque, op.Result()));
}

}  // namespace hlotool::mlir
