#include "passes/support/op_table.h"

#include <algorithm>

#include "base/format.h"
#include "toml/value.h"

namespace hlotool {
namespace {

enum class Truth : uint8_t { kNo, kMaybe, kYes };

TypeSet Only(ElementType type) { return TypeSet().set(static_cast<size_t>(type)); }

// For each place, the types that may stand there.
struct Places {
  std::vector<TypeSet> operands;
  TypeSet result;
};

Places PlacesFor(Opcode opcode, ElementType type) {
  using enum Opcode;
  const TypeSet data = Only(type);
  const TypeSet pred = Only(ElementType::kPred);
  const TypeSet index = Only(ElementType::kS32);
  switch (opcode) {
    case kCompare:
    case kIsFinite:
      return {{data, data}, pred};
    case kSelect:
      return {{pred, data, data}, data};
    case kGather:
    case kDynamicSlice:
      return {{data, index, index}, data};
    case kScatter:
      return {{data, index, data}, data};
    case kDynamicUpdateSlice:
      return {{data, data, index}, data};
    case kConvert:
    case kBitcastConvert:
      return {{~data}, data};
    default:
      return {{data, data, data}, data};
  }
}

std::vector<TypeSet> PlacesOf(const TypeCondition& condition, const Places& types) {
  if (condition.of == TypeCondition::Of::kResult) return {types.result};
  std::vector<TypeSet> places = types.operands;
  if (condition.of == TypeCondition::Of::kOperand) {
    return {condition.operand < places.size() ? places[condition.operand] : TypeSet()};
  }
  if (condition.of == TypeCondition::Of::kValues) places.push_back(types.result);
  return places;
}

Truth Test(const Condition& condition, const Places& types) {
  if (const auto* shapes = std::get_if<DynamicCondition>(&condition)) {
    return shapes->dynamic ? Truth::kNo : Truth::kYes;
  }
  const auto* typed = std::get_if<TypeCondition>(&condition);
  if (typed == nullptr) return Truth::kMaybe;
  Truth truth = typed->any ? Truth::kNo : Truth::kYes;
  for (const TypeSet& place : PlacesOf(*typed, types)) {
    const TypeSet common = place & typed->types;
    const Truth here = common.none() ? Truth::kNo : common == place ? Truth::kYes : Truth::kMaybe;
    truth = typed->any ? std::max(truth, here) : std::min(truth, here);
  }
  return truth;
}

Truth Test(const Rule& rule, const Places& types) {
  Truth truth = Truth::kYes;
  for (const Condition& condition : rule.conditions) {
    truth = std::min(truth, Test(condition, types));
  }
  return truth;
}

VerdictSet RuleVerdicts(const Backend& backend, Opcode opcode, const Places& types) {
  VerdictSet verdicts;
  for (const uint32_t index : backend.rules.IndexesFor(opcode)) {
    const Rule& rule = backend.rules.all()[index];
    const Truth truth = Test(rule, types);
    if (truth != Truth::kNo) verdicts.set(static_cast<size_t>(rule.verdict));
    if (truth == Truth::kYes) return verdicts;
  }
  const Verdict rest = IsStructural(opcode) ? Verdict::kSupported : backend.fallback.verdict;
  return verdicts.set(static_cast<size_t>(rest));
}

std::string Spell(const TomlValue& value) {
  using Kind = TomlValue::Kind;
  if (value.kind == Kind::kInteger) return Format("{}", value.number);
  if (value.kind == Kind::kBool) return value.Bool() ? "true" : "false";
  if (value.kind != Kind::kList && value.kind != Kind::kTable) return std::string(value.text);
  const bool table = value.kind == Kind::kTable;
  std::vector<std::string> parts;
  for (const TomlValue& child : value.children()) {
    parts.push_back(table ? Format("{} = {}", child.key, Spell(child)) : Spell(child));
  }
  return table ? Format("{{{}}}", Join(parts)) : Format("[{}]", Join(parts));
}

}  // namespace

VerdictSet PossibleVerdicts(const Backend& backend, Opcode opcode, ElementType type) {
  const Places types = PlacesFor(opcode, type);
  VerdictSet verdicts = RuleVerdicts(backend, opcode, types);
  for (const uint32_t index : backend.limits.IndexesFor(opcode)) {
    const Rule& limit = backend.limits.all()[index];
    const Truth truth = Test(limit, types);
    if (truth == Truth::kNo) continue;
    if (truth == Truth::kMaybe && limit.opcodes.empty() && IsConditional(limit)) continue;
    const auto worse = static_cast<size_t>(limit.verdict);
    const VerdictSet better = verdicts & VerdictSet((1U << worse) - 1);
    if (better.any()) verdicts.set(worse);
    if (truth == Truth::kYes) verdicts &= ~better;
  }
  return verdicts;
}

bool IsConditional(const Rule& rule) {
  if (rule.table != nullptr && rule.table->Find("pattern") != nullptr) return true;
  if (rule.conditions.size() != 1) return !rule.conditions.empty();
  return !std::holds_alternative<TypeCondition>(rule.conditions.front());
}

std::string DescribeConditions(const Rule& rule) {
  if (rule.table == nullptr) {  // One of the rules for the targets of platforms.
    const auto& targets = std::get<TextCondition>(rule.conditions.front()).words.included;
    return targets.empty() ? "target = *"
                           : Format("target = [{}]",
                                    Join(std::vector<std::string>(targets.begin(), targets.end())));
  }
  constexpr std::string_view kOtherKeys[] = {"op", "verdict", "reason", "way_out"};
  std::vector<std::string> parts;
  for (const TomlValue& entry : rule.table->Entries()) {
    if (std::ranges::count(kOtherKeys, entry.key) > 0) continue;
    parts.push_back(Format("{} = {}", entry.key, Spell(entry)));
  }
  return Join(parts);
}

}  // namespace hlotool
