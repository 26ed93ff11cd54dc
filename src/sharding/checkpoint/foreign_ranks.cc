#include "sharding/checkpoint/foreign_ranks.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <numeric>

#include "base/checked.h"
#include "base/failure.h"
#include "sharding/checkpoint/folder.h"
#include "sharding/checkpoint/rules.h"
#include "sharding/checkpoint/stored_tensors.h"
#include "tensor/json_fields.h"

namespace hlotool {
namespace {

// A missing rank would give a model of the wrong size, and no other sign.
void ExpectNumbersInARow(const std::vector<std::string>& names, const std::string& folder) {
  if (names.size() < 2) return;
  size_t at = std::ranges::mismatch(names.front(), names.back()).in1 - names.front().begin();
  while (at > 0 && absl::ascii_isdigit(names[0][at - 1])) --at;
  int64_t expected = 0;
  for (const std::string& name : names) {
    int64_t number = -1;
    std::from_chars(name.data() + at, name.data() + name.size(), number);
    if (&name == names.data() && number == 1) expected = 1;
    if (number != expected++)
      throw Failure(
          "the .safetensors files of {} are not numbered in a row from 0 or 1: {}\nIf none is "
          "missing, list them in order.",
          folder, Join(names));
  }
}

std::optional<int64_t> VocabularyBeside(const std::string& rank_file) {
  const std::string path = std::filesystem::path(rank_file).replace_filename("config.json");
  if (std::error_code missing; !std::filesystem::exists(path, missing)) return std::nullopt;
  JsonFields config;
  const std::string problem = VisitJson(ReadJsonFile(path), [&](const JsonValue& value) {
    if (value.kind == JsonValue::Kind::kSize) config.Take(value, 0);
  });
  if (!problem.empty()) throw Failure("{} is damaged: {}", path, problem);
  return config.Has("vocab_size") ? std::optional(config.Size("vocab_size")) : std::nullopt;
}

// Also sets the cut's padding. Without the sizes of sections, it takes no rank for a copy.
SafetensorsEntry WholeOfShard(SafetensorsEntry tensor, TensorCut& cut, int64_t ranks,
                              std::optional<int64_t> vocabulary) {
  if (cut.is_copy() || *cut.sections.dimension >= tensor.shape.size()) return tensor;
  int64_t& size = tensor.shape[*cut.sections.dimension];
  const int64_t share = size;
  const int64_t joined = CheckedMultiply(share, ranks).value_or(INT64_MAX);
  const Dims& sections = cut.sections.sizes;
  size = sections.empty() ? joined
                          : std::accumulate(sections.begin(), sections.end(), int64_t{0},
                                            [](int64_t a, int64_t b) {
                                              return CheckedAdd(a, b).value_or(INT64_MAX);
                                            });
  if (cut.pads && sections.empty() && ranks > 1) {
    // Programs pad to a round number, but not by half.
    if (!vocabulary || *vocabulary > joined || *vocabulary < joined / 2)
      throw Failure(
          "nothing tells how many of the {} rows of `{}` are padding\nGive its true size in the "
          "rule, as `sections = [N]`.",
          joined, tensor.name);
    size = *vocabulary;
  }
  if (cut.pads && sections.size() <= 1 && share != cut.sections.unit)
    cut.padding = std::max<int64_t>(joined - size, 0);
  tensor.end =
      CheckedMultiply(CheckedProduct(tensor.shape).value_or(INT64_MAX), tensor.element_bytes())
          .value_or(INT64_MAX);
  tensor.begin = 0;
  return tensor;
}

// Shrinks the tensors whose ranks turn out to be copies of their neighbours.
void FindCopies(Checkpoint& checkpoint, Notes& notes) {
  StoredTensors stored(checkpoint);
  std::vector<SafetensorsEntry>& tensors = checkpoint.weight_files[0].contents.entries;
  std::vector<std::string_view> shrunk;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const TensorCut& cut = checkpoint.spread.cuts[i];
    if (cut.sections.unit == 0 || !cut.sections.sizes.empty() || cut.pads) continue;
    SafetensorsEntry& tensor = tensors[i];
    const SplitPlan plan = cut.PlanFor(tensor, checkpoint.spread.ranks);
    try {
      tensor.shape = PlanWithCopies(stored.Reading(i, plan, tensor.element_bytes())).whole_dims();
    } catch (const Failure& failure) {
      throw Failure("`{}`: {}", tensor.name, failure.what());
    }
    tensor.end = tensor.begin + CheckedProduct(tensor.shape).value_or(0) * tensor.element_bytes();
    if (tensor.shape != plan.whole_dims()) shrunk.push_back(tensor.name);
  }
  if (shrunk.empty()) return;
  notes.push_back(
      Format("neighbouring ranks have the same unit of {}, such as `{}`; each is kept once",
             Counted(shrunk.size(), "tensor"), shrunk[0]));
}

}  // namespace

Checkpoint ReadForeignRanks(const std::vector<std::string>& inputs, const std::string& plan_path,
                            const std::string& output, Notes& notes) {
  Checkpoint checkpoint;
  std::vector<std::string> paths = inputs;
  if (std::error_code missing;
      inputs.size() == 1 && std::filesystem::is_directory(inputs[0], missing)) {
    paths = WeightFileNames(inputs[0]);
    if (paths.empty()) throw Failure("{} has no .safetensors file", inputs[0]);
    ExpectNumbersInARow(paths, inputs[0]);
    checkpoint.other_files = OtherFiles(inputs[0], paths, output);
    // An index would name files that the result does not have.
    std::erase_if(checkpoint.other_files,
                  [](const OtherFile& file) { return IsIndexName(file.name); });
    for (std::string& path : paths) path = std::filesystem::path(inputs[0]) / path;
  }
  checkpoint.weight_files.push_back({"model.safetensors", Checkpoint().AddStoredFile(paths[0])});
  SafetensorsContents& whole = checkpoint.weight_files[0].contents;
  // Packing orders the tensors, and so numbers them. Later it keeps that order.
  PackSafetensors(whole);
  RankSpread& spread = checkpoint.spread;
  spread = {std::ssize(paths), CutsByPlan(plan_path, checkpoint.Tensors(), notes)};
  const bool needs_vocabulary = std::ranges::any_of(
      spread.cuts, [](const TensorCut& cut) { return cut.pads && cut.sections.sizes.empty(); });
  const std::optional<int64_t> vocabulary =
      needs_vocabulary ? VocabularyBeside(paths[0]) : std::nullopt;
  for (size_t i = 0; i < whole.entries.size(); ++i)
    whole.entries[i] = WholeOfShard(whole.entries[i], spread.cuts[i], spread.ranks, vocabulary);
  for (const std::string& path : paths)
    checkpoint.AddRankFile(path, &path == paths.data() ? plan_path : paths[0]);
  FindCopies(checkpoint, notes);
  PackSafetensors(whole);
  return checkpoint;
}

}  // namespace hlotool
