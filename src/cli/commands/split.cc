#include "base/failure.h"
#include "cli/checkpoint_options.h"
#include "cli/command.h"
#include "cli/log.h"
#include "cli/shard_options.h"
#include "ir/sharding.h"
#include "parser/parser.h"
#include "sharding/data/requests.h"
#include "sharding/lowering.h"

namespace hlotool {
namespace {

class Split final : public Command {
 public:
  void Declare(Options& options) override {
    options.Positional(
        "FILE", input_,
        "A module, a .npy or .safetensors file, or a checkpoint's folder; - is stdin");
    plan_.Declare(options);
    options.Custom(
        "--sharding", "SHARDING", [this](std::string_view text) { SetSharding(text); },
        "Take the counts and paddings from an HLO sharding");
    lowering_.Declare(options, "Print a module that splits an array of this shape",
                      "With --shape: read the array from a resource variable");
    rewrite_.Declare(options, "Replace this result of the module by its shards; I.J is in a tuple",
                     "Replace every tiled result by its tiles");
    data_.Declare(options);
    checkpoint_.DeclareForSplit(options);
    destination_.Declare(options, "-o,--out", "Write to this file, or for an array to this folder");
  }

  ExitCode Run(Console& console) override {
    const MakePlan plan = [&](std::span<const int64_t> dims) {
      return sharding_ != nullptr
                 ? plan_.Checked(SplitPlan::FromSharding(dims, *sharding_, plan_.sections()))
                 : plan_.FromWhole(dims, console);
    };
    if (checkpoint_.IsAsked()) {
      SplitCheckpoint(console);
    } else if (lowering_.IsAsked()) {
      if (input_) throw Failure("give --shape or a file, not both");
      rewrite_.RefuseFor("--shape");
      WriteModule(Lower(plan), destination_, console);
    } else if (input_ && IsSplitData(*input_, rewrite_.IsAsked())) {
      rewrite_.RefuseFor("an array");
      const std::string file = FileOfArray(*input_, data_.choice());
      ExpectOnePlan();
      const Phase phase("splitting the data");
      SplitData({file, destination_.path(), plan, sharding_}, data_.choice(), console.err());
    } else {
      Rewrite(plan, console);
    }
    return ExitCode::kYes;
  }

 private:
  void SetSharding(std::string_view text) {
    sharding_ = ParseShardingArgument(text, values_);
    if (sharding_->kind == Sharding::Kind::kTiled && !sharding_->tiles.IsWellFormed())
      throw Failure("the devices do not fill a grid of [{}]", Join(sharding_->tiles.dims));
  }

  void SplitCheckpoint(const Console& console) const {
    if (!input_ || lowering_.IsAsked() || sharding_ != nullptr)
      throw Failure(
          "--plan, --like, --ranks and --dry-run take a checkpoint, and no --shape or --sharding");
    rewrite_.RefuseFor("a checkpoint");
    plan_.RefuseAll("a checkpoint's plan");
    data_.Refuse("one array, not for a whole checkpoint");
    const Phase phase("splitting the checkpoint");
    checkpoint_.Split(*input_, destination_.path(), rewrite_.read(), console);
  }

  void ExpectOnePlan() const {
    if (sharding_ != nullptr) {
      plan_.RefuseCountsAndPaddings("--sharding");
    } else {
      plan_.ExpectCounts();
    }
  }

  Module Lower(const MakePlan& plan) const {
    data_.Refuse();
    ExpectOnePlan();
    return LowerSplit(lowering_.shape(), plan(lowering_.shape().dims), lowering_.variable());
  }

  void Rewrite(const MakePlan& plan, const Console& console) {
    data_.Refuse();
    rewrite_.ExpectOneChoice();
    if (!rewrite_.from_sharding()) {
      ExpectOnePlan();
    } else if (sharding_ != nullptr) {
      throw Failure("give --sharding or --from-sharding, not both");
    } else {
      plan_.RefuseAll("--from-sharding");
    }
    rewrite_.Apply(SplitResults, input_.value_or("-"), plan, destination_, console);
  }

  std::optional<std::string> input_;
  PlanOptions plan_{"--num-splits"};
  Module values_;  // Keeps the sharding.
  const Sharding* sharding_ = nullptr;
  LoweringOptions lowering_;
  RewriteOptions rewrite_{"--output"};
  DataOptions data_;
  CheckpointOptions checkpoint_;
  Destination destination_;
};

}  // namespace

CommandInfo SplitCommand() {
  return {.name = "split",
          .summary = "Cut a checkpoint, an array or a module's result into shards",
          .example =
              "hlotool split --shape 'f32[5,7]' --num-splits 2,3 --paddings auto\n"
              "hlotool split model.hlo --output 0 --num-splits 4,1 -o sharded.hlo\n"
              "hlotool split weights.npy --num-splits 2,2 -o shards\n"
              "hlotool split llama/ --plan examples/llama.toml --ranks 3 -o tp3",
          .make = MakeCommand<Split>};
}

}  // namespace hlotool
