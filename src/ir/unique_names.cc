#include "ir/unique_names.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <charconv>
#include <utility>

#include "base/text_buffer.h"
#include "base/text_map.h"

namespace hlotool {
namespace {

class Uniquer {
 public:
  explicit Uniquer(Arena& arena) : arena_(arena) {}

  // `add` and `add.0` count as the same name.
  std::string_view Claim(std::string_view name) {
    const auto [stem_text, number] = Split(name);
    const bool numbered = stem_text.size() < name.size();
    Stem& stem = stems_.Insert(stem_text, {.index = stem_count_}).first;
    stem_count_ += stem.index == stem_count_ ? 1 : 0;
    int64_t given = number;
    while (!Take(stem, given)) given = stem.least_free++;
    const bool padded =
        numbered && name[stem_text.size() + 1] == '0' && name.size() > stem_text.size() + 2;
    if (given == number && !padded) return name;
    text_.Clear();
    text_ << stem_text;
    if (given != 0 || numbered) text_ << '.' << given;
    return arena_.KeepText(text_.view());
  }

 private:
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
    constexpr size_t kAlwaysFittingDigits = 18;
    uint64_t number = 0;
    size_t stem = name.size();
    for (uint64_t weight = 1; stem > 0 && absl::ascii_isdigit(name[stem - 1]); weight *= 10)
      number += weight * (name[--stem] - '0');
    const size_t digits = name.size() - stem;
    if (digits == 0 || stem < 2) return {name, 0};
    if (name[stem - 1] != '.' || digits > kAlwaysFittingDigits) return SplitUnusual(name);
    return {name.substr(0, stem - 1), number};
  }

  // The number may have a sign, or be too large to count as one.
  static std::pair<std::string_view, int64_t> SplitUnusual(std::string_view name) {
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
    if (!absl::ascii_isalnum(byte) && byte != '-' && byte != '.') byte = '_';
  }
  if (!absl::ascii_isalpha(result[0])) result[0] = '_';
  if (name.find('.') == std::string_view::npos && FindElementType(result)) result += '_';
  if (result.starts_with("__") && !result.starts_with("__xla_")) result[0] = 'a';
  return result;
}

bool IsSanitized(std::string_view name) {
  // Nearly every name starts with a letter and has a dot, and so needs no copy to tell.
  bool has_dot = false;
  bool is_plain = !name.empty() && absl::ascii_isalpha(name[0]);
  for (const char byte : name) {
    has_dot |= byte == '.';
    is_plain &= absl::ascii_isalnum(byte) || byte == '-' || byte == '.' || byte == '_';
  }
  return (is_plain && has_dot) || SanitizedName(name) == name;
}

UniqueNames::UniqueNames(const Module& module) : instructions_(module.instructions().size()) {
  Uniquer computation_names(changed_);
  Uniquer instruction_names(changed_);
  for (const Computation& computation : module.computations()) {
    computations_.push_back(
        computation_names.Claim(changed_.KeepText(SanitizedName(computation.name))));
    for (const InstId id : computation.instructions)
      instructions_[Index(id)] = instruction_names.Claim(module[id].name);
  }
}

}  // namespace hlotool
