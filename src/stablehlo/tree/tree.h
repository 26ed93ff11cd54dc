// The one small tree of MLIR ops that the text and bytecode readers fill, and the importer reads.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/diagnostic.h"
#include "base/shared_list.h"
#include "base/text_map.h"
#include "ir/module.h"
#include "stablehlo/tree/nodes.h"
#include "stablehlo/tree/op_table.h"

namespace hlotool::mlir {

// Counted over the whole file, in the order of definition.
enum class ValueId : uint32_t {};

struct ValueRange {
  uint32_t first = 0;
  uint32_t count = 0;

  ValueId operator[](size_t index) const { return static_cast<ValueId>(first + index); }
};

// One for each spelling in a file, such as "vhlo.add_v1".
struct OpName {
  std::string_view written;
  const OpRow* row = nullptr;  // Null if the op is unknown, or too new.
  bool is_too_new = false;     // It is VHLO's, and in a version that this reader lacks.
  uint16_t number = 0;         // For Instruction::written_op.
};

struct Op;

// What an argument of a region has besides its type.
struct Argument {
  Span span;
  const Location* location = nullptr;
  Fields attributes;  // In a function's pretty form.
};

// Of one block, as all of StableHLO's are. Values with a lower id than its arguments are outside
// it.
struct Region {
  ValueRange arguments;
  std::span<const Argument> details;
  const Op* first = nullptr;
  const Op* last = nullptr;
  // The part of Tree::callers that is in it, at any depth.
  uint32_t first_caller = 0;
  uint32_t end_of_callers = 0;
};

struct Op {
  const OpName* name = nullptr;  // Null if reading it failed, and that has been reported.
  const Op* next = nullptr;
  std::span<const ValueId> operands;
  ValueRange results;
  Fields fields;
  std::span<const Region> regions;
  const Location* location = nullptr;
  InstructionSpans spans;
  // Unless it is 0, ops with the same number have the same name, attributes and types.
  uint32_t twin = 0;

  Role role() const {
    return name != nullptr && name->row != nullptr ? name->row->role : Role::kOp;
  }
  const Node* Find(std::string_view field) const {
    const Field* found = FindField(fields, field);
    return found != nullptr ? found->value : nullptr;
  }
  // Of a string or a symbol; empty if it has none.
  std::string_view Text(std::string_view field) const {
    const Node* found = Find(field);
    return found != nullptr && found->is_text() ? found->text : std::string_view();
  }
};

// Types, texts and the bytes of constants go to `lasting`, which is a part of `store`, since the
// modules made from the tree point at them. The rest ends with the tree.
class Tree {
 public:
  explicit Tree(Store& store) : store(store), lasting(store.AddArena()), types(store, lasting) {}

  // Null for a value whose op could not be read.
  const Type* TypeOf(ValueId id) const { return values_[static_cast<size_t>(id)]; }
  size_t value_count() const { return values_.size(); }
  ValueRange AddValues(TypeList value_types) {
    const ValueRange range = {static_cast<uint32_t>(values_.size()),
                              static_cast<uint32_t>(value_types.size())};
    for (const Type* type : value_types) values_.Add(type);
    return range;
  }
  void ExpectValues(size_t count) { values_.Reserve(count); }
  const OpName& NameOf(std::string_view written);
  const std::vector<WrittenOp>& written_ops() const { return written_ops_; }

  const Node* Keep(const Node& node) { return arena.Keep(node); }
  // As Text, but equal ones are one node.
  const Node* Word(Node::Kind kind, std::string_view text);
  const Node* Unit() const { return &unit_; }
  const Node* Integer(int64_t value) {
    return Keep({.kind = Node::Kind::kInteger, .integer = value});
  }
  const Node* Integers(std::span<const int64_t> values) {
    return Keep({.kind = Node::Kind::kIntegers, .integers = arena.KeepAll(values)});
  }
  const Node* Text(Node::Kind kind, std::string_view text) {
    return Keep({.kind = kind, .text = text});
  }
  // Throws Mistake if it is too deep or too large.
  const Node* Group(Node::Kind kind, Fields fields);
  // One location that stands for all of these, as a chain of kFused.
  const Location* Fuse(std::span<const Location* const> locations);
  // It has no ops yet. `arguments` are the values that were added last.
  Region OpenRegion(ValueRange arguments, std::span<const Argument> details);
  void CloseRegion(Region& region) const { region.end_of_callers = callers.size(); }
  Op& AddOp(Region& region, const Op& op) {
    return Link(region, *std::construct_at(arena.Allocate<Op>(1), op));
  }
  // Adds an op that the caller then fills in where it lies.
  Op& AddOp(Region& region, const OpName* name) {
    return Link(region, *new (arena.Allocate<Op>(1)) Op{.name = name});
  }

  Store& store;
  Arena& lasting;
  Types types;
  Arena arena;
  std::vector<const Op*> modules;
  SharedList<const Op*> callers;  // The ops that may name a function.
  uint32_t import_count = 0;
  std::string_view producer;  // Of bytecode, such as "StableHLO_v1.9.0".

 private:
  Op& Link(Region& region, Op& op) {
    // Only this function changes an op that is in a region, and the tree made them all.
    (region.last != nullptr ? const_cast<Op*>(region.last)->next : region.first) = &op;
    region.last = &op;
    const Role role = op.role();
    if (role == Role::kCall || role == Role::kComposite || role == Role::kCustomCall)
      callers.Add(&op);
    return op;
  }

  Node unit_;
  TextMap<const Node*> words_;
  SharedList<const Type*> values_;
  TextMap<const OpName*> names_;
  std::vector<WrittenOp> written_ops_;
};

// For an op whose name has no row.
Diagnostic DescribeUnknownOp(const Tree& tree, const Op& op);

// Calls `visit` on each op of the region, and of the regions in it.
template <class Visit>
void Walk(const Region& region, const Visit& visit) {
  for (const Op* op = region.first; op != nullptr; op = op->next) {
    visit(*op);
    for (const Region& inner : op->regions) Walk(inner, visit);
  }
}

}  // namespace hlotool::mlir
