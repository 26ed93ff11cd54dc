// One op on its way to HLO, and the function for each Role. Every one may throw Mistake.
#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>
#include <string_view>
#include <vector>

#include "stablehlo/import/importer.h"

namespace hlotool::mlir {

// It starts with the op's operands, and with the attributes that its row names. A role's function
// changes those as it needs, and then calls Finish or binds the results itself.
class OpImport {
 public:
  OpImport(Importer& importer, const Op& op);
  OpImport(const OpImport&) = delete;
  OpImport& operator=(const OpImport&) = delete;
  ~OpImport() { importer.spare_attributes = std::move(attributes); }

  void Run();
  // Imports it as the op of another row, with other attributes.
  void RunAs(const OpRow& other, Fields other_fields);

  // The row's op, with `operands`, `attributes` and the region if it takes one, gives the results.
  void Finish() { Bind(Make(opcode, Result())); }
  // The instruction that stands for the op, and so has its attributes, sharding and operand spans.
  // The sizes that `shape` leaves open are worked out if the importer refines.
  InstId Make(Opcode made, const Shape* shape);
  // From the one result, or a tuple of any other number of them.
  void Bind(InstId packed);
  void BindEach(std::span<const InstId> values);
  // For an op whose sizes stay unknown, as XLA keeps it.
  void FinishAsCustomCall();

  // A helper instruction.
  InstId Add(Opcode added, std::initializer_list<InstId> of, const Shape& shape,
             std::initializer_list<Attribute> with = {}) const {
    return importer.Emit(added, of, importer.Intern(shape), with);
  }
  // These give `x` itself if they would change nothing.
  InstId Convert(InstId x, ElementType type) const;
  InstId Reshape(InstId x, Dims dims) const;
  InstId Transpose(InstId x, const Dims& permutation) const;
  InstId Slice(InstId x, const SliceRanges& ranges) const;
  // The elements of a vector, each as a scalar.
  InstList Scalars(InstId vector) const;

  template <class T>
  Attribute With(AttrKey<T> key, std::type_identity_t<T> value) const {
    return module.MakeAttribute(key, std::move(value));
  }
  // Sets an attribute, which stands in the file where the field does.
  template <class T>
  void Set(AttrKey<T> key, std::type_identity_t<T> value, std::string_view field = "") {
    std::erase_if(attributes, [&](const Attribute& old) { return old.attr == key.attr; });
    attributes.push_back(With(key, std::move(value)));
    if (!field.empty()) attributes.back().span = SpanOf(field);
  }
  template <class T>
  decltype(auto) Get(AttrKey<T> key) const {
    return Instruction{.attributes = attributes}.Get(key);
  }

  std::string_view name() const { return op.name->written; }
  const Shape& operand(size_t index) const;
  const Type& ResultType(size_t index = 0) const;
  // As declared: the one result's, or a tuple.
  const Shape* Result() const;
  const Shape& ArrayResult() const;
  void ExpectOperands(size_t count) const;
  void ExpectArrayOperands() const;
  void ExpectRegions(size_t count) const;

  // fields.cc. A field that is asked for without a default must be there.
  const Field& Require(std::string_view field) const;
  const Node* Find(std::string_view field) const;
  Span SpanOf(std::string_view field) const;
  int64_t Integer(std::string_view field, std::optional<int64_t> absent = std::nullopt) const;
  Dims Integers(const Field& field) const;
  Dims Integers(std::string_view field) const { return Integers(Require(field)); }
  // With `count` entries, which are `absent` if it is.
  Dims Integers(std::string_view field, size_t count,
                std::optional<int64_t> absent = std::nullopt) const;
  // A matrix, as a tensor or as a list of lists.
  IntLists Rows(const Field& field) const;
  void ImportAttributes();

  Importer& importer;
  EditableModule& module;
  const Op& op;
  const OpRow* row;
  Opcode opcode = Opcode::kOpaque;
  Fields fields;
  absl::InlinedVector<InstId, 8> operands;
  std::vector<Attribute> attributes;
  bool is_dequantized = false;  // It computes on floats what its types say in quantized integers.

