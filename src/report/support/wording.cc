#include "report/support/wording.h"

#include <algorithm>

#include "base/escape.h"
#include "base/format.h"

namespace hlotool {
namespace {

std::string ShellWord(std::string_view text) {
  const bool is_plain = std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./+:@").find(c) != std::string_view::npos;
  });
  if (is_plain) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

constexpr size_t kLongestScope = 160;

// By verdict.
constexpr std::string_view kCountWords[] = {"supported", "with a caveat", "unknown", "unsupported"};
constexpr std::string_view kAnswers[] = {"supported", "supported with caveats",
                                         "not known to be supported", "unsupported"};

bool HasForeignTarget(const BackendAnswer& answer) {
  return std::ranges::any_of(answer.causes, [](const CauseAnswer& cause) {
    return !cause.rule->foreign_platform.empty();
  });
}

}  // namespace

std::string Shortened(std::string_view text, size_t most) {
  if (text.size() <= most) return Printable(text);
  const size_t half = (most - 3) / 2;
  size_t head = half;
  size_t tail = text.size() - half;
  while (head > 0 && IsUtf8Continuation(text[head])) --head;
  while (tail < text.size() && IsUtf8Continuation(text[tail])) ++tail;
  return Printable(text.substr(0, head)) + "..." + Printable(text.substr(tail));
}

std::string Title(const FileAnswer& file, const ModuleAnswer& module) {
  return Printable(file.modules.size() > 1 ? Format("{}, module {}", file.name, module.name)
                                           : file.name);
}

std::string_view VerdictPhrase(const BackendAnswer& answer) {
  if (answer.causes.empty() && answer.accepted > 0) return "nothing new";
  return kAnswers[static_cast<size_t>(answer.verdict)];
}

std::string CountsPhrase(const BackendAnswer& answer) {
  std::string text;
  const auto add = [&](size_t count, std::string_view words) {
    if (count > 0) text += Format("{}{} {}", text.empty() ? "" : ", ", count, words);
  };
  for (size_t i = answer.counts.size(); i-- > 0;) add(answer.counts[i], kCountWords[i]);
  add(answer.accepted, "accepted by the baseline");
  return text;
}

std::string BackendNote(const Backend& backend) {
  const std::string name = Printable(backend.name);
  const std::string date = backend.date.empty() ? "" : " as of " + Printable(backend.date);
  if (backend.deny_list) {
    return Format("{}{} is only a deny-list: what it does not name is taken as supported.", name,
                  date);
  }
  if (!backend.measured.empty())
    return Format("The rules for {} were measured against {}.", name, Printable(backend.measured));
  return date.empty() ? ""
                      : Format("The rules describe {}{}{}.", name, date,
                               backend.is_built_in ? ", from documents and source alone" : "");
}

std::string FindingPhrase(const FindingAnswer& finding, size_t longest_subject) {
  const std::string subject = Shortened(finding.subject, longest_subject);
  if (finding.baseline_count == 0) return Format("{} ({})", subject, finding.count);
  return Format("{} ({}; the baseline allows {})", subject, finding.count, finding.baseline_count);
}

std::string Place(const FileAnswer& file, const Site& site) {
  if (!site.position) return "in " + Printable(site.computation);
  return Format("{}:{}:{}", Printable(file.name), site.position->line, site.position->column);
}

std::string ScopeSentence(const CauseAnswer& cause) {
  // The outermost scope is the whole program.
  if (cause.count < 2 || cause.scope.name.find('/') == std::string::npos) return "";
  const std::string scope = Shortened(cause.scope.name, kLongestScope);
  if (cause.scope.count == cause.count) return Format("All {} are in {}", cause.count, scope);
  return Format("{} of the {} are in {}", cause.scope.count, cause.count, scope);
}

std::string OriginSentence(const CauseAnswer& cause) {
  if (!cause.origin) return "";
  const auto& [type, source_type, site] = *cause.origin;
  const std::string opcode = Printable(site.opcode);
  if (type == source_type) return Format("{} enters the program at this {}", type, opcode);
  return Format("{} arises from this {} {}", type, source_type, opcode);
}

