#include "cli/checkpoint_options.h"

#include <algorithm>

#include "base/failure.h"
#include "cli/shard_options.h"
#include "report/rank_table.h"
#include "sharding/checkpoint/folder.h"
#include "sharding/checkpoint/foreign_ranks.h"
#include "sharding/checkpoint/like_module.h"
#include "sharding/checkpoint/rank_folder.h"
#include "sharding/checkpoint/rules.h"
#include "sharding/checkpoint/writing.h"

namespace hlotool {

void CheckpointOptions::DeclareForSplit(Options& options) {
  options.Value("--plan", "FILE.toml", plan_, "Cut a whole checkpoint by these rules");
  options.Custom(
      "--ranks", "N", [this](std::string_view text) { ranks_ = ParseInteger(text, 1, kMaxShards); },
      "How many files to cut a checkpoint into");
  options.Value("--like", "MODULE", like_, "Cut a checkpoint as this module shards its parameters");
  options.Flag("--dry-run", is_dry_run_, "Print what a rank of the checkpoint would hold");
}

void CheckpointOptions::DeclareForConcat(Options& options) {
  options.Value("--plan", "FILE.toml", plan_,
                "Join the rank files of another program by these rules");
}

RankSpread CheckpointOptions::SpreadFor(const Checkpoint& checkpoint, bool was_split,
                                        const ReadOptions& read, const Console& console,
                                        Notes& notes) const {
  if (plan_ && like_) throw Failure("give --plan or --like, not both");
  if (like_) {
    RankSpread spread =
        SpreadLike(LoadValidModule(*like_, read, console), checkpoint.Tensors(), notes);
    if (ranks_ && *ranks_ != spread.ranks)
      throw Failure("--ranks is {}, but {} is for {}", *ranks_, *like_,
                    Counted(spread.ranks, "device"));
    return spread;
  }
  if (!plan_ && !was_split)
    throw Failure("a checkpoint needs --plan or --like, to say how each tensor is cut");
  if (!ranks_) throw Failure("--ranks is needed, with the number of files to write");
  if (plan_) return {*ranks_, CutsByPlan(*plan_, checkpoint.Tensors(), notes)};
  if (std::ranges::any_of(checkpoint.spread.cuts,
                          [](const TensorCut& cut) { return !cut.counts.empty(); }))
    throw Failure("it was split for one module's devices, so another split needs --plan or --like");
  return {*ranks_, checkpoint.spread.cuts};
}

void CheckpointOptions::Split(const std::string& input, const std::string& output,
                              const ReadOptions& read, const Console& console) const {
  if (output == "-" && !is_dry_run_) throw Failure("the ranks need a folder: give -o DIR");
  const bool was_split = IsRankFolder(input);
  const Checkpoint checkpoint =
      was_split ? ReadRankFolder(input) : ReadWholeCheckpoint(input, output);
  Notes notes;
  RankSpread spread = SpreadFor(checkpoint, was_split, read, console, notes);
  ShowNotes(console, notes);
  if (is_dry_run_) return console.out().Write(RankTable(checkpoint, spread));
  WriteRanks(checkpoint, std::move(spread), output, console.err());
}

void CheckpointOptions::Concat(const std::vector<std::string>& inputs, const std::string& output,
                               const Console& console) const {
  if (inputs.empty()) throw Failure("give a folder of ranks, or their files in order");
  if (output == "-") throw Failure("the checkpoint needs a folder: give -o DIR");
  const bool has_manifest = inputs.size() == 1 && IsRankFolder(inputs[0]);
  Notes notes;
  if (has_manifest && plan_)
    notes.push_back(Format("{} has a manifest, so the plan is not used", inputs[0]));
  if (!has_manifest && !plan_)
    throw Failure("{} has no manifest; give --plan, to say how each tensor was cut", inputs[0]);
  Checkpoint checkpoint =
      has_manifest ? ReadRankFolder(inputs[0]) : ReadForeignRanks(inputs, *plan_, output, notes);
  ShowNotes(console, notes);
  WriteWhole(std::move(checkpoint), output, console.err());
}

}  // namespace hlotool
