#include "passes/stats/budget.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/byte_size.h"
#include "base/failure.h"
#include "base/suggest.h"
#include "passes/stats/collectives.h"

namespace hlotool {
namespace {

// What can make a measure too low.
enum Blind : uint8_t { kLoops = 1, kUnknownOps = 2, kPartitioning = 4 };

struct Measure {
  std::string_view name;
  double (*of)(const Summary&, std::string_view name);
  int blind_to = 0;
  bool is_bytes = false;
};

template <double Cost::*field>
double Total(const Summary& summary, std::string_view) {
  return summary.cost.*field;
}

// Of the kind that `name` is, or of all if it is none.
template <double CollectiveCost::*field>
double OfCollectives(const Summary& summary, std::string_view name) {
  const bool all = std::ranges::count(kCollectiveKinds, name) == 0;
  double sum = 0;
  for (const CollectiveCost& cost : summary.cost.collectives) {
    if (all || cost.kind == name) sum += cost.*field;
  }
  return sum;
}

double Instructions(const Summary& summary, std::string_view) {
  return static_cast<double>(summary.instructions);
}

std::vector<Measure> Measures() {
  std::vector<Measure> measures = {
      {"flops", Total<&Cost::flops>, kLoops | kUnknownOps},
      {"transcendentals", Total<&Cost::transcendentals>, kLoops | kUnknownOps},
      {"bytes-accessed", Total<&Cost::bytes_accessed>, kLoops, true},
      {"peak-memory", Total<&Cost::peak_memory>, 0, true},
      {"instructions", Instructions},
      {"collectives", OfCollectives<&CollectiveCost::count>, kLoops | kPartitioning},
      {"collective-bytes", OfCollectives<&CollectiveCost::bytes>, kLoops | kPartitioning, true}};
  for (const std::string_view kind : kCollectiveKinds) {
    measures.push_back({kind, OfCollectives<&CollectiveCost::count>, kLoops | kPartitioning});
  }
  return measures;
}

Measure FindMeasure(std::string_view name) {
  const std::vector<Measure> measures = Measures();
  return *std::ranges::find(measures, name, &Measure::name);
}

std::vector<std::string_view> BudgetNames() {
  std::vector<std::string_view> names;
  for (const Measure& measure : Measures()) names.push_back(measure.name);
  return names;
}

Budget MakeBudget(std::string_view name, std::string_view limit) {
  const Measure measure = FindMeasure(name);
  const char* const end = limit.data() + limit.size();
  double number = 0;
  const auto [rest, error] = std::from_chars(limit.data(), end, number);
  if (error == std::errc() && rest == end && number >= 0 && std::isfinite(number)) {
    return {measure.name, number, measure.is_bytes};
  }
  if (measure.is_bytes) return {measure.name, static_cast<double>(ParseByteSize(limit)), true};
  throw Failure("`{}` is not an amount such as 0, 5000 or 1.5e12", limit);
}

}  // namespace

Budget ParseBudget(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == text.npos) throw Failure("`{}` is not NAME=VALUE, such as flops=1e12", text);
  const std::string_view name = text.substr(0, equals);
  const std::vector<std::string_view> names = BudgetNames();
  if (std::ranges::count(names, name) == 0) {
    throw Failure("there is no budget `{}`{}\nThe budgets are {}.", name, DidYouMean(name, names),
                  Join(names));
  }
  std::string_view limit = text.substr(equals + 1);
  if (!limit.starts_with('+')) return MakeBudget(name, limit);
  const bool is_percent = limit.ends_with('%');
  Budget budget = MakeBudget(name, limit.substr(1, limit.size() - (is_percent ? 2 : 1)));
  budget.growth = is_percent ? Budget::Growth::kPercent : Budget::Growth::kAmount;
  return budget;
}

Budget Anchored(Budget budget, const Summary& other) {
  if (budget.growth == Budget::Growth::kNone) return budget;
  const double old = FindMeasure(budget.name).of(other, budget.name);
  const double added =
      budget.growth == Budget::Growth::kPercent ? old * budget.limit / 100 : budget.limit;
  return {budget.name, old + added, budget.is_bytes};
}

BudgetVerdict Judge(const Budget& budget, const Summary& summary) {
  using enum BudgetVerdict::Status;
  const Measure measure = FindMeasure(budget.name);
  BudgetVerdict verdict = {budget, measure.of(summary, budget.name)};
  const bool awaits_collectives = (measure.blind_to & kPartitioning) != 0;
  if (verdict.value > budget.limit) {
    verdict.status = kOver;
  } else if (awaits_collectives && summary.cost.awaits_partitioning) {
    verdict.status = kUndecided;
    verdict.doubt = "the module is not partitioned yet; use the one after optimization";
  } else if (awaits_collectives && verdict.value == 0) {
    return verdict;  // No number of trips makes more of none.
  } else if ((measure.blind_to & kLoops) != 0 && !summary.unknown_loops.empty()) {
    verdict.doubt = "a loop with an unknown trip count is counted once";
  } else if ((measure.blind_to & kUnknownOps) != 0 && !summary.unknown_ops.empty()) {
    verdict.doubt = "ops of unknown cost are left out";
  }
  return verdict;
}

InputStatus BudgetStatus(std::span<const ModuleStats> modules) {
  InputStatus status = InputStatus::kPassed;
  for (const ModuleStats& stats : modules) {
    for (const BudgetVerdict& verdict : stats.verdicts) {
      if (verdict.status == BudgetVerdict::Status::kOver) return InputStatus::kFailed;
      if (verdict.status == BudgetVerdict::Status::kUndecided) status = InputStatus::kNoAnswer;
    }
  }
  return status;
}

std::string_view ToString(BudgetVerdict::Status status) {
  constexpr std::string_view kNames[] = {"within", "over", "undecided"};
  return kNames[static_cast<size_t>(status)];
}

}  // namespace hlotool
