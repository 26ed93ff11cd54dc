#include "sharding/shardy.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/format.h"
#include "sharding/placement.h"

namespace hlotool {
namespace {

constexpr std::string_view kListStart = "#sdy.sharding_per_value<[";
constexpr std::string_view kListEnd = "]>";

// Cuts at the commas that are in no brackets and no name of an axis.
std::vector<std::string_view> Items(std::string_view text) {
  std::vector<std::string_view> items;
  size_t start = 0;
  int64_t depth = 0;
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (c == ' ' && i == start) ++start;
    if (c == '<' || c == '[') ++depth;
    if (c == '>' || c == ']') --depth;
    if (c == ',' && depth == 0) {
      items.push_back(text.substr(start, i - start));
      start = i + 1;
    }
  }
  items.push_back(text.substr(start));
  return items;
}

// From `<@mesh, [{"x"}, {}]>` to `<@mesh, [{}, {}]>`.
std::string Replicated(std::string_view sharding, size_t rank) {
  const std::string_view mesh = Items(sharding.substr(1)).front();
  return Format("<{}, [{}]>", mesh, Join(std::vector<std::string_view>(rank, "{}")));
}

}  // namespace

void UpdateShardyList(Module& module, std::string_view name, const Slot& top) {
  FrontendAttributes& attributes = module.header.frontend_attributes;
  const auto list = std::ranges::find(attributes, name, &FrontendAttribute::name);
  if (list == attributes.end()) return;
  std::string_view text = list->value;
  if (!text.starts_with(kListStart) || !text.ends_with(kListEnd)) return;
  text.remove_prefix(kListStart.size());
  text.remove_suffix(kListEnd.size());
  const std::vector<std::string_view> old = Items(text);
  const std::vector<const Slot*> leaves = top.Leaves();
  if (old.size() != leaves.size() || std::ranges::count(old, "") > 0) return;

  Store& store = module.store();
  std::vector<std::string_view> entries;
  for (size_t i = 0; i < old.size(); ++i) {
    const Slot& leaf = *leaves[i];
    const std::string_view entry = ShardsAreTiles(module, leaf)
                                       ? store.KeepText(Replicated(old[i], leaf.shape->dims.size()))
                                       : old[i];
    entries.insert(entries.end(), leaf.width(), entry);
  }
  list->value = store.KeepText(Format("{}{}{}", kListStart, Join(entries), kListEnd));
}

FrontendAttributes WithoutShardyShardings(FrontendAttributes attributes) {
  std::erase_if(attributes, [](const FrontendAttribute& attribute) {
    return attribute.name == "xla.sdy.sharding";
  });
  return attributes;
}

}  // namespace hlotool
