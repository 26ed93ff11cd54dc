// Resolves ids, and adds computations and instructions in an order that a module allows.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

#include "base/dependency_order.h"
#include "base/text_map.h"
#include "ir/normalize.h"
#include "ir/python_source.h"
#include "ir/rules/op_checker.h"
#include "ir/unique_names.h"
#include "proto/read/parts.h"

namespace hlotool::proto {
namespace {

// Where a computation or instruction stands in the proto's list.
using Position = uint32_t;

// XLA's own order, in which the ids were given out.
template <class Messages>
std::vector<Position> OrderById(const Messages& messages) {
  std::vector<Position> order(messages.size());
  std::iota(order.begin(), order.end(), 0);
  const auto id_at = [&](Position at) { return messages[at].id; };
  if (!std::ranges::is_sorted(order, {}, id_at)) std::ranges::stable_sort(order, {}, id_at);
  return order;
}

// What the readers of a module's computations share.
struct Graph {
  Context& context;
  const ModuleOutline& outline;
  Parts parts = {context, outline};
  absl::flat_hash_map<int64_t, Position> computations;  // By id.
  std::vector<std::optional<CompId>> added;             // By position.
  absl::flat_hash_map<int64_t, const pb::HloScheduleProto::InstructionSequence*> schedules;
  // These get their Python line once the module is whole.
  std::vector<std::pair<Diagnostic*, InstId>> findings;
  TextMap<bool> opaque_opcodes;
  // Each instruction reuses the memory of the one before.
  InstList spare_ids;
  std::vector<Attribute> spare_attributes;
};

class ComputationReader {
 public:
  ComputationReader(Graph& graph, const ComputationOutline& outline)
      : graph_(graph),
        context_(graph.context),
        module_(context_.module),
        outline_(outline),
        added_(outline.instructions.size()),
        names_(added_.size()) {}

  CompId Read() {
    computation_.name = ReadName(outline_.name);
    if (!outline_.execution_thread.empty())
      computation_.execution_thread = outline_.execution_thread;
    computation_.instructions.reserve(added_.size());
    IndexIds();
    const std::vector<Position> order = ChooseOrder();
    for (size_t i = 0; i < order.size(); ++i) {
      // This order jumps about in the file, which is far larger than the processor's cache.
      constexpr size_t kAhead = 4;
      if (i + 2 * kAhead < order.size()) {
        Prefetch(&At(order[i + 2 * kAhead]), 2 * sizeof(InstructionOutline));
        Prefetch(At(order[i + kAhead]).name.data(), 1);
        Prefetch(At(order[i + kAhead]).references, 1);
      }
      AddInstruction(order[i]);
    }
    ChooseRoot();
    const CompId id = module_.Add(std::move(computation_));
    module_[id].broken = module_[id].broken || module_.root(id).shape->is_invalid() ||
                         !CheckParameterNumbers(module_, id, context_.diagnostics);
    return id;
  }

 private:
  const InstructionOutline& At(Position position) const { return outline_.instructions[position]; }

  std::string_view ReadName(std::string_view name) const {
    return IsSanitized(name) ? name : context_.KeepName(name, SanitizedName(name));
  }

  // A 64-bit id has the computation's in its upper half, which a reference may leave out.
  static uint32_t LocalId(int64_t id) { return static_cast<uint32_t>(id); }

  std::optional<Position> Find(int64_t id) const {
    const auto found = positions_.find(LocalId(id));
    if (found == positions_.end()) return std::nullopt;
    const int64_t own = At(found->second).id;
    if (own != id && own != LocalId(own) && id != LocalId(id)) return std::nullopt;
    return found->second;
  }

  void IndexIds() {
    positions_.reserve(added_.size());
    for (Position at = 0; at < added_.size(); ++at) positions_.try_emplace(LocalId(At(at).id), at);
  }

  std::vector<Position> ChooseOrder() {
    Dependencies dependencies(added_.size());
    for (const InstructionOutline& inst : outline_.instructions) {
      dependencies.AddNode();
      for (const Ids ids : {inst.operands(), inst.predecessors()}) {
        for (const int64_t id : ids) {
          if (const std::optional<Position> at = Find(id)) dependencies.AddNeed(*at);
        }
      }
    }
    const auto schedule = graph_.schedules.find(outline_.id);
    // With ids that repeat, which is reported, a schedule means nothing.
    if (schedule != graph_.schedules.end() && positions_.size() == added_.size()) {
      try {
        return ReadSchedule(*schedule->second, dependencies);
      } catch (Refusal& refusal) {
        context_.diagnostics.Add(std::move(refusal.diagnostic));
      }
    }
    return dependencies.Order(OrderById(outline_.instructions));
  }

