// Reads the types, attributes and locations of MLIR's text. Every method may throw Mistake.
#pragma once

#include <string_view>
#include <vector>

#include "base/text_map.h"
#include "stablehlo/text/cursor.h"
#include "stablehlo/text/name_table.h"
#include "stablehlo/tree/mistake.h"
#include "stablehlo/tree/tree.h"

namespace hlotool::mlir {

class ValueReader {
 public:
  ValueReader(Tree& tree, std::string_view text, size_t offset)
      : in(text, offset), tree_(tree), locations_(text.size() / 8) {}

  // types.cc
  const Type* ReadType() {
    return last_type_ = TakeSpelling(last_type_) ? last_type_ : LookUpType();
  }
  // An operand's type is nearly always spelled as where it was defined, which is quicker to check.
  const Type* ReadLikelyType(const Type* likely) {
    return TakeSpelling(likely) ? likely : ReadType();
  }
  // `(a, b)`, or one type without parentheses.
  void ReadTypes(std::vector<const Type*>& types);

  // attributes.cc
  const Node* ReadAttribute();
  // For the pretty form, where the colon after a number belongs to the op.
  const Node* ReadUntypedAttribute();
  // `{a = 1, b}`. Appends to `fields`.
  void ReadDictionary(std::vector<Field>& fields);
  // `[b, 0, f]x[0, i, o]->[b, 0, f]`.
  const Node* ReadConvolutionLabels();
  // `#name = ...` or `!name = ...`.
  void ReadAliasDefinition();

  // locations.cc. Null if `loc(` does not follow.
  const Location* ReadOptionalLocation() {
    return in.Take("loc(") ? ReadLocationAndClose() : nullptr;
  }
  // The aliases of locations start afresh with each module of a file.
  void StartModule() {
    ++module_count_;
    ++alias_changes_;
  }
  Location& UseLocationAlias(std::string_view name) {
    const size_t place = ScanPlace(name.data()).number;
    return place < places_.size() ? places_[place] : PlaceOf(locations_[name]);
  }
  // For a LocationBlock, which has a place for each alias.
  void UsePlaces(std::span<Location> places) { places_ = places; }
  bool has_unplaced_alias() const { return has_unplaced_alias_; }
  // False if what follows is no first definition of an alias that has a place.
  bool DefinePlacedAlias(std::span<uint8_t> is_defined);
  // Counts alias definitions and modules. A line may repeat an earlier one only while this is
  // unchanged.
  uint32_t alias_changes() const { return alias_changes_; }

  // elements.cc. `{-# ... #-}`, which holds the bytes of the `dense_resource`s before it.
  void ReadResources();

  Cursor in;
  int depth = 0;

 private:
  struct LocationAlias {
    Location* location = nullptr;
    uint32_t module = 0;
    bool is_defined = false;
  };

  // types.cc
  bool TakeSpelling(const Type* type) {
    if (type == nullptr || type->spelling.empty() ||
        !SameBytes(in.rest().substr(0, type->spelling.size()), type->spelling))
      return false;
    in.MoveTo(in.here() + type->spelling.size());
    return true;
  }
  const Type* LookUpType();
  const Type* ReadNewType();
  const Type* ReadShapedType(const char* begin);
  const Type* ReadQuantizedType(bool is_vhlo);

  // attributes.cc
  const Node* ReadNewAttribute();
  const Node* ReadNumber(bool takes_type);
  const Node* ReadArray();
  const Node* ReadList();
  const Node* ReadStruct();
  const Node* ReadDialectAttribute();
  const Node* ReadAttributeBody(std::string_view name);

  // elements.cc
  const Node* ReadDense();
  const Node* ReadResourceUse();
  std::span<const uint8_t> ReadHexString();

  // locations.cc
  const Location* ReadLocationAndClose();
  const Location* ReadLocation();
  Location ReadNewLocation();
  void ReadFilePosition(Location& location);
  Location& PlaceOf(LocationAlias& alias);
  struct Place {
    size_t number = SIZE_MAX;  // Unless the name is `#loc` and perhaps a number.
    const char* end = nullptr;
  };
  [[gnu::always_inline]] static Place ScanPlace(const char* name) {
    constexpr std::string_view kStem = "#loc";
    if (std::memcmp(name, kStem.data(), kStem.size()) != 0) return {};
    const char* const digits = name + kStem.size();
    const ShortNumber number = ReadShortNumber(digits);
    const char* const end = digits + number.digits;
    if (IsWordByte(*end) || *end == '-' || (*digits == '0' && number.digits > 1)) return {};
    return {number.digits > 0 ? number.value + size_t{1} : 0, end};
  }
  void DefineLocationAlias(std::string_view name);

  Tree& tree_;
  // Models repeat the same few types and attributes, so those are recognized by their bytes.
  TextMap<const Type*> known_types_;
  const Type* last_type_ = nullptr;
  TextMap<const Node*> known_attributes_;
  TextMap<const Type*> type_aliases_;
  TextMap<const Node*> attribute_aliases_;
  NameTable<LocationAlias> locations_;
  std::span<Location> places_;
  bool has_unplaced_alias_ = false;
  uint32_t module_count_ = 0;
  uint32_t alias_changes_ = 0;
  TextMap<std::vector<Node*>> resource_users_;
};

}  // namespace hlotool::mlir
