#include <array>
#include <utility>

#include "base/failure.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/keep.h"
#include "cli/log.h"
#include "cli/shared_options.h"
#include "passes/diff/folder_pairs.h"
#include "passes/verify/verify_file.h"
#include "report/diff/writer.h"

namespace hlotool {
namespace {

class DiffModules final : public Command {
 public:
  void Declare(Options& options) override {
    options.Positional("BEFORE", before_, "A module or a dump folder; - is standard input")
        .Required();
    options.Positional("AFTER", after_, "The one to compare it with").Required();
    options.Flag("--all", all_, "Show every change, and long values whole");
    options.Choice("--by", by_, {{"source", Breakdown::kSource}, {"scope", Breakdown::kScope}},
                   "Show the change in cost of every Python line, or of every scope");
    DeclareFormat(options, format_, {ReportFormat::kText, ReportFormat::kJson});
    destination_.Declare(options);
    read_.TakePartialModules();
    read_.Declare(options);
  }

  ExitCode Run(Console& console) override {
    if (before_ == "-" && after_ == "-") throw Failure("standard input can be read only once");
    const std::vector<ModuleFile> olds = FindModuleFiles(before_, read_.stage, read_.load);
    const std::vector<ModuleFile> news = FindModuleFiles(after_, read_.stage, read_.load);
    if (olds.front().in_folder && news.front().in_folder && olds.size() + news.size() > 2) {
      FolderPairs folders = PairFolders(olds, news, read_.stage);
      for (const auto& [before, after] : folders.pairs) Compare(before, after, console);
      report_.only_before = std::move(folders.only_before);
      report_.only_after = std::move(folders.only_after);
      report_.SortLargestFirst();
    } else {
      KeepUntilExit(Compare({.path = before_}, {.path = after_}, console));
    }
    if (report_.equal() && !unread_.empty()) throw Failure("{}", unread_);
    Write(console);
    return report_.equal() ? ExitCode::kYes : ExitCode::kNo;
  }

 private:
  // Adds to the report. Returns the two files, so that the caller decides whether to free them.
  std::array<LoadedFile, 2> Compare(const ModuleFile& before, const ModuleFile& after,
                                    const Console& console) {
    std::array<LoadedFile, 2> files = ReadValidPair(before, after, read_, console);
    for (const LoadedFile& file : files) {
      if (file.has_unread_hlo) unread_ = WhatWasNotRead(file);
    }
    const Phase phase("diff");
    const size_t listed = all_ || format_ == ReportFormat::kJson ? SIZE_MAX : kChangesOnAScreen;
    report_.comparisons.push_back(CompareModules(OnlyModule(files[0]), OnlyModule(files[1]), listed,
                                                 by_.value_or(Breakdown::kSource)));
    return files;
  }

  void Write(const Console& console) {
    Output& output = destination_.Open(console);
    if (format_ == ReportFormat::kJson) {
      WriteDiffJson(report_, output);
    } else {
      WriteDiffText(report_, all_, by_.has_value(), output);
      console.err().Write(NoteOnEqualModules(report_));
    }
    destination_.Commit();
  }

  std::string before_;
  std::string after_;
  bool all_ = false;
  std::optional<Breakdown> by_;
  ReportFormat format_ = ReportFormat::kText;
  Destination destination_;
  ReadOptions read_ = {.stage = StageChoice::kAfter};
  DiffReport report_;
  std::string unread_;  // Why "no change" would claim too much.
};

}  // namespace

CommandInfo DiffCommand() {
  return {.name = "diff",
          .summary = "Compare two modules as graphs, and show what changed",
          .example = "hlotool diff old_dump/ new_dump/",
          .make = MakeCommand<DiffModules>};
}

}  // namespace hlotool