std::vector<const Site*> Examples(const CauseAnswer& cause, size_t most) {
  std::vector<const Site*> examples;
  if (most >= cause.count) {
    for (const FindingAnswer& finding : cause.findings) {
      for (const Site& site : finding.sites) examples.push_back(&site);
    }
    return examples;
  }
  for (size_t round = 0; round < most; ++round) {
    for (const FindingAnswer& finding : cause.findings) {
      if (examples.size() == most) return examples;
      if (round < finding.sites.size()) examples.push_back(&finding.sites[round]);
    }
  }
  return examples;
}

std::optional<Advice> WrongPlatformAdvice(std::span<const BackendAnswer> answers) {
  // In a table, any target is foreign to some backend; that is no sign of a mistake unless it is so
  // for every one. And JAX cannot lower for a backend that has no platform.
  if (answers.empty() || !std::ranges::all_of(answers, HasForeignTarget)) return std::nullopt;
  const auto example = std::ranges::find_if(
      answers, [](const BackendAnswer& answer) { return !answer.backend->platform.empty(); });
  if (example == answers.end()) return std::nullopt;
  const Backend& backend = *example->backend;
  Advice advice = {.text = Format("A custom call belongs to another platform than {}, so the HLO "
                                  "was probably lowered for the wrong platform. Lowering it for "
                                  "the right one needs no such hardware:",
                                  Printable(backend.name))};
  advice.code =
      Format("jax.jit(f).trace(*args).lower(lowering_platforms=('{}',)).as_text(debug_info=True)",
             Printable(backend.platform));
  return advice;
}

std::optional<Advice> LegalizeAdvice(const FileAnswer& file, const ModuleAnswer& module) {
  if (module.backends.size() != 1) return std::nullopt;
  const BackendAnswer& answer = module.backends[0];
  size_t findings = 0;
  size_t fixable = 0;
  Verdict mildest = Verdict::kUnsupported;
  for (const CauseAnswer& cause : answer.causes) {
    // A caveat is no reason to change a model that has worse.
    if (cause.rule->verdict == Verdict::kCaveat && answer.verdict != Verdict::kCaveat) continue;
    const size_t count = std::ranges::count(cause.findings, true, &FindingAnswer::has_rewrite);
    findings += cause.findings.size();
    fixable += count;
    if (count > 0) mildest = cause.rule->verdict;
  }
  if (fixable == 0) return std::nullopt;
  const Backend& backend = *answer.backend;
  return Advice{
      Format("legalize has a rewrite for {} of {}:", fixable, Counted(findings, "finding")),
      Printable(Format("hlotool legalize {} --backend {}{}",
                       ShellWord(file.name == "<stdin>" ? "-" : file.name),
                       ShellWord(backend.path.empty() ? backend.name : backend.path),
                       mildest == Verdict::kUnsupported ? "" : Format(" --fail-on {}", mildest)))};
}

std::vector<Advice> AdviceFor(const ModuleAnswer& module) {
  std::vector<Advice> advice;
  if (auto platform = WrongPlatformAdvice(module.backends)) advice.push_back(std::move(*platform));
  const bool has_findings = std::ranges::any_of(
      module.backends, [](const BackendAnswer& answer) { return !answer.causes.empty(); });
  if (has_findings && !module.has_metadata) {
    advice.emplace_back().text =
        "The module has no metadata, so no Python lines. JAX adds it with "
        "as_text('hlo', debug_info=True), and PyTorch/XLA with "
        "XLA_HLO_DEBUG=1.";
  }
  return advice;
}

std::string StaleHeading(size_t count) {
  return Format("{} stale baseline {}; --write-baseline brings the file up to date:", count,
                count == 1 ? "entry" : "entries");
}

std::string StalePhrase(const StaleEntry& entry) {
  const BaselineKey& key = entry.key;
  return Printable(Format("{} on {}: {} {}, {} accepted and {} found", key.module, key.backend,
                          key.verdict, key.subject, entry.accepted, entry.found));
}

}  // namespace hlotool
