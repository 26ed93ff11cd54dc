#include <algorithm>
#include <cmath>

#include "base/escape.h"
#include "base/format.h"
#include "report/amounts.h"
#include "report/diff/writer.h"
#include "report/table.h"

namespace hlotool {
namespace {

using Unit = CostChange::Unit;

// What fits a screen.
constexpr size_t kMostDifferences = 4;
constexpr size_t kMostValueBytes = 60;
constexpr size_t kContextBytes = 16;

std::string CostLine(const CostChange& cost) {
  const double growth = cost.after - cost.before;
  const char sign = growth < 0 ? '-' : '+';
  if (cost.unit == Unit::kCount) {
    return Format("{}: {} -> {} ({:+}), run {} -> {} times, {} -> {}", cost.name,
                  cost.instructions_before, cost.instructions_after,
                  cost.instructions_after - cost.instructions_before, FormatCount(cost.before),
                  FormatCount(cost.after), FormatBytes(cost.bytes_before),
                  FormatBytes(cost.bytes_after));
  }
  std::string name(cost.name);
  std::ranges::replace(name, '_', ' ');
  const auto format = cost.unit == Unit::kBytes ? FormatBytes : FormatAmount;
  return Format("{}: {} -> {} ({}{})", name, format(cost.before), format(cost.after), sign,
                format(std::abs(growth)));
}

std::string Tally(const Comparison& comparison) {
  using enum Change::Kind;
  return Format("{}: {} changed, {} added, {} removed", Counted(comparison.total(), "change"),
                comparison.count(kChanged), comparison.count(kAdded), comparison.count(kRemoved));
}

class TextReport {
 public:
  TextReport(bool all, bool all_shares) : all_(all), all_shares_(all || all_shares) {}

  std::string_view Of(const DiffReport& report) {
    size_t equal = 0;
    for (const Comparison& comparison : report.comparisons) {
      if (comparison.equal()) {
        ++equal;
        continue;
      }
      if (out_.size() > 0) Line("");
      if (report.comparisons.size() > 1) Line(Format("module {}", comparison.after.name));
      WriteComparison(comparison);
    }
    for (const UnpairedModule& one : report.only_before)
      Line(Format("removed module {}: {}", one.name, one.path));
    for (const UnpairedModule& one : report.only_after)
      Line(Format("added module {}: {}", one.name, one.path));
    if (equal > 0 && !report.equal()) Line(Format("{} unchanged", Counted(equal, "module")));
    return out_.view();
  }

 private:
  void Line(std::string_view text) { out_ << Printable(text) << '\n'; }

  void WriteComparison(const Comparison& comparison) {
    for (const CostChange& cost : comparison.costs) Line(CostLine(cost));
    if (comparison.costs.empty()) Line("no change in flops, memory or collectives");
    WriteShares(comparison);
    Line(Tally(comparison));
    // Modules share the screen; the largest comes first, and each later one shows a change at
    // least.
    const size_t shown =
        std::min(comparison.changes.size(), all_ ? SIZE_MAX : std::max<size_t>(room_, 1));
    room_ -= std::min(room_, shown);
    Line("");
    for (size_t i = 0; i < shown; ++i) {
      const PlacedChange& change = comparison.changes[i];
      WriteChange(change, change.is_removal() ? comparison.before.file : comparison.after.file);
    }
    if (shown < comparison.total())
      Line(Format("... and {} more; --all shows them", comparison.total() - shown));
    for (const std::string_view note : comparison.notes) Line(Format("note: {}", note));
  }

  void WriteShares(const Comparison& comparison) {
    constexpr size_t kUsualRows = 3;
    // Without metadata there is one row, which repeats the totals.
    if (std::ranges::all_of(comparison.shares,
                            [](const ShareChange& one) { return one.name().empty(); }))
      return;
    const auto growth = [](double amount, auto format) {
      return amount == 0 ? std::string("") : (amount < 0 ? "-" : "+") + format(std::abs(amount));
    };
    std::vector<Row> rows = {{"flops", "accessed", "at peak", "collectives",
                              comparison.by == Breakdown::kScope ? "scope" : "Python line"}};
    const size_t shown = std::min(comparison.shares.size(), all_shares_ ? SIZE_MAX : kUsualRows);
    for (const ShareChange& one : std::span(comparison.shares).first(shown)) {
      std::string name = one.name().empty() ? "(no metadata)" : one.name();
      if (one.before != one.after)
        name += one.before.empty()
                    ? ", new"
                    : (one.after.empty() ? ", gone" : Format(", was {}", one.before));
      rows.push_back({growth(one.flops, FormatAmount), growth(one.bytes, FormatBytes),
                      growth(one.bytes_at_peak, FormatBytes),
                      growth(one.collective_bytes, FormatBytes), name});
    }
    out_ << '\n' << Table(">>>><", std::move(rows));
    if (shown < comparison.shares.size())
      Line(Format("  and {} more; --by source shows them", comparison.shares.size() - shown));
    Line("");
  }

  void WriteChange(const PlacedChange& change, const std::string& file) {
    const SubjectPlace& subject = change.subject();
    const Position position = subject.position;
    const std::string place =
        position.line == 0 ? file : Format("{}:{}:{}", file, position.line, position.column);
    Line(Format("{}: {} {}", place, change.kind, Describe(subject)));
    const std::vector<Difference>& differences = change.differences;
    const size_t shown = std::min(differences.size(), all_ ? SIZE_MAX : kMostDifferences);
    for (size_t i = 0; i < shown; ++i) {
      const auto& [what, before, after] = differences[i];
      const size_t common = std::ranges::mismatch(before, after).in1 - before.begin();
      Line(Format("    {}: {} -> {}", what, Excerpt(before, common), Excerpt(after, common)));
    }
    if (shown < differences.size()) Line(Format("    ... and {} more", differences.size() - shown));
    if (const PythonSource python = subject.python(); !python.empty())
      Line(Format("    {}", python));
  }

  std::string Describe(const SubjectPlace& subject) const {
    if (subject.level == SubjectPlace::Level::kModule) return "the module";
    if (subject.level == SubjectPlace::Level::kComputation)
      return Format("computation {}", subject.computation);
    return Format("{} = {} {}, in {}", subject.name, Excerpt(subject.shape, 0), subject.opcode,
                  subject.computation);
  }

  // A long value is cut down to the part around `focus`.
  std::string Excerpt(std::string_view value, size_t focus) const {
    if (value.empty()) return "(none)";
    if (all_ || value.size() <= kMostValueBytes) return std::string(value);
    size_t begin = focus - std::min(focus, kContextBytes);
    size_t end = std::min(value.size(), begin + kMostValueBytes);
    while (begin > 0 && IsUtf8Continuation(value[begin])) --begin;
    while (end < value.size() && IsUtf8Continuation(value[end])) ++end;
    return Format("{}{}{}", begin > 0 ? "..." : "", value.substr(begin, end - begin),
                  end < value.size() ? "..." : "");
  }

  const bool all_;
  const bool all_shares_;
  size_t room_ = kChangesOnAScreen;
  TextBuffer out_;
};

}  // namespace

void WriteDiffText(const DiffReport& report, bool all, bool all_shares, Output& output) {
  output.Write(TextReport(all, all_shares).Of(report));
}

std::string NoteOnEqualModules(const DiffReport& report) {
  for (const Comparison& comparison : report.comparisons) {
    if (comparison.equal() && !comparison.notes.empty())
      return Format("note: {}\n", comparison.notes.front());
  }
  return "";
}

}  // namespace hlotool
