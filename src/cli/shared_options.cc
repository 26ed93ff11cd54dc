#include "cli/shared_options.h"

#include <filesystem>

#include <algorithm>
#include <utility>
#include "base/failure.h"
#include "base/read_files.h"
#include "loader/loader.h"
#include "passes/support/backend.h"
#include "printer/printer.h"

namespace hlotool {

void Destination::Declare(Options& options, std::string_view names, std::string_view help) {
  const auto accept = [this](std::string_view path) {
    if (path.empty()) throw Failure("the file name is empty");
    path_ = path;
  };
  options.Custom(names, "FILE", accept, help);
}

void Destination::WillRewrite(const LoadedFile& input) {
  if (!is_file()) return;
  const std::string path = input.source->name() == "<stdin>" ? "/dev/stdin" : input.source->name();
  // Standard input may have started in the middle of its file.
  std::error_code no_file;
  const bool was_read_whole =
      std::filesystem::file_size(path, no_file) == input.source->text().size();
  if (input.is_lone_module && was_read_whole) {
    rewritten_ = path;
  } else {
    RefuseIfRead(path_,
                 "only an uncompressed file of one module and nothing else is rewritten in place");
  }
}

Output& Destination::Open(const Console& console) {
  if (!is_file()) return console.out();
  if (!file_) file_.emplace(path_, rewritten_);
  return *file_;
}

void Destination::Commit() {
  if (file_) file_->Commit();
}

void Destination::WriteAll(const Console& console, std::string_view result) {
  Open(console).Write(result);
  Commit();
}

void DeclareForm(Options& options, std::optional<ModuleForm>& form, std::string_view help) {
  using enum ModuleForm;
  options.Choice("--to", form, {{"hlo", kHlo}, {"stablehlo", kStablehlo}, {"proto", kProto}}, help);
}

void WriteModuleTo(Output& output, const Module& module, ModuleForm form, const Console& console) {
  if (form == ModuleForm::kHlo) return PrintModule(module, output);
  if (form == ModuleForm::kProto && output.is_terminal())
    throw Failure("a binary proto is not written to a terminal; use -o FILE, or --to hlo");
  Diagnostics found;
  const std::optional<std::string> bytes = WriteModule(module, form, found);
  if (bytes) return output.Write(*bytes);
  console.Report(found, *module.source(), RenderOptions().max_errors);
  throw Failure("nothing was written; --to hlo can hold any module");
}

void DeclareFailOn(Options& options, Verdict& verdict, std::string_view help) {
  options.Choice("--fail-on", verdict,
                 {{"unsupported", Verdict::kUnsupported},
                  {"unknown", Verdict::kUnknown},
                  {"caveat", Verdict::kCaveat}},
                 help);
}

void DeclareQuiet(Options& options, bool& quiet) {
  options.Flag("-q,--quiet", quiet, "Print only errors");
}

void DeclareFormat(Options& options, ReportFormat& format, const std::vector<ReportFormat>& offered,
                   std::string_view help) {
  std::vector<std::string_view> words(offered.size());
  std::ranges::transform(offered, words.begin(), [](ReportFormat one) { return ToString(one); });
  options.OneOf(
      "--format", std::move(words), [&format, offered](size_t i) { format = offered[i]; }, help);
}

}  // namespace hlotool
