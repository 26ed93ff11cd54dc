#include "passes/legalize/legalize.h"

#include "base/failure.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/keep.h"
#include "cli/log.h"
#include "cli/run_options.h"
#include "cli/shared_options.h"
#include "passes/compare/compare.h"
#include "passes/support/backend_file.h"
#include "passes/verify/verify.h"
#include "report/compare/writer.h"
#include "report/legalize/writer.h"

namespace hlotool {
namespace {

class LegalizeModule final : public Command {
 public:
  void Declare(Options& options) override {
    options.Value("--backend", "NAME|FILE.toml", backend_, "A built-in backend or a backend file")
        .Required();
    options.Value("--device", "NAME|FILE.toml", device_,
                  "The chip, where a backend's chips differ");
    DeclareFailOn(options, options_.fail_on, "The mildest verdict to rewrite");
    options.Flag("--allow-inexact", options_.allows_inexact,
                 "Also use rewrites that change values, such as f64 to f32");
    options.Value("--max-unroll", "N", options_.max_unroll,
                  "The most trips of a loop to write out (default 512)");
    options.Flag("--partial", partial_, "Write the module even if something is left");
    options.Flag("--check", check_, "Run both modules on made-up arguments, as `compare` does");
    DeclareForm(options, form_, "The form to write; by default that of the input");
    DeclareFormat(options, format_, {ReportFormat::kText, ReportFormat::kJson},
                  "The form of the report on stderr");
    destination_.Declare(options);
    DeclareQuiet(options, quiet_);
    input_.read.SetOpenSizes(OpenSizes::kRequire);
    input_.Declare(options);
  }

  ExitCode Run(Console& console) override {
    const Backend backend =
        LoadBackends({backend_}, device_ ? std::optional(LoadDevice(*device_)) : std::nullopt)[0];
    if (backend_ == "all") throw Failure("legalize takes one backend");
    input_.read.load.specialization.default_platform = backend.platform;
    const LoadedFile& file = LoadValidFile(input_.path, input_.read, console);
    destination_.WillRewrite(file);
    Output& output = destination_.Open(console);
    const Module& original = file.modules[0];
    Module& module = KeepUntilExit(Module(original));
    LegalizeReport report = {file.source->name(), backend.name, Timed("legalize", [&] {
                               return Legalize(module, backend, options_);
                             })};
    Timed("verify", [&] { RequireStillValid(module); });
    report.before = CostOf(original);
    report.after = CostOf(module);
    const bool is_wanted = report.done.left.empty() || partial_;
    const bool differs = is_wanted && check_ && Differs(original, module, console);
    report.is_written = is_wanted && !differs;
    if (report.is_written) {
      const Phase phase("print");
      WriteModuleTo(output, module, form_.value_or(FormOf(file)), console);
      destination_.Commit();
    }
    const bool is_done = report.done.left.empty() && !differs;
    if (!quiet_ || !is_done)
      (format_ == ReportFormat::kJson ? WriteLegalizeJson : WriteLegalizeText)(report,
                                                                               console.err());
    return is_done ? ExitCode::kYes : ExitCode::kNo;
  }

 private:
  static void RequireStillValid(const Module& module) {
    Diagnostics found;
    VerifyModule(module, {}, found);
    for (const Diagnostic& one : found.all()) {
      if (one.severity == Severity::kError)
        throw Failure("internal error: a rewrite made the module invalid: {}", one.message);
    }
  }

  bool Differs(const Module& original, const Module& module, const Console& console) const {
    const Module before = WithLibraryCallsExpanded(original);
    RefuseObstacles(before, kUsualMaxMemory, input_.read, console);
    const MemoryLimit limit(kUsualMaxMemory);
    const ValueComparison comparison = CompareValues(before, WithLibraryCallsExpanded(module), {});
    if (format_ == ReportFormat::kText && (comparison.mismatch || !quiet_))
      WriteCompareText(comparison, {"the input", "the result"}, console.err());
    return comparison.mismatch.has_value();
  }

  std::string backend_;
  std::optional<std::string> device_;
  LegalizeOptions options_;
  bool partial_ = false;
  bool check_ = false;
  bool quiet_ = false;
  std::optional<ModuleForm> form_;
  ReportFormat format_ = ReportFormat::kText;
  Destination destination_;
  OneInput input_;
};

}  // namespace

CommandInfo LegalizeCommand() {
  return {.name = "legalize",
          .summary = "Rewrite what a backend would refuse into ops that it takes",
          .example = "hlotool legalize model.hlo --backend tenstorrent --check -o legal.hlo",
          .make = MakeCommand<LegalizeModule>};
}

}  // namespace hlotool
