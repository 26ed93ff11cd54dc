#include "rewrite/channels.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "ir/op_roles.h"

namespace hlotool {

void SeparateChannels(Rewriter& rewriter, size_t first_new) {
  const Module& module = rewriter.module();
  InstList holders;
  int64_t highest = 0;
  for (const Instruction& inst : module.instructions()) {
    if (!inst.Has(attr::kChannelId)) continue;
    highest = std::max(highest, inst.Get(attr::kChannelId));
    if (rewriter.Current(module.IdOf(inst)) == module.IdOf(inst))
      holders.push_back(module.IdOf(inst));
  }
  absl::flat_hash_set<int64_t> taken;
  for (const InstId id : holders) {
    const bool is_free = taken.insert(module[id].Get(attr::kChannelId)).second;
    if (!is_free && Index(id) >= first_new && IsCollective(module[id]))
      rewriter.Set(id, attr::kChannelId, ++highest);
  }
}

}  // namespace hlotool
