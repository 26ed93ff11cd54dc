// MLIR's types, each with the HLO shape that stands for it.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/span.h"
#include "ir/store.h"

namespace hlotool::mlir {

// A stored integer q stands for (q - zero point) * scale.
struct Quantization {
  ElementType expressed = ElementType::kF32;
  int64_t lowest = 0;
  int64_t highest = 0;
  std::optional<int64_t> axis;  // If set, there is a scale and a zero point for each index on it.
  std::span<const double> scales;
  std::span<const int64_t> zero_points;
};

struct Type;
using TypeList = std::span<const Type* const>;

struct Type {
  enum class Kind : uint8_t {
    kOther,
    kElement,
    kTensor,
    kBuffer,
    kToken,
    kTuple,
    kFuture,
    kFunction
  };

  Kind kind = Kind::kOther;
  ElementType element = ElementType::kInvalid;  // As it is stored.
  bool has_open_size = false;                   // A `?` without a bound, at any depth.
  const Quantization* quantization = nullptr;
  const Shape* shape = nullptr;  // Null if no HLO value can have this type.
  TypeList members;              // Of a tuple or a future; of a function, its arguments.
  TypeList results;
  std::string_view name;      // Of kOther.
  std::string_view spelling;  // Of a plain tensor that was read from text.
};

// Whether they are one type, where `?` equals only `?`.
bool SameType(const Type& a, const Type& b);

// "f32", "ui8", "complex<f64>".
std::string_view MlirName(ElementType type);
std::optional<ElementType> FindMlirElement(std::string_view name);

// "tensor<2x?xf32>".
void AppendMlirType(TextBuffer& out, const Shape& shape);
void Append(TextBuffer& out, const Type& type);
using hlotool::Append;
using hlotool::ToString;  // So that Format finds it for this namespace's values.

// Makes types that last as long as the store. Throws Mistake for one that is malformed.
class alignas(64) Types {
 public:
  Types(Store& store, Arena& lasting) : store_(store), lasting_(lasting) {}

  const Type* Element(ElementType type) const;
  const Type* Quantized(ElementType stored, const Quantization& quantization, Span where);
  // `signedness` is "i", "si" or "ui".
  const Type* Integer(std::string_view signedness, uint64_t bits) const;
  const Type* Complex(const Type& component) const;
  // Sizes and bounds may be Shape::kUnbounded. There are no bounds, or one for each size.
  const Type* Tensor(Dims sizes, const Type& element, const Dims& bounds, Span where);
  const Type* Buffer(const Type& tensor) const;
  const Type* Token() const;
  const Type* Tuple(TypeList members, Span where) const;
  const Type* Future(TypeList members, Span where) const;
  const Type* Function(TypeList arguments, TypeList results) const;
  const Type* Other(std::string_view name) const { return lasting_.Keep(Type{.name = name}); }

  bool has_open_size() const { return has_open_size_; }
  bool has_quantized() const { return has_quantized_; }

 private:
  Store& store_;
  Arena& lasting_;
  // An importer on another thread watches these.
  std::atomic<bool> has_open_size_ = false;
  std::atomic<bool> has_quantized_ = false;
};

}  // namespace hlotool::mlir
