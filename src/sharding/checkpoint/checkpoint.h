// A model's weights in .safetensors files, whole or cut over ranks. Every refusal throws Failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tensor/safetensors.h"
#include "tensor/split_plan.h"

namespace hlotool {

// How one tensor is spread over the ranks. By default each has all of it.
struct TensorCut {
  // By a rule, which holds for any number of ranks: one shard for each, along the sections'
  // dimension.
  Sections sections;
  bool pads = false;
  // Of another program's files. Otherwise it is the least that works.
  std::optional<int64_t> padding;
  // Or by a module's sharding.
  Dims counts;
  Dims shard_of_rank;

  bool is_copy() const { return !sections.dimension && counts.empty(); }
  int64_t ShardOf(int64_t rank) const;
  // A tensor of a packed type counts as its bytes, and can only be copied.
  SplitPlan PlanFor(const SafetensorsEntry& tensor, int64_t ranks) const;
  // The tensor as a rank has it, from byte 0.
  SafetensorsEntry Shard(const SafetensorsEntry& tensor, int64_t ranks) const;
};

struct FilePlace {
  size_t file = 0;
  int64_t offset = 0;
};

// Where the tensors' bytes are. Whole tensors count as one rank, which may span files.
struct RankSpread {
  int64_t ranks = 1;
  std::vector<TensorCut> cuts;    // By tensor.
  std::vector<FilePlace> places;  // By tensor, and then by rank.
};

struct WeightFile {
  std::string name;
  SafetensorsContents contents;
};

struct OtherFile {
  std::string name;
  std::string path;  // Where it is now.
};

struct Checkpoint {
  // What it is when whole. The names are from its folder.
  std::vector<WeightFile> weight_files;
  std::vector<OtherFile> other_files;
  // How it is stored now.
  std::vector<std::string> paths;
  std::vector<FileVersion> versions;
  RankSpread spread;

  // In the order in which they are numbered.
  std::vector<const SafetensorsEntry*> Tensors() const;
  // Reads the header of a file, and adds it to `paths`.
  SafetensorsContents AddStoredFile(const std::string& path);
  // The same for the file of the next rank, which must hold exactly its shards.
  void AddRankFile(const std::string& path, std::string_view authority);
};

// The tensors as they lie in their own files.
RankSpread WholeSpread(const std::vector<WeightFile>& files);

// "BF16[4,8]".
std::string TypeAndShape(const SafetensorsEntry& tensor);

// Throws Failure unless `name` stays inside the folder that it is from. `source` is what holds it.
void ExpectNameInside(const std::string& name, std::string_view source);

}  // namespace hlotool
