#include "stablehlo/tree/types.h"

#include <algorithm>
#include <utility>

#include "stablehlo/tree/mistake.h"

namespace hlotool::mlir {
namespace {

using enum ElementType;

// Where two rows have one type, the first is how it is written.
constexpr std::pair<std::string_view, ElementType> kElementNames[] = {
    {"f32", kF32},
    {"i32", kS32},
    {"i1", kPred},
    {"bf16", kBF16},
    {"f16", kF16},
    {"f64", kF64},
    {"i2", kS2},
    {"i4", kS4},
    {"i8", kS8},
    {"i16", kS16},
    {"i64", kS64},
    {"index", kS64},
    {"ui2", kU2},
    {"ui4", kU4},
    {"ui8", kU8},
    {"ui16", kU16},
    {"ui32", kU32},
    {"ui64", kU64},
    {"f4E2M1FN", kF4E2M1FN},
    {"f6E2M3FN", kF6E2M3FN},
    {"f6E3M2FN", kF6E3M2FN},
    {"f8E3M4", kF8E3M4},
    {"f8E4M3", kF8E4M3},
    {"f8E4M3B11FNUZ", kF8E4M3B11FNUZ},
    {"f8E4M3FN", kF8E4M3FN},
    {"f8E4M3FNUZ", kF8E4M3FNUZ},
    {"f8E5M2", kF8E5M2},
    {"f8E5M2FNUZ", kF8E5M2FNUZ},
    {"f8E8M0FNU", kF8E8M0FNU},
    {"complex<f32>", kC64},
    {"complex<f64>", kC128},
    {"si2", kS2},
    {"si4", kS4},
    {"si8", kS8},
    {"si16", kS16},
    {"si32", kS32},
    {"si64", kS64},
    {"bool", kPred}};

void AppendSizesAndElement(TextBuffer& out, const Shape& shape) {
  for (size_t i = 0; i < shape.dims.size(); ++i)
    shape.is_dynamic(i) ? out << "?x" : out << shape.dims[i] << 'x';
  out << MlirName(shape.type);
}

void AppendBounds(TextBuffer& out, const Shape& shape) {
  const auto is_bounded = [&](int64_t i) {
    return shape.is_dynamic(i) && shape.dims[i] != Shape::kUnbounded;
  };
  const Dims all = Iota(shape.dynamic.empty() ? 0 : shape.dims.size());
  if (std::ranges::none_of(all, is_bounded)) return;
  out << ", #stablehlo.bounds<";
  out.Separated(all, ", ", [&](int64_t i) { is_bounded(i) ? out << shape.dims[i] : out << '?'; });
  out << '>';
}

bool SameQuantization(const Quantization* a, const Quantization* b) {
  if (a == nullptr || b == nullptr) return a == b;
  return a->axis == b->axis && std::ranges::equal(a->scales, b->scales) &&
         std::ranges::equal(a->zero_points, b->zero_points);
}

}  // namespace

std::string_view MlirName(ElementType type) {
  for (const auto& [name, candidate] : kElementNames) {
    if (candidate == type) return name;
  }
  return "";
}

std::optional<ElementType> FindMlirElement(std::string_view name) {
  for (const auto& [candidate, type] : kElementNames) {
    if (candidate == name) return type;
  }
  return std::nullopt;
}

bool SameType(const Type& a, const Type& b) {
  return a.kind == b.kind && a.shape == b.shape && a.element == b.element &&
         SameQuantization(a.quantization, b.quantization);
}

void AppendMlirType(TextBuffer& out, const Shape& shape) {
  if (shape.is_token()) {
    out << "!stablehlo.token";
  } else if (shape.is_tuple()) {
    out << "tuple<";
    out.Separated(shape.elements, ", ", [&](const Shape* one) { AppendMlirType(out, *one); });
    out << '>';
  } else {
    out << (shape.is_buffer() ? "memref<" : "tensor<");
    AppendSizesAndElement(out, Unbuffered(shape));
    AppendBounds(out, shape);
    out << '>';
  }
}

void Append(TextBuffer& out, const Type& type) {
  if (type.shape != nullptr) {
    if (type.kind == Type::Kind::kFuture) out << "a future of ";
    if (type.quantization != nullptr) out << "a quantized ";
    AppendMlirType(out, *type.shape);
  } else if (type.kind == Type::Kind::kElement) {
    out << MlirName(type.element);
  } else {
    out << (type.kind == Type::Kind::kFunction ? "a function type" : type.name);
  }
}

const Type* Types::Element(ElementType type) const {
  return lasting_.Keep(Type{.kind = Type::Kind::kElement, .element = type});
}

const Type* Types::Quantized(ElementType stored, const Quantization& quantization, Span where) {
  has_quantized_ = true;
  const size_t count = quantization.scales.size();
  if (!IsInteger(stored) || !IsFloat(quantization.expressed) || count == 0 ||
      count != quantization.zero_points.size() || (count > 1 && !quantization.axis)) {
    Refuse("malformed-shape"_code, where,
           "a quantized type stores integers for floats, with one scale or one for each index");
  }
  return lasting_.Keep(Type{.kind = Type::Kind::kElement,
                            .element = stored,
                            .quantization = lasting_.Keep(quantization)});
}

const Type* Types::Integer(std::string_view signedness, uint64_t bits) const {
  const std::string name = Format("{}{}", signedness, bits);
  const std::optional<ElementType> type = FindMlirElement(name);
  return type ? Element(*type) : Other(lasting_.KeepText(name));
}

const Type* Types::Complex(const Type& component) const {
  if (component.kind == Type::Kind::kElement && component.element == kF32) return Element(kC64);
  if (component.kind == Type::Kind::kElement && component.element == kF64) return Element(kC128);
  return Other("a complex type of neither f32 nor f64");
}

const Type* Types::Tensor(Dims sizes, const Type& element, const Dims& bounds, Span where) {
  if (element.kind != Type::Kind::kElement) return Other(lasting_.KeepText(ToString(element)));
  if (!bounds.empty() && bounds.size() != sizes.size()) {
    Refuse("malformed-shape"_code, where, "this type has {} and {}",
           Counted(sizes.size(), "dimension"), Counted(bounds.size(), "bound"));
  }
  Type type = element;
  type.kind = Type::Kind::kTensor;
  Shape shape = Shape::Array(element.element, std::move(sizes));
  for (size_t i = 0; i < shape.dims.size(); ++i) {
    const int64_t bound = bounds.empty() ? Shape::kUnbounded : bounds[i];
    if (shape.dims[i] == Shape::kUnbounded) {
      shape.SetDynamic(i);
      shape.dims[i] = bound;
    } else if (bound != Shape::kUnbounded) {
      Refuse("malformed-shape"_code, where, "dimension {} has both a size and a bound", i);
    }
    type.has_open_size |= shape.dims[i] == Shape::kUnbounded;
    if (shape.dims[i] < 0 && shape.dims[i] != Shape::kUnbounded)
      Refuse("malformed-shape"_code, where, "dimension {} is negative", i);
  }
  if (const Quantization* quantized = type.quantization; quantized != nullptr && quantized->axis) {
    const int64_t axis = *quantized->axis;
    if (axis < 0 || axis >= shape.rank() ||
        !SizesAgree(shape.dims[axis], std::ssize(quantized->scales)))
      Refuse("malformed-shape"_code, where, "the scales do not match dimension {}", axis);
  }
  if (type.has_open_size) has_open_size_ = true;
  type.shape = store_.Intern(shape);
  return lasting_.Keep(type);
}

const Type* Types::Buffer(const Type& tensor) const {
  if (tensor.shape == nullptr) return &tensor;
  Type type = tensor;
  type.kind = Type::Kind::kBuffer;
  type.shape = store_.Intern({.type = kBuffer, .elements = {tensor.shape}});
  return lasting_.Keep(type);
}

const Type* Types::Token() const {
  return lasting_.Keep(Type{.kind = Type::Kind::kToken, .shape = store_.Intern(Shape::Token())});
}

const Type* Types::Tuple(TypeList members, Span where) const {
  constexpr uint64_t kMostParts = 1 << 24;  // Aliases can double a type with each line.
  Type type = {.kind = Type::Kind::kTuple, .members = lasting_.KeepAll(members)};
  std::vector<const Shape*> shapes;
  for (const Type* member : members) {
    if (member->shape == nullptr) return Other(lasting_.KeepText(ToString(*member)));
    shapes.push_back(member->shape);
    type.has_open_size |= member->has_open_size;
  }
  type.shape = store_.Intern(Shape::Tuple(std::move(shapes)));
  if (Interned(*type.shape).depth >= kMaxNesting || Interned(*type.shape).nodes > kMostParts) {
    Refuse("nesting-too-deep"_code, where, "this type is over the limit of {} levels or {} parts",
           kMaxNesting, kMostParts);
  }
  return lasting_.Keep(type);
}

const Type* Types::Future(TypeList members, Span where) const {
  Type type = *Tuple(members, where);
  if (type.shape == nullptr) return lasting_.Keep(type);
  type.kind = Type::Kind::kFuture;
  if (members.size() == 1) type.shape = members[0]->shape;
  return lasting_.Keep(type);
}

const Type* Types::Function(TypeList arguments, TypeList results) const {
  return lasting_.Keep(Type{.kind = Type::Kind::kFunction,
                            .members = lasting_.KeepAll(arguments),
                            .results = lasting_.KeepAll(results)});
}

}  // namespace hlotool::mlir
