#include "passes/reduce/reduce.h"

#include "base/failure.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/program_options.h"
#include "cli/shared_options.h"

namespace hlotool {
namespace {

class Reduce final : public Command {
 public:
  void Declare(Options& options) override {
    options.Value("-o,--output", "FILE", path_, "Where the smallest module so far is kept")
        .Required();
    options.Value("--fails-with", "TEXT", fails_with_,
                  "The test passes if the program fails, and prints this");
    options.Flag("--anonymize", options_.anonymizes,
                 "Also remove names, metadata and the values of constants");
    DeclareForm(options, form_, "The form that the program reads; by default that of the input");
    input_.read.SetOpenSizes(OpenSizes::kRequire);
    input_.Declare(options);
    program_.Declare(options, "It gets a file, and exits with 0 if that still has the fault");
  }

  ExitCode Run(Console& console) override {
    const ProgramOptions settled = program_.Settled();
    const LoadedFile& file = LoadValidFile(input_.path, input_.read, console);
    if (!FileOutput(path_).can_seek())
      throw Failure("-o must name a file, since it is written again and again");
    options_.form = form_.value_or(FormOf(file));
    options_.jobs = program_.jobs();
    UserProgram program(settled, SuffixOf(options_.form));
    options_.passes = [&](const std::string& module) {
      const ProgramResult result = program.RunOn(module);
      if (!fails_with_) return result.succeeded();
      return !result.succeeded() && result.output.find(*fails_with_) != std::string::npos;
    };
    options_.on_best = [&](const std::string& module) {
      FileOutput output(path_);
      output.Write(module);
      output.Commit();
    };
    const size_t before = CountOps(file.modules[0]);
    const auto status = [&](const ReduceProgress& now) {
      return Format("{} of {} left after {} {}", now.instructions, Counted(before, "instruction"),
                    now.tries, now.tries == 1 ? "try" : "tries");
    };
    const std::string_view restart = console.err().is_terminal() ? "\r\x1b[K" : "";
    options_.on_try = [&](const ReduceProgress& now) {
      if (!restart.empty()) console.err().Write(Format("{}{}", restart, status(now)));
    };
    const ReduceProgress last = ReduceModule(file.modules[0], options_);
    console.err().Write(Format("{}{}\n", restart, status(last)));
    return ExitCode::kYes;
  }

 private:
  std::string path_;
  std::optional<std::string> fails_with_;
  std::optional<ModuleForm> form_;
  ReduceOptions options_;
  ProgramChoice program_{1};
  OneInput input_;
};

}  // namespace

CommandInfo ReduceCommand() {
  return {.name = "reduce",
          .summary = "Shrink a module for as long as a program still shows its fault",
          .example =
              "hlotool reduce model.hlo --fails-with unsupported -o small.hlo -- hlotool "
              "check-support --backend habana {}",
          .make = MakeCommand<Reduce>};
}

}  // namespace hlotool
