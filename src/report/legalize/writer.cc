#include "report/legalize/writer.h"

#include <algorithm>

#include "base/escape.h"
#include "base/format.h"
#include "base/json_writer.h"
#include "report/amounts.h"

namespace hlotool {
namespace {

size_t TotalOf(const std::vector<Treatment>& treatments) {
  size_t total = 0;
  for (const Treatment& one : treatments) total += one.count;
  return total;
}

std::string TreatmentLines(const std::vector<Treatment>& treatments, std::string_view joint) {
  constexpr size_t kMostLines = 3;
  std::string text;
  for (const Treatment& one : treatments) {
    text += Format("{:>7}  {}{}{}{}\n", one.count, Printable(one.subject), joint, one.outcome,
                   one.is_inexact ? " (changes values)" : "");
    std::vector<std::string_view> lines(one.python_lines.begin(), one.python_lines.end());
    const size_t more = lines.size() - std::min(lines.size(), kMostLines);
    lines.resize(lines.size() - more);
    if (lines.empty()) continue;
    text += Format("         from {}{}\n", Printable(Join(lines)),
                   more > 0 ? Format(" and {} more", more) : "");
  }
  return text;
}

void WriteTreatments(JsonWriter& json, const Legalization& done, bool are_done) {
  json.Key(are_done ? "rewrites" : "left").BeginArray();
  for (const Treatment& one : are_done ? done.rewritten : done.left) {
    json.BeginObject().Field("subject", one.subject).Field(are_done ? "how" : "why", one.outcome);
    json.Field("count", one.count).Key("sources").Array(one.python_lines);
    if (are_done) json.Field("inexact", one.is_inexact).Field("dear", done.IsDear(one));
    json.End();
  }
  json.End();
}

}  // namespace

void WriteLegalizeText(const LegalizeReport& report, Output& out) {
  const Legalization& done = report.done;
  const std::string backend = Printable(report.backend);
  std::string text;
  if (done.rewritten.empty() && done.left.empty())
    text = Format("{} needs no rewrite for {}.\n", Printable(report.file), backend);
  if (!done.rewritten.empty()) {
    text =
        Format("{} rewritten for {}:\n", Counted(TotalOf(done.rewritten), "instruction"), backend) +
        TreatmentLines(done.rewritten, " ");
    text += Format("flops {} -> {}, peak memory {} -> {}\n", FormatAmount(report.before.flops),
                   FormatAmount(report.after.flops), FormatBytes(report.before.peak_memory),
                   FormatBytes(report.after.peak_memory));
  }
  for (const Treatment& one : done.rewritten) {
    if (!done.IsDear(one)) continue;
    text += Format(
        "warning: {} {} touches about {:.0f} times as many elements as the whole model did\n",
        Printable(one.subject), one.outcome, one.added_work / done.work_before);
  }
  for (const auto& [from, to] : done.changed_types) {
    text += Format(
        "warning: {} has no {}, so arguments and results of that type are now {}{}\n", backend,
        from, to,
        IsComplex(from) && !IsComplex(to) ? ", with a last dimension for the two parts" : "");
  }
  if (!done.left.empty()) {
    text += Format("error: {} cannot be rewritten for {}:\n",
                   Counted(TotalOf(done.left), "instruction"), backend) +
            TreatmentLines(done.left, ": ");
    if (!report.is_written)
      text += "Nothing was written; --partial writes the module as it is now.\n";
  }
  out.Write(text);
}

void WriteLegalizeJson(const LegalizeReport& report, Output& out) {
  JsonWriter json(out);
  json.BeginObject().Field("schema_version", 1).Field("command", "legalize");
  json.Field("file", report.file).Field("backend", report.backend);
  json.Field("ok", report.done.left.empty()).Field("written", report.is_written);
  WriteTreatments(json, report.done, true);
  WriteTreatments(json, report.done, false);
  json.Key("changed_types").BeginArray();
  for (const auto& [from, to] : report.done.changed_types)
    json.BeginObject(JsonWriter::kInline)
        .Field("from", ToString(from))
        .Field("to", ToString(to))
        .End();
  json.End();
  for (const auto& [key, cost] : {std::pair("before", &report.before), {"after", &report.after}}) {
    json.Key(key).BeginObject(JsonWriter::kInline);
    WriteAmount(json, "flops", cost->flops);
    WriteAmount(json, "peak_memory", cost->peak_memory);
    json.End();
  }
  json.End();
}

}  // namespace hlotool
