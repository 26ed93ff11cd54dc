#include <algorithm>
#include <optional>

#include "base/failure.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/keep.h"
#include "cli/log.h"
#include "cli/run_options.h"
#include "evaluate/arguments.h"
#include "evaluate/evaluate.h"
#include "evaluate/sharded_io.h"
#include "report/run/nan_text.h"
#include "tensor/preview.h"
#include "tensor/result_folder.h"

namespace hlotool {
namespace {

class RunModule final : public Command {
 public:
  void Declare(Options& options) override {
    options.Value("-o,--output", "DIR", folder_, "Write DIR/result-0.npy and so on");
    options.Value("--random-arguments", "SEED", seed_, "Make up the arguments that are not given");
    options.Flag("--stacked", stacked_,
                 "Arguments and results have a first dimension for the device");
    options.Flag("--first-nan", finds_nan_,
                 "Name the instruction behind a NaN or an infinity in the result");
    DeclareMaxMemory(options, max_bytes_);
    input_.Declare(options);
    options.Positional("ARGUMENT", paths_, "A .npy file for each array among the parameters");
  }

  ExitCode Run(Console& console) override {
    SpecializeForArguments(input_.read.load.specialization, paths_);
    const Module& module =
        KeepUntilExit(WithLibraryCallsExpanded(LoadValidModule(input_.path, input_.read, console)));
    RefuseObstacles(module, max_bytes_, input_.read, console);
    const MemoryLimit limit(max_bytes_);
    const Spread spread = SpreadOf(module);
    const ArgumentForm form = FormOfArguments(module, spread);
    Tensors arguments = Timed("arguments", [&] {
      return ReadArguments(module, paths_, seed_, form, spread.counts.total());
    });
    std::optional<ResultFolder> folder;
    if (folder_ != "-") folder.emplace(folder_);
    NanFinder finder(module);
    const std::vector<Tensors> by_device = Timed("evaluate", [&] {
      return RunAs(form, module, spread.counts, std::move(arguments),
                   finds_nan_ ? &finder.watcher() : nullptr);
    });
    const Tensors results = ResultsAs(form, module, by_device);
    const Phase phase("results");
    if (folder) {
      folder->Replace(results);
    } else {
      for (size_t i = 0; i < results.size(); ++i)
        console.out().Write(Format("result-{} = {}\n", i, Preview(results[i])));
    }
    if (!finds_nan_) return ExitCode::kYes;
    const std::optional<NanStory> story = finder.Explain(by_device);
    console.out().Write(NanText(story, finder.saw_any()));
    return story ? ExitCode::kNo : ExitCode::kYes;
  }

 private:
  ArgumentForm FormOfArguments(const Module& module, const Spread& spread) const {
    if (stacked_ && spread.has_manual_regions)
      throw Failure(
          "the module is not yet partitioned, so it takes whole arrays, without --stacked");
    if (stacked_) RequireFewDevices(spread.counts);
    if (stacked_) return ArgumentForm::kStacked;
    if (!spread.is_per_device || (!spread.has_collectives && FitsOneDevice(module)))
      return ArgumentForm::kOwn;
    RequireFewDevices(spread.counts);
    for (const auto& [what, shardings] :
         {std::pair("argument", ArgumentShardings(module)), {"result", ResultShardings(module)}}) {
      const auto missing = std::ranges::find(shardings, nullptr);
      if (missing == shardings.end()) continue;
      throw Failure(
          "the module runs on {} devices, and does not say how {} {} is sharded\n"
          "with --stacked, each array has a first dimension for the device",
          spread.counts.total(), what, missing - shardings.begin());
    }
    return ArgumentForm::kWhole;
  }

  bool FitsOneDevice(const Module& module) const {
    const std::vector<ArgumentSlot> slots = ArgumentSlots(module);
    for (size_t i = 0; i < std::min(slots.size(), paths_.size()); ++i) {
      const std::optional<Dims> dims = input_.read.load.specialization.dims_of_argument(i);
      if (dims && *dims != slots[i].shape->dims && slots[i].shape->dynamic.empty()) return false;
    }
    return true;
  }

  static std::vector<Tensors> RunAs(ArgumentForm form, const Module& module, DeviceCounts counts,
                                    Tensors arguments, Watcher* watcher) {
    if (form == ArgumentForm::kOwn) return {Evaluate(module, std::move(arguments), watcher)};
    std::vector<Tensors> pieces = form == ArgumentForm::kStacked
                                      ? Unstacked(arguments, counts.total())
                                      : CutArguments(module, counts, arguments);
    arguments.clear();
    return EvaluateOnDevices(module, counts, std::move(pieces), watcher);
  }

  static Tensors ResultsAs(ArgumentForm form, const Module& module,
                           const std::vector<Tensors>& by_device) {
    if (form != ArgumentForm::kWhole)
      return form == ArgumentForm::kOwn ? by_device[0] : Stacked(by_device);
    Tensors wholes;
    for (const Sharding* sharding : ResultShardings(module)) {
      const Tensor& piece = by_device[0][wholes.size()];
      wholes.push_back(JoinResult(by_device, wholes.size(), *sharding,
                                  WholeDims(Shape::Array(piece.type(), piece.dims()), *sharding)));
    }
    return wholes;
  }

  bool stacked_ = false;
  bool finds_nan_ = false;
  std::string folder_ = "-";
  std::optional<uint64_t> seed_;
  int64_t max_bytes_ = kUsualMaxMemory;
  OneInput input_;
  std::vector<std::string> paths_;
};

}  // namespace

CommandInfo RunCommand() {
  return {.name = "run",
          .summary = "Evaluate a module on the CPU",
          .example =
              "hlotool run model.hlo x.npy -o results\n"
              "hlotool run model.hlo --random-arguments 1",
          .make = MakeCommand<RunModule>};
}

}  // namespace hlotool
