// How a command is told of a program to run on modules.
#pragma once

#include <string>

#include "base/user_program.h"
#include "cli/options.h"

namespace hlotool {

// --test, --jobs, --timeout, and the command after `--`.
class ProgramChoice {
 public:
  // 0 is one for each core.
  explicit ProgramChoice(size_t usual_jobs = 0) : jobs_(usual_jobs) {}

  // Comes after the command's own positionals.
  void Declare(Options& options, std::string_view test_help);

  // Throws Failure unless exactly one of the two ways names a program.
  ProgramOptions Settled() const;
  size_t jobs() const;

 private:
  std::string test_;
  size_t jobs_;
  ProgramOptions options_;
};

}  // namespace hlotool
