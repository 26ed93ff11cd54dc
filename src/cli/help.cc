#include "cli/help.h"

#include <absl/strings/str_split.h>

#include "base/format.h"

namespace hlotool {
namespace {

constexpr size_t kPageWidth = 80;
constexpr size_t kOptionColumn = 28;
constexpr size_t kCommandColumn = 17;

std::vector<std::string> NonEmptyParts(std::string_view text, char separator) {
  return absl::StrSplit(std::string(text), separator, absl::SkipEmpty());
}

// `term`, and `text` wrapped beside it from `column` on.
std::string Row(std::string_view term, std::string_view text, size_t column) {
  std::string out;
  std::string line = Format("  {}", term);
  const auto end_line = [&] { out += std::exchange(line, "") + "\n"; };
  if (line.size() + 2 > column) end_line();
  for (const std::string& word : NonEmptyParts(text, ' ')) {
    if (line.size() > column && line.size() + 1 + word.size() > kPageWidth) end_line();
    line.resize(std::max(line.size() + 1, column), ' ');
    line += word;
  }
  end_line();
  return out;
}

std::string Examples(std::string_view lines) {
  std::string out = "\nExample:\n";
  for (const std::string& line : NonEmptyParts(lines, '\n')) out += Format("  {}\n", line);
  return out;
}

}  // namespace

std::string Spelling(const Option& option) {
  std::string out = option.short_name.empty() ? "" : Format("{}, ", option.short_name);
  out += option.name;
  if (option.kind == Option::Kind::kValue) out += " " + option.value_name;
  if (option.kind == Option::Kind::kPositional && option.repeated) out += "...";
  return out;
}

std::string Synopsis(const CommandInfo& command, const Options& options) {
  std::string out = Format("hlotool {} [OPTIONS]", command.name);
  for (const Option& option : options.all()) {
    if (option.required && option.kind == Option::Kind::kValue) {
      out += Format(" {} {}", option.name, option.value_name);
    } else if (option.kind == Option::Kind::kPositional) {
      out += option.required ? " " + Spelling(option) : Format(" [{}]", Spelling(option));
    }
  }
  return out;
}

std::string CommandHelp(const CommandInfo& command, const Options& options) {
  std::string positionals;
  std::string named;
  for (const Option& option : options.all()) {
    (option.kind == Option::Kind::kPositional ? positionals : named) +=
        Row(Spelling(option), option.help, kOptionColumn);
  }
  std::string out = Format("{}\n\nUsage: {}\n", command.summary, Synopsis(command, options));
  if (!positionals.empty()) out += "\nArguments:\n" + positionals;
  out += "\nOptions:\n" + named + Row("-h, --help", "Show this help", kOptionColumn);
  return out + Examples(command.example);
}

std::string ProgramHelp() {
  std::string out =
      "Check, fix, measure and compare XLA's HLO and StableHLO\n\n"
      "Usage: hlotool COMMAND [OPTIONS]\n";
  std::string_view job;
  for (const CommandInfo& command : AllCommands()) {
    if (std::exchange(job, command.job) != command.job) out += Format("\n{}:\n", job);
    out += Row(command.name, command.summary, kCommandColumn);
  }
  out += "\nOptions:\n";
  out += Row("-h, --help", "Show this help; after a command, that command's", kCommandColumn);
  out += Row("--version", "Show the version", kCommandColumn);
  out += "\nThe exit status is 0 for yes or done, 1 for no, and 2 for no answer.\n";
  return out + Examples("hlotool check-support --backend habana model.hlo");
}

}  // namespace hlotool
