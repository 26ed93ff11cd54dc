// A tree of MLIR ops to a Module. This file has what all ops share: values, regions and functions.
// op_import.h is one op's view of it, and the other files in this folder each take a family of ops.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/text_map.h"
#include "ir/module.h"
#include "ir/shardy.h"
#include "stablehlo/import/locations.h"
#include "stablehlo/import/repeated_ops.h"
#include "stablehlo/tree/feed.h"
#include "stablehlo/tree/mistake.h"
#include "stablehlo/tree/tree.h"

namespace hlotool::mlir {

// What is known of an argument of a function, besides its type.
struct Given {
  const Shape* shape = nullptr;  // In place of one with `?`.
  std::optional<Dims> value;     // It is then a constant, and no parameter.

  bool operator<(const Given& other) const {
    if (shape != other.shape) return std::less()(shape, other.shape);
    return value < other.value;
  }
};

// Thrown when a `shape_assertion` fails.
struct BrokenConstraint {
  std::string message;
};

// Thrown for an op that needs something which could not be read.
struct FollowsEarlierMistake {};

// What the instructions that are made for one op have in common.
struct Site {
  const Metadata* metadata = nullptr;
  uint16_t written_op = 0;
  InstructionSpans spans;
};

// How a region's arguments become parameters.
struct RegionForm {
  std::string_view name = "region";
  std::span<const InstId> arguments;  // What it will be given, where their sizes matter.
  // Values from outside it that follow the arguments. All are then one parameter: a tuple, unless
  // there is just one.
  std::span<const ValueId> captured;
  // By argument: the value from outside that it always is, if any. It is not passed or returned.
  std::span<const std::optional<ValueId>> invariants;
  bool is_packed = false;
  bool returns_captured = false;
};

class Importer {
 public:
  struct Function {
    const Op* op = nullptr;
    std::string_view name;
    const Type* type = nullptr;
    const Node* argument_attributes = nullptr;
    const Node* result_attributes = nullptr;
    size_t number = 0;
    std::map<std::vector<Given>, CompId> instances;
    std::optional<CompId> unrefined;  // Its one instance, unless the importer refines.
    bool is_open = false;             // It is being imported.
  };

  // `value_count` sizes its tables, and may be a guess.
  Importer(Tree& tree, EditableModule& module, Diagnostics& diagnostics, bool lenient,
           size_t value_count);

  // following.cc. Imports all functions, without refining. If it gives up, it returns false, and
  // the importer is of no more use.
  bool Follow(Feed& feed);

  // functions.cc. For a tree that is whole. Null, with an error, if there is none.
  Function* FindEntry(const Op& module_op);
  // With `given`, which has an entry for each argument, the importer refines: it works out every
  // `?` and folds the arithmetic on sizes.
  void ImportProgram(Function& entry, const std::optional<std::vector<Given>>& given);
  Function& FindFunction(std::string_view name, Span where);
  CompId Instantiate(Function& function, const std::vector<Given>& given, Span where);
  static Fields ArgumentAttributes(const Function& function, size_t index);
  static Fields ResultAttributes(const Function& function, size_t index);

  // importer.cc
  InstId Emit(Opcode opcode, std::span<const InstId> operands, const Shape* shape,
              std::vector<Attribute>& attributes);
  InstId Emit(Opcode opcode, std::span<const InstId> operands, const Shape* shape,
              std::initializer_list<Attribute> attributes = {});
  InstId Constant(const Shape* shape, std::span<const int64_t> elements);
  // A tuple, unless there is exactly one.
  InstId Pack(std::span<const InstId> values);
  InstId Tuple(std::span<const InstId> values);
  InstId Element(InstId tuple, int64_t index);
  InstList Unpack(InstId packed, size_t count);
  const Shape* Intern(const Shape& shape) const { return module.store().Intern(shape); }
  // Throws Mistake if HLO has none.
  const Shape* ShapeOf(const Type& type, Span where) const;
  // The elements of a small constant of integers.
  std::optional<Dims> Known(InstId id) const;

  // regions.cc
  InstId Use(ValueId id, Span where) {
    const Binding binding = bindings_[static_cast<size_t>(id)];
    return binding.scope == scope_ ? binding.inst : UseFromOutside(id, where);
  }
  void Bind(ValueId id, InstId inst) { bindings_[static_cast<size_t>(id)] = {inst, scope_}; }
  // The values from outside that the regions use, but for constants, which are copied.
  std::vector<ValueId> Captures(std::span<const Region> regions) const;
  bool IsCopyable(InstId id) const;
  CompId ImportRegion(const Region& region, const RegionForm& form = {});
  // Instructions go to a new computation until it is closed.
  void Open();
  CompId Close(std::string_view name, InstId root, Span span = {});
  InstId Parameter(int64_t number, const Shape* shape, const Argument& details = {});

