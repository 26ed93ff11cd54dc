#include "passes/module_form.h"

#include "printer/printer.h"
#include "proto/writer.h"
#include "stablehlo/writer.h"

namespace hlotool {

ModuleForm FormOf(const LoadedFile& file) {
  if (file.is_proto) return ModuleForm::kProto;
  return file.modules[0].header.written_ops.empty() ? ModuleForm::kHlo : ModuleForm::kStablehlo;
}

std::string_view SuffixOf(ModuleForm form) {
  constexpr std::string_view kSuffixes[] = {".hlo", ".mlir", ".pb"};
  return kSuffixes[static_cast<size_t>(form)];
}

std::optional<std::string> WriteModule(const Module& module, ModuleForm form,
                                       Diagnostics& diagnostics) {
  if (form == ModuleForm::kHlo) return PrintModule(module);
  if (form == ModuleForm::kProto) return WriteProto(module, diagnostics, {});
  const std::optional<TextBuffer> text = WriteStablehlo(module, diagnostics);
  return text ? std::optional(std::string(text->view())) : std::nullopt;
}

}  // namespace hlotool
