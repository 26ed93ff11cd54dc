#include "loader/loader.h"

#include <utility>

#include "loader/gzip.h"
#include "loader/proto_reader.h"
#include "loader/stablehlo_reader.h"
#include "loader/text_reader.h"

namespace hlotool {
namespace {

Diagnostics Slice(const Diagnostics& diagnostics, size_t begin, size_t end) {
  Diagnostics slice;
  for (size_t i = begin; i < end; ++i) slice.Add(diagnostics.all()[i]);
  return slice;
}

LoadedFile KeepChosen(LoadedFile file, std::string_view wanted) {
  const std::vector<ModuleLabel> labels = LabelsOf(file);
  LoadedFile kept = {.source = file.source,
                     .diagnostics = file.DiagnosticsOfFile(),
                     .is_lone_module = file.is_lone_module,
                     .is_proto = file.is_proto};
  for (size_t i = 0; i < labels.size(); ++i) {
    if (!labels[i].Matches(wanted)) continue;
    kept.Add(std::move(file.modules[i]), file.DiagnosticsOfModule(i));
    kept.parts.back().place = file.parts[i].place;
    kept.parts.back().is_partial = file.parts[i].is_partial;
  }
  if (kept.modules.empty()) FailOnUnknownModule(file.source->name(), wanted, labels);
  return kept;
}

}  // namespace

void LoadedFile::Add(Module module, Diagnostics found) {
  modules.push_back(std::move(module));
  parts.push_back({modules.size(), diagnostics.all().size()});
  found.Sort();
  for (const Diagnostic& diagnostic : found.all()) diagnostics.Add(diagnostic);
}

void LoadedFile::AddOfFile(Diagnostic diagnostic) {
  const Diagnostics before = std::exchange(diagnostics, DiagnosticsOfFile());
  const size_t count = diagnostics.all().size();
  diagnostics.Add(std::move(diagnostic));
  for (size_t i = count; i < before.all().size(); ++i) diagnostics.Add(before.all()[i]);
  for (Part& part : parts) ++part.first_diagnostic;
}

void LoadedFile::AddNotHlo(const ForeignForm& form) {
  diagnostics.Error("not-hlo"_code, {}, "this is not HLO, but {}", form.what)
      .Help("{}", form.advice);
}

Diagnostics LoadedFile::DiagnosticsOfFile() const {
  return Slice(diagnostics, 0,
               modules.empty() ? diagnostics.all().size() : parts[0].first_diagnostic);
}

Diagnostics LoadedFile::DiagnosticsOfModule(size_t index) const {
  const bool is_last = index + 1 == modules.size();
  return Slice(diagnostics, parts[index].first_diagnostic,
               is_last ? diagnostics.all().size() : parts[index + 1].first_diagnostic);
}

LoadedFile LoadFile(const std::string& path, const LoadOptions& options) {
  LoadedFile file = {.source = SourceFile::Read(path)};
  const bool is_zipped = IsGzip(file.source->text());
  if (is_zipped) file.source = Unzip(*file.source);
  if (const auto form = RecognizeSignature(*file.source)) {
    file.AddNotHlo(*form);
  } else if (!ReadIfStablehlo(options, file) && !ReadProtos(file.source->text(), options, file)) {
    ReadText(options, file);
  }
  if (is_zipped) file.is_lone_module = false;
  if (options.module.empty() || file.modules.empty()) return file;
  return KeepChosen(std::move(file), options.module);
}

std::vector<ModuleLabel> LabelsOf(const LoadedFile& file) {
  std::vector<ModuleLabel> labels;
  for (size_t i = 0; i < file.modules.size(); ++i) {
    labels.push_back({file.parts[i].place, std::string(file.modules[i].header.name)});
  }
  return labels;
}

}  // namespace hlotool
