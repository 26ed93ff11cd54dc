#include "sharding/checkpoint/checkpoint.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/checked.h"
#include "base/failure.h"

namespace hlotool {

int64_t TensorCut::ShardOf(int64_t rank) const {
  if (is_copy()) return 0;
  return sections.dimension ? rank : shard_of_rank[rank];
}

SplitPlan TensorCut::PlanFor(const SafetensorsEntry& tensor, int64_t ranks) const {
  if (is_copy())
    return SplitPlan::FromWhole(Dims{tensor.bytes() / tensor.element_bytes()}, Dims{1}, {});
  try {
    if (!tensor.type()) throw Failure("its type is packed or unknown, so it cannot be cut");
    if (!sections.dimension) return SplitPlan::FromWhole(tensor.shape, counts, {.least = true});
    const size_t d = *sections.dimension;
    if (d >= tensor.shape.size()) throw Failure("it has no dimension {}", d);
    if (!pads && sections.empty() && tensor.shape[d] % ranks != 0)
      throw Failure("dimension {} does not divide into {} shards; with `pad = true` it would", d,
                    ranks);
    Dims grid(tensor.shape.size(), 1);
    grid[d] = ranks;
    Paddings paddings = {Dims(grid.size(), 0), pads && !padding};
    paddings.given[d] = padding.value_or(0);
    return SplitPlan::FromWhole(tensor.shape, grid, paddings, sections);
  } catch (const Failure& failure) {
    throw Failure("`{}` is {}: {}", tensor.name, TypeAndShape(tensor), failure.what());
  }
}

SafetensorsEntry TensorCut::Shard(const SafetensorsEntry& tensor, int64_t ranks) const {
  if (is_copy()) return {tensor.name, tensor.dtype, tensor.shape, 0, tensor.bytes()};
  const Dims shape = PlanFor(tensor, ranks).shard_dims();
  return {tensor.name, tensor.dtype, shape, 0,
          CheckedMultiply(CheckedProduct(shape).value_or(INT64_MAX), tensor.element_bytes())
              .value_or(INT64_MAX)};
}

std::vector<const SafetensorsEntry*> Checkpoint::Tensors() const {
  std::vector<const SafetensorsEntry*> tensors;
  for (const WeightFile& file : weight_files) {
    for (const SafetensorsEntry& entry : file.contents.entries) tensors.push_back(&entry);
  }
  return tensors;
}

SafetensorsContents Checkpoint::AddStoredFile(const std::string& path) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing))
    throw Failure("{} is missing, or is not a file", path);
  InputFile file(path);
  SafetensorsContents contents = ReadSafetensorsContents(file);
  ExpectTensorsFill(contents, file.size(), path);
  paths.push_back(path);
  versions.push_back(file.version());
  return contents;
}

void Checkpoint::AddRankFile(const std::string& path, std::string_view authority) {
  const size_t rank = paths.size();
  const SafetensorsContents contents = AddStoredFile(path);
  std::map<std::string_view, const SafetensorsEntry*> held;
  for (const SafetensorsEntry& entry : contents.entries) held[entry.name] = &entry;
  const std::vector<const SafetensorsEntry*> tensors = Tensors();
  spread.places.resize(tensors.size() * spread.ranks);
  for (size_t i = 0; i < tensors.size(); ++i) {
    const SafetensorsEntry expected = spread.cuts[i].Shard(*tensors[i], spread.ranks);
    const auto found = held.extract(expected.name);
    if (!found) throw Failure("{} lacks `{}`, which {} has", path, expected.name, authority);
    const SafetensorsEntry& shard = *found.mapped();
    if (shard.dtype != expected.dtype || shard.shape != expected.shape ||
        shard.bytes() != expected.bytes())
      throw Failure("`{}` of {} is {}, but by {} it is {}", shard.name, path, TypeAndShape(shard),
                    authority, TypeAndShape(expected));
    spread.places[i * spread.ranks + rank] = {rank, contents.data_start() + shard.begin};
  }
  if (!held.empty())
    throw Failure("{} has `{}`, which {} lacks, so it would be lost", path, held.begin()->first,
                  authority);
}

RankSpread WholeSpread(const std::vector<WeightFile>& files) {
  RankSpread spread;
  for (size_t i = 0; i < files.size(); ++i) {
    for (const SafetensorsEntry& entry : files[i].contents.entries)
      spread.places.push_back({i, files[i].contents.data_start() + entry.begin});
  }
  spread.cuts.resize(spread.places.size());
  return spread;
}

std::string TypeAndShape(const SafetensorsEntry& tensor) {
  return Format("{}[{}]", tensor.dtype, Join(tensor.shape));
}

void ExpectNameInside(const std::string& name, std::string_view source) {
  const std::filesystem::path path = name;
  if (!path.has_filename() || path.is_absolute() || name.find('\0') != std::string::npos ||
      std::find(path.begin(), path.end(), "..") != path.end())
    throw Failure("{} names the file `{}`, which is not inside its folder", source, name);
}

}  // namespace hlotool
