// Custom calls that stay custom calls.
#include <algorithm>

#include "ir/literal.h"
#include "ir/normalize.h"
#include "rewrite/decompositions/functions.h"
#include "stablehlo/import/op_import.h"

namespace hlotool::mlir {
namespace {

Fields ItemsOf(const OpImport& op, std::string_view field) {
  const Node* list = op.Find(field);
  return list != nullptr ? list->fields : Fields();
}

void ImportConfig(OpImport& op) {
  const int64_t version = op.Integer("api_version", 1);
  if (version < 0 || version > static_cast<int64_t>(ApiVersion::kTypedFfi))
    Refuse("custom-call-api"_code, op.SpanOf("api_version"), "there is no API version {}", version);
  op.Set(attr::kApiVersion, static_cast<ApiVersion>(version), "api_version");
  const Node* config = op.Find("backend_config");
  // JAX puts the attributes of an FFI call here, where older versions of StableHLO keep them.
  if (const Node* attributes = op.Find("mhlo.backend_config")) {
    config = attributes;
    op.Set(attr::kApiVersion, ApiVersion::kTypedFfi);
  }
  if (config == nullptr) return;
  const bool is_dictionary = config->kind == Node::Kind::kDictionary;
  if (is_dictionary && op.Get(attr::kApiVersion) != ApiVersion::kTypedFfi)
    Refuse("custom-call-api"_code, op.SpanOf("backend_config"),
           "only API version 4 takes a dictionary");
  const std::string_view text =
      is_dictionary ? op.module.store().KeepText(ToString(*config)) : config->text;
  if (!text.empty()) op.Set(attr::kBackendConfig, NormalBackendConfig(op.module.store(), text));
}

void ApplyLayouts(const OpImport& op, std::string_view field, ShapeList& shapes) {
  const Fields layouts = ItemsOf(op, field);
  if (layouts.size() != shapes.size()) {
    Refuse("custom-call-layouts"_code, op.SpanOf(field), "`{}` has {} for {}", field,
           Counted(layouts.size(), "layout"), Counted(shapes.size(), "value"));
  }
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Dims order = op.Integers({field, layouts[i].value, op.SpanOf(field)});
    if (shapes[i]->is_tuple() || order.size() != Unbuffered(*shapes[i]).dims.size() ||
        !IsPermutation(order)) {
      Refuse("custom-call-layouts"_code, op.SpanOf(field), "[{}] is not a layout of {}",
             Join(order), Type{.shape = shapes[i]});
    }
    if (!shapes[i]->is_array()) continue;
    Shape laid_out = *shapes[i];
    laid_out.layout.minor_to_major = order;
    shapes[i] = op.importer.Intern(laid_out);
  }
}

// With symbolic shapes, JAX passes the sizes of each result as a further operand.
void TakeResultSizes(OpImport& op, ShapeList& results, ShapeList& constraints) {
  const Field* field = FindField(op.fields, "indices_of_shape_operands");
  if (field == nullptr) return;
  Dims indices = op.Integers(field->name, results.size());
  ShapeList sized;
  for (size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] < 0 || indices[i] >= std::ssize(op.operands) ||
        std::ranges::count(indices, indices[i]) > 1)
      Refuse("operand-count"_code, field->span, "there is no operand {} of its own for these sizes",
             indices[i]);
    sized.push_back(results[i]->is_array() ? WithSizesOf(op, *results[i], op.operands[indices[i]])
                                           : results[i]);
    if (sized.back() == nullptr) return;
  }
  results = sized;
  std::ranges::sort(indices, std::greater());
  for (const int64_t index : indices) {
    op.operands.erase(op.operands.begin() + index);
    if (!constraints.empty()) constraints.erase(constraints.begin() + index);
  }
}

