#include <algorithm>

#include "base/escape.h"
#include "base/format.h"
#include "base/wrap.h"
#include "report/amounts.h"
#include "report/stats/writer.h"
#include "report/table.h"

namespace hlotool {
namespace {

std::string More(size_t shown, size_t all) {
  return shown < all ? Format("  and {} more; --top N shows them\n", all - shown) : "";
}

// "a, b and 7 more", with as many as fit in `columns`, and at least one.
std::string Some(std::span<const std::string> items, size_t columns) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0 && text.size() + items[i].size() > columns) {
      return Format("{} and {} more", text, items.size() - i);
    }
    text += (i > 0 ? ", " : "") + items[i];
  }
  return text;
}

// Shapes are ASCII, so they can be cut anywhere.
std::string Cut(std::string shapes) {
  constexpr size_t kColumns = 68;
  // Long tuples print with `/*index=5*/` marks, which would only take up the room.
  for (size_t mark = shapes.find("/*"); mark <= kColumns; mark = shapes.find("/*", mark))
    shapes.erase(mark, shapes.find("*/", mark) + 2 - mark);
  return shapes.size() <= kColumns ? shapes : Format("{}...", shapes.substr(0, kColumns - 3));
}

std::string Heading(const Summary& summary) {
  return Format("{} ({}): {} in {}\n", Printable(summary.module), Printable(summary.file),
                Counted(summary.instructions, "instruction"),
                Counted(summary.computations, "computation")) +
         Table("<><", {{"parameters", FormatBytes(summary.parameter_bytes),
                        Cut(Some(summary.parameters, 52))},
                       {"result", FormatBytes(summary.result_bytes), Cut(summary.result)}});
}

std::string Totals(const Cost& cost) {
  return "\nCost of one run\n" +
         Table("<><", {{"flops", FormatAmount(cost.flops)},
                       {"transcendentals", FormatAmount(cost.transcendentals)},
                       {"bytes accessed", FormatBytes(cost.bytes_accessed)},
                       {"peak memory", FormatBytes(cost.peak_memory),
                        "an estimate: ops run in the order listed, arguments stay live,"},
                       {"", "", "and every unfused result is stored until its last use"}});
}

std::string Collectives(const Cost& cost) {
  if (cost.collectives.empty()) {
    return Format("\nCollectives: none{}\n", cost.awaits_partitioning ? " yet" : "");
  }
  std::vector<Row> rows = {{"kind", "count", "bytes", "groups"}};
  for (const CollectiveCost& kind : cost.collectives) {
    rows.push_back({std::string(kind.kind), FormatCount(kind.count), FormatBytes(kind.bytes),
                    Some(kind.groups, 48)});
  }
  return "\nCollectives\n" + Table("<>><", std::move(rows));
}

std::string Arrays(const Summary& summary) {
  if (summary.arrays.empty()) return "";
  std::vector<Row> rows;
  for (const LargeArray& array : summary.arrays) {
    const Size& size = array.size;
    const std::string padding = size.storage > size.data
                                    ? Format("holds {} of data, padded {:.3g}x  ",
                                             FormatBytes(size.data), size.storage / size.data)
                                    : "";
    rows.push_back({FormatBytes(size.storage), array.name, array.shape, padding + array.source});
  }
  return "\nLargest arrays, by storage\n" + Table("><<<", std::move(rows));
}

std::string Shares(const Summary& summary, const SummaryOptions& options) {
  if (options.by == Breakdown::kNone) return "";
  const std::string by = options.by == Breakdown::kSource ? "source" : "scope";
  std::vector<Row> rows = {{"flops", "share", "accessed", "collectives", "largest", by}};
  const size_t shown = options.Rows(summary.shares.size());
  for (const Share& share : std::span(summary.shares).first(shown)) {
    rows.push_back({FormatAmount(share.work.flops),
                    Format("{:.1f}%", 100 * share.work.flops / std::max(summary.cost.flops, 1.0)),
                    FormatBytes(share.work.bytes), FormatBytes(share.collective_bytes),
                    FormatBytes(share.largest_array),
                    share.name.empty() ? Format("(no {} in the metadata)", by) : share.name});
  }
  return Format("\nBy {}\n", by) + Table(">>>>><", std::move(rows)) +
         More(shown, summary.shares.size());
}