  std::vector<Position> ReadSchedule(const pb::HloScheduleProto::InstructionSequence& sequence,
                                     const Dependencies& dependencies) const {
    const auto refuse = [&](std::string_view problem) {
      Refuse("proto-schedule"_code, "the schedule of `{}` {}", computation_.name, problem);
    };
    std::vector<Position> order;
    std::vector<bool> listed(added_.size());
    for (const int64_t id : sequence.instruction_ids()) {
      const std::optional<Position> at = Find(id);
      if (!at) refuse(Format("lists the id {}, which none of its instructions has", id));
      if (listed[*at]) refuse(Format("lists `{}` twice", At(*at).name));
      for (const Position need : dependencies.NeedsOf(*at)) {
        if (!listed[need])
          refuse(Format("runs `{}` without `{}` before it", At(*at).name, At(need).name));
      }
      listed[*at] = true;
      order.push_back(*at);
    }
    for (Position at = 0; at < listed.size(); ++at) {
      if (!listed[at]) refuse(Format("leaves out `{}`", At(at).name));
    }
    return order;
  }

  void AddInstruction(Position position) {
    const InstructionOutline& outline = At(position);
    Instruction inst = {.name = ReadName(outline.name)};
    attributes_.clear();
    try {
      inst.metadata = graph_.parts.MetadataOf(outline);
      inst.shape = graph_.parts.ShapeOf(outline);
      CheckIdentity(position, inst.name);
      ReadDefinition(outline, inst);
    } catch (Refusal& refusal) {
      Report(std::move(refusal.diagnostic), inst.name);
      inst = {.broken = true,
              .shape = inst.shape != nullptr ? inst.shape : context_.store.Intern({}),
              .metadata = inst.metadata,
              .name = inst.name};
      computation_.broken |= graph_.parts.OpcodeOf(outline) == Opcode::kParameter;
    }
    computation_.instructions.push_back(added_[position].emplace(module_.Add(inst)));
  }

  // About the instruction that is added next.
  void Report(Diagnostic diagnostic, std::string_view name) {
    diagnostic.Note("at `{}` in the computation `{}`", name, computation_.name);
    graph_.findings.emplace_back(&context_.diagnostics.Add(std::move(diagnostic)),
                                 static_cast<InstId>(module_.instructions().size()));
  }

  void CheckIdentity(Position position, std::string_view name) {
    const int64_t id = At(position).id;
    if (positions_.size() < added_.size()) {
      if (const Position first = positions_.at(LocalId(id)); first != position)
        Refuse("proto-repeated-id"_code, "the id {} is also that of `{}`", id, At(first).name);
    }
    if (!names_.Insert(name, true).second)
      Refuse("redefined-name"_code, "there is already an instruction named `{}`", name);
  }

  void ReadDefinition(const InstructionOutline& outline, Instruction& inst) {
    const std::optional<Opcode> known = graph_.parts.OpcodeOf(outline);
    inst.opcode = known ? *known : KeepOpaque(graph_.parts.FormOf(outline).opcode(), inst.name);
    inst.operands = context_.store.KeepAll<InstId>(Resolve(outline.operands(), "operand"));
    CheckOperandCount(inst);
    graph_.parts.AddAttributes(outline, inst, ResolveCallees(outline.callees()), attributes_);
    if (!outline.predecessors().empty()) {
      attributes_.push_back(module_.MakeAttribute(
          attr::kControlPredecessors, Resolve(outline.predecessors(), "control predecessor")));
    }
    inst.shape = ImpliedShape(module_, inst);
    SetNormalAttributes(module_, inst, attributes_);
  }

  Opcode KeepOpaque(const std::string& word, std::string_view name) {
    Diagnostic unknown = {.code = "unknown-opcode"_code,
                          .message = Format("unknown opcode `{}`", word)};
    if (!context_.lenient || SanitizedName(word) != word)
      throw Refusal{unknown.Help("if this is from a newer XLA, --lenient keeps the instruction")};
    unknown.severity = Severity::kWarning;
    unknown.code = "kept-opaque"_code;
    unknown.Note("the instruction is kept unchecked, without the attributes of its op");
    if (graph_.opaque_opcodes.Insert(context_.Keep(word), true).second)
      Report(std::move(unknown), name);
    return Opcode::kOpaque;
  }

  void CheckOperandCount(const Instruction& inst) const {
    const int arity = Info(inst.opcode).arity;
    if (arity == OpInfo::kVariadic || arity == std::ssize(inst.operands)) return;
    Diagnostics found;
    const InstructionSpans spans;
    const RuleOptions options;
    OpChecker op(module_, inst, spans, options, found);
    if (!CheckArity(op)) throw Refusal{found.all().front()};
  }

  // Valid until the next call.
  const InstList& Resolve(Ids ids, std::string_view role) {
    resolved_.clear();
    for (const int64_t id : ids) {
      const std::optional<Position> at = Find(id);
      if (!at) {
        Refuse("proto-dangling-id"_code, "{} {} has the id {}, which no instruction here has", role,
               resolved_.size(), id);
      }
      if (!added_[*at]) {
        Refuse("proto-cycle"_code, "the instruction depends on itself, through its {} `{}`", role,
               At(*at).name);
      }
      resolved_.push_back(*added_[*at]);
    }
    return resolved_;
  }

