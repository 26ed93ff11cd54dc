#include <algorithm>
#include <utility>

#include "base/failure.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/log.h"
#include "cli/shared_options.h"
#include "passes/verify/verify_file.h"
#include "report/stats/writer.h"

namespace hlotool {
namespace {

class Stats final : public Command {
 public:
  void Declare(Options& options) override {
    options.Value("--top", "N", options_.top, "Rows of each table: 5 by default, 0 for all");
    options.Choice("--by", options_.by,
                   {{"source", Breakdown::kSource}, {"scope", Breakdown::kScope}},
                   "Add up the cost by Python line, or by op-name path");
    options.Flag("--live-at-peak", options_.lists_peak,
                 "List what is alive at the peak, by Python line");
    options.Flag("--collectives", options_.lists_collectives, "List each collective");
    options.Custom(
        "--device", "NAME|FILE.toml",
        [this](std::string_view name) { options_.device = LoadDevice(std::string(name)); },
        "Give a lower bound on the time on this chip");
    options.Value("--against", "OLD", against_,
                  "What a budget such as peak-memory=+5% is relative to");
    const auto add_budget = [this](std::string_view text) {
      budgets_.push_back(ParseBudget(text));
    };
    Option& max =
        options.Custom("--max", "NAME=VALUE", add_budget,
                       "Exit with 1 past this budget: flops=1e12, all-gather=0, peak-memory=16GiB");
    max.repeated = true;
    DeclareFormat(options, format_, {ReportFormat::kText, ReportFormat::kJson});
    destination_.Declare(options);
    inputs_.read.stage = StageChoice::kAfter;
    inputs_.read.TakePartialModules();
    inputs_.read.SetOpenSizes(OpenSizes::kRequire);
    inputs_.Declare(options);
  }

  ExitCode Run(Console& console) override {
    ReadOthers(console);
    inputs_.Find();
    ForEachInput(inputs_, [&](LoadedInput& input) { return Measure(input, console); });
    // An incomplete report may go to the screen, but never replaces a file.
    if (modules_.empty() || (incomplete_ && destination_.is_file())) return ExitCode::kNoAnswer;
    std::ranges::stable_sort(modules_, std::greater(),
                             [](const ModuleStats& stats) { return stats.summary.instructions; });
    WriteStats(format_, modules_, options_, destination_.Open(console));
    destination_.Commit();
    // Unless the text report is on the screen, a CI job's log would not say which budget failed.
    if (format_ != ReportFormat::kText || destination_.is_file())
      console.err().Write(BudgetMessages(modules_));
    const ExitCode verdict = ExitCodeFor(BudgetStatus(modules_));
    if (!budgets_.empty()) console.err().Write(inputs_.Coverage(modules_.size()));
    return incomplete_ || (cannot_pass_ && verdict == ExitCode::kYes) ? ExitCode::kNoAnswer
                                                                      : verdict;
  }

 private:
  void ReadOthers(const Console& console) {
    const bool is_relative = std::ranges::any_of(
        budgets_, [](const Budget& one) { return one.growth != Budget::Growth::kNone; });
    if (is_relative && !against_)
      throw Failure("a budget with + is relative to another module; name it with --against");
    if (!is_relative && against_)
      throw Failure("--against needs a relative budget, such as --max peak-memory=+5%");
    if (!against_) return;
    for (const ModuleFile& file :
         FindModuleFiles(*against_, inputs_.read.stage, inputs_.read.load)) {
      ReadOptions read = inputs_.read;
      read.load = file.Narrow(read.load);
      const LoadedFile& loaded = LoadValidFile(file.path, read, console);
      if (const std::string unread = WhatWasNotRead(loaded); !unread.empty())
        throw Failure("{}", unread);
      others_.push_back(Summarize(loaded.modules[0], {}));
    }
  }

  // Of several, the largest of the same name.
  const Summary& OtherFor(const Summary& summary) const {
    const Summary& best = *std::ranges::max_element(others_, {}, [&](const Summary& one) {
      return std::pair(one.module == summary.module, one.instructions);
    });
    if (others_.size() > 1 && best.module != summary.module)
      throw Failure("{} has no module named {} to hold {} against", *against_, summary.module,
                    summary.file);
    return best;
  }

  Delivery Measure(LoadedInput& input, const Console& console) {
    if (!input.failure.empty()) {
      return [this, &console, failure = input.failure] { Refuse(console, failure); };
    }
    VerifyInput(input.file, inputs_.read);
    std::vector<ModuleStats> measured;
    if (!input.file.diagnostics.has_errors()) {
      for (const Module& module : input.file.modules)
        measured.push_back(Measure(module, input.name));
    }
    return [this, &console, measured = std::move(measured), source = input.file.source,
            diagnostics = input.file.diagnostics, unread = WhatWasNotRead(input.file),
            has_unread_hlo = input.file.has_unread_hlo] {
      console.Report(diagnostics, *source, inputs_.read.max_errors);
      if (measured.empty()) Refuse(console, Format("{} is not a valid module", source->name()));
      if (!budgets_.empty() && !measured.empty() && !unread.empty()) {
        console.ReportFailure(unread);
        (has_unread_hlo ? incomplete_ : cannot_pass_) = true;
      }
      modules_.insert(modules_.end(), measured.begin(), measured.end());
    };
  }

  ModuleStats Measure(const Module& module, const std::string& file) const {
    const Phase phase("stats");
    ModuleStats stats = {Summarize(module, options_)};
    stats.summary.file = file;
    for (const Budget& budget : budgets_)
      stats.verdicts.push_back(Judge(
          others_.empty() ? budget : Anchored(budget, OtherFor(stats.summary)), stats.summary));
    return stats;
  }

  void Refuse(const Console& console, std::string_view message) {
    console.ReportFailure(message);
    incomplete_ = true;
  }

  SummaryOptions options_;
  std::optional<std::string> against_;
  std::vector<Summary> others_;
  std::vector<Budget> budgets_;
  ReportFormat format_ = ReportFormat::kText;
  Destination destination_;
  ManyInputs inputs_;
  std::vector<ModuleStats> modules_;
  bool incomplete_ = false;   // Some input could not be measured.
  bool cannot_pass_ = false;  // Some module is partial: it can exceed a budget, but not meet one.
};

}  // namespace

CommandInfo StatsCommand() {
  return {.name = "stats",
          .summary = "Say what a module costs in flops, memory and collectives",
          .example =
              "hlotool stats model.hlo --by source\n"
              "hlotool stats dump/ --max flops=1e12 --max all-gather=0 --max peak-memory=16GiB",
          .make = MakeCommand<Stats>};
}

}  // namespace hlotool
