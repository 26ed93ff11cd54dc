#include "base/failure.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/shared_options.h"
#include "passes/support/answer/file_answer.h"
#include "passes/support/backend_file.h"
#include "report/diff/writer.h"
#include "report/html/page.h"
#include "report/stats/writer.h"
#include "report/support/writer.h"

namespace hlotool {
namespace {

class ReportPage final : public Command {
 public:
  void Declare(Options& options) override {
    options.Value("--backend", "NAME|FILE.toml", backend_, "Show what this backend would refuse");
    options.Value("--device", "NAME|FILE.toml", device_,
                  "Show whether it fits this chip, and a bound on its time");
    options.Value("--against", "OLD", against_, "Show what changed since this module");
    options.Value("--allow-custom-call", "GLOB", allowed_targets_,
                  "Take custom-call targets that match as supported");
    destination_.Declare(options);
    input_.read.stage = StageChoice::kAfter;
    input_.read.SetOpenSizes(OpenSizes::kRequire);
    input_.Declare(options);
  }

  ExitCode Run(Console& console) override {
    const SummaryOptions options = {
        .top = 10,
        .by = Breakdown::kSource,
        .lists_peak = true,
        .lists_collectives = true,
        .device = device_ ? std::optional(LoadDevice(*device_)) : std::nullopt};
    std::vector<Backend> backends =
        backend_ ? LoadBackends({*backend_}, options.device) : std::vector<Backend>();
    if (backends.size() > 1) throw Failure("a report is for one backend");
    for (Backend& backend : backends) {
      for (const std::string& glob : allowed_targets_) backend.AllowCustomCall(glob);
    }
    if (backend_) input_.read.load.specialization.default_platform = backends[0].platform;
    const LoadedFile& file = LoadValidFile(input_.path, input_.read, console);
    const Module& module = file.modules[0];
    ModuleStats stats = {Summarize(module, options)};
    stats.summary.file = file.source->name();
    StringOutput stats_json;
    WriteStatsJson({&stats, 1}, options, stats_json);
    const PageParts parts = {
        stats_json.text(), backend_ ? SupportJsonOf(file, backends) : "",
        against_ ? DiffJsonOf(LoadValidModule(*against_, input_.read, console), module) : ""};
    Output& output = destination_.Open(console);
    if (output.is_terminal())
      throw Failure("a page is not written to a terminal; use -o report.html");
    WritePage(module, stats.summary, ProfileOf(module, options.device ? &*options.device : nullptr),
              parts, output);
    destination_.Commit();
    return ExitCode::kYes;
  }

 private:
  static std::string SupportJsonOf(const LoadedFile& file, std::span<const Backend> backends) {
    StringOutput json;
    const SupportWriterOptions options = {
        .report = {.command = "check-support", .status_names = {"passed", "failed", "unchecked"}}};
    const std::unique_ptr<SupportWriter> writer = MakeSupportJson(json, options);
    writer->Add(AnswerForFile(file.source->name(), file, {.backends = backends}));
    writer->Finish({});
    return json.text();
  }

  static std::string DiffJsonOf(const Module& old, const Module& module) {
    constexpr size_t kMostChanges = 50;
    StringOutput json;
    WriteDiffJson({{CompareModules(old, module, kMostChanges)}}, json);
    return json.text();
  }

  std::optional<std::string> backend_;
  std::optional<std::string> device_;
  std::optional<std::string> against_;
  std::vector<std::string> allowed_targets_;
  Destination destination_;
  OneInput input_;
};

}  // namespace

CommandInfo ReportCommand() {
  return {.name = "report",
          .summary = "Show a module's verdict, cost and memory on one HTML page",
          .example = "hlotool report model.hlo --backend tpu --device tpu-v5e -o report.html",
          .make = MakeCommand<ReportPage>};
}

}  // namespace hlotool
