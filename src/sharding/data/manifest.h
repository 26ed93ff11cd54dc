// The manifest.json beside the shards. docs/shards.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "base/json_writer.h"
#include "tensor/json_fields.h"
#include "tensor/safetensors.h"
#include "tensor/split_plan.h"

namespace hlotool {

inline constexpr char kManifestName[] = "manifest.json";

struct Manifest {
  NamedArray whole;  // As it was stored before the split.
  SplitPlan plan;
};

// `sharding` may be null.
void WriteManifest(const Manifest& manifest, const Sharding* sharding, Output& output);

// Both throw a Failure that names the file.
Manifest ParseManifest(std::string_view text, std::string_view name);
Manifest ReadManifest(const std::string& path);

// What the manifests of an array and of a checkpoint have in common.
void BeginManifest(JsonWriter& json, int64_t version);
void ExpectManifest(const JsonFields& fields);
void WriteSections(const Sections& sections, JsonWriter& json);
Sections ReadSections(const JsonFields& fields);

}  // namespace hlotool