std::string SourceOrNone(const std::string& source) {
  return source.empty() ? "(no Python line)" : source;
}

std::string LiveAtPeakText(const Summary& summary, const SummaryOptions& options) {
  if (!options.lists_peak) return "";
  const PeakSummary& peak = summary.peak;
  std::vector<Row> rows = {{"bytes", "share", "arrays", "source", "largest"}};
  const size_t shown = options.Rows(peak.lines.size());
  for (const LiveLine& line : std::span(peak.lines).first(shown)) {
    rows.push_back(
        {FormatBytes(line.bytes), Format("{:.1f}%", 100 * line.bytes / summary.cost.peak_memory),
         Format("{}", line.arrays), line.are_arguments ? "(arguments)" : SourceOrNone(line.source),
         line.largest + " " + Cut(line.largest_shape)});
  }
  return Printable(Format("Alive at the peak, which falls at {}{}{}", peak.instruction,
                          peak.source.empty() ? "" : ", from ", peak.source))
             .insert(0, "\n") +
         "\n" + Table(">>><<", std::move(rows)) + More(shown, peak.lines.size());
}

std::string EachCollective(const Summary& summary) {
  if (summary.listed_collectives.empty()) return "";
  std::vector<Row> rows = {{"kind", "bytes", "runs", "groups", "source", "instruction"}};
  for (const ListedCollective& one : summary.listed_collectives) {
    rows.push_back({std::string(one.kind), FormatBytes(one.bytes),
                    FormatCount(one.count) +
                        (one.loop_part.empty()
                             ? ""
                             : Format("{}, in a loop's {}", one.is_count_known ? "" : " each trip",
                                      one.loop_part)),
                    one.axes.empty() ? one.groups : one.groups + " " + one.axes,
                    SourceOrNone(one.source), one.name + " " + Cut(one.shape)});
  }
  return "\nEach collective, by bytes in all\n" + Table("<><<<<", std::move(rows));
}

std::string TimeText(const Summary& summary, const SummaryOptions& options) {
  if (!options.device) return "";
  const TimeBound& time = summary.time;
  const auto row = [](std::string name, double seconds, int64_t rate, std::string note = "") {
    return Row{std::move(name), rate > 0 ? FormatSeconds(seconds) : "unknown",
               rate > 0 ? std::move(note) : "the device's file has no rate"};
  };
  std::vector<Share> shares = summary.shares;
  std::ranges::stable_sort(shares, std::greater(),
                           [](const Share& one) { return one.time.seconds(); });
  std::erase_if(shares, [](const Share& one) { return one.time.seconds() == 0; });
  std::vector<Row> rows = {
      {"at least", "set by", options.by == Breakdown::kScope ? "scope" : "source"}};
  const size_t shown = options.Rows(shares.size());
  for (const Share& share : std::span(shares).first(shown))
    rows.push_back({FormatSeconds(share.time.seconds()), std::string(share.time.limit()),
                    SourceOrNone(share.name)});
  return Format(
             "\nTime on {}: at least {}, set by {}\n  This is a lower bound at the chip's peak "
             "rates, not a prediction.\n",
             Printable(options.device->name), FormatSeconds(time.seconds()), time.limit()) +
         Table("<><",
               {row("compute", time.compute, options.device->teraflops),
                row("memory", time.memory, options.device->memory_bandwidth,
                    summary.is_compiled ? "" : "only the arguments, since nothing is fused yet"),
                row("network", time.network, options.device->network_bandwidth)}) +
         "\n" + Table("><<", std::move(rows)) + More(shown, shares.size());
}

