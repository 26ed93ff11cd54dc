#include "cli/manual.h"

#include <absl/strings/str_replace.h>

#include "base/format.h"
#include "cli/help.h"
#include "cli/program.h"

namespace hlotool {
namespace {

// `\&` keeps a line that starts with a dot or a quote from being a request.
std::string Roff(std::string_view text) {
  return "\\&" +
         absl::StrReplaceAll(std::string(text),
                             {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\n", "\n\\&"}});
}

std::string ZshText(std::string_view text) {
  return absl::StrReplaceAll(std::string(text),
                             {{"'", "'\\''"}, {"[", "\\["}, {"]", "\\]"}, {":", "\\:"}});
}

std::vector<std::string_view> NamesOf(const Option& option) {
  if (option.kind == Option::Kind::kPositional) return {};
  if (option.short_name.empty()) return {option.name};
  return {option.short_name, option.name};
}

}  // namespace

std::string ManPage(const std::vector<DeclaredCommand>& commands) {
  std::string page = Format(R"(.TH HLOTOOL 1 "" "hlotool {}"
.SH NAME
hlotool \- check, fix, measure and compare XLA's HLO and StableHLO
.SH SYNOPSIS
.B hlotool
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
Reads HLO as text, protobuf or a dump folder.
No file, or \-, is standard input.
Results go to standard output, and diagnostics to standard error.
.SH COMMANDS
)",
                            ProgramVersion());
  for (const auto& [info, options] : commands) {
    page += Format(".SS {}\n{}.\n", Roff(Synopsis(*info, options)), Roff(info->summary));
    for (const Option& option : options.all())
      page += Format(".TP\n.B {}\n{}\n", Roff(Spelling(option)), Roff(option.help));
    page += Format(".PP\nExample:\n.RS\n.nf\n{}\n.fi\n.RE\n", Roff(info->example));
  }
  return page + R"(.SH EXIT STATUS
0 for yes or done, 1 for no, and 2 for no answer.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off, unless \-\-color says otherwise.
)";
}

std::string BashCompletion(const std::vector<DeclaredCommand>& commands) {
  std::string names;
  std::string choices;
  std::string flags;
  for (const auto& [info, options] : commands) {
    names += Format("{} ", info->name);
    std::string words;
    for (const Option& option : options.all()) {
      for (const std::string_view name : NamesOf(option)) {
        words += Format("{} ", name);
        if (option.choices.empty()) continue;
        choices +=
            Format("      '{} {} '*) words='{}' ;;\n", info->name, name, Join(option.choices, " "));
      }
    }
    flags += Format("      '{} '*' -'*) words='{}--help' ;;\n", info->name, words);
  }
  // With no words to offer, `-o default` completes file names.
  return Format(R"(_hlotool() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  else
    case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} $current" in
{}{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _hlotool hlotool
)",
                names, choices, flags);
}

std::string ZshCompletion(const std::vector<DeclaredCommand>& commands) {
  std::string summaries;
  std::string cases;
  for (const auto& [info, options] : commands) {
    summaries += Format("    '{}:{}'\n", info->name, ZshText(info->summary));
    cases += Format("  {})\n    _arguments \\\n", info->name);
    for (const Option& option : options.all()) {
      const bool takes_value = option.kind == Option::Kind::kValue;
      const std::string action =
          option.choices.empty() ? "_files" : Format("({})", Join(option.choices, " "));
      for (const std::string_view name : NamesOf(option)) {
        cases += Format("      '{}{}[{}]{}' \\\n", option.repeated ? "*" : "", name,
                        ZshText(option.help), takes_value ? ":value:" + action : "");
      }
    }
    cases += "      '*:file:_files' ;;\n";
  }
  return Format(R"(#compdef hlotool
if ((CURRENT == 2)); then
  local -a subcommands=(
{}  )
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                summaries, cases);
}

}  // namespace hlotool
