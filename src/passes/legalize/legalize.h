// Rewrites what a backend refuses into what it takes. planner.h chooses among the decompositions of
// one instruction; legalize.cc applies that, and what concerns more than one, until nothing is
// left.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "ir/module.h"
#include "passes/support/backend.h"

namespace hlotool {

struct LegalizeOptions {
  Verdict fail_on = Verdict::kUnsupported;  // The mildest verdict to get rid of.
  bool allows_inexact = false;
  int64_t max_unroll = 512;
};

// Instructions that are alike in what the backend has against them, and in what became of them.
struct Treatment {
  std::string subject;  // As check-support names them.
  std::string outcome;  // How they were rewritten, or why they could not be.
  size_t count = 0;
  std::set<std::string> python_lines;
  bool is_inexact = false;
  double added_work = 0;  // Roughly, in elements touched.
};

struct Legalization {
  std::vector<Treatment> rewritten;
  std::vector<Treatment> left;
  // Types that arguments or results no longer have, and what holds them instead.
  std::vector<std::pair<ElementType, ElementType>> changed_types;
  double work_before = 1;

  bool IsDear(const Treatment& one) const { return one.added_work > 2 * work_before + 1e6; }
};

// The module must be valid, and stays so. Throws Failure past the limit on added instructions.
Legalization Legalize(Module& module, const Backend& backend, const LegalizeOptions& options);

// Whether the table has an exact rewrite that bears on the rule. It is not tried, so this is quick.
bool HasRewrite(const Module& module, const Instruction& inst, const Rule& rule);

}  // namespace hlotool
