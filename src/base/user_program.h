// A program of the user's, such as a compiler, that is run on one file after another.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/interrupt.h"

namespace hlotool {

struct ProgramResult {
  enum class End : uint8_t { kExited, kCrashed, kTimedOut };

  End end = End::kExited;
  int status = 0;      // The exit status, or the signal.
  std::string output;  // Its stdout and stderr together, without the middle if they are long.
  std::string path;    // Of the file that it was given, which its messages may name.

  bool succeeded() const { return end == End::kExited && status == 0; }
};

struct ProgramOptions {
  std::vector<std::string> command;  // `{}` in a word stands for the file.
  double timeout_seconds = 60;
};

// Make it on the main thread. An interrupt kills what is running, and removes the files.
class UserProgram {
 public:
  static constexpr size_t kMostAtOnce = 256;

  // `suffix` ends the names of the files.
  UserProgram(ProgramOptions options, std::string_view suffix);

  const ProgramOptions& options() const { return options_; }

  // Several threads may call this at once. The program gets no input. At the timeout it is killed,
  // with all that it started. Throws Failure if it cannot be started.
  ProgramResult RunOn(std::string_view contents);

 private:
  struct Run {
    std::string path;
    std::atomic<bool> is_taken = false;
    std::atomic<int> process = 0;
  };

  void Abandon();

  ProgramOptions options_;
  std::string folder_;
  std::array<Run, kMostAtOnce> runs_;
  Cleanup cleanup_{[this] { Abandon(); }};
};

}  // namespace hlotool
