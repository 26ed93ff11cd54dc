#include "sharding/data/concat_files.h"

#include <filesystem>

#include "base/failure.h"
#include "sharding/data/checkpoint_update.h"
#include "tensor/npy.h"

namespace hlotool {
namespace {

// Byte order and dimension order may differ.
bool AreAlike(const StoredArray& a, const StoredArray& b) {
  if (a.dims != b.dims) return false;
  if (a.type && b.type) return a.type == b.type;
  return a.stored.Loadable().kind == b.stored.Loadable().kind && a.stored.bytes == b.stored.bytes;
}

void FitToSafetensors(NamedArray& whole, const std::string& path) {
  StoredArray& array = whole.array;
  if (whole.name.empty()) throw Failure("{} needs a name for its tensor: give --tensor", path);
  if (!array.type) throw Failure("{} needs to know what {} holds: give --dtype", path, array);
  array.fortran_order = false;
  array.stored.big_endian = false;
}

}  // namespace

ShardFiles::ShardFiles(int64_t count, PathOf path_of, const ArrayChoice& choice,
                       const StoredArray& expected, std::string_view authority, Output& status)
    : path_of_(std::move(path_of)), status_(status) {
  ProgressBar progress(status_, "checking shards", count);
  storage_.reserve(count);
  versions_.reserve(count);
  for (int64_t shard = 0; shard < count; ++shard) {
    InputFile& file = Open(shard);
    const StoredArray array = ReadArrayHeader(file, choice).array;
    if (!AreAlike(array, expected)) {
      throw Failure("{} holds {}, but by {} each shard is {}", file.path(), array, authority,
                    expected);
    }
    storage_.push_back({array.data_offset, array.fortran_order, array.stored.big_endian});
    versions_.push_back(file.version());
    progress.Advance(1);
  }
  // A split removes all old shards before it adds any, so those that stand together belong
  // together.
  for (int64_t shard = 0; shard < count; ++shard) {
    const std::string path = path_of_(shard);
    ExpectSameVersion(versions_[shard], VersionOf(path), path);
  }
}

InputFile& ShardFiles::Open(int64_t shard) {
  auto& slot = files_.SlotOf(shard);
  if (slot.number != shard) {
    slot.file.emplace(OpenShard(path_of_(shard)));
    slot.number = shard;
    if (shard < std::ssize(versions_))
      ExpectSameVersion(versions_[shard], slot.file->version(), slot.file->path());
  }
  return *slot.file;
}

void ShardFiles::Concat(const SplitPlan& plan, NamedArray whole, const std::string& path,
                        Output& out) {
  StoredArray& array = whole.array;
  if (!array.HasValidSize()) throw Failure("the result, {}, is past 2^63 bytes", array);
  if (HasSafetensorsName(path)) {
    FitToSafetensors(whole, path);
    CheckpointUpdate checkpoint(path, whole);
    array.data_offset = checkpoint.WriteTheRest();
    CopyData(plan, array, &checkpoint.output(), out);
    return checkpoint.Commit();
  }
  const std::string header = FormatNpyHeader(array);
  array.data_offset = std::ssize(header);
  std::optional<FileOutput> file;
  if (path != "-") file.emplace(path);
  if (file && file->can_seek()) file->Reserve(array.data_offset + array.data_bytes());
  (file ? *file : out).Write(header);
  CopyData(plan, array, file ? &*file : nullptr, out);
  if (file) file->Commit();
}

Transfer ShardFiles::Reading(const SplitPlan& plan, const StoredArray& whole) {
  return {.plan = plan,
          .whole = whole,
          .storage = [this](int64_t shard) { return storage_[shard]; },
          .access_shard = [this](int64_t shard, int64_t offset,
                                 std::span<std::byte> run) { Open(shard).Read(offset, run); }};
}

SplitPlan ShardFiles::WithCopies(const SplitPlan& plan, StoredArray shard) {
  shard.dims = plan.whole_dims();
  SplitPlan found = PlanWithCopies(Reading(plan, shard));
  if (found.whole_dims() != plan.whole_dims())
    status_.Write(Format("note: neighbouring shards are copies, so the whole is [{}]\n",
                         Join(found.whole_dims())));
  return found;
}

void ShardFiles::CopyData(const SplitPlan& plan, const StoredArray& whole, FileOutput* file,
                          Output& out) {
  Output& output = file != nullptr ? *file : out;
  const bool can_seek = file != nullptr && file->can_seek();
  const auto write = [&](int64_t offset, std::span<std::byte> run) {
    can_seek ? file->WriteAt(offset, AsText(run)) : output.Write(AsText(run));
  };
  Transfer transfer = Reading(plan, whole);
  transfer.whole_in_order = !can_seek;
  transfer.access_whole = write;
  ProgressBar progress(status_, "joining", whole.data_bytes());
  CopyFromShards(transfer, progress);
}

InputFile OpenShard(std::string path) {
  std::error_code unreadable;
  const std::filesystem::file_status status = std::filesystem::status(path, unreadable);
  if (status.type() == std::filesystem::file_type::not_found) {
    throw Failure("the shard {} is missing", path);
  }
  if (!unreadable && !is_regular_file(status)) {
    throw Failure("the shard {} is not a regular file", path);
  }
  return InputFile(std::move(path));
}

}  // namespace hlotool
