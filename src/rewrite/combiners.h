// Formulas that make or use computations: reductions, a scalar recipe on whole arrays, and loops.
#pragma once

#include <functional>
#include <optional>

#include "rewrite/formula.h"

namespace hlotool::formula {

// The scalar that the op joins with any other value of the type to give that value. None for an op
// that cannot reduce in any order.
std::optional<Value> Identity(Builder& builder, Opcode opcode, ElementType type);

// A computation of two scalars. `opcode` may be kOverwrite.
CompId Combiner(const Builder& builder, Opcode opcode, ElementType type);

// By an op that has an identity.
Value Reduce(Value x, const Dims& dimensions, Opcode opcode = Opcode::kAdd);

// What a computation on scalars gives for each element of the arguments, which are arrays of one
// size, or scalars. None unless it is made of elementwise ops. Its constants and conversions get
// the types that `retype` gives.
std::optional<Values> OnEachElement(CompId id, const Values& arguments,
                                    const std::function<ElementType(ElementType)>& retype = {});

// From the s32 number of a trip and the state, the next state. It may use no other value.
using LoopBody = std::function<Values(Value trip, Values state)>;
Values CountedLoop(int64_t trips, const Values& state, const LoopBody& body);
Values UnrolledLoop(int64_t trips, Values state, const LoopBody& body);

// What the op says apart from the attributes that any instruction may have.
std::vector<Attribute> OwnAttributes(const Instruction& inst);

}  // namespace hlotool::formula
