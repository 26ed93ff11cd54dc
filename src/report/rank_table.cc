#include "report/rank_table.h"

#include "base/byte_size.h"
#include "base/format.h"
#include "report/amounts.h"
#include "report/table.h"

namespace hlotool {
namespace {

std::string CutInWords(const TensorCut& cut, const SplitPlan& plan) {
  if (cut.is_copy()) return "copied";
  std::string words = cut.sections.dimension ? Format("dimension {}", *cut.sections.dimension)
                                             : Format("tiles of {}", Join(cut.counts, "x"));
  if (cut.sections.sizes.size() > 1) words += Format(", sections {}", Join(cut.sections.sizes));
  if (cut.sections.unit > 0) words += Format(", units of {}", cut.sections.unit);
  if (plan.has_sections() && plan.shard_dims()[*cut.sections.dimension] * plan.shard_count() >
                                 plan.PaddedDims()[*cut.sections.dimension])
    words += " that neighbours share";
  if (plan.is_padded()) words += Format(", padded to [{}]", Join(plan.PaddedDims()));
  return words;
}

}  // namespace

std::string RankTable(const Checkpoint& checkpoint, const RankSpread& spread) {
  std::vector<Row> rows = {{"tensor", "whole", "shard", "bytes", "cut"}};
  double rank_bytes = 0;
  double whole_bytes = 0;
  for (const SafetensorsEntry* tensor : checkpoint.Tensors()) {
    const TensorCut& cut = spread.cuts[rows.size() - 1];
    const SafetensorsEntry shard = cut.Shard(*tensor, spread.ranks);
    rows.push_back({tensor->name, TypeAndShape(*tensor), TypeAndShape(shard),
                    FormatByteSize(shard.bytes()),
                    CutInWords(cut, cut.PlanFor(*tensor, spread.ranks))});
    rank_bytes += static_cast<double>(shard.bytes());
    whole_bytes += static_cast<double>(tensor->bytes());
  }
  return Table("<<<><", std::move(rows)) +
         Format("Each of {} holds {}; the whole is {}.\n", Counted(spread.ranks, "rank"),
                FormatBytes(rank_bytes), FormatBytes(whole_bytes));
}

}  // namespace hlotool
