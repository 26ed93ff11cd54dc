#include "passes/support/support.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>
#include <utility>

#include "base/byte_size.h"
#include "base/format.h"
#include "base/text_buffer.h"
#include "passes/support/memory_fit.h"

namespace hlotool {
namespace {

template <class Kind>
const Kind* FindCondition(const Rule& rule) {
  for (const Condition& condition : rule.conditions) {
    if (const auto* found = std::get_if<Kind>(&condition)) return found;
  }
  return nullptr;
}

// The element type that made the rule match, or "" if it asks about none.
std::string_view BlamedType(const Rule& rule, const Facts& facts, const Instruction& inst) {
  const auto* condition = FindCondition<TypeCondition>(rule);
  if (condition == nullptr) return "";
  const TypeSet blamed = condition->Found({facts, inst}) & condition->types;
  if (blamed.none()) return "";
  return ToString(static_cast<ElementType>(std::countr_zero(blamed.to_ullong())));
}

void AppendSubject(TextBuffer& out, const Rule& rule, const Module& module, const Facts& facts,
                   const Instruction& inst) {
  const std::string_view type = BlamedType(rule, facts, inst);
  if (rule.opcodes.empty() && !type.empty()) {
    out << type;  // The rule is about the type, whatever the op.
    return;
  }
  if (inst.opcode == Opcode::kConvert && inst.operands.size() == 1) {
    out << module.OpInWords(inst) << ' ' << ToString(module.shape(inst.operands[0]).type) << " to "
        << ToString(inst.shape->type);
    return;
  }
  if (!type.empty()) out << type << ' ';
  out << module.OpInWords(inst);
  if (inst.opcode == Opcode::kCustomCall) out << ' ' << inst.Get(attr::kCustomCallTarget);
  if (FindCondition<CombinerCondition>(rule) != nullptr) {
    const std::string_view combiner = facts.Combiner(inst);
    out << " with " << (combiner == kOtherCombiner ? "a compound combiner" : combiner);
  }
}

std::string NodeSubject(const Rule& rule, const Facts& facts, const Instruction& head,
                        NodeKind pattern) {
  std::string subject(BlamedType(rule, facts, head));
  const bool about_type = rule.opcodes.empty() && rule.patterns.empty() && !subject.empty();
  if (about_type) return subject;
  if (!subject.empty()) subject += ' ';
  return subject += ToString(pattern);
}

const Rule& MemoryRule(bool is_certain) {
  static const Rule kCertain = {.verdict = Verdict::kUnsupported,
                                .reason =
                                    "The arguments and results alone, with the chip's padding, "
                                    "need more memory than a device has.",
                                .way_out =
                                    "Shard them over more devices, use a narrower type, or donate "
                                    "the arguments that results replace."};
  static const Rule kLikely = {
      .verdict = Verdict::kCaveat,
      .reason =
          "The values that are alive at one time may need more memory than a device has. The "
          "compiler may do better than this estimate.",
      .way_out = "Lower the batch size, or recompute values with jax.checkpoint."};
  return is_certain ? kCertain : kLikely;
}

std::string MemorySubject(const Overflow& overflow, const Device& device) {
  return Format("{} {} on a {}, which has {}",
                FormatByteSize(static_cast<int64_t>(std::min(overflow.bytes, 0x1p62))),
                overflow.is_certain ? "of arguments and results" : "at the peak", device.name,
                FormatByteSize(device.memory));
}

// Collects causes and findings in the order they are first met.
class CauseList {
 public:
  struct Place {
    size_t cause = 0;
    size_t finding = 0;
  };

  Place Find(const Rule& rule, std::string_view subject, std::optional<InstId> sample) {
    const auto [entry, new_cause] = indexes_.try_emplace(&rule, CauseIndex{causes_.size()});
    if (new_cause) causes_.push_back({.rule = &rule});
    Cause& cause = causes_[entry->second.position];
    // Debian builds Abseil with a string_view of its own.
    const absl::string_view key(subject.data(), subject.size());
    const auto [finding, is_new] = entry->second.findings.try_emplace(key, cause.findings.size());
    if (is_new) cause.findings.push_back({.subject = std::string(subject), .sample = sample});
    return {entry->second.position, finding->second};
  }

  void Count(Place place, size_t count) {
    causes_[place.cause].count += count;
    causes_[place.cause].findings[place.finding].count += count;
  }

  void List(Place place, InstId id) {
    causes_[place.cause].findings[place.finding].instructions.push_back(id);
  }

  std::vector<Cause> TakeSorted() {
    for (Cause& cause : causes_) {
      std::ranges::stable_sort(cause.findings, std::greater(), &SupportFinding::count);
    }
    std::ranges::stable_sort(causes_, std::greater(), [](const Cause& cause) {
      return std::pair(cause.rule->verdict, cause.count);
    });
    return std::move(causes_);
  }

 private:
  struct CauseIndex {
    size_t position = 0;
    absl::flat_hash_map<std::string, size_t> findings;
  };

  std::vector<Cause> causes_;
  absl::flat_hash_map<const Rule*, CauseIndex> indexes_;
};

}  // namespace

Support CheckSupport(const SupportAnalysis& analysis, const Backend& backend,
                     bool list_instructions) {
  const Module& module = analysis.module;
  const Facts& facts = analysis.facts;
  Support support;
  CauseList causes;
  TextBuffer subject;
  std::vector<std::optional<CauseList::Place>> places(analysis.groups.size());
  for (size_t i = 0; i < places.size(); ++i) {
    const Lookalikes& group = analysis.groups[i];
    const Instruction& sample = module[group.sample];
    const Rule* for_node =
        group.pattern ? backend.Judge(facts, module[group.head], *group.pattern) : nullptr;
    const Rule* rule = for_node != nullptr ? for_node : backend.Judge(facts, sample);
    if (rule == nullptr) continue;
    support.counts[static_cast<size_t>(rule->verdict)] += group.count;
    if (rule->verdict == Verdict::kSupported) continue;
    subject.Clear();
    if (for_node != nullptr) {
      subject << NodeSubject(*rule, facts, module[group.head], *group.pattern);
    } else {
      AppendSubject(subject, *rule, module, facts, sample);
    }
    places[i] = causes.Find(*rule, subject.view(), group.sample);
    causes.Count(*places[i], group.count);
  }
  for (size_t i = 0; list_instructions && i < analysis.running.size(); ++i) {
    if (const auto& place = places[analysis.group_of[i]]) causes.List(*place, analysis.running[i]);
  }
  if (const auto overflow = backend.device ? FindOverflow(module, *backend.device) : std::nullopt) {
    const Rule& rule = MemoryRule(overflow->is_certain);
    const CauseList::Place place =
        causes.Find(rule, MemorySubject(*overflow, *backend.device), std::nullopt);
    ++support.counts[static_cast<size_t>(rule.verdict)];
    causes.Count(place, 1);
    if (list_instructions) causes.List(place, overflow->largest);
  }
  support.causes = causes.TakeSorted();
  return support;
}

}  // namespace hlotool
