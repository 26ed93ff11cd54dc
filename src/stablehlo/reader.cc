#include "stablehlo/reader.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "base/failure.h"
#include "base/ready_pages.h"
#include "proto/reader.h"
#include "stablehlo/bytecode/ops.h"
#include "stablehlo/bytecode/tables.h"
#include "stablehlo/sizes/specialize.h"
#include "stablehlo/text/op_reader.h"

namespace hlotool {
namespace {

using mlir::Export;

// A file of another dialect has the same error on every line.
Diagnostics WithoutRepeats(const Diagnostics& all) {
  absl::flat_hash_set<std::string> seen;
  Diagnostics kept;
  for (const Diagnostic& diagnostic : all.all()) {
    const bool is_general = diagnostic.code == "other-dialect"_code ||
                            diagnostic.code == "stablehlo-too-new"_code ||
                            diagnostic.code == "unknown-type"_code;
    if (!is_general || seen.insert(diagnostic.message).second) kept.Add(diagnostic);
  }
  return kept;
}

// Gives each error in the syntax to the module that it stands in, or after.
void AddSyntaxErrors(const mlir::Tree& tree, const Diagnostics& errors,
                     std::span<StablehloModule> modules) {
  for (const Diagnostic& error : errors.all()) {
    const auto after = std::ranges::partition_point(tree.modules, [&](const mlir::Op* module) {
      return module->spans.opcode.begin <= error.span.begin;
    });
    modules[std::max<ptrdiff_t>(after - tree.modules.begin() - 1, 0)].diagnostics.Add(error);
  }
}

void ReadMlirText(std::optional<mlir::Tree>& tree, const SourceFile& source, Diagnostics& syntax) {
  if (mlir::LocationBlock block(*tree, source.text(), source.start()); block.started()) {
    if (mlir::OpReader(*tree, source.text(), block.end_of_first_lines(), syntax)
            .ReadModuleBeside(block))
      return;
    Store& store = tree->store;
    tree.emplace(store);
    syntax = {};
  }
  mlir::OpReader(*tree, source.text(), source.start(), syntax).ReadFile();
}

void ReadOneProgram(const std::shared_ptr<const SourceFile>& source, const Export& container,
                    const Specialization& choices, bool lenient,
                    std::vector<StablehloModule>& modules) {
  // What is made of a byte of each form, unless most of the file is weights.
  const bool is_text = container.module.data() == nullptr;
  const ReadyPages pages(is_text ? source->text().size() * 6 : container.module.size() * 20);
  const Module empty(source);
  std::optional<mlir::Tree> read(std::in_place, empty.store());
  Diagnostics syntax;
  if (is_text) {
    ReadMlirText(read, *source, syntax);
  } else if (container.module.starts_with(mlir::kBytecodeMagic)) {
    mlir::ReadBytecode(*read, container.module);
  } else {
    mlir::FailOnDamage("it does not start as bytecode does");
  }
  mlir::Tree& tree = *read;
  const size_t first = modules.size();
  for (const mlir::Op* module : tree.modules)
    modules.push_back(mlir::ImportSpecialized({tree, *module, empty, container, lenient},
                                              syntax.has_errors() ? Specialization() : choices));
  AddSyntaxErrors(tree, syntax, std::span(modules).subspan(first));
}

std::vector<Export> FindPrograms(std::string_view bytes) {
  if (bytes.starts_with(mlir::kBytecodeMagic)) return {{bytes}};
  if (mlir::StartsAsJaxExport(bytes)) return {mlir::ReadJaxExport(bytes)};
  std::vector<Export> programs;
  for (XlaCallModule& call : FindXlaCallModules(bytes))
    programs.push_back({call.module, std::move(call.platforms)});
  if (programs.empty()) programs.emplace_back();
  return programs;
}

}  // namespace

bool StartsAsMlir(std::string_view text) {
  mlir::Cursor in(text, 0);
  if (in.Take("\"builtin.module\"") || in.Take("\"func.func\"")) return in.Peek() == '(';
  if (in.Peek() == '#' || in.Peek() == '!') {
    const std::string_view line = in.rest().substr(1, in.rest().find('\n'));
    const std::string_view name(line.begin(), std::ranges::find_if_not(line, mlir::IsWordByte));
    return !name.empty() && line.substr(name.size()).starts_with(" = ") &&
           text.find("func") != text.npos;
  }
  // An HLO computation may have any of these names.
  if (in.TakeWord("module") || in.TakeWord("builtin.module")) {
    if (!in.Take('{')) return in.Peek() == '@' || in.AtWord("attributes");
    if (in.Peek() == '"' || in.Peek() == '}' || in.AtWord("module")) return true;
  }
  if (!in.TakeWord("func.func") && !in.TakeWord("sdy.mesh") && !in.TakeWord("vhlo.func_v1"))
    return false;
  return in.Peek() == '@' || in.AtWord("public") || in.AtWord("private");
}

bool StartsAsMlirBinary(std::string_view bytes) {
  return bytes.starts_with(mlir::kBytecodeMagic) || mlir::StartsAsJaxExport(bytes);
}

bool HoldsMlirBinary(std::string_view bytes) {
  return StartsAsMlirBinary(bytes) || !FindXlaCallModules(bytes).empty();
}

std::vector<StablehloModule> ReadStablehlo(const std::shared_ptr<const SourceFile>& source,
                                           const Specialization& choices, bool lenient) {
  std::vector<StablehloModule> modules;
  try {
    for (const Export& program : FindPrograms(source->text()))
      ReadOneProgram(source, program, choices, lenient, modules);
  } catch (const mlir::Mistake& mistake) {
    modules.push_back({Module(source)});
    modules.back().diagnostics.Add(mistake.diagnostic);
  } catch (const Failure& failure) {
    throw Failure("{}: {}", source->name(), failure.what());
  }
  for (StablehloModule& read : modules) read.diagnostics = WithoutRepeats(read.diagnostics);
  return modules;
}

}  // namespace hlotool
