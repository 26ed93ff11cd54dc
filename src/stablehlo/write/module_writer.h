// The text of a module that has been prepared. Tuples are taken apart: each instruction stands for
// the values of its leaves, so `tuple` and `get-tuple-element` write nothing.
#pragma once

#include <absl/container/inlined_vector.h>

#include <functional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "ir/module.h"
#include "ir/shardy.h"
#include "stablehlo/tree/nodes.h"
#include "stablehlo/tree/op_table.h"
#include "stablehlo/write/locations.h"
#include "stablehlo/writer.h"

namespace hlotool::mlir {

struct Ssa {
  const Shape* shape = nullptr;
  uint32_t number = 0;
  int32_t index = -1;  // Among several results.
  bool is_argument = false;
};
using SsaList = absl::InlinedVector<Ssa, 1>;

void Append(TextBuffer& out, const Ssa& value);
std::string TypeText(const Shape& shape);

// One op, before it is written.
struct OpText {
  std::string_view name;
  Syntax syntax = Syntax::kGeneric;
  SsaList operands;
  ShapeList results;
  std::string before;                   // In the pretty form: what stands before the operands,
  std::string after;                    // and after them.
  bool has_parentheses = false;         // Around the operands of the pretty form.
  std::vector<std::string> properties;  // "name = value", for those that the pretty form lacks.
  std::vector<std::string> attributes;  // The same for those of other dialects.
  std::vector<std::function<void()>> regions;
};

// Thrown for an instruction that has no StableHLO form.
struct Unwritable {
  std::string reason;
};

class ModuleWriter {
 public:
  ModuleWriter(const Module& module, Diagnostics& diagnostics,
               const StablehloWriteOptions& options);

  // functions.cc
  TextBuffer Write() &&;

 private:
  // functions.cc
  void WriteHeader();
  void WriteFunction(CompId id);
  std::vector<std::string> ArgumentAttributes(const Instruction& parameter, size_t leaf);
  std::vector<std::string> ResultAttributes(CompId id, size_t leaf, const Shape& promised);
  // Its symbol. It is written later, if it has not been.
  std::string FunctionFor(CompId id);

  // regions.cc
  SsaList NewArguments(const Shape& shape);
  SsaList WriteBody(CompId id, const SsaList& arguments);
  // The computation's ops, or a call of it, and then a `return`.
  void WriteRegionBody(CompId id, const SsaList& arguments,
                       std::string_view terminator = "stablehlo.return");
  void WriteRegionWithArguments(CompId id);
  void WriteReturn(std::string_view name, const SsaList& values);
  void AppendArguments(const SsaList& arguments);
  TextBuffer& NewLine();
  SsaList NameResults(const ShapeList& shapes);
  SsaList WriteOp(const OpText& op);
  void AppendTypes(const OpText& op);

  // ops.cc
  SsaList WriteInstruction(const Instruction& inst);
  SsaList Operands(const Instruction& inst, size_t first = 0, size_t count = SIZE_MAX) const;
  // With the instruction's operands, results, regions, annotations and the row's attributes.
  OpText Describe(const Instruction& inst, const OpRow& row);
  SsaList WriteConstant(const Literal& literal, std::vector<std::string> attributes = {});
  Ssa WriteIntegers(std::span<const int64_t> numbers);
  SsaList WriteSelection(const Instruction& inst) const;
  SsaList WriteWhile(const Instruction& inst);
  SsaList WriteConditional(const Instruction& inst);
  SsaList WriteReduce(const Instruction& inst, OpText op);
  SsaList WriteTransfer(const Instruction& inst, OpText op);
  SsaList WriteDynamicReshape(const Instruction& inst);

  // calls.cc
  SsaList WriteCall(const Instruction& inst);
  SsaList WriteCustomCall(const Instruction& inst);
  Ssa BuildTuple(const Shape& shape, std::span<const Ssa>& leaves);
  void TakeApart(Ssa value, SsaList& leaves);

  // annotations.cc
  std::vector<std::string> Annotations(const Instruction& inst,
                                       std::optional<size_t> leaf = std::nullopt) const;
  std::optional<SsaList> WriteIfShardy(const Instruction& inst);
  SsaList WriteManualComputation(const Instruction& call);

  const Module& module_;
  Diagnostics& diagnostics_;
  const StablehloWriteOptions& options_;
  std::optional<ShardyMeshes> meshes_;
  TextBuffer out_;
  LocationWriter locations_;
  const Metadata* metadata_ = nullptr;  // Of the instruction that is being written.
  std::vector<SsaList> values_;
  std::vector<bool> may_be_region_;
  std::vector<bool> is_function_;
  std::vector<CompId> functions_;
  uint32_t value_count_ = 0;
  uint32_t argument_count_ = 0;
  int indent_ = 0;
};

// attributes.cc
// The text of an attribute's value, in the generic form or after a keyword.
std::string AttributeText(const Attribute& attribute, const AttrRow& row, bool is_pretty);
std::string ArrayText(std::span<const int64_t> numbers);
std::string MatrixText(const IntLists& rows, size_t width);
// Adds what the op's row leaves to code.
void AddOwnAttributes(const Module& module, const Instruction& inst, OpText& op);

}  // namespace hlotool::mlir
