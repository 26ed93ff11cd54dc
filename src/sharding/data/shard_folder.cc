#include "sharding/data/shard_folder.h"

#include <fcntl.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <filesystem>

#include "base/failure.h"
#include "base/folder_output.h"
#include "base/read_files.h"

namespace hlotool {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "shard-";

// Allocates nothing, so that a signal handler can use it.
class ShardName {
 public:
  explicit ShardName(int64_t shard) {
    char* end = std::ranges::copy(kPrefix, text_.data()).out;
    for (int64_t bound = 10000; bound > 1 && shard < bound; bound /= 10) *end++ = '0';
    end = std::to_chars(end, end + 20, shard).ptr;
    std::ranges::copy(std::string_view(".npy"), end);
  }

  const char* c_str() const { return text_.data(); }

 private:
  std::array<char, 40> text_{};
};

std::optional<int64_t> ShardNumber(std::string_view name) {
  if (!name.starts_with(kPrefix)) return std::nullopt;
  int64_t shard = -1;
  std::from_chars(name.data() + kPrefix.size(), name.data() + name.size(), shard);
  if (shard < 0 || name != ShardName(shard).c_str()) return std::nullopt;
  return shard;
}

std::string Inside(const std::string& folder, std::string_view name) {
  return Format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", name);
}

void Remove(const std::string& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) FailToWrite(path);
}

void Move(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) FailToWrite(to);
}

}  // namespace

std::string ShardPath(const std::string& folder, int64_t shard) {
  return Inside(folder, ShardName(shard).c_str());
}

std::string ManifestPath(const std::string& folder) { return Inside(folder, kManifestName); }

ShardFolderWriter::ShardFolderWriter(std::string folder, int64_t shard_count)
    : folder_(std::move(folder)), shard_count_(shard_count), new_folders_(folder_) {
  const Uninterrupted scope;
  cleanup_.emplace([this] { RemoveDraft(); });
  lock_ = LockFolder(folder_);
  CountEarlierShards();
  CheckEntries();
  draft_ = MakeDraft(OutputDraft::Kind::kFolder, folder_, folder_);
}

void ShardFolderWriter::CountEarlierShards() {
  const std::string path = ManifestPath(folder_);
  if (access(path.c_str(), F_OK) != 0) return;
  try {
    earlier_count_ = ReadManifest(path).plan.shard_count();
  } catch (const Failure& failure) {
    throw Failure("{}\nit would be replaced: remove it, or choose another folder", failure.what());
  }
}

void ShardFolderWriter::CheckEntries() const {
  std::optional<int64_t> first_stray;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::optional<int64_t> shard = ShardNumber(entry.path().filename().native());
    if (!shard) continue;
    RefuseIfRead(entry.path(), "choose another folder");
    if (std::error_code missing; *shard >= earlier_count_ || entry.is_directory(missing)) {
      first_stray = std::min(*shard, first_stray.value_or(*shard));
    }
  }
  if (first_stray) {
    throw Failure(
        "{} would pass for a shard, but no manifest says that a split wrote it\n"
        "remove it, or choose another folder",
        ShardPath(folder_, *first_stray));
  }
}

void ShardFolderWriter::AddManifest(const Manifest& manifest, const Sharding* sharding) {
  const std::string target = ManifestPath(folder_);
  Descriptor file(openat(draft_.handle.get(), kManifestName, O_WRONLY | O_CREAT | O_EXCL, 0666));
  if (!file.valid()) FailToWrite(target);
  StreamOutput output(file.get(), target);
  WriteManifest(manifest, sharding, output);
  if (!file.Close()) FailToWrite(target);
}

void ShardFolderWriter::AddShard(std::string_view header, int64_t size, bool will_be_filled) {
  const int64_t shard = added_;
  added_ = shard + 1;
  const Descriptor& file = Open(shard, O_CREAT | O_EXCL);
  if (ftruncate(file.get(), size) != 0) FailToWrite(ShardPath(folder_, shard));
  if (will_be_filled) Reserve(file, size);
  Write(shard, 0, header);
}

void ShardFolderWriter::Write(int64_t shard, int64_t offset, std::string_view bytes) {
  WriteAt(Open(shard, 0), offset, bytes, ShardPath(folder_, shard));
}

const Descriptor& ShardFolderWriter::Open(int64_t shard, int flags) {
  auto& slot = files_.SlotOf(shard);
  if (slot.number != shard) {
    Close(slot);
    slot.file.emplace(
        openat(draft_.handle.get(), ShardName(shard).c_str(), O_WRONLY | flags, 0666));
    if (!slot.file->valid()) FailToWrite(ShardPath(folder_, shard));
    slot.number = shard;
  }
  return *slot.file;
}

void ShardFolderWriter::Close(OpenFiles<Descriptor>::Slot& slot) const {
  if (slot.file && !slot.file->Close()) FailToWrite(ShardPath(folder_, slot.number));
}

void ShardFolderWriter::Commit() {
  for (auto& slot : files_.slots()) Close(slot);
  // A manifest never stands beside shards of two splits, even if the process is killed here,
  // and every shard is listed by it. `concat` relies on this order to notice a split.
  const Uninterrupted scope;
  for (int64_t shard = 0; shard < std::max(shard_count_, earlier_count_); ++shard) {
    Remove(ShardPath(folder_, shard));
  }
  Move(ManifestPath(draft_.path), ManifestPath(folder_));
  for (int64_t shard = 0; shard < shard_count_; ++shard) {
    Move(ShardPath(draft_.path, shard), ShardPath(folder_, shard));
  }
  added_ = 0;
  new_folders_.Keep();
  cleanup_.reset();
}

void ShardFolderWriter::RemoveDraft() const {
  if (!draft_.handle.valid()) return;
  for (int64_t shard = 0; shard < added_; ++shard) {
    unlinkat(draft_.handle.get(), ShardName(shard).c_str(), 0);
  }
  unlinkat(draft_.handle.get(), kManifestName, 0);
  rmdir(draft_.path.c_str());
}

}  // namespace hlotool