void ImportReferences(OpImport& op) {
  Aliasing aliasing;
  for (const Field& item : ItemsOf(op, "output_operand_aliases")) {
    aliasing.push_back({IntegersOf(PartOf(*item.value, "output_tuple_indices")).value_or(Dims()),
                        PartOf(*item.value, "operand_index").integer,
                        IntegersOf(PartOf(*item.value, "operand_tuple_indices")).value_or(Dims())});
  }
  const std::string_view target = op.Get(attr::kCustomCallTarget);
  if (aliasing.empty() && (target == "Pin" || target == "Unpin")) aliasing.emplace_back();
  if (!aliasing.empty())
    op.Set(attr::kOutputToOperandAliasing, std::move(aliasing), "output_operand_aliases");
  const Span where = op.SpanOf("called_computations");
  CompList callees;
  for (const Field& item : ItemsOf(op, "called_computations"))
    callees.push_back(
        op.importer.Instantiate(op.importer.FindFunction(item.value->text, where), {}, where));
  if (!callees.empty())
    op.Set(attr::kCalledComputations, std::move(callees), "called_computations");
}

}  // namespace

void ImportCustomCall(OpImport& op) {
  ImportReferences(op);
  if (ImportKnownTarget(op, op.Get(attr::kCustomCallTarget))) return;
  ImportConfig(op);
  const Node* literal = op.Find("mhlo.literal");
  if (literal != nullptr && literal->kind == Node::Kind::kElements) {
    const Shape* shape = literal->type->shape;
    // A bare scalar stands for the first element alone, so only a small splat can be spelled out.
    constexpr int64_t kMostRepeated = 1 << 16;
    const int64_t copies = literal->is_splat ? *shape->ElementCount() : 1;
    Literal value = {.shape = shape};
    if (literal->is_elided || copies > kMostRepeated) value.content = Literal::Content::kElided;
    for (int64_t i = 0; i < copies && !value.IsElided(); ++i)
      value.owned.insert(value.owned.end(), literal->bytes.begin(), literal->bytes.end());
    op.Set(attr::kLiteral, std::move(value));
  }

  const bool is_tuple = op.Result()->is_tuple();
  ShapeList results = is_tuple ? op.Result()->elements : ShapeList{op.Result()};
  ShapeList constraints;
  const bool has_layouts =
      !ItemsOf(op, "operand_layouts").empty() || !ItemsOf(op, "result_layouts").empty();
  if (has_layouts) {
    for (const InstId operand : op.operands) constraints.push_back(&op.module.shape(operand));
    ApplyLayouts(op, "operand_layouts", constraints);
    ApplyLayouts(op, "result_layouts", results);
  }
  TakeResultSizes(op, results, constraints);
  if (has_layouts)
    op.Set(attr::kOperandLayoutConstraints, std::move(constraints), "operand_layouts");
  op.Bind(op.Make(Opcode::kCustomCall,
                  is_tuple ? op.importer.Intern(Shape::Tuple(results)) : results[0]));
}

// An op of CHLO is a custom call until the whole module stands, and then it is decomposed.
void ImportDecomposed(OpImport& op) {
  const ChloFunction& function = *FindChloFunction(WithoutDialect(op.row->name));
  op.ExpectOperands(function.arity());
  op.ExpectArrayOperands();
  const Shape& x = op.operand(0);
  if (!function.takes(x.type))
    Refuse("operand-type"_code, op.op.spans.operand(0), "`{}` does not take {}", op.name(),
           MlirName(x.type));
  if (!Matches(x, op.operand(op.operands.size() - 1)))
    Refuse("operand-shape-mismatch"_code, op.op.spans.operand(1),
           "the operands of `{}` must have one type", op.name());
  op.attributes = {op.With(attr::kCustomCallTarget, op.row->name)};
  const InstId placeholder =
      op.Make(Opcode::kCustomCall,
              op.importer.Intern(x.WithType(function.is_test ? ElementType::kPred : x.type)));
  if (x.dynamic.empty()) op.importer.placeholders.push_back(placeholder);
  op.Bind(placeholder);
}

}  // namespace hlotool::mlir
