// Reading a module while another thread imports it.
#include "stablehlo/text/op_reader.h"

namespace hlotool::mlir {
namespace {

// By its indentation, the end of the line that closes the function at `begin`. Null if none does.
const char* LikelyEndOfFunction(const char* begin) {
  constexpr std::string_view kLastLine = "\n  }";
  for (const char* at = begin + kLastLine.size(); *(at = FindFirstOf<'}'>(at)) != '\0';) {
    if (std::string_view(++at - kLastLine.size(), kLastLine.size()) == kLastLine)
      return FindFirstOf<'\n', '\r'>(at);
  }
  return nullptr;
}

}  // namespace

const char* OpReader::FeedModule(Feed& feed, std::span<Location> places) {
  feed_ = &feed;
  tree_.NameOf("builtin.module");
  values_.UsePlaces(places);
  Region holder;
  ReadOpOrRecover(holder);
  tree_.modules.push_back(holder.first);
  const bool is_sound = !values_.has_unplaced_alias() && !diagnostics_.has_errors();
  return is_sound ? in_.here() : nullptr;
}

void OpReader::FeedOps(Region& region) {
  while (!AtEndOfRegion()) {
    ReadOpOrRepeat(region);
    feed_->Add(*region.last);
  }
}

void OpReader::FeedSymbols(Region& region) {
  const auto feed_one = [&] {
    ReadOpOrRecover(region);
    feed_->Add(*region.last);
  };
  while (in_.AtWord("sdy.mesh")) feed_one();
  // JAX writes the entry before the functions that it calls, so it is put off.
  const char* const entry = in_.here();
  const bool is_first = in_.At("func.func public @main(") || in_.At("func.func @main(");
  const char* const end_of_entry = is_first ? LikelyEndOfFunction(entry) : nullptr;
  if (end_of_entry == nullptr) return FeedOps(region);
  in_.MoveTo(end_of_entry);
  FeedOps(region);
  const char* const end = in_.here();
  in_.MoveTo(entry);
  feed_one();
  if (in_.token_end() != end_of_entry) in_.Fail("the end of a line");
  in_.MoveTo(end);
}

void OpReader::FeedEntry(Region& region) {
  const Draft& function = drafts_[values_.depth - 1];
  Op head = function.op;
  head.fields = tree_.arena.KeepAll<Field>(function.fields);
  feed_->AddHead(head, region);
  FeedOps(region);
}

}  // namespace hlotool::mlir
