#include "base/failure.h"
#include "cli/checkpoint_options.h"
#include "cli/command.h"
#include "cli/log.h"
#include "cli/shard_options.h"
#include "sharding/checkpoint/folder.h"
#include "sharding/checkpoint/rank_folder.h"
#include "sharding/data/requests.h"
#include "sharding/lowering.h"

namespace hlotool {
namespace {

class Concat final : public Command {
 public:
  void Declare(Options& options) override {
    options.Positional("PATH", inputs_,
                       "A module, a folder that split wrote, or shards in order; - is stdin");
    plan_.Declare(options);
    lowering_.Declare(options, "Print a module that joins shards of this shape",
                      "With --shape: assign the result to a resource variable");
    rewrite_.Declare(options, "Replace this parameter of the module by shards; I.J is in a tuple",
                     "Replace every tiled parameter by its tiles");
    data_.Declare(options);
    checkpoint_.DeclareForConcat(options);
    destination_.Declare(options);
  }

  ExitCode Run(Console& console) override {
    if (checkpoint_.IsAsked() || IsWholeCheckpoint()) {
      JoinCheckpoint(console);
    } else if (lowering_.IsAsked()) {
      WriteModule(Lower(), destination_, console);
    } else if (inputs_.size() > 1 ||
               (inputs_.size() == 1 && IsConcatData(inputs_[0], rewrite_.IsAsked()))) {
      JoinFiles(console);
    } else {
      Rewrite(console);
    }
    return ExitCode::kYes;
  }

 private:
  bool IsWholeCheckpoint() const {
    return inputs_.size() == 1 && (IsRankFolder(inputs_[0]) ||
                                   (!plan_.has_counts() && !rewrite_.IsAsked() &&
                                    !HasManifest(inputs_[0]) && IsCheckpointFolder(inputs_[0])));
  }

  void JoinCheckpoint(const Console& console) const {
    if (lowering_.IsAsked()) throw Failure("give --shape or files, not both");
    rewrite_.RefuseFor("a checkpoint");
    plan_.RefuseAll("a checkpoint's plan");
    data_.Refuse("one array, not for a whole checkpoint");
    const Phase phase("joining the checkpoint");
    checkpoint_.Concat(inputs_, destination_.path(), console);
  }

  Module Lower() const {
    if (!inputs_.empty()) throw Failure("give --shape or files, not both");
    rewrite_.RefuseFor("--shape");
    data_.Refuse();
    plan_.ExpectCounts();
    const Shape& shard = lowering_.shape();
    return LowerConcat(shard, plan_.FromShard(shard.dims), lowering_.variable());
  }

  void JoinFiles(const Console& console) const {
    rewrite_.RefuseFor(inputs_.size() > 1 ? "several files" : "an array");
    ConcatDataRequest request = {.inputs = inputs_,
                                 .output = destination_.path(),
                                 .has_section_sizes = !plan_.sections().sizes.empty(),
                                 .check_manifest = [this](const SplitPlan& plan) {
                                   if (!plan_.has_counts())
                                     plan_.RefuseCountsAndPaddings("the manifest");
                                   plan_.ExpectSectionsOf(plan);
                                   plan_.Checked(plan);
                                 }};
    if (plan_.has_counts()) {
      request.plan_from_shard = [this](auto dims) { return plan_.FromShard(dims); };
    }
    const Phase phase("joining the data");
    ConcatData(request, data_.choice(), console.out(), console.err());
  }

  void Rewrite(const Console& console) {
    data_.Refuse();
    rewrite_.ExpectOneChoice();
    if (rewrite_.from_sharding()) {
      plan_.RefuseAll("--from-sharding");
    } else {
      plan_.ExpectCounts();
    }
    rewrite_.Apply(
        ConcatParameters, inputs_.empty() ? "-" : inputs_[0],
        [&](auto dims) { return plan_.FromWhole(dims, console); }, destination_, console);
  }

  std::vector<std::string> inputs_;
  PlanOptions plan_{"--num-concats"};
  LoweringOptions lowering_;
  RewriteOptions rewrite_{"--parameter"};
  DataOptions data_;
  CheckpointOptions checkpoint_;
  Destination destination_;
};

}  // namespace

CommandInfo ConcatCommand() {
  return {.name = "concat",
          .summary = "Join shards into a checkpoint, an array or a module's parameter",
          .example =
              "hlotool concat --shape 'f32[3,3]' --num-concats 2,3 --paddings 1,2\n"
              "hlotool concat model.hlo --from-sharding -o from_shards.hlo\n"
              "hlotool concat shards -o weights.npy",
          .make = MakeCommand<Concat>};
}

}  // namespace hlotool
