#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "rewrite/rewriter.h"

namespace hlotool {

// Adds instructions, in order, at one place. Each gets a name that no other has. Throws Failure if
// operands and attributes allow no result shape.
class Builder {
 public:
  // The instructions get the metadata and the span of `id`.
  static Builder Before(Rewriter& rewriter, InstId id);
  // The same for those that will replace it, which also wait for its control predecessors.
  static Builder InPlaceOf(Rewriter& rewriter, InstId id);
  static Builder AtEnd(Rewriter& rewriter, CompId id) { return {rewriter, id}; }
  // For a new computation that this one's instructions will call. End it with Finish.
  Builder Callee(std::string_view name) const;

  Rewriter& rewriter() const { return *rewriter_; }
  const Module& module() const { return rewriter_->module(); }
  CompId computation() const { return computation_; }

  // The instructions that follow get the metadata and the span of `id`.
  void InheritFrom(InstId id);

  // Without a shape, the op's rule infers one. Without a name, it is named after the opcode.
  InstId Add(Opcode opcode, std::span<const InstId> operands,
             std::vector<Attribute> attributes = {}, const Shape* shape = nullptr,
             std::string_view name = {});

  InstId Parameter(int64_t number, const Shape& shape, std::string_view name);
  InstId Constant(Literal literal);
  // From its bits, so 0 suits every type. Equal scalars of a computation are one instruction.
  InstId Scalar(ElementType type, uint64_t bits);
  InstId BroadcastScalar(InstId scalar, const Shape& shape);
  InstId Tuple(std::span<const InstId> elements);
  InstId GetTupleElement(InstId tuple, int64_t index);
  // These four keep the layout of their first operand.
  InstId Slice(InstId operand, SliceRanges ranges);
  InstId Pad(InstId operand, InstId value, Padding padding);
  InstId DynamicUpdateSlice(InstId operand, InstId update, std::span<const InstId> starts);
  InstId Concatenate(std::span<const InstId> parts, int64_t dimension);  // A lone part is returned.

  // Sets the root of the computation, and returns that.
  CompId Finish(InstId root);

 private:
  Builder(Rewriter& rewriter, CompId computation)
      : rewriter_(&rewriter), computation_(computation) {}

  const Shape* Infer(const Instruction& inst) const;
  InstId WithLayoutOf(InstId model, InstId id);

  Rewriter* rewriter_;
  CompId computation_;
  std::optional<InstId> before_;
  const Metadata* metadata_ = nullptr;
  Span span_;
  uint16_t written_op_ = 0;
  const Attribute* control_predecessors_ = nullptr;
};

// The metadata for another instruction: without the scheduling name, which must be its owner's
// name.
const Metadata* MetadataForAnother(Store& store, const Metadata* metadata);

// Puts a constant in the place of an instruction whose value the caller knows.
void Fold(Rewriter& rewriter, InstId id, Literal value);

}  // namespace hlotool
