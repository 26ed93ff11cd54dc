// MLIR's attributes. Each is a small tree of nodes, whatever its dialect and its version.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/span.h"
#include "ir/attribute_values.h"
#include "ir/metadata.h"
#include "ir/mlir_names.h"
#include "stablehlo/tree/types.h"

namespace hlotool::mlir {

struct Node;

struct Field {
  std::string_view name;  // Empty in a list.
  const Node* value = nullptr;
  Span span;
};
using Fields = std::span<const Field>;

// Where an op came from in the user's program.
struct Location {
  enum class Kind : uint8_t { kUnknown, kFile, kName, kOpType, kCall, kFused };

  // JAX marks the type of an op with a colon. The readers tell this, as they have the text at hand.
  static Kind KindOfName(std::string_view name) {
    return name.ends_with(':') ? Kind::kOpType : Kind::kName;
  }

  Kind kind = Kind::kUnknown;
  // What the importer with this stamp has made of it.
  struct Memo {
    const Metadata* metadata = nullptr;
    uint32_t stamp = 0;
    int32_t frame = 0;
    int32_t place = 0;
  };
  mutable Memo memo;
  std::string_view text;  // The file or the name.
  int32_t line = 0;
  int32_t column = 0;
  int32_t end_line = 0;
  int32_t end_column = 0;
  // What a name names; the callee and the caller; or the first of those fused, and the others.
  // In text these may form a cycle.
  const Location* first = nullptr;
  const Location* second = nullptr;
};

struct Node {
  enum class Kind : uint8_t {
    kUnit,
    kBool,        // integer
    kInteger,     // integer, and type if it is written
    kFloat,       // number, and the same
    kString,      // text
    kSymbol,      // text, without the `@`
    kWord,        // text: a value of an enum
    kType,        // type
    kIntegers,    // integers, and type if it is `array<...>`
    kList,        // fields
    kDictionary,  // fields
    kStruct,      // fields, which count as those of the op that has it
    kElements,    // type and bytes
    kText,        // text: an attribute of another dialect, as MLIR prints it
    kLocation,    // nothing: it is read and dropped
  };

  Kind kind = Kind::kUnit;
  bool is_splat = false;   // `bytes` hold one element, which stands for all.
  bool is_elided = false;  // The file lacks the elements.
  // Of the groups in it. Aliases let a short text describe a huge tree, so these have limits.
  uint16_t depth = 0;
  uint32_t parts = 1;
  int64_t integer = 0;
  double number = 0;
  std::string_view text;
  const Type* type = nullptr;
  std::span<const int64_t> integers;
  Fields fields;
  std::span<const uint8_t> bytes;  // As in a Literal.
  // Kept by the importer, since many ops share a node.
  mutable const Dims* as_dims = nullptr;
  mutable const ReplicaGroups* as_groups = nullptr;

  bool is_text() const {
    return kind == Kind::kString || kind == Kind::kSymbol || kind == Kind::kWord;
  }
};

// Also looks inside structs, since VHLO has their fields on the op itself.
const Field* FindField(Fields fields, std::string_view name);

// The value of a field of `node`, or else a node that holds nothing.
const Node& PartOf(const Node& node, std::string_view name);

// The numbers of a list, an array or a tensor of integers or flags, in row-major order.
std::optional<Dims> IntegersOf(const Node& node);

// Those in the encoding of a tensor type, which may be null.
Dims BoundsIn(const Node* encoding);

// Fills in the elements of `node` from the bytes that MLIR stores for its type. Borrows them if it
// can. Throws Mistake if there are too many or too few.
void SetRawElements(Node& node, std::span<const uint8_t> raw, Arena& arena, Span where);

// Throws Mistake unless a constant can have this type. Returns the count of its elements.
int64_t CountElements(const Type& type, Span where);

// As MLIR prints it.
void Append(TextBuffer& out, const Node& node);
// In double quotes, with MLIR's escapes.
std::string MlirString(std::string_view text);
// A name of a symbol or in a dictionary: in quotes if it needs them.
std::string MlirName(std::string_view name);
// "dense<[1, 2]> : tensor<2xi32>". `bytes` hold one element or all.
void AppendDense(TextBuffer& out, const Shape& shape, std::span<const uint8_t> bytes);
void AppendMlirFloat(TextBuffer& out, ElementType type, uint64_t bits);

}  // namespace hlotool::mlir
