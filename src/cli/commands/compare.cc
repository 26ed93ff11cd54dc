#include "passes/compare/compare.h"

#include "base/failure.h"
#include "cli/command.h"
#include "cli/run_options.h"
#include "cli/shared_options.h"
#include "evaluate/arguments.h"
#include "report/compare/writer.h"
#include "tensor/result_folder.h"

namespace hlotool {
namespace {

class CompareRuns final : public Command {
 public:
  void Declare(Options& options) override {
    options.Value("--rtol", "X", options_.rtol,
                  "The relative difference to allow, in place of the default");
    options.Value("--atol", "X", options_.atol, "The absolute difference to allow, likewise");
    options.Value("--seed", "N", options_.seed, "Where the made-up arguments start from");
    options.Value("-o,--output", "DIR", folder_,
                  "If they differ, write DIR/argument-0.npy and so on");
    DeclareMaxMemory(options, max_bytes_);
    DeclareFormat(options, format_, {ReportFormat::kText, ReportFormat::kJson});
    DeclareQuiet(options, quiet_);
    read_.Declare(options);
    options.Positional("A", names_[0], "A module").Required();
    options.Positional("B", names_[1], "Its compiled, partitioned, legalized or edited form")
        .Required();
    options.Positional("ARGUMENT", paths_, "A .npy file for each of the first arguments");
  }

  ExitCode Run(Console& console) override {
    if (names_[0] == "-" && names_[1] == "-") throw Failure("standard input can be read only once");
    if (!(options_.rtol.value_or(0) >= 0 && options_.atol.value_or(0) >= 0))
      throw Failure("--rtol and --atol cannot be below 0");
    SpecializeForArguments(read_.load.specialization, paths_);
    const Module a = Runnable(names_[0], console);
    const Module b = Runnable(names_[1], console);
    const MemoryLimit limit(max_bytes_);
    const Module& whole = WholeOneOf(a, b);
    const Spread spread = SpreadOf(whole);
    if (!paths_.empty()) {
      options_.given = ReadArguments(
          whole, paths_, 0, spread.is_per_device ? ArgumentForm::kStacked : ArgumentForm::kOwn,
          spread.counts.total());
      options_.given.resize(paths_.size());
    }
    std::optional<ResultFolder> folder;
    if (folder_) folder.emplace(*folder_, "argument");
    const ValueComparison comparison = CompareValues(a, b, options_);
    if (folder && comparison.mismatch) folder->Replace(comparison.mismatch->arguments);
    if (!quiet_ || comparison.mismatch)
      (format_ == ReportFormat::kJson ? WriteCompareJson : WriteCompareText)(comparison, names_,
                                                                             console.out());
    return comparison.mismatch ? ExitCode::kNo : ExitCode::kYes;
  }

 private:
  Module Runnable(const std::string& path, const Console& console) const {
    Module module = WithLibraryCallsExpanded(LoadValidModule(path, read_, console));
    RefuseObstacles(module, max_bytes_, read_, console);
    return module;
  }

  std::array<std::string, 2> names_;
  std::vector<std::string> paths_;
  std::optional<std::string> folder_;
  CompareOptions options_;
  int64_t max_bytes_ = kUsualMaxMemory;
  ReportFormat format_ = ReportFormat::kText;
  bool quiet_ = false;
  ReadOptions read_;
};

}  // namespace

CommandInfo CompareCommand() {
  return {.name = "compare",
          .summary = "Run two modules, and tell whether and where their values differ",
          .example = "hlotool compare model.hlo model.hlo x.npy",
          .make = MakeCommand<CompareRuns>};
}

}  // namespace hlotool
