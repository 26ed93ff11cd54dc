#include "report/stats/writer.h"

#include "base/escape.h"
#include "base/format.h"
#include "report/amounts.h"

namespace hlotool {

std::string BudgetSentence(const BudgetVerdict& verdict) {
  const auto [name, limit, is_bytes, growth] = verdict.budget;
  auto format = is_bytes ? FormatBytes : FormatAmount;
  if (verdict.value != limit && format(verdict.value) == format(limit)) format = FormatCount;
  if (verdict.status == BudgetVerdict::Status::kUndecided) {
    return Format("{} cannot be held to its budget of {}: {}", name, format(limit), verdict.doubt);
  }
  return Format("{} is {}, {} its budget of {}{}{}", name, format(verdict.value), verdict.status,
                format(limit), verdict.doubt.empty() ? "" : ", but ", verdict.doubt);
}

std::string BudgetMessages(std::span<const ModuleStats> modules) {
  std::string text;
  for (const auto& [summary, verdicts] : modules) {
    for (const BudgetVerdict& verdict : verdicts) {
      const bool within = verdict.status == BudgetVerdict::Status::kWithin;
      if (within && verdict.doubt.empty()) continue;
      text += Format("{}: {}: {}\n", within ? "warning" : "error", Printable(summary.file),
                     BudgetSentence(verdict));
    }
  }
  return text;
}

void WriteStats(ReportFormat format, std::span<const ModuleStats> modules,
                const SummaryOptions& options, Output& output) {
  if (format == ReportFormat::kJson) return WriteStatsJson(modules, options, output);
  output.Write(StatsText(modules, options));
}

}  // namespace hlotool
