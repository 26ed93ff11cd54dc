// MLIR's text to a tree of ops.
#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <bit>
#include <deque>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "stablehlo/text/value_reader.h"
#include "stablehlo/tree/feed.h"

namespace hlotool::mlir {

// An op that cannot be read is reported, and stands in the tree without a name.
class OpReader {
 public:
  OpReader(Tree& tree, std::string_view text, size_t offset, Diagnostics& diagnostics)
      : tree_(tree),
        diagnostics_(diagnostics),
        values_(tree, text, offset),
        in_(values_.in),
        names_(text.size() / 32),
        precedents_(std::bit_ceil(std::min<size_t>(text.size() / 64 + 1, 8192))),
        spare_results_(text.size()) {}

  void ReadFile();
  // feeding.cc. Reads the module at the cursor, with the places of a LocationBlock, and gives the
  // start of what follows it. If that is null, the tree and the diagnostics are of no use.
  const char* FeedModule(Feed& feed, std::span<Location> places);

 private:
  struct Definition {
    ValueRange values;
    uint32_t scope = 0;
    Span span;
  };

  struct NamedArgument {
    ScannedName name;
    const Type* type = nullptr;
    Argument details;
  };

  using NamedArguments = absl::InlinedVector<NamedArgument, 3>;

  struct ResultName {
    ScannedName name;
    uint32_t count = 1;
  };

  // What has been read of one op. Each level of nesting reuses one.
  struct Draft {
    Op op;
    std::vector<ResultName> result_names;
    size_t result_count = 0;
    std::vector<ValueId> operands;
    std::vector<Span> operand_spans;
    std::vector<Field> fields;
    std::vector<Region> regions;
    std::vector<const Type*> operand_types;
    std::vector<const Type*> result_types;
    bool has_lost_operand = false;
  };

  // A line that the grammar has read. What it points to follows it in memory.
  struct Precedent {
    uint32_t number = 0;    // For Op::twin.
    uint32_t last_use = 0;  // In the history.
    std::string_view head;
    std::string_view tail;
    TypeList types;  // Of the operands, and then of the result.
    Fields fields;
    const OpName* name = nullptr;
    const Location* location = nullptr;
    Span shape;
    Span opcode;
    uint32_t head_offset = 0;
    uint32_t tail_offset = 0;
    uint32_t aliases = 0;
    bool has_alias = false;
  };

  // `result = head%a, %b tail loc(#alias)`.
  struct Line {
    static constexpr size_t kMostOperands = 8;

    ScannedName result;
    std::string_view head;
    std::string_view tail;
    std::string_view alias;
    const char* end = nullptr;
    size_t operand_count = 0;
    std::array<ValueId, kMostOperands> operands;
    std::array<Span, kMostOperands> operand_spans;
  };

  // repeated_lines.cc. These two return whether they could.
  bool TakeApart(Line& line);
  bool RepeatLine(const Line& line, Region& region);
  bool Fits(const Line& line, const Precedent* precedent) const;
  Precedent*& SlotFor(const Line& line);
  void RememberLine(const Line& line, const Op& op);

  // feeding.cc. Each stands in for ReadOps.
  void FeedOps(Region& region);
  void FeedSymbols(Region& region);
  void FeedEntry(Region& region);

  // ops.cc
  bool AtEndOfRegion() const { return in_.Peek() == '}' || in_.AtEnd(); }
  void ReadOps(Region& region);
  void ReadOpOrRepeat(Region& region);
  void ReadOpOrRecover(Region& region);
  void ReadOp(Draft& draft);
  void ReadResultNames(Draft& draft);
  void ReadGenericForm(Draft& draft);
  void ReadOperand(Draft& draft);
  void ReadOperandType(Draft& draft);
  void ReadFunctionalType(Draft& draft);
  void CheckOperandTypes(const Draft& draft, TypeList written);
  void AddToRegion(Draft& draft, Region& region);
  NamedArgument ReadArgument();
  void ReadArguments(NamedArguments& arguments);
  Region ReadRegion(NamedArguments arguments = {},
                    void (OpReader::*read_ops)(Region&) = &OpReader::ReadOps);
  void Define(const ScannedName& name, ValueRange values);
  void ReportRedefinition(std::string_view name, Span first);
  void Report(const Diagnostic& diagnostic);
  void SkipOp(const char* begin);

  // pretty_forms.cc
  void ReadPrettyForm(Draft& draft);
  void ReadUsualForm(Draft& draft);
  void ReadUsualTypes(Draft& draft);
  void ReadKeywordItem(Draft& draft, std::string_view keyword);
  void ReadPlacedItem(Draft& draft, const char* begin, const Node* value);
  void ReadSliceRanges(Draft& draft);
  void ReadWindow(Draft& draft);
  void ReadOptionalAttributes(Draft& draft);

  // structure_forms.cc
  void ReadModule(Draft& draft);
  void ReadFunction(Draft& draft);
  void ReadMesh(Draft& draft);
  void ReadConstant(Draft& draft);
  void ReadWhile(Draft& draft);
  void ReadReduce(Draft& draft);
  Region ApplyingRegion(const Draft& draft, std::string_view applied);

  Tree& tree_;
  Diagnostics& diagnostics_;
  Feed* feed_ = nullptr;
  ValueReader values_;
  Cursor& in_;
  NameTable<Definition> names_;
  std::vector<Precedent*> precedents_;  // A newer line pushes out an older one.
  uint32_t precedent_count_ = 0;
  // The precedent of each line that was remembered or repeated, in the order of reading.
  std::vector<Precedent*> history_;
  size_t expected_ = 0;   // The place in the history that the next line is likely to repeat.
  Line line_;             // An op's regions write over it, but such an op is not remembered.
  size_t spare_results_;  // Each needs a type, so a text cannot have more of them than bytes.
  std::vector<uint8_t> open_scopes_ = {0, 1};  // By number. Scope 0 is that of no definition.
  uint32_t scope_ = 1;
  std::deque<Draft> drafts_;
  bool has_reported_end_ = false;
};

}  // namespace hlotool::mlir
