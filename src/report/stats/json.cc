#include "base/json_writer.h"
#include "report/amounts.h"
#include "report/stats/writer.h"

namespace hlotool {
namespace {

constexpr int kSchemaVersion = 1;

void WriteWork(JsonWriter& json, const Work& work) {
  WriteAmount(json, "flops", work.flops);
  WriteAmount(json, "transcendentals", work.transcendentals);
  WriteAmount(json, "bytes_accessed", work.bytes);
}

void Write(JsonWriter& json, const CollectiveCost& cost) {
  json.Field("kind", cost.kind);
  WriteAmount(json, "count", cost.count);
  WriteAmount(json, "bytes", cost.bytes);
  json.Field("instructions", cost.instructions).Key("groups").Array(cost.groups);
}

void Write(JsonWriter& json, const LargeArray& array) {
  json.Field("name", array.name)
      .Field("computation", array.computation)
      .Field("shape", array.shape);
  WriteAmount(json, "data_bytes", array.size.data);
  WriteAmount(json, "storage_bytes", array.size.storage);
  json.FieldOrNull("source", array.source);
}

void WriteTime(JsonWriter& json, const TimeBound& time) {
  json.Field("seconds", time.seconds()).Field("limit", time.limit()).Field("compute", time.compute);
  json.Field("memory", time.memory).Field("network", time.network);
}

void Write(JsonWriter& json, const LiveLine& line) {
  json.FieldOrNull("source", line.source).Field("arguments", line.are_arguments);
  WriteAmount(json, "bytes", line.bytes);
  json.Field("arrays", line.arrays)
      .Field("largest", line.largest)
      .Field("largest_shape", line.largest_shape);
}

void Write(JsonWriter& json, const ListedCollective& one) {
  json.Field("name", one.name)
      .Field("computation", one.computation)
      .Field("kind", one.kind)
      .Field("shape", one.shape);
  WriteAmount(json, "bytes", one.bytes);
  WriteAmount(json, "count", one.count);
  json.Field("count_known", one.is_count_known)
      .FieldOrNull("loop", one.loop_part)
      .Field("groups", one.groups);
  json.FieldOrNull("axes", one.axes).FieldOrNull("source", one.source);
}

void Write(JsonWriter& json, const Share& share) {
  json.FieldOrNull("name", share.name);
  WriteWork(json, share.work);
  WriteAmount(json, "collective_bytes", share.collective_bytes);
  WriteAmount(json, "largest_array_bytes", share.largest_array);
  WriteAmount(json, "bytes_at_peak", share.bytes_at_peak);
  json.Field("instructions", share.instructions);
  if (share.time.seconds() == 0) return;
  WriteTime(json.Key("time").BeginObject(), share.time);
  json.End();
}

void Write(JsonWriter& json, const BudgetVerdict& verdict) {
  json.Field("name", verdict.budget.name).Field("status", ToString(verdict.status));
  WriteAmount(json, "limit", verdict.budget.limit);
  WriteAmount(json, "value", verdict.value);
  json.FieldOrNull("doubt", verdict.doubt);
}

template <class Items>
void WriteList(JsonWriter& json, std::string_view key, const Items& items) {
  json.Key(key).BeginArray();
  for (const auto& item : items) {
    Write(json.BeginObject(JsonWriter::kInline), item);
    json.End();
  }
  json.End();
}

void WriteTallies(JsonWriter& json, std::string_view key, std::span<const Tally> tallies) {
  json.Key(key).BeginObject(JsonWriter::kInline);
  for (const Tally& tally : tallies) json.Field(tally.name, tally.count);
  json.End();
}

void WriteModule(JsonWriter& json, const ModuleStats& stats, const SummaryOptions& options) {
  const Summary& summary = stats.summary;
  const Cost& cost = summary.cost;
  json.Field("file", summary.file).Field("module", summary.module);
  json.Field("instructions", summary.instructions).Field("computations", summary.computations);
  json.Key("parameters").Array(summary.parameters).Field("result", summary.result);
  WriteAmount(json, "parameter_bytes", summary.parameter_bytes);
  WriteAmount(json, "result_bytes", summary.result_bytes);
  WriteWork(json, {cost.flops, cost.transcendentals, cost.bytes_accessed});
  WriteAmount(json, "peak_memory", cost.peak_memory);
  WriteList(json, "collectives", cost.collectives);
  WriteList(json, "largest_arrays", summary.arrays);
  if (options.by != Breakdown::kNone || options.device)
    WriteList(json, options.by == Breakdown::kScope ? "by_scope" : "by_source", summary.shares);
  if (options.lists_collectives) WriteList(json, "each_collective", summary.listed_collectives);
  if (options.lists_peak) {
    json.Key("peak")
        .BeginObject()
        .Field("instruction", summary.peak.instruction)
        .FieldOrNull("source", summary.peak.source);
    WriteList(json, "alive", summary.peak.lines);
    json.End();
  }
  if (options.device) {
    WriteTime(
        json.Key("time").BeginObject(JsonWriter::kInline).Field("device", options.device->name),
        summary.time);
    json.End();
  }
  WriteTallies(json, "opcodes", summary.opcodes);
  WriteTallies(json, "element_types", summary.element_types);
  json.Field("awaits_partitioning", cost.awaits_partitioning);
  json.Key("unknown_trip_counts").Array(summary.unknown_loops);
  json.Key("unknown_ops").Array(summary.unknown_ops);
  json.Key("warnings").Array(WarningsOf(summary), JsonWriter::kLines);
  WriteList(json, "budgets", stats.verdicts);
}

}  // namespace

void WriteStatsJson(std::span<const ModuleStats> modules, const SummaryOptions& options,
                    Output& output) {
  JsonWriter json(output);
  json.BeginObject().Field("version", kSchemaVersion);
  WriteModule(json, modules.front(), options);
  json.Key("other_modules").BeginArray();
  for (const ModuleStats& stats : modules.subspan(1)) {
    WriteModule(json.BeginObject(), stats, options);
    json.End();
  }
  json.End().End();
}

}  // namespace hlotool
