#include "sharding/checkpoint/rules.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/failure.h"
#include "toml/document.h"

namespace hlotool {
namespace {

constexpr int64_t kPlanFormat = 1;
constexpr std::string_view kPlanKeys[] = {"plan_format", "rule"};
constexpr std::string_view kRuleKeys[] = {"tensors", "dimension", "sections",
                                          "unit",    "pad",       "optional"};

int64_t AtLeast(int64_t least, const TomlValue& value) {
  if (value.Integer() < least) value.Reject(Format("`{}` is at least {}", value.key, least));
  return value.Integer();
}

bool IsSet(const TomlValue& rule, std::string_view key) {
  const TomlValue* const flag = rule.Find(key);
  return flag != nullptr && flag->Bool();
}

TensorCut CutOfRule(const TomlValue& rule) {
  rule.AllowOnly(kRuleKeys);
  TensorCut cut = {.sections = {.dimension = AtLeast(0, rule.Require("dimension"))},
                   .pads = IsSet(rule, "pad")};
  for (const TomlValue& size : rule.ItemsOf("sections"))
    cut.sections.sizes.push_back(AtLeast(1, size));
  if (const TomlValue* const unit = rule.Find("unit")) cut.sections.unit = AtLeast(1, *unit);
  return cut;
}

}  // namespace

std::vector<TensorCut> CutsByPlan(const std::string& plan_path,
                                  std::span<const SafetensorsEntry* const> tensors, Notes& notes) {
  const TomlDocument document(*SourceFile::Read(plan_path));
  const TomlValue& root = document.root();
  if (const TomlValue& format = root.Require("plan_format"); format.Integer() != kPlanFormat)
    format.Reject(Format("this hlotool reads plans of format {}", kPlanFormat));
  root.AllowOnly(kPlanKeys);
  std::vector<TensorCut> cuts(tensors.size());
  for (const TomlValue& rule : root.ItemsOf("rule")) {
    const TensorCut cut = CutOfRule(rule);
    const bool is_optional = IsSet(rule, "optional");
    for (const TomlValue& glob : rule.Require("tensors").Items()) {
      const std::string pattern(glob.Text());
      bool matches = false;
      bool decides = false;
      for (size_t i = 0; i < tensors.size(); ++i) {
        if (fnmatch(pattern.c_str(), tensors[i]->name.c_str(), 0) != 0) continue;
        matches = true;
        decides |= cuts[i].is_copy();
        if (cuts[i].is_copy()) cuts[i] = cut;
      }
      if (is_optional || decides) continue;
      if (!matches) {
        glob.Reject(Format(
            "`{}` matches no tensor{}\nIf that is as it should be, add `optional = true`.", pattern,
            tensors.empty()
                ? ""
                : Format("; the names are such as `{}`", tensors[tensors.size() / 2]->name)));
      }
      notes.push_back(Format("{}:{}: earlier rules take all that `{}` matches", plan_path,
                             glob.position.line, pattern));
    }
  }
  return cuts;
}

}  // namespace hlotool
