#include "base/json_writer.h"
#include "report/diff/writer.h"

namespace hlotool {
namespace {

constexpr int kSchemaVersion = 1;

void WriteModule(JsonWriter& json, const ComparedModule& side) {
  json.BeginObject(JsonWriter::kInline).Field("file", side.file).Field("module", side.name);
  json.Field("fingerprint", side.fingerprint).End();
}

void WriteCost(JsonWriter& json, const CostChange& cost) {
  json.BeginObject(JsonWriter::kInline)
      .Field("name", cost.name)
      .Field("before", cost.before)
      .Field("after", cost.after);
  if (cost.unit == CostChange::Unit::kCount) {
    json.Field("bytes_before", cost.bytes_before).Field("bytes_after", cost.bytes_after);
    json.Field("instructions_before", cost.instructions_before)
        .Field("instructions_after", cost.instructions_after);
  }
  json.End();
}

void WriteSubject(JsonWriter& json, const SubjectPlace& place) {
  if (place.level == SubjectPlace::Level::kModule) {
    json.Null();
    return;
  }
  json.BeginObject(JsonWriter::kInline).Field("computation", place.computation);
  if (place.level == SubjectPlace::Level::kInstruction)
    json.Field("name", place.name)
        .Field("opcode", place.opcode)
        .Field("shape", place.shape_with_layout);
  if (place.position.line != 0)
    json.Field("line", place.position.line).Field("column", place.position.column);
  if (!place.source_file.empty())
    json.Field("source_file", place.source_file).Field("source_line", place.source_line);
  if (!place.op_name.empty()) json.Field("op_name", place.op_name);
  json.End();
}

void WriteChange(JsonWriter& json, const PlacedChange& change) {
  constexpr std::string_view kLevels[] = {"module", "computation", "instruction"};
  json.BeginObject().Field("kind", ToString(change.kind));
  json.Field("subject", kLevels[static_cast<size_t>(change.subject().level)]);
  json.Field("consequence", change.is_consequence);
  WriteSubject(json.Key("before"), change.before);
  WriteSubject(json.Key("after"), change.after);
  json.Key("differences").BeginArray();
  for (const Difference& one : change.differences)
    json.BeginObject(JsonWriter::kInline)
        .Field("what", one.what)
        .Field("before", one.before)
        .Field("after", one.after)
        .End();
  json.End().End();
}

void WriteComparison(JsonWriter& json, const Comparison& comparison) {
  json.BeginObject().Field("equal", comparison.equal());
  WriteModule(json.Key("before"), comparison.before);
  WriteModule(json.Key("after"), comparison.after);
  json.Key("cost").BeginArray();
  for (const CostChange& cost : comparison.costs) WriteCost(json, cost);
  json.End().Key(comparison.by == Breakdown::kScope ? "by_scope" : "by_source").BeginArray();
  for (const ShareChange& one : comparison.shares) {
    json.BeginObject(JsonWriter::kInline)
        .FieldOrNull("before", one.before)
        .FieldOrNull("after", one.after);
    json.Field("flops", one.flops)
        .Field("bytes_accessed", one.bytes)
        .Field("bytes_at_peak", one.bytes_at_peak);
    json.Field("collective_bytes", one.collective_bytes).End();
  }
  json.End().Key("changes").BeginArray();
  for (const PlacedChange& change : comparison.changes) WriteChange(json, change);
  json.End().Key("notes").Array(comparison.notes).End();
}

void WriteUnpaired(JsonWriter& json, const std::vector<UnpairedModule>& modules) {
  json.BeginArray();
  for (const UnpairedModule& one : modules)
    json.BeginObject(JsonWriter::kInline).Field("file", one.path).Field("module", one.name).End();
  json.End();
}

}  // namespace

void WriteDiffJson(const DiffReport& report, Output& output) {
  JsonWriter json(output);
  json.BeginObject()
      .Field("schema_version", kSchemaVersion)
      .Field("command", "diff")
      .Field("equal", report.equal());
  json.Key("modules").BeginArray();
  for (const Comparison& comparison : report.comparisons) WriteComparison(json, comparison);
  json.End();
  WriteUnpaired(json.Key("only_before"), report.only_before);
  WriteUnpaired(json.Key("only_after"), report.only_after);
  json.End();
}

}  // namespace hlotool
