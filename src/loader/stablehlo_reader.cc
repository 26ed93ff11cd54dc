#include "loader/stablehlo_reader.h"

#include <algorithm>

#include "loader/mlir_lines.h"

namespace hlotool {
namespace {

bool HasSyntaxError(const StablehloModule& read) {
  return std::ranges::any_of(read.diagnostics.all(), [](const Diagnostic& one) {
    return one.code == "syntax"_code || one.code == "unknown-opcode"_code;
  });
}

void AddAll(std::vector<StablehloModule> modules, LoadedFile& file) {
  for (StablehloModule& read : modules)
    file.Add(std::move(read.module), std::move(read.diagnostics));
}

}  // namespace

bool ReadIfStablehlo(const LoadOptions& options, LoadedFile& file) {
  const std::string_view text = file.source->text().substr(file.source->start());
  const bool is_text = StartsAsMlir(text);
  if (!is_text && !HoldsMlirBinary(text)) return false;
  std::vector<StablehloModule> modules =
      ReadStablehlo(file.source, options.specialization, options.lenient);
  const bool has_errors = std::ranges::any_of(
      modules, [](const StablehloModule& read) { return read.diagnostics.has_errors(); });
  if (is_text && has_errors && text.find("\nHloModule ") != std::string_view::npos) return false;
  // What a script printed after the module looks like a mistake in it.
  if (is_text && std::ranges::any_of(modules, HasSyntaxError)) {
    LoadedFile picked = {.source = file.source};
    if (ReadStablehloAmongText(options, picked) && !picked.diagnostics.has_errors()) {
      file = std::move(picked);
      return true;
    }
  }
  AddAll(std::move(modules), file);
  return true;
}

bool ReadStablehloAmongText(const LoadOptions& options, LoadedFile& file) {
  const std::shared_ptr<const SourceFile> picked = PickMlir(file.source);
  if (picked == nullptr) return false;
  file = {.source = picked};
  AddAll(ReadStablehlo(picked, options.specialization, options.lenient), file);
  return true;
}

}  // namespace hlotool
