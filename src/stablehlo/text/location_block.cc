#include "stablehlo/text/location_block.h"

#include <charconv>
#include <cstring>
#include <memory>

#include "stablehlo/text/value_reader.h"

namespace hlotool::mlir {
namespace {

constexpr std::string_view kAliasStart = "#loc";

// The start of the line that holds the byte before `end`.
const char* LineBefore(const char* begin, const char* end) {
  const auto* const found = static_cast<const char*>(memrchr(begin, '\n', end - 1 - begin));
  return found != nullptr ? found + 1 : begin;
}

bool StartsAlias(const char* line) {
  return std::memcmp(line, kAliasStart.data(), kAliasStart.size()) == 0;
}

const char* EndOfLastLine(std::string_view text) {
  return text.data() + text.find_last_not_of("\r\n") + 1;
}

}  // namespace

LocationBlock::LocationBlock(Tree& tree, std::string_view text, size_t offset) : text_(text) {
  const char* const begin = text.data() + offset;
  const char* const last = LineBefore(begin, EndOfLastLine(text));
  // MLIR numbers the aliases in order, so the last is the highest or near it.
  size_t highest = 0;
  if (StartsAlias(last)) std::from_chars(last + kAliasStart.size(), text.end(), highest);
  if ((!StartsAlias(last) && *last != '}') || highest > text.size() / 16) return;
  const char* line = begin;
  while (StartsAlias(line) && *(line = FindFirstOf<'\n'>(line)) == '\n') ++line;
  first_lines_ = {begin, line};
  if (!Cursor(text, start_of_module()).AtWord("module")) return;
  const size_t count = highest + 2;
  places_ = {tree.arena.Allocate<Location>(count), count};
  own_tree_ = tree.arena.Keep(std::make_unique<Tree>(tree.store))->get();
}

// A binary search for the first of the `#loc` lines that end the text. The module has no such line.
const char* LocationBlock::FindLastLines() const {
  const char* found = text_.end();
  const char* low = first_lines_.end();
  for (const char* high = EndOfLastLine(text_); low < high;) {
    const char* const middle = low + (high - low) / 2 + 1;
    const char* const line = LineBefore(first_lines_.end(), middle);
    if (StartsAlias(line)) {
      high = found = line;
    } else {
      low = std::min(FindFirstOf<'\n'>(middle - 1) + 1, high);
    }
  }
  return found;
}

const char* LocationBlock::Read() {
  ValueReader reader(*own_tree_, text_, first_lines_.begin() - text_.begin());
  reader.UsePlaces(places_);
  std::vector<uint8_t> is_defined(places_.size());
  const auto read_up_to = [&](const char* stop) {
    while (reader.in.here() < stop) {
      if (!reader.DefinePlacedAlias(is_defined)) return false;
    }
    return true;
  };
  try {
    if (!read_up_to(first_lines_.end()) || reader.in.token_end() > first_lines_.end())
      return nullptr;
    const char* const last_lines = FindLastLines();
    reader.in.MoveTo(last_lines);
    if (!read_up_to(text_.end()) || reader.has_unplaced_alias()) return nullptr;
    for (size_t i = 0; i < places_.size(); ++i) {
      if (is_defined[i] == 0) std::construct_at(&places_[i]);
    }
    return last_lines;
  } catch (const Mistake&) {
    return nullptr;  // The plain reader finds it again, and reports it.
  }
}

}  // namespace hlotool::mlir
