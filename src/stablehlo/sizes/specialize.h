#pragma once

#include <memory>

#include "stablehlo/containers/jax_export.h"
#include "stablehlo/import/importer.h"
#include "stablehlo/reader.h"
#include "stablehlo/tree/tree.h"

namespace hlotool::mlir {

struct ImportJob {
  Tree& tree;
  const Module& empty;  // With the source, and the store of the tree.
  const Export& container;
  bool lenient = false;
};

// One import of a module. It may have to be dropped, if its sizes break a constraint.
struct Trial {
  Trial(const ImportJob& job, size_t value_count)
      : module(job.empty), importer(job.tree, module, diagnostics, job.lenient, value_count) {}

  StablehloModule Finish(const std::optional<std::vector<Given>>& given);

  EditableModule module;
  Diagnostics diagnostics;
  Importer importer;
  Importer::Function* entry = nullptr;
  bool sizes_fit = false;
};

// Imports the module for the sizes and the platform that were chosen. Throws Failure if those do
// not fit it, or if it needs more. `followed` is null, or has followed the reader to the end.
StablehloModule ImportSpecialized(const ImportJob& job, const Op& module_op,
                                  const Specialization& choices, std::unique_ptr<Trial> followed);

}  // namespace hlotool::mlir
