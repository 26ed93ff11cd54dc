#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/baseline_options.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/log.h"
#include "cli/support_reporter.h"
#include "passes/support/answer/file_answer.h"
#include "passes/support/backend_file.h"

namespace hlotool {
namespace {

class SupportCheck final : public Command {
 public:
  void Declare(Options& options) override {
    options
        .List("--backend", "NAME|FILE.toml|all", backend_names_,
              "Built-in backends or backend files; several give a table")
        .Required();
    options.Value("--device", "NAME|FILE.toml", device_,
                  "The chip: its memory, and what it has of the backend's ops");
    options.Flag("--all", all_, "List every instruction found, not only what fits a screen");
    DeclareFailOn(options, fail_on_, "The mildest verdict that gives exit status 1");
    options.Value("--allow-custom-call", "GLOB", allowed_targets_,
                  "Take custom-call targets that match as supported");
    baseline_.Declare(options);
    reporter_.Declare(options);
    inputs_.read.load.takes_fragments = inputs_.read.load.notes_guesses = true;
    inputs_.read.SetOpenSizes(OpenSizes::kAssume);
    inputs_.Declare(options);
  }

  ExitCode Run(Console& console) override {
    inputs_.Find();
    backends_ = Timed("read backends", [&] {
      return LoadBackends(backend_names_,
                          device_ ? std::optional(LoadDevice(*device_)) : std::nullopt);
    });
    for (Backend& backend : backends_) {
      for (const std::string& glob : allowed_targets_) backend.AllowCustomCall(glob);
    }
    baseline_.Open(reporter_.destination());
    reporter_.Start(console, inputs_, all_, FailOn());
    Baseline found;
    ForEachInput(inputs_, [&](LoadedInput& input) -> Delivery {
      FileAnswer answer = Answer(input);
      return [&, answer = std::move(answer), problems = std::move(input.file.diagnostics)] {
        found.Merge(answer.found);
        reporter_.Add(answer, problems);
      };
    });
    const Baseline* const accepted = baseline_.accepted();
    const InputStatus worst =
        reporter_.Finish(accepted ? accepted->Stale(found) : std::vector<StaleEntry>());
    if (baseline_.is_writing() && worst != InputStatus::kNoAnswer) {
      baseline_.Write(found);
      reporter_.Remark(Format("The baseline now accepts {}.\n", Counted(found.size(), "finding")));
    }
    return ExitCodeFor(worst);
  }

 private:
  std::optional<Verdict> FailOn() const {
    return baseline_.is_writing() ? std::nullopt : std::optional(fail_on_);
  }

  FileAnswer Answer(LoadedInput& input) const {
    if (!input.failure.empty())
      return {.name = input.name, .status = InputStatus::kNoAnswer, .failure = input.failure};
    VerifyInput(input.file, inputs_.read);
    const Phase phase("check");
    return AnswerForFile(input.name, input.file,
                         {.backends = backends_,
                          .detail = DetailShown(reporter_.format(), all_, backends_.size()),
                          .fail_on = FailOn(),
                          .baseline = baseline_.accepted(),
                          .wants_found = baseline_.accepted() != nullptr || baseline_.is_writing(),
                          .is_only_file = inputs_.paths.size() <= 1 && !input.origin.in_folder});
  }

  std::vector<std::string> backend_names_;
  std::optional<std::string> device_;
  std::vector<std::string> allowed_targets_;
  Verdict fail_on_ = Verdict::kUnsupported;
  bool all_ = false;
  BaselineOptions baseline_;
  SupportReporter reporter_;
  ManyInputs inputs_;
  std::vector<Backend> backends_;
};

}  // namespace

CommandInfo CheckSupportCommand() {
  return {.name = "check-support",
          .summary = "List everything in a module that a backend would refuse",
          .example =
              "hlotool check-support model.hlo --backend habana\n"
              "hlotool check-support model.hlo --backend all\n"
              "hlotool check-support model.hlo --backend tpu --baseline accepted.toml",
          .make = MakeCommand<SupportCheck>};
}

}  // namespace hlotool
