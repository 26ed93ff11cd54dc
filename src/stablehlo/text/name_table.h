#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "base/text_map.h"
#include "stablehlo/text/cursor.h"

namespace hlotool::mlir {

// Nearly every name is a short stem and a number, as `%12`, `%cst_3` and `#loc12` are.
struct NameParts {
  uint64_t stem = 0;  // Its bytes, without the sigil.
  // 0 if it has none, or else one more than it. SIZE_MAX if the name has another form.
  size_t number = SIZE_MAX;
};

// `name` lies in a padded text.
inline NameParts SplitName(std::string_view name) {
  name.remove_prefix(1);
  const auto word = LoadWord<uint64_t>(name.data());
  const size_t letters =
      std::min<size_t>(std::countr_zero(MarkNonDigits(word) ^ kEachByte * 0x80) / 8, name.size());
  const ShortNumber number = ReadShortNumber(name.data() + letters);
  if (letters + number.digits != name.size() || (number.digits > 1 && name[letters] == '0'))
    return {};
  return {letters > 0 ? word << (64 - 8 * letters) : 0,
          number.digits > 0 ? number.value + size_t{1} : 0};
}

struct ScannedName {
  std::string_view text;
  NameParts parts;
};

// The name at `sigil`, in a padded text. That of most values is a number, which is read without a
// branch for each digit.
[[gnu::always_inline]] inline ScannedName ScanName(const char* sigil) {
  const ShortNumber number = ReadShortNumber(sigil + 1);
  const char* end = sigil + 1 + number.digits;
  if (number.digits > 0 && (sigil[1] != '0' || number.digits == 1) && !IsWordByte(*end) &&
      *end != '-')
    return {{sigil, end}, {0, number.value + size_t{1}}};
  end = EndOfSigilName(sigil);
  return {{sigil, end}, SplitName({sigil, end})};
}

// Reads the name at the cursor, with its sigil.
[[gnu::always_inline]] inline ScannedName ReadScannedName(Cursor& in) {
  const ScannedName name = ScanName(in.here());
  if (name.text.size() == 1) in.Fail("a name");
  in.MoveTo(name.text.end());
  return name;
}

// A value for each name with one sigil. Those of the first few stems need no hashing.
template <class Value>
class NameTable {
 public:
  // Numbers from `limit` on are hashed, so that a short text cannot ask for a long table.
  explicit NameTable(size_t limit) : limit_(limit) {}

  // The reference lasts until the next call.
  [[gnu::always_inline]] Value& operator[](const ScannedName& name) {
    for (Series& series : series_) {
      if (series.stem == name.parts.stem && name.parts.number < series.size)
        return series.values[name.parts.number];
    }
    return Beyond(name.text, name.parts);
  }
  Value& operator[](std::string_view name) { return (*this)[ScannedName{name, SplitName(name)}]; }

 private:
  struct Series {
    uint64_t stem = 0;
    size_t size = 0;            // The count of the values, kept to save a division.
    std::vector<Value> values;  // Empty if the stem is yet to be chosen.
  };

  [[gnu::noinline]] Value& Beyond(std::string_view name, NameParts split) {
    for (Series& series : series_) {
      if (split.number >= limit_ || (!series.values.empty() && series.stem != split.stem)) continue;
      series.stem = split.stem;
      series.values.resize(series.size = std::min(2 * split.number + 1, limit_));
      return series.values[split.number];
    }
    return named_.Insert(name, Value()).first;
  }

  size_t limit_;
  // The first is for plain numbers, since those are most.
  std::array<Series, 6> series_ = {Series{.size = 1, .values = std::vector<Value>(1)}};
  TextMap<Value> named_;
};

}  // namespace hlotool::mlir
