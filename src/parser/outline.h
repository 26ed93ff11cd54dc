// Nearly every line of a dump is `name = head(operands)tail[, metadata={...}]`, where the head is a
// shape and an opcode, and the tail is attributes. The outline of a text says where those parts
// lie, which of them are the same bytes as before, and which lines the operands name. It needs
// nothing but the bytes, so a spare core makes it while the parser works. It is a guess until the
// grammar has agreed: see Precedents. It takes a fifth off the time to verify a large model, and
// the spare core another fifth.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/lookahead.h"
#include "ir/ids.h"
#include "parser/scanner.h"

namespace hlotool {

struct OutlinedLine {
  static constexpr uint32_t kUnclear = UINT32_MAX;

  uint32_t begin = 0;
  uint32_t ordinal = 0;  // Among statements that follow one another, as those of a body do.
  Span name;
  bool is_root = false;
  bool has_usual_name = false;  // One that cannot be reserved.
  bool is_redefinition = false;

  // Equal numbers stand for equal text; they count from 0. Where a part is unclear, so is all that
  // follows it here.
  uint32_t head = kUnclear;
  uint32_t shape_end = 0;
  uint32_t open = 0;  // The parenthesis after the opcode.
  uint32_t operand_count = 0;
  uint32_t parameter_number = 0;
  InstId* operands = nullptr;  // As ordinals, until the parser puts their ids there.
  const Span* operand_spans = nullptr;
  Span tail_span;  // Of a constant, with its value. Equal tails have one opcode, and mean the same.

  uint32_t tail = kUnclear;
  uint32_t metadata = 0;  // 0 is none.
  uint32_t end = 0;

  Span shape_span() const { return {name.end + 3, shape_end}; }
  Span opcode_span() const { return {shape_end + 1, open}; }
};

inline constexpr std::string_view kMetadataKey = ", metadata=";

class Outline {
 public:
  // Of all from the cursor on. Lists of operands go to `lists`, which nothing else may use.
  Outline(const Scanner& in, Arena& lists);
  ~Outline();

  // Null at the end. It lasts until the call after the next Pop.
  OutlinedLine* Peek() { return next_ != end_ || Refill() ? next_ : nullptr; }
  void Pop() { ++next_; }

 private:
  class Maker;

  bool Refill();

  std::unique_ptr<Maker> maker_;
  Lookahead<std::vector<OutlinedLine>> batches_;
  OutlinedLine* next_ = nullptr;
  OutlinedLine* end_ = nullptr;
};

}  // namespace hlotool
