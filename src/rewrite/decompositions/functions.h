// Elementwise functions that HLO has no op for, in terms of those that it has.
#pragma once

#include <span>
#include <string_view>

#include "rewrite/formula.h"

namespace hlotool {

struct ChloFunction {
  std::string_view name;  // As in CHLO.
  formula::Value (*unary)(formula::Value) = nullptr;
  formula::Value (*binary)(formula::Value, formula::Value) = nullptr;
  bool (*takes)(ElementType) = IsFloat;
  bool is_test = false;   // It gives a pred.
  bool is_exact = false;  // Otherwise, floats narrower than f32 are computed in f32.

  size_t arity() const { return unary != nullptr ? 1 : 2; }
};

// Null if there is none.
const ChloFunction* FindChloFunction(std::string_view name);

// Puts the function of the instruction's operands in its place.
void Decompose(Rewriter& rewriter, InstId id, const ChloFunction& function);

}  // namespace hlotool
