#include "stablehlo/text/location_block.h"

#include <charconv>
#include <cstring>

#include "stablehlo/text/value_reader.h"

namespace hlotool::mlir {
namespace {

constexpr std::string_view kAliasStart = "#loc";
constexpr size_t kWorthASecondCore = 256 << 10;

// The start of the line that ends before `end`.
const char* LineBefore(const char* begin, const char* end) {
  const auto* const found = static_cast<const char*>(memrchr(begin, '\n', end - 1 - begin));
  return found != nullptr ? found + 1 : begin;
}

bool StartsAlias(const char* line) {
  return std::memcmp(line, kAliasStart.data(), kAliasStart.size()) == 0;
}

// Neither is safe for two threads, so the second has its own.
struct SecondTree {
  Store store;
  Tree tree{store};
};

}  // namespace

LocationBlock::LocationBlock(Tree& tree, std::string_view text, size_t offset) : text_(text) {
  if (text.size() < kWorthASecondCore) return;
  const char* const begin = text.data() + offset;
  const char* const end = text.data() + text.find_last_not_of("\r\n") + 1;
  // MLIR numbers the aliases in order, so the last is the highest or near it.
  const char* const last = LineBefore(begin, end);
  size_t highest = 0;
  if (StartsAlias(last)) std::from_chars(last + kAliasStart.size(), end, highest);
  if (highest == 0 || highest > text.size() / 16) return;
  const char* line = begin;
  while (StartsAlias(line) && *(line = FindFirstOf<'\n'>(line)) == '\n') ++line;
  first_lines_ = {begin, line};
  const size_t count = highest + 2;
  places_ = {tree.arena.Allocate<Location>(count), count};
  own_tree_ = &(*tree.store.Keep(std::make_unique<SecondTree>()))->tree;
  core_.emplace([this] {
    try {
      ReadLines();
    } catch (...) {
      last_lines_ = nullptr;  // The plain reader finds the mistake again, and reports it.
    }
    finished_.Set(1);
  });
}

void LocationBlock::ReadLines() {
  std::uninitialized_default_construct(places_.begin(), places_.end());
  const char* const middle = first_lines_.data() + first_lines_.size();
  const char* last_lines = text_.data() + text_.find_last_not_of("\r\n") + 1;
  while (last_lines > middle && StartsAlias(LineBefore(middle, last_lines)))
    last_lines = LineBefore(middle, last_lines);
  ValueReader reader(*own_tree_, text_, first_lines_.data() - text_.data());
  reader.UsePlaces(places_);
  std::vector<bool> is_defined(places_.size());
  const auto read_up_to = [&](const char* stop) {
    while (reader.in.here() < stop) {
      if (!reader.DefinePlacedAlias(is_defined)) return false;
    }
    return true;
  };
  if (!read_up_to(middle) || reader.in.token_end() > middle) return;
  reader.in.MoveTo(last_lines);
  if (read_up_to(text_.data() + text_.size()) && !reader.has_unplaced_alias())
    last_lines_ = last_lines;
}

bool LocationBlock::Finish(const char* end_of_module) {
  finished_.WaitUntilAbove(0);
  return last_lines_ == end_of_module;
}

}  // namespace hlotool::mlir