  CompList ResolveCallees(Ids ids) const {
    CompList callees;
    for (const int64_t id : ids) {
      const auto found = graph_.computations.find(id);
      if (found == graph_.computations.end())
        Refuse("proto-dangling-id"_code, "it calls the id {}, which no computation has", id);
      const std::optional<CompId> callee = graph_.added[found->second];
      if (!callee) {
        Refuse("proto-cycle"_code, "the computation calls itself, through `{}`",
               graph_.outline.computations[found->second].name);
      }
      callees.push_back(*callee);
    }
    return callees;
  }

  void ChooseRoot() {
    if (const std::optional<Position> root = Find(outline_.root_id)) {
      computation_.root = *added_[*root];
      return;
    }
    if (added_.empty()) {
      context_.diagnostics.Error("empty-computation"_code, {}, "`{}` has no instructions",
                                 computation_.name);
      computation_.instructions = {
          module_.Add({.broken = true, .shape = context_.store.Intern({})})};
    } else {
      context_.diagnostics.Error(
          "proto-dangling-id"_code, {},
          "the root of `{}` has the id {}, which none of its instructions has", computation_.name,
          outline_.root_id);
    }
    computation_.root = computation_.instructions.back();
    computation_.broken = true;
  }

  Graph& graph_;
  Context& context_;
  EditableModule& module_;
  const ComputationOutline& outline_;
  Computation computation_;
  absl::flat_hash_map<uint32_t, Position> positions_;  // By local id.
  std::vector<std::optional<InstId>> added_;           // By position.
  TextMap<bool> names_;
  InstList& resolved_ = graph_.spare_ids;
  std::vector<Attribute>& attributes_ = graph_.spare_attributes;
};

void IndexComputations(Graph& graph) {
  const auto& list = graph.outline.computations;
  Diagnostics& diagnostics = graph.context.diagnostics;
  TextMap<bool> names(list.size());
  size_t instruction_count = 0;
  for (Position at = 0; at < list.size(); ++at) {
    const ComputationOutline& one = list[at];
    instruction_count += one.instructions.size();
    if (const auto [first, is_new] = graph.computations.try_emplace(one.id, at); !is_new) {
      diagnostics.Error("proto-repeated-id"_code, {},
                        "the computations `{}` and `{}` share the id {}", list[first->second].name,
                        one.name, one.id);
    } else if (!names.Insert(one.name, true).second) {
      diagnostics.Error("redefined-name"_code, {}, "there is already a computation named `{}`",
                        one.name);
    }
  }
  graph.added.resize(list.size());
  graph.context.module.Reserve(instruction_count);
}

void IndexSchedules(Graph& graph) {
  for (const auto& entry : graph.outline.header.schedule().sequences()) {
    graph.schedules[entry.key()] = &entry.value();
    if (graph.computations.contains(entry.key())) continue;
    graph.context.diagnostics.Error("proto-schedule"_code, {},
                                    "there is a schedule for the id {}, which no computation has",
                                    entry.key());
  }
}

std::vector<Position> CalleesFirst(const Graph& graph) {
  const auto& list = graph.outline.computations;
  Dependencies dependencies(list.size());
  for (const ComputationOutline& computation : list) {
    dependencies.AddNode();
    for (const InstructionOutline& inst : computation.instructions) {
      for (const int64_t id : inst.callees()) {
        if (const auto found = graph.computations.find(id); found != graph.computations.end())
          dependencies.AddNeed(found->second);
      }
    }
  }
  return dependencies.Order(OrderById(list));
}

void AddPythonLines(const Graph& graph) {
  const Module& module = graph.context.module;
  PythonSources python(module);
  for (const auto& [diagnostic, id] : graph.findings) {
    const PythonSource source = python.OfOrOfCaller(module[id]);
    if (!source.empty()) diagnostic->AddNote(ToString(source));
  }
}

void WarnOfRenaming(const Context& context) {
  if (context.renamed == 0) return;
  Diagnostic& warning = context.diagnostics.Warning(
      "proto-name"_code, {}, "HLO text cannot hold the name `{}`, so it is read as `{}`",
      context.first_renamed.first, context.first_renamed.second);
  if (context.renamed > 1)
    warning.Note("likewise for {}", Counted(context.renamed - 1, "more name"));
}

}  // namespace

bool ReadModule(Context& context, std::string_view bytes) {
  const ModuleOutline outline(bytes);
  const pb::HloModuleProto& message = outline.header;
  Graph graph = {context, outline};
  IndexComputations(graph);
  const auto entry = graph.computations.find(message.entry_computation_id());
  if (entry == graph.computations.end()) {
    context.diagnostics.Error("proto-dangling-id"_code, {},
                              "the entry of `{}` has the id {}, which no computation has",
                              message.name(), message.entry_computation_id());
    return false;
  }
  IndexSchedules(graph);
  for (const std::string& payload : message.payloads())
    context.payloads.push_back(context.Keep(payload));
  context.payload_configs.resize(context.payloads.size());
  for (const Position at : CalleesFirst(graph))
    graph.added[at] = ComputationReader(graph, outline.computations[at]).Read();
  context.module.entry = *graph.added[entry->second];
  ReadStackFrames(context, message.stack_frame_index());
  ReadHeader(context, message);
  AddPythonLines(graph);
  WarnOfRenaming(context);
  return true;
}

}  // namespace hlotool::proto
