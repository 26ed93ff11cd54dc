#include "stablehlo/reader.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "base/failure.h"
#include "base/heap.h"
#include "base/spare_core.h"
#include "proto/reader.h"
#include "stablehlo/bytecode/ops.h"
#include "stablehlo/bytecode/tables.h"
#include "stablehlo/sizes/specialize.h"
#include "stablehlo/text/location_block.h"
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

// Reads one program of a file. A spare core imports a large one meanwhile.
class ProgramReader {
 public:
  ProgramReader(const std::shared_ptr<const SourceFile>& source, const Export& container,
                bool lenient)
      : source_(*source), container_(container), lenient_(lenient), empty_(source) {}

  void Read(const Specialization& choices, std::vector<StablehloModule>& modules) {
    const std::string_view bytes = container_.module;
    const bool is_text = bytes.data() == nullptr;
    if (!is_text && !bytes.starts_with(mlir::kBytecodeMagic))
      mlir::FailOnDamage("it does not start as bytecode does");
    if (is_text ? FeedText(source_.text()) : FeedBytecode(bytes)) {
      StablehloModule read =
          mlir::ImportSpecialized(job(), *tree_->modules[0], choices, std::move(followed_));
      if (!read.diagnostics.has_errors()) return modules.push_back(std::move(read));
    }
    // A feed takes the functions in another order, so errors come from a plain reading.
    followed_.reset();
    tree_.emplace(empty_.store());
    Diagnostics syntax;
    is_text ? mlir::OpReader(*tree_, source_.text(), source_.start(), syntax).ReadFile()
            : mlir::ReadBytecode(*tree_, bytes);
    const size_t first = modules.size();
    for (const mlir::Op* module : tree_->modules)
      modules.push_back(mlir::ImportSpecialized(
          job(), *module, syntax.has_errors() ? Specialization() : choices, nullptr));
    AddSyntaxErrors(*tree_, syntax, std::span(modules).subspan(first));
  }

 private:
  // Bytes for each value of a typical model. Weights add bytes, but no values.
  static constexpr size_t kTextPerValue = 100;
  static constexpr size_t kBytecodePerValue = 25;
  static constexpr size_t kMemoryPerValue = 600;
  static constexpr size_t kMostExpectedValues = 1 << 17;
  static constexpr size_t kValuesWorthASpareCore = 2500;

  mlir::ImportJob job() { return {*tree_, empty_, container_, lenient_}; }

  // These two return whether the file is large, and the tree now holds its one sound module.
  bool FeedText(std::string_view text) {
    if (text.size() / kTextPerValue < kValuesWorthASpareCore) return false;
    mlir::LocationBlock block(tree_.emplace(empty_.store()), text, source_.start());
    if (!block.surrounds_module()) return false;
    Diagnostics syntax;
    const char* end_of_module = nullptr;
    const char* last_lines = nullptr;
    ReadAndFollow(
        text.size() / kTextPerValue,
        [&](mlir::Feed& feed) {
          end_of_module = mlir::OpReader(*tree_, text, block.start_of_module(), syntax)
                              .FeedModule(feed, block.places());
        },
        [&] { return (last_lines = block.Read()) != nullptr; });
    return end_of_module != nullptr && end_of_module == last_lines;
  }

  bool FeedBytecode(std::string_view bytes) {
    const size_t values = bytes.size() / kBytecodePerValue;
    if (values < kValuesWorthASpareCore) return false;
    ExpectAllocations(std::min(values, kMostExpectedValues) * kMemoryPerValue);
    tree_.emplace(empty_.store());
    try {
      ReadAndFollow(
          values, [&](mlir::Feed& feed) { mlir::ReadBytecode(*tree_, bytes, &feed); },
          [] { return true; });
      return true;
    } catch (const mlir::Mistake&) {
      return false;
    }
  }

  // The spare core first calls `prepare`, and then imports unless that returns false.
  void ReadAndFollow(size_t values, const std::function<void(mlir::Feed&)>& read,
                     const std::function<bool()>& prepare) {
    values = std::min(values, kMostExpectedValues);
    tree_->ExpectValues(values);
    mlir::Feed feed(*tree_);
    RunBoth(
        true,
        [&] {
          const absl::Cleanup close = [&] { feed.Close(); };
          read(feed);
        },
        [&] {
          if (!prepare()) return;
          auto trial = std::make_unique<mlir::Trial>(job(), values);
          if (trial->importer.Follow(feed)) followed_ = std::move(trial);
        });
    if (feed.is_retracted() || tree_->types.has_open_size()) followed_.reset();
  }

  const SourceFile& source_;
  const Export& container_;
  bool lenient_;
  const Module empty_;
  std::optional<mlir::Tree> tree_;
  std::unique_ptr<mlir::Trial> followed_;
};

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
      ProgramReader(source, program, lenient).Read(choices, modules);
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
