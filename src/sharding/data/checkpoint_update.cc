#include "sharding/data/checkpoint_update.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/failure.h"
#include "base/read_files.h"
#include "sharding/data/transfer.h"

namespace hlotool {

CheckpointUpdate::CheckpointUpdate(std::string path, const NamedArray& tensor)
    : path_(std::move(path)), output_(path_, /*rewritten=*/path_) {
  RefuseIfRead(path_);  // As a shard: what is read from here on is kept.
  layout_ = LayOutSafetensors(tensor, nullptr);
  if (output_.can_seek()) OpenEarlier();
  if (!earlier_ || earlier_->size() == 0) return;
  try {
    layout_ = LayOutSafetensors(tensor, &*earlier_);
  } catch (const Failure& failure) {
    throw Failure("{}\nits other tensors cannot be kept: remove it, or choose another name",
                  failure.what());
  }
}

void CheckpointUpdate::OpenEarlier() {
  // The run that held the lock has put a new file in the place of the locked one.
  do {
    lock_ = Descriptor(open(path_.c_str(), O_RDWR));
    if (!lock_.valid() && errno == ENOENT) return;
    if (!lock_.valid()) FailToWrite(path_);
    flock(lock_.get(), LOCK_EX);  // Where there are no locks, Commit notices the other run.
    earlier_version_ = VersionOf(lock_);
  } while (earlier_version_ != VersionOf(path_));
  earlier_.emplace(path_);
}

int64_t CheckpointUpdate::WriteTheRest() {
  if (output_.can_seek()) output_.Reserve(layout_.size);
  output_.Write(layout_.header);
  std::vector<std::byte> buffer(layout_.kept.empty() ? 0 : 1 << 20);
  for (const SafetensorsLayout::Kept& kept : layout_.kept) {
    for (int64_t done = 0; done < kept.size; done += std::ssize(buffer)) {
      const std::span<std::byte> piece(buffer.data(),
                                       std::min<size_t>(buffer.size(), kept.size - done));
      earlier_->Read(kept.from + done, piece);
      output_.WriteAt(kept.to + done, AsText(piece));
    }
  }
  return layout_.tensor_offset;
}

void CheckpointUpdate::Commit() {
  if (output_.can_seek()) ExpectSameVersion(earlier_version_, VersionOf(path_), path_);
  output_.Commit();
}

}  // namespace hlotool
