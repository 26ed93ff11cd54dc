// Each dialect's encoding of its attributes: a code, and then what the code's layout lists.
#include "ir/float_bits.h"
#include "ir/literal.h"
#include "stablehlo/bytecode/tables.h"

namespace hlotool::mlir {
namespace {

// A layout is one kind of value, or a struct of `name:kind` fields, or `=` and the words of an
// enum. Tables::DecodeValue has the kinds. They are listed by code; "" is one that says nothing of
// use.
constexpr std::string_view kDirections = "=EQ NE GE GT LE LT";
constexpr std::string_view kCompareTypes = "=NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED";
constexpr std::string_view kFftTypes = "=FFT IFFT RFFT IRFFT";
constexpr std::string_view kPrecisions = "=DEFAULT HIGH HIGHEST PACKED_NIBBLE";
constexpr std::string_view kRngAlgorithms = "=DEFAULT THREE_FRY PHILOX";
constexpr std::string_view kDistributions = "=INVALID UNIFORM NORMAL";
constexpr std::string_view kTransposes = "=TRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT";
constexpr std::string_view kAccuracyModes = "=DEFAULT HIGHEST TOLERANCE";
constexpr std::string_view kAccuracyLayout = "atol:double rtol:double ulps:signed mode:attribute";
constexpr std::string_view kAliasLayout =
    "output_tuple_indices:integers operand_index:signed operand_tuple_indices:integers";
constexpr std::string_view kAxisPartLayout = "pre_size:signed size:signed";

// clang-format off
constexpr std::string_view kBuiltinLayouts[] = {
    "list", "dictionary", "string", "string", "symbol", "symbol", "type", "unit", "number", "number",
    "", "", "", "", "", "", "resource", "array", "elements"};

constexpr std::string_view kVhloLayouts[] = {
    "", "list", "flag", kDirections, kCompareTypes, "unsigned", "dictionary", kFftTypes, "number",
    "number", kAliasLayout, kPrecisions, kRngAlgorithms, kDistributions, "string", "elements",
    kTransposes, "type", "bounds:integers", kAccuracyModes, kAccuracyLayout, kAxisPartLayout,
    "name:attribute sub_axis_info:announced", "mesh:attribute axes:attribute",
    "name:attribute size:signed", "axes:attribute device_ids:announced"};

constexpr std::string_view kStablehloLayouts[] = {
    "", "handle:signed type:signed", kDirections, kCompareTypes,
    "input_batch_dimension:signed input_feature_dimension:signed input_spatial_dimensions:integers "
    "kernel_input_feature_dimension:signed kernel_output_feature_dimension:signed "
    "kernel_spatial_dimensions:integers output_batch_dimension:signed "
    "output_feature_dimension:signed output_spatial_dimensions:integers",
    "lhs_batching_dimensions:integers rhs_batching_dimensions:integers "
    "lhs_contracting_dimensions:integers rhs_contracting_dimensions:integers",
    kFftTypes,
    "offset_dims:integers collapsed_slice_dims:integers operand_batching_dims:integers "
    "start_indices_batching_dims:integers start_index_map:integers index_vector_dim:signed",
    kPrecisions, kRngAlgorithms, kDistributions,
    "update_window_dims:integers inserted_window_dims:integers input_batching_dims:integers "
    "scatter_indices_batching_dims:integers scatter_dims_to_operand_dims:integers "
    "index_vector_dim:signed",
    kTransposes, "bounds:integers", kAliasLayout,
    "lhs_precision_type:type rhs_precision_type:type accumulation_type:type "
    "lhs_component_count:signed rhs_component_count:signed num_primitive_operations:signed "
    "allow_imprecise_accumulation:byte",
    kAccuracyModes, kAccuracyLayout, "mesh:attribute axes:attribute", kAxisPartLayout,
    "name:string sub_axis_info:announced", "name:string size:signed",
    "axes:attribute device_ids:announced"};

// Before StableHLO 1.1, gather and scatter had no batching dimensions.
constexpr std::pair<uint64_t, std::string_view> kOlderLayouts[] = {
    {7, "offset_dims:integers collapsed_slice_dims:integers start_index_map:integers "
        "index_vector_dim:signed"},
    {11, "update_window_dims:integers inserted_window_dims:integers "
         "scatter_dims_to_operand_dims:integers index_vector_dim:signed"}};
// clang-format on

constexpr std::string_view kChloLayouts[] = {kDirections, kCompareTypes};

bool HasOnlyThreeLists(Bytes in) {
  for (int list = 0; list < 3; ++list) in.SignedList();
  in.Signed();
  return in.empty();
}

}  // namespace

const Node* Tables::DecodeAttribute(Dialect dialect, Bytes in) {
  if (dialect == Dialect::kShardy)
    return tree_.Text(Node::Kind::kText, tree_.lasting.KeepText(DecodeShardy(in)));
  using Layouts = std::span<const std::string_view>;
  static constexpr Layouts kByDialect[] = {
      {}, kBuiltinLayouts, kVhloLayouts, kStablehloLayouts, kChloLayouts};
  const Layouts layouts = kByDialect[static_cast<size_t>(dialect)];
  const uint64_t code = in.Number();
  std::string_view layout = code < layouts.size() ? layouts[code] : "";
  for (const auto& [older_code, older] : kOlderLayouts) {
    if (dialect == Dialect::kStablehlo && code == older_code && HasOnlyThreeLists(in))
      layout = older;
  }
  // It is an error only if an op needs it.
  return layout.empty() ? tree_.Text(Node::Kind::kText, "#unknown") : DecodeByLayout(layout, in);
}

const Node* Tables::DecodeByLayout(std::string_view layout, Bytes& in) {
  if (layout.starts_with('=')) {
    layout.remove_prefix(1);
    for (uint64_t skipped = in.Number(); skipped > 0 && !layout.empty(); --skipped)
      TakeUpTo(' ', layout);
    return tree_.Text(Node::Kind::kWord, layout.empty() ? "?" : TakeUpTo(' ', layout));
  }
  if (layout.find(':') == std::string_view::npos) return DecodeValue(layout, in);
  std::vector<Field> fields;
  while (!layout.empty()) {
    const std::string_view name = TakeUpTo(':', layout);
    if (const Node* value = DecodeValue(TakeUpTo(' ', layout), in)) fields.push_back({name, value});
  }
  return tree_.Group(Node::Kind::kStruct, fields);
}

const Node* Tables::DecodeValue(std::string_view kind, Bytes& in) {
  using enum Node::Kind;
  if (kind == "string") return tree_.Text(kString, String(in));
  if (kind == "elements" || kind == "resource") return DecodeElements(in, kind == "resource");
  if (kind == "number") return DecodeNumber(in);
  if (kind == "signed") return tree_.Integer(in.Signed());
  if (kind == "integers") return tree_.Integers(in.SignedList());
  if (kind == "unsigned") return tree_.Integer(static_cast<int64_t>(in.Number()));
  if (kind == "flag") return tree_.Keep({.kind = kBool, .integer = in.Number() != 0 ? 1 : 0});
  if (kind == "byte") return tree_.Keep({.kind = kBool, .integer = in.Byte() != 0 ? 1 : 0});
  if (kind == "double") return tree_.Keep({.kind = kFloat, .number = in.Double()});
  if (kind == "type") return tree_.Keep({.kind = kType, .type = NextType(in)});
  if (kind == "symbol") return tree_.Text(kSymbol, NextText(in));
  if (kind == "array") return DecodeArray(in);
  if (kind == "attribute") return NextAttribute(in);
  if (kind == "unit") return tree_.Keep({});
  if (kind == "announced") {  // A flag, in either encoding, tells whether an attribute follows.
    in.Byte();
    return in.empty() ? nullptr : NextAttribute(in);
  }
  const bool has_names = kind == "dictionary";
  std::vector<Field> fields(in.Count());
  for (Field& field : fields) {
    if (has_names) field.name = NextText(in);
    field.value = NextAttribute(in);
  }
  return tree_.Group(has_names ? kDictionary : kList, fields);
}

// Most strings are names in locations, and need no node.
std::string_view Tables::NextText(Bytes& in) {
  constexpr uint64_t kStringCode = 2;
  const uint64_t index = in.Number();
  const Entry& entry = At(attributes_, index);
  Bytes string = BytesOf(entry);
  if (entry.dialect == Dialect::kBuiltin && !entry.is_text && string.Number() == kStringCode)
    return String(string);
  return AttributeAt(index)->text;
}

const Node* Tables::DecodeNumber(Bytes& in) {
  Node node = {.kind = Node::Kind::kInteger, .type = NextType(in)};
  const ElementType type = node.type->element;
  if (!IsArrayType(type) || IsComplex(type)) return tree_.Text(Node::Kind::kText, "#unknown");
  const uint64_t bits = BitWidth(type) <= 8 ? in.Byte() : in.Signed();
  const int spare = IsSigned(type) ? 64 - BitWidth(type) : 0;
  node.integer = static_cast<int64_t>(bits << spare) >> spare;
  node.number = IsFloat(type) ? DecodeFloat(type, bits) : static_cast<double>(node.integer);
  if (IsFloat(type)) node.kind = Node::Kind::kFloat;
  if (type == ElementType::kPred) node.kind = Node::Kind::kBool;
  return tree_.Keep(node);
}

const Node* Tables::DecodeElements(Bytes& in, bool is_resource) {
  Node node = {.kind = Node::Kind::kElements, .type = NextType(in)};
  if (node.type->kind == Type::Kind::kOther) return tree_.Text(Node::Kind::kText, "#unknown");
  CountElements(*node.type, {});
  const auto raw = is_resource ? At(resources_, in.Number()) : in.Blob(in.Number());
  if (raw) SetRawElements(node, *raw, tree_.lasting, {});
  node.is_elided = !raw;
  return tree_.Keep(node);
}

const Node* Tables::DecodeArray(Bytes& in) {
  const Type* type = NextType(in);
  if (!IsInteger(type->element) && type->element != ElementType::kPred)
    return tree_.Text(Node::Kind::kText, "#unknown");
  Dims numbers(in.Count());
  const Shape shape = {.type = type->element};
  const Literal literal = {.shape = &shape, .borrowed = in.Blob(in.Number())};
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = literal.IntegerAt(i);
  return tree_.Keep({.kind = Node::Kind::kIntegers,
                     .type = type,
                     .integers = tree_.arena.KeepAll<int64_t>(numbers)});
}

Location Tables::DecodeLocation(Bytes in) {
  enum Code : uint8_t {
    kCallSite = 10,
    kFilePoint,
    kFused,
    kFusedWithNote,
    kNamed,
    kFileRange = 22
  };
  Location location;
  const uint64_t code = in.Number();
  if (code == kCallSite) {
    location.kind = Location::Kind::kCall;
    location.first = LocationAt(in.Number());
    location.second = LocationAt(in.Number());
  } else if (code == kNamed) {
    location.text = NextText(in);
    location.kind = Location::KindOfName(location.text);
    location.first = LocationAt(in.Number());
  } else if (code == kFused || code == kFusedWithNote) {
    std::vector<const Location*> parts(in.Count());
    for (const Location*& part : parts) part = LocationAt(in.Number());
    location = *tree_.Fuse(parts);
  } else if (code == kFilePoint || code == kFileRange) {
    location.kind = Location::Kind::kFile;
    location.text = NextText(in);
    const uint64_t count = code == kFilePoint ? 2 : in.Number();
    const auto next = [&] { return static_cast<int32_t>(in.Number()); };
    if (count >= 1) location.line = location.end_line = next();
    if (count >= 2) location.column = location.end_column = next();
    if (count >= 4) location.end_line = next();
    if (count >= 3) location.end_column = next();
  }
  return location;
}

}  // namespace hlotool::mlir
