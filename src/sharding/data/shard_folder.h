// A folder of shards: shard-00000.npy and so on, and a manifest.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "base/draft.h"
#include "base/interrupt.h"
#include "base/new_folders.h"
#include "base/open_files.h"
#include "sharding/data/manifest.h"

namespace hlotool {

std::string ShardPath(const std::string& folder, int64_t shard);
std::string ManifestPath(const std::string& folder);

// Fills a hidden folder, whose files take the place of an earlier split's on Commit. Until then a
// failure or an interrupt leaves everything as it was.
class ShardFolderWriter {
 public:
  // Refuses a folder where an input would be replaced, or where a file of someone else's has the
  // name of the manifest or of a shard.
  ShardFolderWriter(std::string folder, int64_t shard_count);

  void AddManifest(const Manifest& manifest, const Sharding* sharding);
  // The next shard: `header`, then zeros up to `size`. They take no room unless `will_be_filled`.
  void AddShard(std::string_view header, int64_t size, bool will_be_filled);
  void Write(int64_t shard, int64_t offset, std::string_view bytes);
  void Commit();

 private:
  void CountEarlierShards();
  void CheckEntries() const;
  const Descriptor& Open(int64_t shard, int flags);
  void Close(OpenFiles<Descriptor>::Slot& slot) const;
  void RemoveDraft() const;

  std::string folder_;
  int64_t shard_count_;
  int64_t earlier_count_ = 0;
  volatile int64_t added_ = 0;  // A signal handler reads it.
  NewFolders new_folders_;
  Descriptor lock_;
  OutputDraft draft_;
  OpenFiles<Descriptor> files_;
  std::optional<Cleanup> cleanup_;
};

}  // namespace hlotool
