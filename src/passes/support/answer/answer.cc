#include "passes/support/answer/answer.h"

#include <algorithm>
#include <numeric>

#include "base/locator.h"
#include "ir/python_source.h"
#include "passes/legalize/legalize.h"
#include "passes/support/answer/type_origin.h"

namespace hlotool {
namespace {

// The type that a finding is about. For one such as "f32 convolution" the op is the news, and
// where f32 comes from is not; a 64-bit type is mostly an accident, and so worth following.
std::optional<ElementType> TypeToFollow(std::string_view subject) {
  const std::string_view word = subject.substr(0, subject.find(' '));
  for (size_t index = 0; index < TypeSet().size(); ++index) {
    const auto type = static_cast<ElementType>(index);
    if (ToString(type) != word) continue;
    const bool is_wide = type == ElementType::kF64 || type == ElementType::kC128 ||
                         type == ElementType::kS64 || type == ElementType::kU64;
    if (word == subject || is_wide) return type;
  }
  return std::nullopt;
}

bool HasMetadata(const Instruction& inst) {
  return inst.metadata != nullptr && inst.metadata->IsWorthPrinting();
}

// Looks up positions, Python lines, scopes and origins, as far as the Detail asks.
class Describer {
 public:
  Describer(const SupportAnalysis& analysis, Locator& locator, Detail detail)
      : analysis_(analysis),
        module_(analysis.module),
        locator_(locator),
        detail_(detail),
        python_(module_),
        origins_(analysis) {}

  CauseAnswer Describe(const Cause& cause, const Acceptance& acceptance) {
    CauseAnswer answer = {.rule = cause.rule, .count = cause.count};
    for (const SupportFinding& finding : cause.findings) {
      const auto entry = acceptance.outgrown.find({cause.rule->verdict, finding.subject});
      answer.findings.push_back(
          {.subject = finding.subject,
           .count = finding.count,
           .baseline_count = entry == acceptance.outgrown.end() ? 0 : entry->second,
           .has_rewrite =
               finding.sample && HasRewrite(module_, module_[*finding.sample], *cause.rule),
           .sites = Sites(finding)});
    }
    if (detail_ == Detail::kCounts) return answer;
    answer.scope = ScopeOf(cause);
    answer.origin = OriginOf(cause);
    return answer;
  }

 private:
  std::vector<Site> Sites(const SupportFinding& finding) {
    std::vector<Site> sites;
    if (detail_ == Detail::kCounts) return sites;
    for (const InstId id : finding.instructions) {
      if (detail_ == Detail::kExamples && sites.size() == kMostExamples) break;
      sites.push_back(SiteOf(id));
    }
    return sites;
  }

  Site SiteOf(InstId id) {
    const Instruction& inst = module_[id];
    const PythonSource python = python_.OfOrOfCaller(inst);
    Site site = {.name = std::string(inst.name),
                 .computation = std::string(module_[inst.parent].name),
                 .opcode = std::string(inst.opcode_name()),
                 .written_name = std::string(module_.NameAsWritten(inst)),
                 .written_op = std::string(module_.OpAsWritten(inst)),
                 .shape = inst.shape->is_tuple() ? "(...)" : ToString(*inst.shape),
                 .span = module_.spans(id).name,
                 .op_name = std::string(python.op_name),
                 .python_file = std::string(python.file),
                 .python_line = python.line,
                 .python = ToString(python)};
    if (site.span.known()) site.position = locator_.Locate(site.span.begin);
    return site;
  }

  OpScope ScopeOf(const Cause& cause) {
    std::vector<std::string_view> names;
    names.reserve(cause.count);
    for (const SupportFinding& finding : cause.findings) {
      for (const InstId id : finding.instructions) {
        const Instruction& inst = module_[id];
        // In a shared callee, JAX leaves the scope to the call.
        const bool has_scope =
            inst.metadata != nullptr && inst.metadata->op_name.find('/') != std::string_view::npos;
        names.push_back(has_scope ? inst.metadata->op_name : python_.OfOrOfCaller(inst).op_name);
      }
    }
    return MajorityScope(std::move(names));
  }

  std::optional<TypeOrigin> OriginOf(const Cause& cause) {
    const SupportFinding& finding = cause.findings.front();
    const std::optional<ElementType> type = TypeToFollow(finding.subject);
    if (!type) return std::nullopt;
    const InstId id = origins_.Find(finding.instructions.front(), *type);
    ElementType source_type = *type;
    if (!analysis_.facts.Result(module_[id]).types[static_cast<size_t>(*type)]) {
      if (*type == ElementType::kC128) source_type = ElementType::kF64;
      if (*type == ElementType::kF64) source_type = ElementType::kC128;
    }
    return TypeOrigin{std::string(ToString(*type)), std::string(ToString(source_type)), SiteOf(id)};
  }

  const SupportAnalysis& analysis_;
  const Module& module_;
  Locator& locator_;
  Detail detail_;
  PythonSources python_;
  TypeOrigins origins_;
};

// With one module on each side, a baseline outlives a change of its name.
std::string_view NameInBaseline(const Module& module, bool is_alone,
                                const SupportQuestion& question) {
  const bool adopts = is_alone && question.baseline != nullptr;
  const std::string_view only = adopts ? question.baseline->OnlyModule() : "";
  return only.empty() ? module.header.name : only;
}

}  // namespace

size_t BackendAnswer::checked() const {
  return std::reduce(counts.begin(), counts.end(), accepted);
}

FileAnswer AnswerSupport(std::shared_ptr<const SourceFile> source, std::span<const Module> modules,
                         const SupportQuestion& question) {
  FileAnswer file = {.name = source->name()};
  file.source = std::move(source);
  Locator locator(*file.source);
  for (const Module& module : modules) {
    std::optional<SupportAnalysis> analysis;
    std::optional<Describer> describer;
    const std::string_view key =
        NameInBaseline(module, question.is_only_file && modules.size() == 1, question);
    ModuleAnswer& answer = file.modules.emplace_back();
    answer.name = module.header.name;
    answer.has_metadata = std::ranges::any_of(module.instructions(), HasMetadata);
    for (const Backend& backend : question.backends) {
      // In an export for several platforms, each backend runs its own branches.
      const bool is_shared = module.header.platforms.empty();
      if (!analysis || !is_shared) {
        analysis.emplace(module, is_shared ? question.backends : std::span(&backend, 1));
        describer.emplace(*analysis, locator, question.detail);
      }
      Support support = CheckSupport(*analysis, backend, question.detail != Detail::kCounts);
      if (question.wants_found) file.found.Merge(Baseline(key, backend, support));
      Acceptance acceptance;
      if (question.baseline != nullptr)
        acceptance = question.baseline->Apply(key, backend, support);
      answer.backends.push_back({&backend, support.verdict(), support.counts, acceptance.accepted});
      for (const Cause& cause : support.causes) {
        answer.backends.back().causes.push_back(describer->Describe(cause, acceptance));
      }
      if (question.fail_on && support.verdict() >= *question.fail_on) {
        file.status = InputStatus::kFailed;
      }
    }
  }
  return file;
}

}  // namespace hlotool
