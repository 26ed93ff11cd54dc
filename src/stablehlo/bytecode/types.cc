// Each dialect's encoding of its types: a code, and then what that kind of type needs.
#include "stablehlo/bytecode/tables.h"

namespace hlotool::mlir {
namespace {

// By code: the name of an element type, or of a kind that DecodeType knows.
// clang-format off
constexpr std::string_view kBuiltinTypes[] = {
    "integer", "index", "function", "bf16", "f16", "f32", "f64", "f80", "f128", "complex", "memref",
    "a memref in a memory space", "none", "tensor", "encoded tensor", "tuple", "memref<*>",
    "memref<*>", "tensor<*>", "vector", "vector", "tf32", "f8E5M2", "f8E4M3", "f8E4M3FN",
    "f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f8E3M4", "f4E2M1FN", "f6E2M3FN", "f6E3M2FN",
    "f8E8M0FNU"};
constexpr std::string_view kVhloTypes[] = {
    "i1", "complex", "bf16", "f16", "f32", "f64", "f8E4M3FN", "f8E5M2", "function", "index", "i4",
    "i8", "i16", "i32", "i64", "ui4", "ui8", "ui16", "ui32", "ui64", "tensor", "encoded tensor",
    "token", "tuple", "quantized", "tensor<*>", "witness", "f8E4M3FNUZ", "f8E5M2FNUZ",
    "f8E4M3B11FNUZ", "quantized by axis", "i2", "ui2", "none", "tf32", "f8E4M3", "f8E3M4",
    "f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E8M0FNU", "memref", "future"};
// clang-format on
constexpr std::string_view kStablehloTypes[] = {"token", "future"};

}  // namespace

std::vector<const Type*> Tables::NextTypes(Bytes& in) {
  std::vector<const Type*> types(in.Count());
  for (const Type*& type : types) type = NextType(in);
  return types;
}

const Type* Tables::DecodeType(Dialect dialect, Bytes in) {
  using Names = std::span<const std::string_view>;
  static constexpr Names kByDialect[] = {{}, kBuiltinTypes, kVhloTypes, kStablehloTypes, {}, {}};
  const Names names = kByDialect[static_cast<size_t>(dialect)];
  const uint64_t code = names.empty() ? 0 : in.Number();
  const Types& types = tree_.types;
  if (code >= names.size()) return types.Other("a type that is newer or of another dialect");
  const std::string_view name = names[code];
  if (name == "tensor") return DecodeShaped(in, nullptr);
  if (name == "encoded tensor") return DecodeShaped(in, NextAttribute(in));
  if (name == "memref") return types.Buffer(*DecodeShaped(in, nullptr));
  if (name == "token") return types.Token();
  if (name == "tuple") return types.Tuple(NextTypes(in), {});
  if (name == "future") return types.Future(NextTypes(in), {});
  if (name == "complex") return types.Complex(*NextType(in));
  if (name.starts_with("quantized")) return DecodeQuantized(in, name.ends_with("axis"));
  if (name == "function") {
    const std::vector<const Type*> arguments = NextTypes(in);
    return types.Function(arguments, NextTypes(in));
  }
  if (name == "integer") {
    constexpr std::string_view kSignedness[] = {"i", "si", "ui", "i"};
    const uint64_t width_and_sign = in.Number();
    return types.Integer(kSignedness[width_and_sign & 3], width_and_sign >> 2);
  }
  const std::optional<ElementType> element = FindMlirElement(name);
  return element ? types.Element(*element) : types.Other(name);
}

const Type* Tables::DecodeShaped(Bytes& in, const Node* encoding) {
  Dims sizes = in.SignedList();
  return tree_.types.Tensor(std::move(sizes), *NextType(in), BoundsIn(encoding), {});
}

const Type* Tables::DecodeQuantized(Bytes& in, bool is_per_axis) {
  const bool is_signed = (in.Number() & 1) != 0;
  const int bits = BitWidth(NextType(in)->element);
  Quantization quantization = {.expressed = NextType(in)->element};
  std::vector<double> scales;
  Dims zero_points;
  if (is_per_axis) {
    quantization.axis = static_cast<int64_t>(in.Number());
  } else {
    scales = {in.Double()};
    zero_points = {in.Signed()};
  }
  quantization.lowest = in.Signed();
  quantization.highest = in.Signed();
  if (is_per_axis) {
    scales.resize(in.Count());
    for (double& scale : scales) scale = in.Double();
    zero_points = in.SignedList();
  }
  quantization.scales = tree_.lasting.KeepAll<double>(scales);
  quantization.zero_points = tree_.lasting.KeepAll<int64_t>(zero_points);
  return tree_.types.Quantized(tree_.types.Integer(is_signed ? "i" : "ui", bits)->element,
                               quantization, {});
}

}  // namespace hlotool::mlir
