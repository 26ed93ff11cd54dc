// What check-support has to say about a file, as data that outlives the module. Every format is
// written from this. The texts are the input's own: escape them where they are written.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/input_status.h"
#include "base/source.h"
#include "passes/support/answer/baseline.h"
#include "passes/support/answer/scope.h"
#include "passes/support/support.h"

namespace hlotool {

inline constexpr size_t kMostExamples = 3;

// An instruction, and where it comes from.
struct Site {
  std::string name;
  std::string computation;
  std::string opcode;
  std::string written_name;  // In StableHLO, as the file has them. Otherwise the same as above.
  std::string written_op;
  std::string shape;
  Span span;
  std::optional<Position> position;
  std::string op_name;
  std::string python_file;
  int32_t python_line = 0;
  std::string python;  // The three above, in words.
};

struct FindingAnswer {
  std::string subject;
  size_t count = 0;
  size_t baseline_count = 0;  // What the baseline allows, which is less.
  bool has_rewrite = false;   // `legalize` is likely to fix it.
  std::vector<Site> sites;    // As many as the Detail asks for.
};

struct TypeOrigin {
  std::string type;
  std::string source_type;  // The type at `site`, where c128 arises from f64 or the reverse.
  Site site;
};

struct CauseAnswer {
  const Rule* rule = nullptr;
  size_t count = 0;
  std::vector<FindingAnswer> findings;
  OpScope scope;
  std::optional<TypeOrigin> origin;
};

struct BackendAnswer {
  const Backend* backend = nullptr;
  Verdict verdict = Verdict::kSupported;                 // Apart from what the baseline accepts.
  std::array<size_t, kVerdictNames.size()> counts = {};  // Likewise.
  size_t accepted = 0;
  std::vector<CauseAnswer> causes;

  size_t checked() const;
};

struct ModuleAnswer {
  std::string name;
  bool has_metadata = false;
  std::vector<BackendAnswer> backends;
};

struct FileAnswer {
  std::string name;
  InputStatus status = InputStatus::kPassed;
  std::string failure;
  std::shared_ptr<const SourceFile> source;
  std::vector<ModuleAnswer> modules;
  Baseline found;  // Before any is accepted.
};

enum class Detail : uint8_t { kCounts, kExamples, kAll };

struct SupportQuestion {
  std::span<const Backend> backends;
  Detail detail = Detail::kExamples;
  std::optional<Verdict> fail_on;  // Nothing fails without it.
  const Baseline* baseline = nullptr;
  bool wants_found = false;  // Whether to fill in FileAnswer::found.
  bool is_only_file = false;
};

// The modules are valid.
FileAnswer AnswerSupport(std::shared_ptr<const SourceFile> source, std::span<const Module> modules,
                         const SupportQuestion& question);

}  // namespace hlotool
