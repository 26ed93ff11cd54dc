#include "cli/shard_options.h"

#include <absl/strings/str_split.h>

#include "base/escape.h"
#include "base/failure.h"
#include "base/suggest.h"
#include "cli/log.h"
#include "parser/parser.h"
#include "passes/verify/shapes.h"
#include "printer/printer.h"
#include "sharding/lowering.h"

namespace hlotool {
namespace {

Dims ParseList(std::string_view text) {
  Dims numbers;
  for (const std::string_view item : SplitAtCommas(text))
    numbers.push_back(ParseInteger(item, INT64_MIN, INT64_MAX));
  return numbers;
}

// "2" or "0.3".
Dims ParsePath(std::string_view text) {
  Dims path;
  for (const absl::string_view index :
       absl::StrSplit(absl::string_view(text.data(), text.size()), '.'))
    path.push_back(ParseInteger({index.data(), index.size()}, 0, INT64_MAX));
  return path;
}

ElementType ParseArrayType(std::string_view name) {
  const std::optional<ElementType> type = FindElementType(name);
  if (type && IsArrayType(*type)) return *type;
  const std::span<const std::string_view> names = ElementTypeNames();
  throw Failure("`{}` is no element type of an array, such as bf16, f8e4m3fn or s4{}", name,
                type ? "" : DidYouMean(name, names));
}

}  // namespace

void ShowNotes(const Console& console, const Notes& notes) {
  for (const std::string& note : notes) console.err().Write(Format("note: {}\n", Printable(note)));
}

void PlanOptions::Declare(Options& options) {
  options.Custom(
      counts_name_, "N,N...", [this](std::string_view text) { counts_ = ParseList(text); },
      "The number of shards along each dimension");
  options.Custom(
      "--paddings", "N,N...|auto",
      [this](std::string_view text) {
        paddings_ = text == "auto" ? Paddings{.least = true} : Paddings{.given = ParseList(text)};
      },
      "Zeros at the high end of each dimension; auto is the least that divides");
  options.Custom(
      "--sections", "N,N...", [this](std::string_view text) { sections_.sizes = ParseList(text); },
      "The whole is these parts end to end, and each shard has its share of every part");
  options.Custom(
      "--unit", "N",
      [this](std::string_view text) { sections_.unit = ParseInteger(text, 1, INT64_MAX); },
      "Never cut inside N rows, such as a head; too few units are copied");
  options.Value("--n", "N", shard_count_, "Fail unless there are this many shards");
}

void PlanOptions::ExpectCounts() const {
  if (!counts_) throw Failure("{} is needed, with one count for each dimension", counts_name_);
}

void PlanOptions::RefuseCountsAndPaddings(std::string_view source) const {
  if (!has_counts_or_paddings()) return;
  throw Failure("{} gives the counts and paddings, so leave out {}", source,
                counts_ ? counts_name_ : "--paddings");
}

void PlanOptions::RefuseAll(std::string_view source) const {
  RefuseCountsAndPaddings(source);
  if (shard_count_) throw Failure("{} gives the number of shards, so leave out --n", source);
  if (!sections_.empty()) throw Failure("--sections and --unit do not go with {}", source);
}

void PlanOptions::ExpectSectionsOf(const SplitPlan& plan) const {
  if ((!sections_.sizes.empty() && sections_.sizes != plan.sections().sizes) ||
      (sections_.unit > 0 && sections_.unit != plan.sections().unit))
    throw Failure("the manifest has other sections or units; with it, neither need be given");
}

SplitPlan PlanOptions::FromWhole(std::span<const int64_t> dims, const Console& console) const {
  const Paddings paddings = paddings_.value_or(Paddings());
  SplitPlan plan = Checked(SplitPlan::FromWhole(dims, *counts_, paddings, sections_));
  if (paddings.least) {
    ShowNotes(console, {plan.rank() == 0 ? "a scalar needs no padding"
                                         : Format("picked --paddings {}", Join(plan.paddings()))});
  }
  return plan;
}

SplitPlan PlanOptions::FromShard(std::span<const int64_t> dims) const {
  const Paddings paddings = paddings_.value_or(Paddings());
  if (paddings.least)
    throw Failure("shards do not tell how much of them is padding; give --paddings as numbers");
  return Checked(SplitPlan::FromShard(dims, *counts_, paddings.given, sections_));
}

SplitPlan PlanOptions::Checked(SplitPlan plan) const {
  if (shard_count_) plan.ExpectShardCount(*shard_count_, Format("--n is {}", *shard_count_));
  return plan;
}

void LoweringOptions::Declare(Options& options, std::string_view shape_help,
                              std::string_view variable_help) {
  options.Custom(
      "--shape", "SHAPE", [this](std::string_view text) { shape_ = ParseArray(text); }, shape_help);
  options.Custom(
      "--variable", "SHAPE", [this](std::string_view text) { variable_ = ParseArray(text); },
      variable_help);
}

const Shape* LoweringOptions::ParseArray(std::string_view text) {
  const Shape* shape = ParseShapeArgument(text, values_);
  ExpectStaticArray(*shape, "the shape");
  Diagnostics flaws;
  if (!ShapeTable(values_.store()).ExpectWellFormed(*shape, {}, flaws))
    throw Failure("{}", flaws.all().front().message);
  return shape;
}

bool LoweringOptions::IsAsked() const {
  if (variable_ != nullptr && shape_ == nullptr) throw Failure("--variable needs --shape");
  return shape_ != nullptr;
}

void RewriteOptions::Declare(Options& options, std::string_view path_help,
                             std::string_view from_sharding_help) {
  const auto accept = [this](std::string_view text) {
    selection_.paths.push_back(ParsePath(text));
  };
  options.Custom(path_name_, "I", accept, path_help).repeated = true;
  options.Flag("--from-sharding", selection_.from_sharding, from_sharding_help);
  read_.SetOpenSizes(OpenSizes::kRequire);
  read_.Declare(options);
}

void RewriteOptions::RefuseFor(std::string_view input) const {
  if (!IsAsked()) return;
  throw Failure("{} is for a module, not for {}", from_sharding() ? "--from-sharding" : path_name_,
                input);
}

void RewriteOptions::ExpectOneChoice() const {
  if (!IsAsked())
    throw Failure(
        "give --shape, an array file, or a module with {} or --from-sharding\n"
        "A gzipped array must be unpacked. Only `split -` reads an array from a pipe.",
        path_name_);
  if (!selection_.paths.empty() && from_sharding())
    throw Failure("give {} or --from-sharding, not both", path_name_);
}

void RewriteOptions::Apply(Notes (*rewrite)(Module&, const Selection&), const std::string& path,
                           decltype(Selection::plan) plan, Destination& destination,
                           const Console& console) const {
  const LoadedFile& file = LoadValidFile(path, read_, console);
  destination.WillRewrite(file);
  Module module = file.modules.front();
  Selection selection = selection_;
  selection.plan = std::move(plan);
  ShowNotes(console, Timed("rewrite", [&] { return rewrite(module, selection); }));
  WriteModule(module, destination, console);
}

void DataOptions::Declare(Options& options) {
  options.Value("--tensor", "NAME", choice_.tensor, "The tensor of a .safetensors file");
  options.Custom(
      "--dtype", "TYPE", [this](std::string_view name) { choice_.type = ParseArrayType(name); },
      "What an .npy file of type V1 or V2 holds, such as bf16");
}

void DataOptions::Refuse(std::string_view purpose) const {
  if (choice_.tensor || choice_.type) throw Failure("--tensor and --dtype are for {}", purpose);
}

void WriteModule(const Module& module, Destination& destination, const Console& console) {
  const Phase phase("print");
  PrintModule(module, destination.Open(console));
  destination.Commit();
}

}  // namespace hlotool
