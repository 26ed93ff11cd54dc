// A backend's rules. docs/backends.md describes the file that they come from.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "passes/support/condition.h"
#include "passes/support/device.h"
#include "passes/support/patterns/pattern.h"

namespace hlotool {

class TomlDocument;
struct TomlValue;

// From best to worst.
enum class Verdict : uint8_t { kSupported, kCaveat, kUnknown, kUnsupported };

inline constexpr std::array<std::string_view, 4> kVerdictNames = {"supported", "caveat", "unknown",
                                                                  "unsupported"};

inline std::string_view ToString(Verdict verdict) {
  return kVerdictNames[static_cast<size_t>(verdict)];
}

struct Rule {
  std::vector<Opcode> opcodes;     // If empty, every opcode that computes something.
  std::vector<NodeKind> patterns;  // If any, it is for such nodes and not for lone instructions.
  std::vector<Condition> conditions;
  Verdict verdict = Verdict::kSupported;
  std::string_view reason;
  std::string_view way_out;
  // Set if the rule is for custom-call targets of another platform: that platform's name.
  std::string_view foreign_platform;
  const TomlValue* table = nullptr;  // Where a backend's file states it, if one does.

  bool Matches(const Facts& facts, const Instruction& inst) const;
};

// Rules in the order they were added, indexed by opcode.
class RuleList {
 public:
  void Add(Rule rule);
  void Reserve(size_t count) { rules_.reserve(count); }
  void AddFirst(Rule rule);

  std::span<const Rule> all() const { return rules_; }
  std::vector<uint32_t> IndexesFor(Opcode opcode) const;

  // Null if none matches.
  const Rule* FirstMatch(const Facts& facts, const Instruction& inst) const;
  const Rule* FirstMatch(const Facts& facts, const Instruction& head, NodeKind pattern) const;
  // The first of the worst that match, among those worse than `floor`.
  const Rule* WorstMatch(const Facts& facts, const Instruction& inst, Verdict floor) const;

 private:
  // For each opcode and then each pattern, which of 64 rules in a row are for it. Lists of indexes
  // took longer to build than a small model takes to verify.
  using Block = std::array<uint64_t, kOpcodeCount + kPatternNames.size()>;

  // Calls `visit` with each rule for a slot of Block, until it returns true.
  template <class Visit>
  const Rule* Search(size_t slot, const Visit& visit) const;

  std::vector<Rule> rules_;
  std::vector<Block> blocks_;
};

struct Backend {
  std::string name;
  std::string path;  // Of its file, unless it is built in.
  std::string description;
  std::string version;
  std::string date;
  std::string measured;  // The compiler that the rules were compared with, if any.
  std::vector<std::string> sources;
  std::optional<Device> device;
  std::string platform;            // As JAX's `lowering_platforms` names it. May be empty.
  bool knows_all_targets = false;  // An application cannot register a custom call of its own.
  bool is_built_in = false;
  bool deny_list = false;  // Whether the default is `supported` only for lack of knowledge.
  std::vector<std::shared_ptr<const TomlDocument>> documents;        // Rules point into them.
  std::vector<std::shared_ptr<const std::string>> composed_reasons;  // And into these.

  RuleList rules;   // The first that matches gives the verdict.
  Rule fallback;    // For what no rule matches.
  RuleList limits;  // Any that matches can make that verdict worse.

  // Makes custom calls to targets that match `glob` supported, within the limits. Keeps the
  // view.
  void AllowCustomCall(std::string_view glob);

  void AddQuestions(Questions& questions) const;

  // The rule or limit that has the last word. Null for a structural op that none of them names.
  const Rule* Judge(const Facts& facts, const Instruction& inst) const;
  // The same for a whole node. Null if no rule is for it.
  const Rule* Judge(const Facts& facts, const Instruction& head, NodeKind pattern) const;
};

// Whether the op only names, groups, orders or wraps values, so that any importer removes it.
bool IsStructural(Opcode opcode);

}  // namespace hlotool
