// Limits on a module's cost, as `--max` sets them.
#pragma once

#include <string_view>
#include <vector>

#include <span>
#include "passes/stats/summary.h"

#include "base/input_status.h"

namespace hlotool {

struct Budget {
  std::string_view name;
  double limit = 0;
  bool is_bytes = false;
  // Until Anchored, the limit of these is what may be added to another module's figure.
  enum class Growth : uint8_t { kNone, kAmount, kPercent } growth = Growth::kNone;
};

struct BudgetVerdict {
  enum class Status : uint8_t { kWithin, kOver, kUndecided };

  Budget budget;
  double value = 0;
  Status status = Status::kWithin;
  std::string_view doubt;  // Why the true value may be higher, if it may.
};

struct ModuleStats {
  Summary summary;
  std::vector<BudgetVerdict> verdicts;
};

// Reads "flops=1e12" or "flops=+5%". Throws Failure at an unknown name or a bad amount.
Budget ParseBudget(std::string_view text);

// With a limit that no longer depends on the other module.
Budget Anchored(Budget budget, const Summary& other);

BudgetVerdict Judge(const Budget& budget, const Summary& summary);

// Failed if any budget is exceeded; otherwise no answer if any is undecided.
InputStatus BudgetStatus(std::span<const ModuleStats> modules);

std::string_view ToString(BudgetVerdict::Status status);

}  // namespace hlotool
