#include "stablehlo/tree/nodes.h"

#include <algorithm>

#include "base/byte_scan.h"
#include "base/checked.h"
#include "ir/literal.h"
#include "stablehlo/tree/mistake.h"

namespace hlotool::mlir {
namespace {

// A splat is not expanded past this, since its text does not pay for more.
constexpr int64_t kMostRepeatedIntegers = 1 << 16;

std::optional<Dims> IntegersOfElements(const Node& node) {
  const Shape& shape = *node.type->shape;
  const int64_t count = *shape.ElementCount();
  const bool is_integral = IsInteger(shape.type) || shape.type == ElementType::kPred;
  if (!is_integral || node.is_elided || (node.is_splat && count > kMostRepeatedIntegers))
    return std::nullopt;
  const Literal literal = {.shape = &shape, .borrowed = node.bytes};
  Dims numbers(count);
  for (int64_t i = 0; i < count; ++i) numbers[i] = literal.IntegerAt(node.is_splat ? 0 : i);
  return numbers;
}

template <class Element>
std::span<const uint8_t> KeepBytes(Arena& arena, size_t count, Element element) {
  auto* const bytes = arena.Allocate<uint8_t>(count);
  for (size_t i = 0; i < count; ++i) bytes[i] = element(i);
  return {bytes, count};
}

}  // namespace

const Field* FindField(Fields fields, std::string_view name) {
  for (const Field& field : fields) {
    if (SameBytes(field.name, name)) return &field;
  }
  for (const Field& field : fields) {
    if (field.value->kind != Node::Kind::kStruct) continue;
    if (const Field* inner = FindField(field.value->fields, name)) return inner;
  }
  return nullptr;
}

const Node& PartOf(const Node& node, std::string_view name) {
  static const Node kAbsent;
  const auto found = std::ranges::find(node.fields, name, &Field::name);
  return found != node.fields.end() ? *found->value : kAbsent;
}

std::optional<Dims> IntegersOf(const Node& node) {
  if (node.kind == Node::Kind::kIntegers) return Dims(node.integers.begin(), node.integers.end());
  if (node.kind == Node::Kind::kElements) return IntegersOfElements(node);
  if (node.kind != Node::Kind::kList) return std::nullopt;
  Dims numbers;
  for (const Field& item : node.fields) {
    if (item.value->kind != Node::Kind::kInteger && item.value->kind != Node::Kind::kBool)
      return std::nullopt;
    numbers.push_back(item.value->integer);
  }
  return numbers;
}

Dims BoundsIn(const Node* encoding) {
  const Field* bounds = encoding != nullptr ? FindField(encoding->fields, "bounds") : nullptr;
  return bounds != nullptr ? IntegersOf(*bounds->value).value_or(Dims()) : Dims();
}

int64_t CountElements(const Type& type, Span where) {
  if (type.kind != Type::Kind::kTensor || !type.shape->dynamic.empty()) {
    Refuse("literal-shape"_code, where, "a constant must be a tensor of fixed size, not {}", type);
  }
  if (!type.shape->ByteSize())
    Refuse("shape-too-large"_code, where, "{} has more bytes than a 64-bit number counts", type);
  return *type.shape->ElementCount();
}

void SetRawElements(Node& node, std::span<const uint8_t> raw, Arena& arena, Span where) {
  const int64_t count = CountElements(*node.type, where);
  const ElementType type = node.type->element;
  const auto width = static_cast<size_t>(ByteWidth(type));
  // MLIR has stored flags as bits, and later as bytes.
  if (type == ElementType::kPred && std::ssize(raw) == CeilDivide(count, 8)) {
    node.bytes = KeepBytes(arena, count, [&](size_t i) { return raw[i / 8] >> i % 8 & 1; });
    return;
  }
  node.is_splat = raw.size() == width;
  if (!node.is_splat && raw.size() != count * width) {
    Refuse("literal-size"_code, where, "this constant has {}, but {} takes {}",
           Counted(raw.size(), "byte"), *node.type, count * width);
  }
  node.bytes = raw;
  if (BitWidth(type) >= 8) return;
  const int spare = 8 - BitWidth(type);
  node.bytes = KeepBytes(arena, raw.size(), [&](size_t i) {
    const auto high = static_cast<uint8_t>(raw[i] << spare);
    return IsSigned(type) ? static_cast<int8_t>(high) >> spare : high >> spare;
  });
}

}  // namespace hlotool::mlir
