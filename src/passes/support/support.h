// Judges a module by a backend's rules.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "ir/module.h"
#include "passes/support/analysis.h"
#include "passes/support/backend.h"

namespace hlotool {

// Instructions that are alike in what their rule looked at.
struct SupportFinding {
  std::string subject;  // Such as "gather", "f32 convolution" or "reduce with maximum".
  size_t count = 0;
  std::optional<InstId> sample;      // None if it is about the whole module.
  std::vector<InstId> instructions;  // Empty unless they were asked for.
};

// All that one rule objects to.
struct Cause {
  const Rule* rule = nullptr;
  size_t count = 0;                      // Of instructions.
  std::vector<SupportFinding> findings;  // The most frequent first.
};

// Points into the backend.
struct Support {
  std::array<size_t, kVerdictNames.size()> counts = {};  // Of instructions, by verdict.
  std::vector<Cause> causes;                             // The worst first, then the most frequent.

  Verdict verdict() const {
    return causes.empty() ? Verdict::kSupported : causes.front().rule->verdict;
  }
};

Support CheckSupport(const SupportAnalysis& analysis, const Backend& backend,
                     bool list_instructions);

}  // namespace hlotool