  // ops.cc. Imports the ops into the computation that is open, and gives the values that they
  // return.
  InstList ImportOps(const Region& region);

  // annotations.cc. Gives the instruction the shardings and frontend attributes among `fields`.
  void Annotate(InstId id, Fields fields, bool with_sharding = true);
  void AddFrontendAttribute(InstId id, std::string_view name, std::string_view value);
  void SetShardings(InstId id, const ShardyShardings& shardings, Span where);

  Tree& tree;
  EditableModule& module;
  Diagnostics& diagnostics;
  const bool lenient;
  bool refines = false;
  Site site;
  ShardyMeshes meshes;
  std::vector<std::string> manual_axes;
  std::vector<Attribute> spare_attributes;  // Each op reuses the memory of the one before.
  TextMap<bool> warned_of;
  InstList placeholders;     // Custom calls that a decomposition is to replace.
  size_t refined_count = 0;  // Of the instructions whose type had a `?`.

 private:
  struct Binding {
    InstId inst = {};
    uint32_t scope = 0;  // 0 if it has none yet.
  };

  struct Scope {
    uint32_t number = 0;
    InstList members;
    std::vector<std::pair<ValueId, Binding>> shadowed;
    Site outer_site;
  };

  // Reports a mistake, and goes on.
  template <class Work>
  void Attempt(Work work) {
    try {
      work();
    } catch (const Mistake& mistake) {
      diagnostics.Add(mistake.diagnostic);
    }
  }

  // importer.cc
  std::string_view NumberedName(std::string_view stem);
  // following.cc
  const Op* Take(Feed& feed);
  bool FollowEntry(Feed& feed, Function& entry);
  // regions.cc
  InstId UseFromOutside(ValueId id, Span where);
  InstId Broken(const Shape* shape);
  void Shadow(ValueId id, InstId inst);
  // ops.cc
  InstList UseOperands(const Op& op);
  void StandAt(const Op& op);
  void ImportOp(const Op& op);
  void ImportPlainOp(const Op& op);
  void ImportNewOp(const Op& op);
  void BindAsBroken(const Op& op);
  // functions.cc
  void AddSymbol(const Op& op);
  bool HasCalleesImported(const Function& function) const;
  std::vector<Function*> CalleesFirst(Function& entry);
  void ImportAllBut(const Function& entry, std::span<Function* const> order);
  void ImportUnlessEmpty(Function& function);
  void CheckReturnedTypes(const Function& function);
  void OpenFunction(const Function& function, const std::vector<Given>& given);
  CompId CloseFunction(const Function& function, const InstList& results);
  // annotations.cc
  const Sharding* ImportSharding(const Field& field);
  InstId AnnotateResults(const Function& function, InstList results);
  // header.cc
  void ImportHeader(const Function& entry, const std::vector<Given>& given);

  const Op* module_op_ = nullptr;
  // Shares the store. The parser of shardings copies the module that it is given.
  const Module empty_;
  LocationImporter locations_;
  RepeatedOps repeated_;
  std::vector<Binding> bindings_;
  std::vector<Scope> scopes_;
  uint32_t scope_ = 0;
  uint32_t scope_count_ = 0;
  int depth_ = 0;
  std::string next_number_ = "1";  // Counting in decimal digits is quicker than printing a number.
  std::deque<Function> functions_;
  TextMap<Function*> functions_by_name_;
  std::string_view function_name_;
  bool has_lost_symbol_ = false;
  TextMap<const Sharding*> shardings_;
  TextMap<bool> computation_names_;
  std::vector<Attribute> scratch_;
};

// Calls `read` on a reader of the field's text, which it must use up. Throws Mistake.
template <class Read>
auto ReadShardy(const Field& field, Read read) {
  try {
    ShardyReader reader(field.value->text);
    auto value = (reader.*read)();
    reader.ExpectEnd();
    return value;
  } catch (const ShardySyntaxError& error) {
    Refuse("malformed-sharding"_code, field.span, "in `{}`: {}", field.name, error.what());
  }
}

}  // namespace hlotool::mlir
