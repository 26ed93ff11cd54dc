#include <algorithm>
#include <set>
#include <tuple>

#include "base/format.h"
#include "passes/probe/probe.h"
#include "toml/value.h"

namespace hlotool::probe {
namespace {

using Types = std::set<ElementType>;

// The message without the names and numbers that differ from one op and type to the next.
std::string GistOf(std::string_view message) {
  constexpr size_t kWords = 6;
  std::string gist;
  for (size_t words = 0; words < kWords && !message.empty();) {
    const std::string_view word = message.substr(0, message.find(' '));
    message.remove_prefix(std::min(word.size() + 1, message.size()));
    if (word.find_first_of("0123456789%'\"`") != word.npos || FindElementType(word)) continue;
    gist += word;
    ++words;
  }
  return gist;
}

struct LearntRule {
  std::string form;
  bool types_operand = false;
  std::optional<std::string> gist;  // None if it compiles.
  std::set<Opcode> opcodes;
  Types types;
  Types results;
  std::string reason;  // The first of its messages.
};

// Joins the rules that differ in `member` alone.
template <class Member>
void JoinOver(std::vector<LearntRule>& rules, Member member) {
  const auto key_of = [&](LearntRule rule) {
    (rule.*member).clear();
    return std::tuple(rule.form, rule.types_operand, rule.gist, rule.opcodes, rule.types,
                      rule.results);
  };
  std::map<decltype(key_of(rules[0])), size_t> places;
  std::vector<LearntRule> joined;
  for (LearntRule& rule : rules) {
    const auto [place, is_new] = places.try_emplace(key_of(rule), joined.size());
    is_new ? joined.push_back(std::move(rule))
           : (joined[place->second].*member).merge(rule.*member);
  }
  rules = std::move(joined);
}

template <class Item>
std::string ListLine(std::string_view key, const std::set<Item>& items) {
  constexpr size_t kWidth = 100;
  if (items.empty()) return "";
  if (items.size() == 1) return Format("{} = \"{}\"\n", key, *items.begin());
  std::string text = Format("{} = [", key);
  for (const Item item : items) {
    const std::string word = Format("\"{}\",", item);
    const size_t column = text.size() - (text.rfind('\n') + 1);
    text += (column + word.size() >= kWidth ? "\n  " : (text.back() == '[' ? "" : " ")) + word;
  }
  text.back() = ']';
  return text + "\n";
}

}  // namespace

Refusals WithoutIdleForms(const Refusals& refusals) {
  const auto plain = [](Kind kind) {
    kind.form.clear();
    return kind;
  };
  std::map<Kind, std::set<bool>> outcomes;
  for (const auto& [kind, refusal] : refusals) outcomes[plain(kind)].insert(refusal.empty());
  Refusals general;
  for (const auto& [kind, refusal] : refusals)
    general.emplace(outcomes[plain(kind)].size() == 1 ? plain(kind) : kind, refusal);
  return general;
}

std::string BackendFileText(const Heading& heading, const Refusals& refusals) {
  std::vector<LearntRule> rules;
  const auto set_of = [](ElementType type) {
    return type == ElementType::kInvalid ? Types() : Types{type};
  };
  for (const auto& [kind, refusal] : refusals) {
    rules.push_back({kind.form,
                     kind.types_operand,
                     refusal.empty() ? std::nullopt : std::optional(GistOf(refusal)),
                     {kind.opcode},
                     set_of(kind.type),
                     set_of(kind.result),
                     refusal});
  }
  JoinOver(rules, &LearntRule::types);
  JoinOver(rules, &LearntRule::results);
  JoinOver(rules, &LearntRule::opcodes);
  // The first rule that matches counts, and one with more conditions is for fewer instructions.
  std::ranges::stable_sort(rules, std::greater(), [](const LearntRule& rule) {
    return std::ranges::count(rule.form, '\n');
  });

  std::string text = Format(
      "# Written by `hlotool probe`. Each reason is the compiler's message for the first op and "
      "type of its rule.\n"
      "format = 1\nname = {}\ndescription = \"What its compiler took of {}.\"\nmeasured = {}\ndate "
      "= {}\n",
      TomlText(heading.name), Counted(heading.questions, "small module"), TomlText(heading.program),
      heading.date);
  text += heading.extends.empty() ? "\n[default]\nverdict = \"unknown\"\nreason = \"The compiler "
                                    "was not asked about this.\"\n"
                                    "way_out = \"Probe it with this model.\"\n"
                                  : Format("extends = {}\n", TomlText(heading.extends));
  for (const LearntRule& rule : rules) {
    text += "\n[[rule]]\n" + ListLine("op", rule.opcodes) +
            ListLine(rule.types_operand ? "operand_0" : "result", rule.types) +
            ListLine("result", rule.results) + rule.form;
    text += rule.gist ? Format("verdict = \"unsupported\"\nreason = {}\n", TomlText(rule.reason))
                      : "verdict = \"supported\"\n";
  }
  return text;
}

}  // namespace hlotool::probe
