#pragma once

#include "base/diagnostic.h"
#include "ir/module.h"
#include "ir/rules/in_flight.h"
#include "ir/rules/op_checker.h"
#include "passes/verify/subjects.h"

namespace hlotool {

// Whether VerifyCommunication has to see instructions with this opcode.
constexpr bool MayCommunicate(Opcode opcode) {
  using enum Opcode;
  return opcode == kAllReduce || opcode == kConditional || opcode == kFusion || opcode == kWhile ||
         DoneOf(opcode);
}

// What no single instruction shows: that all that starts is completed, that async chains fit what
// they call, and that threads, host channels and layout constraints agree across the module.
// `communicating` must be grouped by computation, in the order of the module.
Subjects VerifyCommunication(const Module& module, std::span<const InstId> communicating,
                             const RuleOptions& options, Diagnostics& diagnostics);

}  // namespace hlotool
