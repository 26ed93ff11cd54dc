// A subcommand is one file that defines a Command and its CommandInfo, and a line in commands.def.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/input_status.h"
#include "cli/console.h"
#include "cli/options.h"

namespace hlotool {

enum class ExitCode { kYes = 0, kNo = 1, kNoAnswer = 2 };

constexpr ExitCode ExitCodeFor(InputStatus worst) {
  if (worst == InputStatus::kPassed) return ExitCode::kYes;
  return worst == InputStatus::kFailed ? ExitCode::kNo : ExitCode::kNoAnswer;
}

class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  // Binds options to members, which are filled in before Run.
  virtual void Declare(Options& options) = 0;
  // Throws Failure when there is no answer.
  virtual ExitCode Run(Console& console) = 0;
};

struct CommandInfo {
  std::string_view name;
  std::string_view summary;
  std::string_view example;  // One command line or several; it ends --help.
  std::unique_ptr<Command> (*make)();
  std::string_view job;  // Its heading in --help, from commands.def.
};

template <class T>
std::unique_ptr<Command> MakeCommand() {
  return std::make_unique<T>();
}

// In the order of commands.def.
std::span<const CommandInfo> AllCommands();

// Everything that `command` takes: its own options, then those that all commands share.
Options DeclareAll(Command& command, Console& console);

}  // namespace hlotool
