// The forms in which a command hands on a module that it has made.
#pragma once

#include <optional>
#include <string>

#include "loader/loader.h"

namespace hlotool {

enum class ModuleForm : uint8_t { kHlo, kStablehlo, kProto };

// That of the file's first module. MLIR bytecode counts as StableHLO.
ModuleForm FormOf(const LoadedFile& file);

// ".hlo", ".mlir" or ".pb".
std::string_view SuffixOf(ModuleForm form);

// None if the form cannot hold the module; `diagnostics` then say why.
std::optional<std::string> WriteModule(const Module& module, ModuleForm form,
                                       Diagnostics& diagnostics);

}  // namespace hlotool
