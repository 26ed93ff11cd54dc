#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/open_files.h"
#include "base/output.h"
#include "sharding/data/manifest.h"
#include "sharding/data/transfer.h"
#include "tensor/array_file.h"

namespace hlotool {

// A shard is read more than once, so it cannot be a pipe.
InputFile OpenShard(std::string path);

// The files of all shards of one array.
class ShardFiles {
 public:
  using PathOf = std::function<std::string(int64_t shard)>;

  // Reads every header. Throws a Failure that names the first file that is missing, truncated,
  // replaced meanwhile, or unlike `expected`; `authority` is the file that says what to expect.
  ShardFiles(int64_t count, PathOf path_of, const ArrayChoice& choice, const StoredArray& expected,
             std::string_view authority, Output& status);

  // Writes the joined array, stored as `whole` says, to a file; "-" is `out`. A file named
  // *.safetensors gets that format, and keeps the other tensors that it holds.
  void Concat(const SplitPlan& plan, NamedArray whole, const std::string& path, Output& out);

  // For a plan that was made without the whole's size; see PlanWithCopies.
  SplitPlan WithCopies(const SplitPlan& plan, StoredArray shard);

 private:
  Transfer Reading(const SplitPlan& plan, const StoredArray& whole);
  InputFile& Open(int64_t shard);
  // To `file`, or if that is null to `out`.
  void CopyData(const SplitPlan& plan, const StoredArray& whole, FileOutput* file, Output& out);

  PathOf path_of_;
  Output& status_;
  std::vector<ShardStorage> storage_;
  std::vector<FileVersion> versions_;
  OpenFiles<InputFile> files_;
};

}  // namespace hlotool
