#include "ir/unique_names.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text_buffer.h"
#include "base/text_map.h"
#include "ir/name_bytes.h"

namespace hlotool {
namespace {

class Uniquer {
 public:
  explicit Uniquer(Arena& arena) : arena_(arena) {}

  // `add` and `add.0` count as the same name.
  [[gnu::flatten]] std::string_view Claim(std::string_view name) {
    const auto [stem_text, number] = Split(name);
    const bool numbered = stem_text.size() < name.size();
    Stem& stem = stems_.Insert(stem_text, {.index = stem_count_}).first;
    stem_count_ += stem.index == stem_count_ ? 1 : 0;
    int64_t given = number;
    while (!Take(stem, given)) given = stem.least_free++;
    const bool padded =
        numbered && name[stem_text.size() + 1] == '0' && name.size() > stem_text.size() + 2;
    return given == number && !padded ? name : Join(stem_text, given, numbered);
  }

 private:
  [[gnu::noinline]] std::string_view Join(std::string_view stem, int64_t number,
                                          bool was_numbered) {
    text_.Clear();
    text_ << stem;
    if (number != 0 || was_numbered) text_ << '.' << number;
    return arena_.KeepText(text_.view());
  }

  // Neighbouring numbers share a word of bits. A stem mostly counts upwards, so it holds the word
  // that it used last, and a table the others.
  struct Stem {
    uint32_t index = 0;
    int64_t least_free = 0;  // No lower number is.
    int64_t word_index = 0;
    uint64_t word = 0;
  };

  bool Take(Stem& stem, int64_t number) {
    if (stem.word_index != number >> 6) TurnTo(stem, number >> 6);
    const uint64_t bit = uint64_t{1} << (number & 63);
    return (std::exchange(stem.word, stem.word | bit) & bit) == 0;
  }

  [[gnu::noinline]] void TurnTo(Stem& stem, int64_t word_index) {
    if (stem.word != 0) words_[{stem.index, stem.word_index}] = stem.word;
    const auto found = words_.find({stem.index, word_index});
    stem.word_index = word_index;
    stem.word = found != words_.end() ? found->second : 0;
  }

  static std::pair<std::string_view, int64_t> Split(std::string_view name) {
    const uint64_t last_bytes = LastBytes(name);
    const auto [number, digits] =
        ReadShortNumberBefore(reinterpret_cast<const char*>(&last_bytes + 1));
    const size_t stem = name.size() - digits;
    if (digits == 0 || stem < 2) return {name, 0};
    if (name[stem - 1] != '.') return SplitUnusual(name);
    return {name.substr(0, stem - 1), number};
  }

  // The last eight bytes of the name, with NULs before a shorter one.
  static uint64_t LastBytes(std::string_view name) {
    if (name.size() >= 8) return LoadWord<uint64_t>(name.end() - 8);
    uint64_t word = 0;
    for (const char byte : name) word = word >> 8 | uint64_t{static_cast<uint8_t>(byte)} << 56;
    return word;
  }

  // The number may have a sign or many digits, or be too large to count as one.
  [[gnu::noinline]] static std::pair<std::string_view, int64_t> SplitUnusual(
      std::string_view name) {
    const size_t dot = name.rfind('.');
    if (dot == std::string_view::npos || dot == 0) return {name, 0};
    int64_t number = 0;
    const char* const end = name.data() + name.size();
    const std::from_chars_result read = std::from_chars(name.data() + dot + 1, end, number);
    if (read.ec != std::errc() || read.ptr != end) return {name, 0};
    return {name.substr(0, dot), number};
  }

  Arena& arena_;
  TextMap<Stem> stems_;
  uint32_t stem_count_ = 0;
  absl::flat_hash_map<std::pair<uint32_t, int64_t>, uint64_t> words_;
  TextBuffer text_;
};

}  // namespace

std::string SanitizedName(std::string_view name) {
  std::string result(name.empty() ? "_" : name);
  for (char& byte : result) {
    if (!IsNameByte(byte)) byte = '_';
  }
  if (!absl::ascii_isalpha(result[0])) result[0] = '_';
  if (name.find('.') == std::string_view::npos && FindElementType(result)) result += '_';
  if (result.starts_with("__") && !result.starts_with("__xla_")) result[0] = 'a';
  return result;
}

bool IsSanitized(std::string_view name) {
  // Nearly every name starts with a letter and has a dot, and so needs no copy to tell.
  const bool is_usual = name.find('.') != name.npos && absl::ascii_isalpha(name[0]) &&
                        std::ranges::all_of(name, [](char byte) { return IsNameByte(byte); });
  return is_usual || SanitizedName(name) == name;
}

UniqueNames::UniqueNames(const Module& module) : instructions_(module.instructions().size()) {
  const std::span<const Instruction> all = module.instructions();
  Uniquer computation_names(changed_);
  Uniquer instruction_names(changed_);
  for (const Computation& computation : module.computations()) {
    const std::string_view name = computation.name;
    computations_.push_back(
        computation_names.Claim(IsSanitized(name) ? name : changed_.KeepText(SanitizedName(name))));
    for (const InstId id : computation.instructions) {
      // The names lie all over the source, which is far larger than the processor's cache.
      constexpr size_t kAhead = 12;
      if (Index(id) + kAhead < all.size()) Prefetch(all[Index(id) + kAhead].name.data(), 1);
      instructions_[Index(id)] = instruction_names.Claim(module[id].name);
    }
  }
}

}  // namespace hlotool
