#include "sharding/checkpoint/writing.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/failure.h"
#include "base/folder_output.h"
#include "base/utf8.h"
#include "sharding/checkpoint/folder.h"
#include "sharding/checkpoint/rank_folder.h"
#include "sharding/checkpoint/stored_tensors.h"
#include "sharding/data/manifest.h"
#include "tensor/array_file.h"

namespace hlotool {
namespace {

// What a file of the output starts with, or else is a copy of.
struct Filling {
  std::string_view start;
  std::string copy_of;
};

struct FolderPlan {
  std::vector<FolderOutput::File> files;
  std::vector<Filling> fillings;
  int64_t copied_bytes = 0;

  void Add(std::string name, int64_t size, std::string_view start) {
    files.push_back({std::move(name), size});
    fillings.push_back({start});
  }

  void AddCopy(std::string name, const std::string& path) {
    files.push_back({std::move(name), InputFile(path).size().value_or(0)});
    fillings.push_back({.copy_of = path});
    copied_bytes += files.back().size;
  }
};

void FillFile(FolderOutput& output, const FolderPlan& plan, size_t number, ProgressBar& progress) {
  const Filling& filling = plan.fillings[number];
  if (filling.copy_of.empty()) return output.Write(number, 0, filling.start);
  InputFile input(filling.copy_of);
  const int64_t size = plan.files[number].size;
  std::vector<std::byte> buffer(std::min(size, BlockLimits().run_bytes));
  for (int64_t done = 0; done < size; done += std::ssize(buffer)) {
    buffer.resize(std::min(size - done, std::ssize(buffer)));
    input.Read(done, buffer);
    output.Write(number, done, AsText(buffer));
    progress.Advance(std::ssize(buffer));
  }
}

// A plan that copies sees only a row of elements, which must be the other side's array again.
SplitPlan PlanOver(const TensorCut& cut, const SafetensorsEntry& tensor, int64_t ranks,
                   const TensorCut& other) {
  if (cut.is_copy() && !other.is_copy())
    return SplitPlan::FromWhole(tensor.shape, Dims(tensor.shape.size(), 1), {});
  return cut.PlanFor(tensor, ranks);
}

void FillFolder(FolderOutput& output, const FolderPlan& plan, const Checkpoint& checkpoint,
                const RankSpread& to, Output& status) {
  const std::vector<const SafetensorsEntry*> tensors = checkpoint.Tensors();
  int64_t total = plan.copied_bytes;
  for (const SafetensorsEntry* tensor : tensors) total += tensor->bytes();
  ProgressBar progress(status, "writing", total);
  for (size_t number = 0; number < plan.files.size(); ++number)
    FillFile(output, plan, number, progress);
  const auto write = [&](std::span<const FilePlace> holders, int64_t offset,
                         std::span<std::byte> run) {
    for (const FilePlace& place : holders)
      output.Write(place.file, place.offset + offset, AsText(run));
  };
  StoredTensors stored(checkpoint);
  const RankSpread& from = checkpoint.spread;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const SafetensorsEntry& tensor = *tensors[i];
    const SplitPlan before = PlanOver(from.cuts[i], tensor, from.ranks, to.cuts[i]);
    const SplitPlan after = PlanOver(to.cuts[i], tensor, to.ranks, from.cuts[i]);
    try {
      CopyBetweenShards(stored.Reading(i, before, tensor.element_bytes()),
                        TransferOf(to, i, after, tensor.element_bytes(), write), progress);
    } catch (const Failure& failure) {
      throw Failure("`{}`: {}", tensor.name, failure.what());
    }
  }
  stored.ExpectUnchanged();
  output.Commit();
}

// The manifest is JSON, which can hold only text.
void ExpectText(std::string_view text, std::string_view what) {
  for (size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    size = DecodeUtf8(text).size;
    if (size == 0) throw Failure("{} is not UTF-8, so it could not be restored", what);
  }
}

void ExpectNothingLost(const FolderPlan& plan, const std::vector<std::string>& earlier,
                       const std::string& folder) {
  const std::set<std::string_view> ours(earlier.begin(), earlier.end());
  std::vector<std::string> names = WeightFileNames(folder);
  std::erase_if(names, [](const std::string& name) { return !name.starts_with("rank-"); });
  for (const FolderOutput::File& file : plan.files) names.push_back(file.name);
  for (const std::string& name : names) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    if (std::error_code missing; !ours.contains(name) && exists(symlink_status(path, missing)))
      throw Failure(
          "{} is in the way, and no manifest says that a split of a checkpoint wrote it\nremove "
          "it, or choose another folder",
          path.native());
  }
}

}  // namespace

