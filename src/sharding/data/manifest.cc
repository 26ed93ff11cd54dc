#include "sharding/data/manifest.h"

#include <algorithm>
#include <map>

#include "base/failure.h"
#include "base/json_writer.h"
#include "tensor/json_reader.h"
#include "tensor/shard_devices.h"

namespace hlotool {
namespace {

using Kind = JsonValue::Kind;

constexpr std::string_view kFormat = "hlotool-shards";
constexpr int64_t kVersion = 1;
constexpr std::string_view kKeysRead[] = {"format",   "version",       "tensor", "dtype",
                                          "descr",    "fortran_order", "shape",  "num_splits",
                                          "paddings", "shard_shape"};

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

// The top-level values that `concat` needs.
class Fields {
 public:
  struct Field {
    Kind kind = Kind::kOther;
    std::string text;
    int64_t number = 0;
    Dims sizes;
  };

  void Take(const JsonValue& value) {
    if (value.path.empty()) return;
    const auto* const key = std::ranges::find(kKeysRead, value.path[0]);
    if (key == std::end(kKeysRead)) return;
    Field& field = fields_[*key];
    if (value.path.size() == 1) {
      field = {value.kind, std::string(value.text), value.number, {}};
    } else if (value.kind == Kind::kSize && field.sizes.size() < kMaxStoredRank) {
      field.sizes.push_back(value.number);
    } else {
      field.kind = Kind::kOther;
    }
  }

  bool Has(std::string_view key) const { return fields_.contains(key); }
  std::string Text(std::string_view key) const { return Get(key, Kind::kString, "a string").text; }
  int64_t Size(std::string_view key) const { return Get(key, Kind::kSize, "an integer").number; }
  bool Flag(std::string_view key) const {
    return Get(key, Kind::kBoolean, "true or false").number != 0;
  }
  Dims Sizes(std::string_view key) const { return Get(key, Kind::kArray, "a list of sizes").sizes; }

 private:
  const Field& Get(std::string_view key, Kind kind, std::string_view expected) const {
    const auto found = fields_.find(key);
    if (found == fields_.end()) throw Failure("`{}` is missing", key);
    if (found->second.kind != kind) throw Failure("`{}` is not {}", key, expected);
    return found->second;
  }

  std::map<std::string_view, Field> fields_;
};

StoredArray WholeFrom(const Fields& fields) {
  const std::optional<StoredType> stored = StoredType::Parse(fields.Text("descr"));
  if (!stored) throw Failure("`descr` is no known type");
  StoredArray whole{*stored, stored->element_type(), fields.Sizes("shape"),
                    fields.Flag("fortran_order")};
  if (fields.Has("dtype")) {
    whole.type = FindElementType(fields.Text("dtype"));
    if (!whole.type || !stored->CanHold(*whole.type)) throw Failure("`dtype` does not fit `descr`");
  }
  if (!whole.HasValidSize()) throw Failure("`shape` is past 2^63 bytes");
  return whole;
}

Manifest ManifestFrom(const Fields& fields) {
  if (!fields.Has("format") || fields.Text("format") != kFormat) {
    throw Failure("`hlotool split` did not write it");
  }
  if (fields.Size("version") != kVersion) {
    throw Failure("it has version {}, and this hlotool reads version {}", fields.Size("version"),
                  kVersion);
  }
  const StoredArray whole = WholeFrom(fields);
  const SplitPlan plan =
      SplitPlan::FromWhole(whole.dims, fields.Sizes("num_splits"), {fields.Sizes("paddings")});
  if (fields.Sizes("shard_shape") != plan.shard_dims()) {
    throw Failure("`shard_shape` should be [{}]", Join(plan.shard_dims()));
  }
  return {{fields.Has("tensor") ? fields.Text("tensor") : "", whole}, plan};
}

}  // namespace

void WriteManifest(const Manifest& manifest, const Sharding* sharding, Output& output) {
  const StoredArray& whole = manifest.whole.array;
  const SplitPlan& plan = manifest.plan;
  JsonWriter json(output);
  json.BeginObject().Field("format", kFormat).Field("version", kVersion);
  if (!manifest.whole.name.empty()) json.Field("tensor", manifest.whole.name);
  if (whole.type) json.Field("dtype", ToString(*whole.type));
  json.Field("descr", whole.stored.Descr()).Field("fortran_order", whole.fortran_order);
  json.Key("shape").Array(whole.dims);
  json.Key("num_splits").Array(plan.counts());
  json.Key("paddings").Array(plan.paddings());
  json.Key("shard_shape").Array(plan.shard_dims());
  if (sharding != nullptr) WriteDevices(*sharding, plan.shard_count(), json);
  json.End();
}

Manifest ParseManifest(std::string_view text, std::string_view name) {
  try {
    Fields fields;
    const std::string problem =
        VisitJson(text, [&](const JsonValue& value) { fields.Take(value); });
    if (!problem.empty()) throw Failure("{}", problem);
    return ManifestFrom(fields);
  } catch (const Failure& failure) {
    throw Failure("{} is not a usable manifest: {}", name, failure.what());
  }
}

Manifest ReadManifest(const std::string& path) {
  InputFile file(path);
  if (file.size() > static_cast<int64_t>(kMaxJsonBytes)) {
    throw Failure("{} is larger than the limit of {} bytes", path, kMaxJsonBytes);
  }
  return ParseManifest(file.ReadUpTo(0, kMaxJsonBytes), path);
}

}  // namespace hlotool
