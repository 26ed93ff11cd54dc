#include "report/support/terminal.h"

#include <algorithm>
#include <utility>

#include "base/format.h"
#include "base/wrap.h"
#include "report/support/wording.h"
#include "report/support/writer.h"

namespace hlotool {
namespace {

constexpr size_t kMostStaleEntries = 10;

// By verdict.
constexpr std::string_view kColors[] = {"\x1b[1;32m", "\x1b[1;33m", "\x1b[1;35m", "\x1b[1;31m"};

class TextWriter final : public SupportWriter {
 public:
  TextWriter(Output& out, TerminalStyle style) : out_(out), style_(style) {}

  void Add(const FileAnswer& file) override {
    for (const ModuleAnswer& module : file.modules) AddModule(file, module);
  }

  void Finish(std::span<const StaleEntry> stale) override {
    if (!stale.empty()) WriteSection(StaleText(stale, style_.all));
  }

 private:
  void AddModule(const FileAnswer& file, const ModuleAnswer& module) {
    std::string advice;
    for (const auto& [text, code] : AdviceFor(module)) {
      advice += (advice.empty() ? "\n" : "") + Paragraph(text, "");
      if (!code.empty()) advice += Format("  {}\n", code);
    }
    if (const auto fix = LegalizeAdvice(file, module))
      advice += Format("\n{}  {}\n", Paragraph(fix->text, ""), fix->code);
    const size_t lines = kScreenLines - std::min(LineCount(advice), kScreenLines / 2);
    const bool several = module.backends.size() > 1;
    if (several) WriteSection(MatrixText(file, module, style_, lines));
    for (const BackendAnswer& answer : module.backends) {
      if (several && (!style_.all || answer.causes.empty())) continue;
      WriteSection(BackendText(file, module, answer, style_, lines));
    }
    out_.Write(advice);
  }

  void WriteSection(const std::string& text) { out_.Write(std::exchange(separator_, "\n") + text); }

  Output& out_;
  TerminalStyle style_;
  std::string separator_;
};

}  // namespace

std::string TerminalStyle::Painted(Verdict verdict, std::string_view text) const {
  if (!color) return std::string(text);
  return Format("{}{}\x1b[0m", kColors[static_cast<size_t>(verdict)], text);
}

size_t LineCount(std::string_view text) { return std::ranges::count(text, '\n'); }

std::string StaleText(std::span<const StaleEntry> stale, bool all) {
  std::string text = StaleHeading(stale.size()) + '\n';
  const size_t shown = all ? stale.size() : std::min(stale.size(), kMostStaleEntries);
  for (const StaleEntry& entry : stale.first(shown)) text += Format("  {}\n", StalePhrase(entry));
  if (shown < stale.size()) text += Format("  --all lists {} more.\n", stale.size() - shown);
  return text;
}

std::unique_ptr<SupportWriter> MakeSupportText(Output& out, const SupportWriterOptions& options) {
  return std::make_unique<TextWriter>(out, TerminalStyle{options.report.render.color, options.all});
}

}  // namespace hlotool
