// The loader turns paths, folders and streams into modules: it finds each module, tells its form,
// and calls the right reader.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/source.h"
#include "ir/module.h"
#include "loader/foreign.h"
#include "loader/module_choice.h"
#include "stablehlo/reader.h"

namespace hlotool {

struct LoadOptions {
  bool lenient = false;
  // A fragment gets a warning in place of an error. Unless it gives the shapes of all its operands,
  // and is not cut off, that also needs `lenient`.
  bool takes_fragments = false;
  bool notes_guesses = false;  // Say what was taken for the program, and what was skipped.
  std::string module;  // Keep only the modules of this name, or at this place from 1. Empty is all.
  Specialization specialization;
  void (*log)(std::string_view) = nullptr;  // Told of what is skipped without a diagnostic.
};

struct LoadedFile {
  std::shared_ptr<const SourceFile> source;
  std::vector<Module> modules;  // With broken parts if there are errors; none if it is not HLO.
  Diagnostics diagnostics;      // Those of the file as a whole, then those of each module in turn.
  struct Part {
    size_t place = 0;  // In the file, from 1.
    size_t first_diagnostic = 0;
    bool is_partial = false;  // A fragment, or a module with parts set aside.
  };
  std::vector<Part> parts;  // One for each module.
  // The file is one module and nothing else: no text around it, no second module, no arguments, no
  // compression. Only then may the module be written back over the file.
  bool is_lone_module = false;
  bool is_proto = false;
  bool has_unread_hlo = false;  // Some of its text looks like part of a module, and is in none.

  void Add(Module module, Diagnostics found);
  void AddOfFile(Diagnostic diagnostic);
  void AddNotHlo(const ForeignForm& form);
  Diagnostics DiagnosticsOfFile() const;
  Diagnostics DiagnosticsOfModule(size_t index) const;
};

// "-" is standard input. Throws Failure if the file cannot be read at all, or lacks the module.
LoadedFile LoadFile(const std::string& path, const LoadOptions& options);

std::vector<ModuleLabel> LabelsOf(const LoadedFile& file);

}  // namespace hlotool
