#include "sharding/data/manifest.h"

#include "base/failure.h"
#include "tensor/shard_devices.h"

namespace hlotool {
namespace {

constexpr std::string_view kFormat = "hlotool-shards";
constexpr int64_t kNewestVersion = 2;

void WriteDevices(const Sharding& sharding, int64_t shards, JsonWriter& json) {
  json.Field("sharding", Format("{}", sharding));
  const std::vector<int64_t> devices = DevicesByShard(sharding);
  if (devices.empty()) return;
  const size_t copies = devices.size() / shards;
  json.Key("devices").BeginArray();
  for (size_t at = 0; at < devices.size(); at += copies) {
    json.Array(std::span(devices).subspan(at, copies));
  }
  json.End();
}

StoredArray WholeFrom(const JsonFields& fields) {
  const std::optional<StoredType> stored = StoredType::Parse(fields.Text("descr"));
  if (!stored) throw Failure("`descr` is no known type");
  StoredArray whole{*stored, stored->element_type(), fields.Sizes("shape"),
                    fields.Flag("fortran_order")};
  if (fields.Has("dtype")) {
    whole.type = FindElementType(fields.Text("dtype"));
    if (!whole.type || !stored->CanHold(*whole.type)) throw Failure("`dtype` does not fit `descr`");
  }
  if (whole.dims.size() > kMaxStoredRank)
    throw Failure("`shape` has more than {} dimensions", kMaxStoredRank);
  if (!whole.HasValidSize()) throw Failure("`shape` is past 2^63 bytes");
  return whole;
}

Manifest ManifestFrom(const JsonFields& fields) {
  ExpectManifest(fields);
  if (fields.Has("ranks")) throw Failure("it is that of a whole checkpoint, not of one array");
  const StoredArray whole = WholeFrom(fields);
  const SplitPlan plan =
      SplitPlan::FromWhole(whole.dims, fields.Sizes("num_splits"), {fields.Sizes("paddings")},
                           fields.Size("version") > 1 ? ReadSections(fields) : Sections());
  if (fields.Sizes("shard_shape") != plan.shard_dims()) {
    throw Failure("`shard_shape` should be [{}]", Join(plan.shard_dims()));
  }
  return {{fields.Has("tensor") ? fields.Text("tensor") : "", whole}, plan};
}

}  // namespace

void BeginManifest(JsonWriter& json, int64_t version) {
  json.BeginObject().Field("format", kFormat).Field("version", version);
}

void ExpectManifest(const JsonFields& fields) {
  if (!fields.Has("format") || fields.Text("format") != kFormat)
    throw Failure("`hlotool split` did not write it");
  if (const int64_t version = fields.Size("version"); version < 1 || version > kNewestVersion)
    throw Failure("it has version {}, and this hlotool reads versions 1 and {}", version,
                  kNewestVersion);
}

void WriteSections(const Sections& sections, JsonWriter& json) {
  if (sections.dimension) json.Field("dimension", *sections.dimension);
  if (!sections.sizes.empty()) json.Key("sections").Array(sections.sizes);
  if (sections.unit > 0) json.Field("unit", sections.unit);
}

Sections ReadSections(const JsonFields& fields) {
  Sections sections;
  if (fields.Has("dimension")) sections.dimension = fields.Size("dimension");
  if (fields.Has("sections")) sections.sizes = fields.Sizes("sections");
  if (fields.Has("unit")) sections.unit = fields.Size("unit");
  return sections;
}

void WriteManifest(const Manifest& manifest, const Sharding* sharding, Output& output) {
  const StoredArray& whole = manifest.whole.array;
  const SplitPlan& plan = manifest.plan;
  JsonWriter json(output);
  // A reader of version 1 would pass over the sections, and scramble the rows.
  BeginManifest(json, plan.has_sections() ? 2 : 1);
  if (!manifest.whole.name.empty()) json.Field("tensor", manifest.whole.name);
  if (whole.type) json.Field("dtype", ToString(*whole.type));
  json.Field("descr", whole.stored.Descr()).Field("fortran_order", whole.fortran_order);
  json.Key("shape").Array(whole.dims);
  json.Key("num_splits").Array(plan.counts());
  json.Key("paddings").Array(plan.paddings());
  json.Key("shard_shape").Array(plan.shard_dims());
  WriteSections(plan.sections(), json);
  if (sharding != nullptr) WriteDevices(*sharding, plan.shard_count(), json);
  json.End();
}

Manifest ParseManifest(std::string_view text, std::string_view name) {
  try {
    JsonFields fields;
    const std::string problem =
        VisitJson(text, [&](const JsonValue& value) { fields.Take(value, 0); });
    if (!problem.empty()) throw Failure("{}", problem);
    return ManifestFrom(fields);
  } catch (const Failure& failure) {
    throw Failure("{} is not a usable manifest: {}", name, failure.what());
  }
}

Manifest ReadManifest(const std::string& path) { return ParseManifest(ReadJsonFile(path), path); }

}  // namespace hlotool
