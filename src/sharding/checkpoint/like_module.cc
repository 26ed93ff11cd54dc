#include "sharding/checkpoint/like_module.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

#include "base/failure.h"
#include "ir/partitioning.h"
#include "ir/sharding.h"
#include "tensor/shard_devices.h"

namespace hlotool {
namespace {

// Frameworks spell one path as `a.b.0`, `a/b/0`, `['a']['b'][0]` or `a__b__0`. This gives `.a.b.0`.
std::string PathOfName(std::string_view name) {
  std::string path = ".";
  for (const char c : name) {
    const bool is_mark = absl::ascii_ispunct(c) || absl::ascii_isspace(c);
    if (!is_mark || path.back() != '.') path += is_mark ? '.' : c;
  }
  if (path.back() == '.') path.pop_back();
  return path;
}

std::string_view NameOfParameter(const Instruction& parameter) {
  if (parameter.metadata != nullptr && !parameter.metadata->op_name.empty())
    return parameter.metadata->op_name;
  // Without the number that XLA adds.
  const size_t dot = parameter.name.find_last_not_of("0123456789");
  return dot != std::string_view::npos && parameter.name[dot] == '.' ? parameter.name.substr(0, dot)
                                                                     : parameter.name;
}

// For each tensor its parameter, or null. A parameter's path may have more in front, such as
// `params`.
std::vector<const Instruction*> MatchParameters(const Module& module,
                                                std::span<const SafetensorsEntry* const> tensors) {
  std::multimap<std::string, size_t, std::less<>> by_path;
  for (size_t i = 0; i < tensors.size(); ++i) by_path.emplace(PathOfName(tensors[i]->name), i);
  std::vector<const Instruction*> matches(tensors.size());
  std::vector<int64_t> words_in_front(tensors.size(), INT64_MAX);
  for (const InstId id : module[module.entry].parameters) {
    const Instruction& parameter = module[id];
    const std::string path = PathOfName(NameOfParameter(parameter));
    size_t at = 0;
    int64_t words = 0;
    for (; at != std::string::npos && !by_path.contains(std::string_view(path).substr(at)); ++words)
      at = path.find('.', at + 1);
    if (at == std::string::npos || !parameter.shape->is_array()) continue;
    const auto [first, last] = by_path.equal_range(std::string_view(path).substr(at));
    const size_t i = first->second;
    if (std::next(first) != last)
      throw Failure("the parameter {} could be `{}` or `{}`", NameOfParameter(parameter),
                    tensors[i]->name, tensors[std::next(first)->second]->name);
    // An optimizer's state repeats the weights' names, further down.
    if (words == words_in_front[i] && Format("{}", matches[i]->Get(attr::kSharding)) !=
                                          Format("{}", parameter.Get(attr::kSharding)))
      throw Failure("`{}` could be the parameter {} or {}, whose shardings differ",
                    tensors[i]->name, NameOfParameter(*matches[i]), NameOfParameter(parameter));
    if (words >= words_in_front[i]) continue;
    words_in_front[i] = words;
    matches[i] = &parameter;
  }
  return matches;
}

int64_t DeviceCount(const Module& module) {
  int64_t count = module.header.num_partitions;
  for (const InstId id : module[module.entry].parameters) {
    if (!module[id].Has(attr::kSharding)) continue;
    for (const int64_t device : DevicesByShard(module[id].Get(attr::kSharding)))
      count = std::max(count, device + 1);
  }
  if (count > kMaxShards)
    throw Failure("the module has more devices than the limit of {}", kMaxShards);
  return count;
}

TensorCut CutLike(const Module& module, const Instruction& parameter,
                  const SafetensorsEntry& tensor, int64_t ranks) {
  const Sharding& sharding = parameter.Get(attr::kSharding);
  const bool has_rank = parameter.shape->dims.size() == tensor.shape.size();
  const SplitPlan plan = SplitPlan::FromSharding(tensor.shape, has_rank ? sharding : Sharding());
  if (parameter.shape->dims != (IsPartitioned(module) ? plan.shard_dims() : tensor.shape))
    throw Failure("`{}` is {}, which does not fit the parameter {} of {}", tensor.name,
                  TypeAndShape(tensor), NameOfParameter(parameter), *parameter.shape);
  if (plan.shard_count() == 1) return {};
  const std::vector<int64_t> devices = DevicesByShard(sharding);
  if (std::ssize(devices) != ranks)
    throw Failure("the parameter {} is on {} of {} devices", NameOfParameter(parameter),
                  devices.size(), ranks);
  TensorCut cut = {.counts = plan.counts(), .shard_of_rank = Dims(ranks)};
  for (int64_t place = 0; place < ranks; ++place)
    cut.shard_of_rank[devices[place]] = place / (ranks / plan.shard_count());
  return cut;
}

}  // namespace

RankSpread SpreadLike(const Module& module, std::span<const SafetensorsEntry* const> tensors,
                      Notes& notes) {
  const std::vector<const Instruction*> parameters = MatchParameters(module, tensors);
  RankSpread spread = {.ranks = DeviceCount(module)};
  std::vector<std::string_view> unmatched;
  std::vector<std::string_view> of_other_type;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (parameters[i] == nullptr) unmatched.push_back(tensors[i]->name);
    if (parameters[i] != nullptr && tensors[i]->type() != parameters[i]->shape->type)
      of_other_type.push_back(tensors[i]->name);
    spread.cuts.push_back(parameters[i] == nullptr
                              ? TensorCut()
                              : CutLike(module, *parameters[i], *tensors[i], spread.ranks));
  }
  if (!tensors.empty() && unmatched.size() == tensors.size())
    throw Failure(
        "no parameter of the module is named after a tensor, such as `{}`\nFrom JAX, save the "
        "module with debug_info=True.",
        unmatched[0]);
  if (!unmatched.empty())
    notes.push_back(Format("no parameter takes {}, such as `{}`; every rank gets a copy",
                           Counted(unmatched.size(), "tensor"), unmatched[0]));
  if (!of_other_type.empty())
    notes.push_back(
        Format("the module expects another type for {}, such as `{}`; nothing is converted",
               Counted(of_other_type.size(), "tensor"), of_other_type[0]));
  return spread;
}

}  // namespace hlotool
