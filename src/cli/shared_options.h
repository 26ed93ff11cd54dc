// Options that several commands take. A command holds those it needs as members.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/output.h"
#include "cli/console.h"
#include "cli/options.h"
#include "passes/module_form.h"
#include "report/format.h"

namespace hlotool {

// -o: where the result goes.
class Destination {
 public:
  void Declare(Options& options, std::string_view names = "-o,--output",
               std::string_view help = "Write the result to FILE, whole or not at all");

  // Says that the result is the whole module of `input`, reprinted or rewritten. It may then take
  // the place of that file, if the file holds nothing else. No other input is ever replaced.
  void WillRewrite(const LoadedFile& input);

  // Standard output, or the draft of the file, which takes its place on Commit.
  Output& Open(const Console& console);
  void Commit();

  // Opens, writes and commits.
  void WriteAll(const Console& console, std::string_view result);

  bool is_file() const { return path_ != "-"; }
  const std::string& path() const { return path_; }

 private:
  std::string path_ = "-";
  std::string rewritten_;
  std::optional<FileOutput> file_;
};

void DeclareQuiet(Options& options, bool& quiet);

// --to, for a command that writes a module of its own making.
void DeclareForm(Options& options, std::optional<ModuleForm>& form, std::string_view help);

// Throws Failure, having said why, if the form cannot hold the module.
void WriteModuleTo(Output& output, const Module& module, ModuleForm form, const Console& console);

enum class Verdict : uint8_t;
void DeclareFailOn(Options& options, Verdict& verdict, std::string_view help);

// --format, with the values in `offered`.
void DeclareFormat(Options& options, ReportFormat& format, const std::vector<ReportFormat>& offered,
                   std::string_view help = "The form of the report");

}  // namespace hlotool
