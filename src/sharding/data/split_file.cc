#include "sharding/data/split_file.h"

#include "base/failure.h"
#include "sharding/data/shard_folder.h"
#include "sharding/data/transfer.h"
#include "tensor/npy.h"

namespace hlotool {
namespace {

// Returns where the data starts in each.
int64_t AddEmptyShards(const InputFile& input, const Manifest& manifest, ShardFolderWriter& writer,
                       Output& status) {
  const StoredArray& whole = manifest.whole.array;
  const SplitPlan& plan = manifest.plan;
  StoredArray shard{whole.stored.Loadable(), whole.type, manifest.plan.shard_dims()};
  shard.stored.big_endian = false;
  const std::string header = FormatNpyHeader(shard);
  shard.data_offset = std::ssize(header);
  if (!shard.HasValidSize()) throw Failure("a shard would be {}, which is past 2^63 bytes", shard);
  ProgressBar progress(status, "creating shards", manifest.plan.shard_count());
  for (int64_t i = 0; i < manifest.plan.shard_count(); ++i) {
    // A pipe may hold far less than its header says.
    const bool will_be_filled =
        input.size() &&
        (plan.has_sections() ? !plan.is_padded() : plan.Region(i).extent == shard.dims);
    writer.AddShard(header, shard.data_offset + shard.data_bytes(), will_be_filled);
    progress.Advance(1);
  }
  return shard.data_offset;
}

}  // namespace

void SplitFile(InputFile& input, const Manifest& manifest, const Sharding* sharding,
               const std::string& folder, Output& status) {
  ShardFolderWriter writer(folder, manifest.plan.shard_count());
  writer.AddManifest(manifest, sharding);

  const ShardStorage storage{.data_offset = AddEmptyShards(input, manifest, writer, status)};
  const Transfer transfer{
      .plan = manifest.plan,
      .whole = manifest.whole.array,
      .whole_in_order = !input.size(),
      .access_whole = [&](int64_t offset, std::span<std::byte> run) { input.Read(offset, run); },
      .storage = [&](int64_t /*shard*/) { return storage; },
      .access_shard = [&](int64_t shard, int64_t offset,
                          std::span<std::byte> run) { writer.Write(shard, offset, AsText(run)); }};
  ProgressBar progress(status, "splitting", transfer.whole.data_bytes());
  CopyToShards(transfer, progress);
  writer.Commit();
}

}  // namespace hlotool