std::vector<SafetensorsEntry> ShardsOfRank(const Checkpoint& checkpoint, const RankSpread& spread) {
  std::vector<SafetensorsEntry> shards;
  for (const SafetensorsEntry* tensor : checkpoint.Tensors())
    shards.push_back(spread.cuts[shards.size()].Shard(*tensor, spread.ranks));
  return shards;
}

void WriteRanks(const Checkpoint& checkpoint, RankSpread spread, const std::string& folder,
                Output& status) {
  SafetensorsContents rank_file = {.entries = ShardsOfRank(checkpoint, spread)};
  if (!checkpoint.weight_files.empty())
    rank_file.metadata = checkpoint.weight_files[0].contents.metadata;
  PackSafetensors(rank_file);
  for (const WeightFile& file : checkpoint.weight_files)
    ExpectText(file.name + file.contents.json, Format("the name or header of {}", file.name));
  for (const OtherFile& file : checkpoint.other_files)
    ExpectText(file.name, Format("the name of {}", file.path));

  const std::string manifest = FormatRankManifest(checkpoint, spread);
  const std::string header = rank_file.Header();
  FolderPlan plan;
  plan.Add(kManifestName, std::ssize(manifest), manifest);
  for (int64_t rank = 0; rank < spread.ranks; ++rank)
    plan.Add(RankFileName(rank), rank_file.file_size(), header);
  for (const OtherFile& file : checkpoint.other_files) plan.AddCopy(KeptName(file.name), file.path);

  std::map<std::string_view, int64_t> offsets;
  for (const SafetensorsEntry& entry : rank_file.entries)
    offsets[entry.name] = rank_file.data_start() + entry.begin;
  spread.places.clear();
  for (const SafetensorsEntry* tensor : checkpoint.Tensors()) {
    const int64_t offset = offsets[tensor->name];
    for (size_t rank = 0; std::cmp_less(rank, spread.ranks); ++rank)
      spread.places.push_back({1 + rank, offset});
  }

  FolderOutput output(folder);
  const std::vector<std::string> earlier =
      IsRankFolder(folder) ? NamesInRankFolder(folder) : std::vector<std::string>();
  ExpectNothingLost(plan, earlier, folder);
  output.Start(plan.files, earlier, kManifestName);
  FillFolder(output, plan, checkpoint, spread, status);
}

void WriteWhole(Checkpoint checkpoint, const std::string& path, Output& status) {
  std::filesystem::path folder = path;
  if (HasSafetensorsName(path)) {
    if (checkpoint.weight_files.size() != 1)
      throw Failure("the checkpoint had {}, so -o must be a folder",
                    Counted(checkpoint.weight_files.size(), "file"));
    checkpoint.weight_files[0].name = folder.filename();
    checkpoint.other_files.clear();
    folder = folder.has_parent_path() ? folder.parent_path() : ".";
  }
  std::vector<std::string> headers;
  headers.reserve(checkpoint.weight_files.size());
  FolderPlan plan;
  for (const WeightFile& file : checkpoint.weight_files)
    plan.Add(file.name, file.contents.file_size(), headers.emplace_back(file.contents.Header()));
  for (const OtherFile& file : checkpoint.other_files) plan.AddCopy(file.name, file.path);
  // Runs that each write a lone file may well share a folder.
  FolderOutput output(folder, /*waits=*/HasSafetensorsName(path));
  output.Start(plan.files);
  FillFolder(output, plan, checkpoint, WholeSpread(checkpoint.weight_files), status);
}

}  // namespace hlotool
