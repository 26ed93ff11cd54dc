#include "sharding/checkpoint/rank_folder.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/failure.h"
#include "sharding/checkpoint/folder.h"
#include "sharding/data/shard_folder.h"
#include "tensor/array_file.h"

namespace hlotool {
namespace {

constexpr std::string_view kKeptPrefix = "original.";

void WriteCut(const TensorCut& cut, JsonWriter& json) {
  WriteSections(cut.sections, json);
  if (cut.pads) json.Field("pad", true);
  if (cut.counts.empty()) return;
  json.Key("num_splits").Array(cut.counts).Key("shard_of_rank").Array(cut.shard_of_rank);
}

TensorCut ReadCut(const JsonFields& fields) {
  if (!fields.Has("num_splits")) {
    fields.Size("dimension");
    return {.sections = ReadSections(fields), .pads = fields.Has("pad") && fields.Flag("pad")};
  }
  return {.counts = fields.Sizes("num_splits"), .shard_of_rank = fields.Sizes("shard_of_rank")};
}

void ExpectEveryShardHeld(const TensorCut& cut, const SafetensorsEntry& tensor, int64_t ranks) {
  if (cut.counts.empty()) return;
  const std::set<int64_t> held(cut.shard_of_rank.begin(), cut.shard_of_rank.end());
  const int64_t shards = cut.PlanFor(tensor, ranks).shard_count();
  if (std::ssize(cut.shard_of_rank) != ranks || std::ssize(held) != shards ||
      *held.rbegin() >= shards)
    throw Failure("`shard_of_rank` of `{}` does not fit its shards", tensor.name);
}

class RankManifestReader {
 public:
  explicit RankManifestReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // The result is not yet stored anywhere.
  Checkpoint Read(std::string_view text) && {
    const std::string problem = VisitJson(text, [this](const JsonValue& value) { Take(value); });
    if (!problem.empty()) throw Failure("{}", problem);
    FinishItem();
    ExpectManifest(top_);
    RankSpread& spread = checkpoint_.spread;
    spread.ranks = top_.Size("ranks");
    if (spread.ranks < 1 || spread.ranks > kMaxShards)
      throw Failure("`ranks` is not from 1 to {}", kMaxShards);
    for (const SafetensorsEntry* tensor : checkpoint_.Tensors()) {
      auto found = cuts_.extract(tensor->name);
      ExpectEveryShardHeld(
          spread.cuts.emplace_back(found ? std::move(found.mapped()) : TensorCut()), *tensor,
          spread.ranks);
    }
    if (!cuts_.empty()) throw Failure("no file has the tensor `{}`", cuts_.begin()->first);
    return std::move(checkpoint_);
  }

 private:
  void Take(const JsonValue& value) {
    if (value.path.size() <= 2) FinishItem();
    if (value.path.size() <= 1) return top_.Take(value, 0);
    if (value.path.size() == 2) list_ = value.path[0];
    item_.Take(value, 2);
  }

  void FinishItem() {
    if (list_ == "tensors") cuts_[item_.Text("name")] = ReadCut(item_);
    if (list_ == "files") AddFile(item_.Text("name"));
    list_.clear();
    item_ = {};
  }

  void AddFile(const std::string& name) {
    ExpectNameInside(name, "it");
    if (!item_.Has("header"))
      return checkpoint_.other_files.push_back({name, folder_ / KeptName(name)});
    checkpoint_.weight_files.push_back(
        {name, ParseSafetensorsContents(item_.Text("header"), name)});
    ExpectTensorsFill(checkpoint_.weight_files.back().contents, std::nullopt, name);
  }

  std::filesystem::path folder_;
  JsonFields top_;
  std::string list_;  // The one that `item_` is in.
  JsonFields item_;
  std::map<std::string, TensorCut> cuts_;
  Checkpoint checkpoint_;
};

Checkpoint ReadRankManifest(const std::string& folder) {
  const std::string text = ReadJsonFile(ManifestPath(folder));
  try {
    return RankManifestReader(folder).Read(text);
  } catch (const Failure& failure) {
    throw Failure("{} is not a usable manifest: {}", ManifestPath(folder), failure.what());
  }
}

}  // namespace

std::string RankFileName(int64_t rank) {
  const std::string digits = std::to_string(rank);
  return Format("rank-{}{}.safetensors", std::string(5 - std::min<size_t>(digits.size(), 5), '0'),
                digits);
}

std::string KeptName(const std::string& name) {
  const bool misleads = name == kManifestName || IsIndexName(name) || HasSafetensorsName(name) ||
                        name.starts_with(kKeptPrefix);
  return misleads && name.find('/') == std::string::npos ? std::string(kKeptPrefix) + name : name;
}

std::string FormatRankManifest(const Checkpoint& checkpoint, const RankSpread& spread) {
  StringOutput output;
  JsonWriter json(output);
  BeginManifest(json, 2);
  json.Field("ranks", spread.ranks).Key("tensors").BeginArray();
  const std::vector<const SafetensorsEntry*> tensors = checkpoint.Tensors();
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (spread.cuts[i].is_copy()) continue;
    json.BeginObject(JsonWriter::kInline)
        .Field("name", tensors[i]->name)
        .Key("shape")
        .Array(tensors[i]->shape);
    WriteCut(spread.cuts[i], json);
    json.End();
  }
  json.End().Key("files").BeginArray();
  for (const OtherFile& file : checkpoint.other_files)
    json.BeginObject(JsonWriter::kInline).Field("name", file.name).End();
  for (const WeightFile& file : checkpoint.weight_files)
    json.BeginObject(JsonWriter::kInline)
        .Field("name", file.name)
        .Field("header", file.contents.json)
        .End();
  json.End().End();
  if (output.text().size() > kMaxJsonBytes)
    throw Failure("the manifest would be larger than the limit of {} bytes", kMaxJsonBytes);
  return output.text();
}

bool IsRankFolder(const std::string& folder) {
  if (std::error_code missing; !std::filesystem::is_regular_file(ManifestPath(folder), missing))
    return false;
  JsonFields fields;
  VisitJson(InputFile(ManifestPath(folder)).ReadUpTo(0, kMaxJsonBytes),
            [&](const JsonValue& value) {
              if (value.path.size() == 1) fields.Take(value, 0);
            });
  return fields.Has("format") && fields.Has("ranks");
}

Checkpoint ReadRankFolder(const std::string& folder) {
  const std::string manifest = ManifestPath(folder);
  const FileVersion version = VersionOf(manifest);
  Checkpoint checkpoint = ReadRankManifest(folder);
  for (int64_t rank = 0; rank < checkpoint.spread.ranks; ++rank)
    checkpoint.AddRankFile(std::filesystem::path(folder) / RankFileName(rank), manifest);
  // A split replaces the manifest before any rank, so an unchanged one belongs to these.
  ExpectSameVersion(version, VersionOf(manifest), manifest);
  return checkpoint;
}

std::vector<std::string> NamesInRankFolder(const std::string& folder) {
  const Checkpoint checkpoint = ReadRankManifest(folder);
  std::vector<std::string> names = {kManifestName};
  for (int64_t rank = 0; rank < checkpoint.spread.ranks; ++rank)
    names.push_back(RankFileName(rank));
  for (const OtherFile& file : checkpoint.other_files) names.push_back(KeptName(file.name));
  return names;
}

}  // namespace hlotool
