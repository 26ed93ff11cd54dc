#include "rewrite/fresh_names.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace hlotool {
namespace {

constexpr size_t kMostNameDigits = 18;

// `add.7` gives `add` and 7. A name without such a number gives itself and 0.
std::pair<std::string_view, int64_t> StemAndNumber(std::string_view name) {
  int64_t number = 0;
  int64_t weight = 1;
  size_t end = name.size();
  for (; end > 0 && name[end - 1] >= '0' && name[end - 1] <= '9'; weight *= 10) {
    if (name.size() - end == kMostNameDigits) return {name, 0};
    number += weight * (name[--end] - '0');
  }
  if (number == 0 || end == 0 || name[end - 1] != '.') return {name, 0};
  return {name.substr(0, end - 1), number};
}

}  // namespace

void FreshNames::Note(std::string_view name) {
  const auto [text, number] = StemAndNumber(name);
  Stem& stem = stems_.Insert(text, {}).first;
  stem.highest = std::max(stem.highest, number);
  stem.is_taken |= number == 0;
}

bool FreshNames::IsAmongNumbered(std::string_view name) const {
  const auto [text, number] = StemAndNumber(name);
  const Stem* stem = stems_.Find(text);
  return number > 0 && stem != nullptr && number <= stem->highest;
}

std::string_view FreshNames::Claim(std::string_view stem, Arena& arena) {
  char* const begin = arena.Allocate<char>(stem.size() + kMostNameDigits + 2);
  char* const dot = std::ranges::copy(stem, begin).out;
  Stem& entry = stems_.Insert({begin, dot}, {}).first;
  if (!std::exchange(entry.is_taken, true) && !IsAmongNumbered(stem)) {
    Note({begin, dot});
    return {begin, dot};
  }
  *dot = '.';
  return {begin, std::to_chars(dot + 1, dot + 2 + kMostNameDigits, ++entry.highest).ptr};
}

}  // namespace hlotool