std::string Tallies(std::string_view title, std::span<const Tally> tallies, size_t shown) {
  std::vector<std::string> pieces;
  for (const Tally& tally : tallies.first(shown)) {
    pieces.push_back(
        Format("{} {}{}", tally.name, tally.count, &tally == &tallies.back() ? "" : ","));
  }
  if (shown < tallies.size()) pieces.push_back(Format("and {} more", tallies.size() - shown));
  return Format("{}{}", title, Wrapped(pieces, title.size(), "  "));
}

std::string ModuleText(const ModuleStats& stats, const SummaryOptions& options) {
  constexpr size_t kOpcodesInARow = 3;
  const Summary& summary = stats.summary;
  const size_t opcodes = summary.opcodes.size();
  std::string text = Heading(summary) + Totals(summary.cost) + Collectives(summary.cost) +
                     EachCollective(summary) + Arrays(summary) + LiveAtPeakText(summary, options) +
                     Shares(summary, options) + TimeText(summary, options) + "\n";
  text += Tallies("Opcodes: ", summary.opcodes,
                  std::min(kOpcodesInARow * options.Rows(opcodes), opcodes));
  text += Tallies("Element types: ", summary.element_types, summary.element_types.size());
  const std::vector<std::string> warnings = WarningsOf(summary);
  if (!warnings.empty()) text += '\n';
  for (const std::string& warning : warnings) text += Paragraph("warning: " + warning, "");
  return text;
}

std::string Overview(std::span<const ModuleStats> modules, const SummaryOptions& options) {
  std::vector<Row> rows = {{"flops", "peak memory", "collectives", "instructions", "file"}};
  const size_t shown = options.Rows(modules.size());
  for (const auto& [summary, verdicts] : modules.first(shown)) {
    double collectives = 0;
    for (const CollectiveCost& kind : summary.cost.collectives) collectives += kind.count;
    rows.push_back({FormatAmount(summary.cost.flops) + (summary.unknown_loops.empty() ? "" : "+"),
                    FormatBytes(summary.cost.peak_memory),
                    summary.cost.awaits_partitioning ? "not yet" : FormatCount(collectives),
                    Format("{}", summary.instructions), summary.file});
  }
  return Format("{} modules, largest first; name a file, or use --module, for another in full\n",
                modules.size()) +
         Table(">>>><", std::move(rows)) + More(shown, modules.size()) + "\n";
}

std::string Budgets(std::span<const ModuleStats> modules) {
  std::string text;
  for (const auto& [summary, verdicts] : modules) {
    for (const BudgetVerdict& verdict : verdicts) {
      if (modules.size() == 1) {
        text += Format("  {}\n", BudgetSentence(verdict));
      } else if (verdict.status != BudgetVerdict::Status::kWithin || !verdict.doubt.empty()) {
        text += Format("  {}: {}\n", Printable(summary.file), BudgetSentence(verdict));
      }
    }
  }
  if (modules.front().verdicts.empty()) return "";
  return "\nBudgets\n" + (text.empty() ? "  every module is within them\n" : text);
}

}  // namespace

std::vector<std::string> WarningsOf(const Summary& summary) {
  constexpr size_t kColumns = 60;
  std::vector<std::string> warnings;
  if (summary.cost.awaits_partitioning) {
    warnings.emplace_back(
        "this module is sharded but not partitioned yet, so it lacks the collectives that "
        "partitioning adds, and its figures are for all devices together; use the module after "
        "optimization");
  }
  if (!summary.unknown_loops.empty()) {
    warnings.push_back(Format("{} with an unknown trip count, counted as one trip: {}",
                              Counted(summary.unknown_loops.size(), "loop"),
                              Some(summary.unknown_loops, kColumns)));
  }
  if (!summary.unknown_ops.empty()) {
    warnings.push_back(Format("{} of unknown cost, counted as no flops: {}",
                              Counted(summary.cost.unknown_ops.size(), "op"),
                              Some(summary.unknown_ops, kColumns)));
  }
  return warnings;
}

std::string StatsText(std::span<const ModuleStats> modules, const SummaryOptions& options) {
  return (modules.size() > 1 ? Overview(modules, options) : "") +
         ModuleText(modules.front(), options) + Budgets(modules);
}

}  // namespace hlotool
