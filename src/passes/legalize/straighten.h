// Decides how a refused loop, branch, call or asynchronous op becomes straight code.
#pragma once

#include <string>

#include "evaluate/known_values.h"
#include "ir/side_effects.h"
#include "rewrite/rewriter.h"

namespace hlotool::legalize {

// Whether the op is one of those, or a hint that can simply be left out.
bool IsStraightened(Opcode opcode);

struct Straightening {
  bool is_possible = false;
  std::string words;              // How, or why not.
  std::optional<int64_t> number;  // The trips of a loop, or the branch that is known to be taken.
};

class Straightener {
 public:
  Straightener(const Module& module, int64_t max_unroll);

  // Only before the module changes.
  Straightening Plan(InstId id);
  // Returns how many instructions that would add.
  static double SizeOf(const Rewriter& rewriter, InstId id, const Straightening& plan);
  static void Apply(Rewriter& rewriter, InstId id, const Straightening& plan);

 private:
  Straightening PlanLoop(const Instruction& loop) const;
  Straightening PlanBranches(const Instruction& conditional);

  const Module& module_;
  int64_t max_unroll_;
  SideEffects effects_;
  KnownValues known_;
  // By computation, at any depth: a send or a receive; a loop that might never end.
  std::vector<bool> transfers_;
  std::vector<bool> may_hang_;
};

}  // namespace hlotool::legalize
