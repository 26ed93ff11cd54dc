#include "cli/command.h"

#include <vector>

namespace hlotool {

#define HLOTOOL_COMMAND(job, describe) CommandInfo describe();
#include "cli/commands/commands.def"
#undef HLOTOOL_COMMAND

namespace {

CommandInfo WithJob(CommandInfo command, std::string_view job) {
  command.job = job;
  return command;
}

}  // namespace

std::span<const CommandInfo> AllCommands() {
  static const std::vector<CommandInfo> kCommands = {
#define HLOTOOL_COMMAND(job, describe) WithJob(describe(), job),
#include "cli/commands/commands.def"
#undef HLOTOOL_COMMAND
  };
  return kCommands;
}

Options DeclareAll(Command& command, Console& console) {
  Options options;
  command.Declare(options);
  console.Declare(options);
  return options;
}

}  // namespace hlotool
