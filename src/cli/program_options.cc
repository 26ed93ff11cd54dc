#include "cli/program_options.h"

#include <algorithm>
#include <thread>

#include "base/failure.h"

namespace hlotool {

void ProgramChoice::Declare(Options& options, std::string_view test_help) {
  options.Value("--test", "PROGRAM", test_, test_help);
  options.Value("-j,--jobs", "N", jobs_,
                jobs_ == 1 ? "Programs to run at once (default 1)"
                           : "Programs to run at once; by default one for each core");
  options.Value("--timeout", "SECONDS", options_.timeout_seconds,
                "When a program counts as hung (default 60)");
  options.AfterDashes("COMMAND", options_.command,
                      "After --, in place of --test: the program, with {} for the file");
}

ProgramOptions ProgramChoice::Settled() const {
  ProgramOptions settled = options_;
  if (test_.empty() == settled.command.empty())
    throw Failure("name the program with either --test PROGRAM or -- COMMAND... {{}}");
  if (settled.command.empty()) settled.command = {test_, "{}"};
  if (std::ranges::none_of(settled.command,
                           [](const std::string& word) { return word.find("{}") != word.npos; }))
    throw Failure("the command needs {{}} where the module's file goes");
  if (!(settled.timeout_seconds > 0)) throw Failure("--timeout must be above 0");
  return settled;
}

size_t ProgramChoice::jobs() const {
  return std::clamp<size_t>(jobs_ > 0 ? jobs_ : std::thread::hardware_concurrency(), 1,
                            UserProgram::kMostAtOnce);
}

}  // namespace hlotool