 private:
  void Dispatch();
  // fields.cc
  std::optional<AttrValue> ValueOf(const AttrRow& attr, const Field& field) const;
  [[noreturn]] void FailOnField(const Field& field, std::string_view expected) const;
};

// calls.cc
void ImportCall(OpImport& op);
void ImportComposite(OpImport& op);
void ImportNamedComputation(OpImport& op);
void ImportUnknown(OpImport& op);
// The op that a composite such as "chlo.erf" stands for, or null.
const OpRow* RowOfComposite(const Op& op);

// control_flow.cc
void ImportWhile(OpImport& op);
void ImportBranches(OpImport& op);
void ImportAsyncStart(OpImport& op);
void ImportAsyncDone(OpImport& op);
void ImportBarrier(OpImport& op);
void ImportIdentity(OpImport& op);

// movement.cc
void ImportConstant(OpImport& op);
void ImportConstantLike(OpImport& op);
void ImportBroadcast(OpImport& op);
void ImportImplicitBroadcast(OpImport& op);
void ImportSlice(OpImport& op);
void ImportPad(OpImport& op);
void ImportWithFixedResult(OpImport& op);
void ImportIndexSelect(OpImport& op);
// Makes the op the broadcast of its first operand to `shape`.
InstId MakeBroadcast(OpImport& op, const Shape* shape);

// dynamic_ops.cc
void ImportWithSizes(OpImport& op);
void ImportDynamicPad(OpImport& op);
void ImportRealDynamicSlice(OpImport& op);
void ImportDynamicGather(OpImport& op);
// The declared shape with the sizes in an operand; null if they stay open.
const Shape* WithSizesOf(const OpImport& op, const Shape& declared, InstId sizes);
// The shape that the op's rule infers from its first operands. Throws Mistake if it refuses them.
const Shape* Rehearse(OpImport& op, size_t operand_count);

// refine.cc. The shape of the instruction, which has one with `?`.
const Shape* Refine(const Module& module, const Instruction& inst, const InstructionSpans& spans);

// products.cc
void ImportDot(OpImport& op);
void ImportPlainDot(OpImport& op);
void ImportEinsum(OpImport& op);
void ImportConvolution(OpImport& op);

// reductions.cc
void ImportReduce(OpImport& op);
void ImportReduceWindow(OpImport& op);
void ImportSelectAndScatter(OpImport& op);
void ImportScatter(OpImport& op);
void ImportSort(OpImport& op);
void ImportScan(OpImport& op);
// Sets `key` to the region, after converting `count` operands from `first` on to the types that the
// region takes.
void ImportReducer(OpImport& op, const Region& region, AttrKey<CompId> key, size_t first,
                   size_t count);
struct WindowFields {
  Dims sizes, strides, base_dilations, window_dilations, padding, reversed;
};
Window MakeWindow(const WindowFields& fields);
Dims PaddingOf(const OpImport& op, size_t rank);

// communication.cc
void ImportCollective(OpImport& op);
void ImportAllToAll(OpImport& op);
void ImportCrossReplicaSum(OpImport& op);
void ImportReceiving(OpImport& op);
void ImportSending(OpImport& op);
ReplicaGroups ImportReplicaGroups(const OpImport& op, const Field& field);

// custom_calls.cc
void ImportCustomCall(OpImport& op);
void ImportDecomposed(OpImport& op);
// known_targets.cc. Returns whether the target is one that stands for other ops.
bool ImportKnownTarget(OpImport& op, std::string_view target);

// quantized.cc
void ImportQuantize(OpImport& op);
// Returns whether the op computes on quantized values, and has been imported so.
bool ImportIfQuantized(OpImport& op);

// shardy.cc
void ImportShardingConstraint(OpImport& op);
void ImportShardyMarker(OpImport& op);
void ImportManualComputation(OpImport& op);

}  // namespace hlotool::mlir
