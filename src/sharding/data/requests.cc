#include "sharding/data/requests.h"

#include <filesystem>

#include "base/failure.h"
#include "sharding/checkpoint/folder.h"
#include "sharding/checkpoint/rank_folder.h"
#include "sharding/data/concat_files.h"
#include "sharding/data/shard_folder.h"
#include "sharding/data/split_file.h"

namespace hlotool {
namespace {

bool IsFolder(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_directory(path, missing);
}

bool IsStream(const std::string& path) {
  std::error_code missing;
  return path == "-" || std::filesystem::is_fifo(path, missing);
}

bool IsManifest(const std::filesystem::path& path) { return path.filename() == kManifestName; }

// `is_guess` says that the input was taken for an array only because it is a pipe.
NamedArray ReadWholeHeader(InputFile& input, bool is_guess, const ArrayChoice& choice) {
  try {
    return ReadArrayHeader(input, choice);
  } catch (const Failure& failure) {
    if (!is_guess) throw;
    throw Failure("{}\nfor a module, give --output or --from-sharding", failure.what());
  }
}

void CheckAgainstManifest(const ConcatDataRequest& request, const SplitPlan& plan,
                          const std::string& path) {
  request.check_manifest(plan);
  if (!request.plan_from_shard) return;
  const SplitPlan asked = request.plan_from_shard(plan.shard_dims());
  if (asked.counts() == plan.counts() && asked.paddings() == plan.paddings()) return;
  throw Failure("{} has the counts {} and the paddings {}; with it, neither need be given", path,
                Join(plan.counts()), Join(plan.paddings()));
}

void ConcatByManifest(const ConcatDataRequest& request, const ArrayChoice& choice, Output& out,
                      Output& status) {
  const std::string& folder = request.inputs.front();
  const std::string path = ManifestPath(folder);
  const FileVersion version = VersionOf(path);
  auto [whole, plan] = ReadManifest(path);
  CheckAgainstManifest(request, plan, path);
  if (choice.type) SettleType(whole.array, *choice.type, folder);
  if (choice.tensor) whole.name = *choice.tensor;
  const StoredArray shard{whole.array.stored, whole.array.type, plan.shard_dims()};
  ShardFiles files(
      plan.shard_count(), [&](int64_t i) { return ShardPath(folder, i); }, {}, shard, path, status);
  // A split that runs meanwhile replaces the manifest before it writes any shard. So if the
  // manifest is unchanged, the shards just opened belong to it.
  ExpectSameVersion(version, VersionOf(path), path);
  files.Concat(plan, whole, request.output, out);
}

// Without a manifest, every shard must have the type and sizes of the first. `listed` is how many
// files the user named, and is absent for a folder.
void ConcatByCounts(const ShardFiles::PathOf& path_of, std::optional<int64_t> listed,
                    const ConcatDataRequest& request, const ArrayChoice& choice, Output& out,
                    Output& status) {
  InputFile first = OpenShard(path_of(0));
  const NamedArray shard = ReadArrayHeader(first, choice);
  SplitPlan plan = request.plan_from_shard(shard.array.dims);
  if (listed) {
    plan.ExpectShardCount(
        *listed, *listed == 1 ? "1 file was given" : Format("{} files were given", *listed));
  } else if (std::error_code missing;
             std::filesystem::exists(path_of(plan.shard_count()), missing)) {
    throw Failure("the counts make {}, but there is also {}", Counted(plan.shard_count(), "shard"),
                  path_of(plan.shard_count()));
  }
  ShardFiles files(plan.shard_count(), path_of, choice, shard.array, first.path(), status);
  if (!request.has_section_sizes) plan = files.WithCopies(plan, shard.array);
  NamedArray whole{choice.tensor.value_or(shard.name),
                   {shard.array.stored, shard.array.type, plan.whole_dims()}};
  whole.array.stored.big_endian = false;
  files.Concat(plan, whole, request.output, out);
}

void ConcatFolder(const ConcatDataRequest& request, const ArrayChoice& choice, Output& out,
                  Output& status) {
  const std::string& folder = request.inputs.front();
  if (HasManifest(folder)) return ConcatByManifest(request, choice, out, status);
  if (!request.plan_from_shard) {
    throw Failure("{} has no {}; without one, give --num-concats", folder, kManifestName);
  }
  ConcatByCounts([&](int64_t i) { return ShardPath(folder, i); }, std::nullopt, request, choice,
                 out, status);
}

}  // namespace

bool HasManifest(const std::string& folder) {
  std::error_code missing;
  return std::filesystem::exists(ManifestPath(folder), missing);
}

std::string FileOfArray(const std::string& path, const ArrayChoice& choice) {
  if (IsRankFolder(path))
    throw Failure("{} is split already; give --ranks to split it anew, or `concat` it first", path);
  return IsCheckpointFolder(path) ? FileOfTensor(path, choice.tensor) : path;
}

bool IsSplitData(const std::string& path, bool asks_for_module) {
  return IsArrayFile(path) || (!asks_for_module && (IsStream(path) || IsCheckpointFolder(path)));
}

bool IsConcatData(const std::string& path, bool asks_for_module) {
  return IsArrayFile(path) || HasManifest(path) ||
         (!asks_for_module && (IsFolder(path) || IsManifest(path)));
}

void SplitData(const SplitDataRequest& request, const ArrayChoice& choice, Output& status) {
  InputFile input(request.input == "-" ? "/dev/stdin" : request.input);
  const NamedArray whole = ReadWholeHeader(input, !IsArrayFile(request.input), choice);
  if (choice.tensor && whole.name != *choice.tensor) {
    throw Failure("--tensor is for .safetensors files, and {} is an .npy file", input.path());
  }
  if (request.folder == "-") throw Failure("the shards need a folder: give -o DIR");
  const Manifest manifest{whole, request.plan_from_whole(whole.array.dims)};
  SplitFile(input, manifest, request.sharding, request.folder, status);
}

void ConcatData(const ConcatDataRequest& request, const ArrayChoice& choice, Output& out,
                Output& status) {
  const std::vector<std::string>& inputs = request.inputs;
  if (inputs.empty()) throw Failure("give a folder of shards, or the shards in order");
  if (request.output == "-" && out.is_terminal()) {
    throw Failure("the array is binary: give -o FILE.npy, or redirect the output");
  }
  if (IsManifest(inputs.front())) throw Failure("give the folder that holds {}", inputs.front());
  if (inputs.size() == 1 && IsFolder(inputs.front()))
    return ConcatFolder(request, choice, out, status);
  if (!request.plan_from_shard) {
    OpenShard(inputs.front());  // A mistyped folder is the likelier mistake.
    throw Failure("shards that are listed need --num-concats; a folder with a manifest does not");
  }
  std::vector<std::string> files = inputs;
  for (std::string& file : files) file = FileOfArray(file, choice);
  ConcatByCounts([&](int64_t i) { return files[i]; }, std::ssize(inputs), request, choice, out,
                 status);
}

}  // namespace hlotool
