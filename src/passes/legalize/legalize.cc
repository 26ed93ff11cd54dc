#include "passes/legalize/legalize.h"

#include <algorithm>
#include <map>

#include "base/failure.h"
#include "ir/backend_config.h"
#include "ir/op_roles.h"
#include "ir/python_source.h"
#include "ir/rules/in_flight.h"
#include "ir/trip_count.h"
#include "passes/legalize/planner.h"
#include "passes/legalize/straighten.h"
#include "passes/support/support.h"
#include "rewrite/carriers.h"
#include "rewrite/channels.h"
#include "rewrite/cloning.h"
#include "rewrite/dead_code.h"
#include "rewrite/decompositions/decomposition.h"
#include "rewrite/decompositions/library_calls.h"
#include "rewrite/decompositions/widening.h"
#include "rewrite/shortcuts.h"

namespace hlotool {
namespace legalize {
namespace {

constexpr double kMostAdded = 10'000'000;
constexpr int kMostRounds = 32;
constexpr double kLargeUnrolling = 5000;

// What changes values, or depends on indices, waits: unrolling may make it a constant.
enum class Stage : uint8_t { kBeforeUnrolling, kAfterUnrolling };

bool HasSelector(const Instruction& inst) {
  return std::ranges::any_of(Iota(std::ssize(inst.operands)),
                             [&](int64_t i) { return formula::IsSelector(inst, i); });
}

template <class Kind>
bool HasCondition(const Rule& rule) {
  return std::ranges::any_of(
      rule.conditions, [](const Condition& one) { return std::holds_alternative<Kind>(one); });
}

struct Refusal {
  InstId id = {};
  const Rule* rule = nullptr;
  // Empty if it never runs: it is then rewritten where that is easy, in silence.
  std::string subject;
  std::string python_line;
  std::string obstacle;
};

// In the order of the module.
std::vector<Refusal> FindRefusals(const Module& module, const Backend& backend, Verdict fail_on) {
  const SupportAnalysis analysis(module, {&backend, 1});
  std::vector<Refusal> refusals;
  PythonSources python(module);
  for (const Cause& cause : CheckSupport(analysis, backend, true).causes) {
    if (cause.rule->verdict < fail_on) continue;
    for (const SupportFinding& finding : cause.findings) {
      if (!finding.sample) continue;
      for (const InstId id : finding.instructions)
        refusals.push_back(
            {id, cause.rule, finding.subject, FileAndLine(python.OfOrOfCaller(module[id]))});
    }
  }
  // A compiler may stumble over these before it finds that they are dead.
  std::vector<bool> is_judged(module.instructions().size());
  for (const InstId id : analysis.running) is_judged[Index(id)] = true;
  const std::vector<bool> runs = RunOnArrays(module);
  for (const Instruction& inst : module.instructions()) {
    if (is_judged[Index(module.IdOf(inst))] || !runs[Index(inst.parent)] || IsShardingMarker(inst))
      continue;
    const Rule* rule = backend.Judge(analysis.facts, inst);
    if (rule != nullptr && rule->verdict >= fail_on) refusals.push_back({module.IdOf(inst), rule});
  }
  std::ranges::sort(refusals, {}, &Refusal::id);
  return refusals;
}

Treatment& Count(std::vector<Treatment>& treatments, const Refusal& refusal,
                 std::string_view outcome) {
  auto found = std::ranges::find_if(treatments, [&](const Treatment& one) {
    return one.subject == refusal.subject && one.outcome == outcome;
  });
  Treatment& treatment =
      found != treatments.end()
          ? *found
          : treatments.emplace_back(Treatment{refusal.subject, std::string(outcome)});
  ++treatment.count;
  if (!refusal.python_line.empty()) treatment.python_lines.insert(refusal.python_line);
  return treatment;
}

std::string WhyNoRecipe(const Outcome& outcome) {
  if (outcome.could_be_inexact) return "no exact rewrite is possible; --allow-inexact may help";
  return outcome.lacking.empty() ? "no rewrite covers it"
                                 : Format("a rewrite would need {}", outcome.lacking);
}

class Legalizer {
 public:
  Legalizer(Module& module, const Backend& backend, const LegalizeOptions& options)
      : module_(module), backend_(backend), options_(options) {}

  Legalization Run() && {
    DropDeadCode(module_);
    most_instructions_ = static_cast<double>(module_.instructions().size()) + kMostAdded;
    for (const Instruction& inst : module_.instructions())
      result_.work_before += WorkOf(module_, inst);
    for (int round = 0;; ++round) {
      refusals_ = FindRefusals(module_, backend_, options_.fail_on);
      if (refusals_.empty() || round == kMostRounds || !RunRound()) break;
      DropDeadCode(module_);
      while (InlineLooseFusions()) DropDeadCode(module_);
    }
    for (const Refusal& refusal : refusals_)
      Count(result_.left, refusal, refusal.obstacle.empty() ? WhyNoRecipe({}) : refusal.obstacle);
    for (std::vector<Treatment>* list : {&result_.rewritten, &result_.left}) {
      std::erase_if(*list, [](const Treatment& one) { return one.subject.empty(); });
      std::ranges::stable_sort(*list, std::greater(), &Treatment::count);
    }
    return std::move(result_);
  }

 private:
  // Loops go first, since unrolling makes indices constant. The signature changes last.
  bool RunRound() {
    first_new_ = module_.instructions().size();
    Rewriter rewriter(module_);
    if (!OpenFusions(rewriter) && !RewriteAheadOfUnrolling(rewriter) &&
        !Straighten(rewriter, false) && !RewriteOps(rewriter, Stage::kAfterUnrolling) &&
        !Straighten(rewriter, true))
      return false;
    TakeShortcuts(rewriter, first_new_);
    SeparateChannels(rewriter, first_new_);
    rewriter.Finish();
    return true;
  }

  // Where unrolling will multiply the module, what gains nothing from it is done once beforehand.
  bool RewriteAheadOfUnrolling(Rewriter& rewriter) {
    double coming = 0;
    for (const auto& [id, trips] : LoopsToUnroll()) {
      const Instruction& loop = module_[id];
      if (loop.Has(attr::kBackendConfig) && !ConfigIntegers(loop, "known_trip_count")) return false;
      coming += static_cast<double>(trips * module_[loop.Get(attr::kBody)].instructions.size());
    }
    return coming > kLargeUnrolling && RewriteOps(rewriter, Stage::kBeforeUnrolling);
  }

  std::vector<std::pair<InstId, int64_t>> LoopsToUnroll() const {
    std::vector<std::pair<InstId, int64_t>> loops;
    for (const Refusal& refusal : refusals_) {
      if (module_[refusal.id].opcode != Opcode::kWhile) continue;
      const int64_t trips = TripCount(module_, module_[refusal.id]).value_or(INT64_MAX);
      if (trips <= options_.max_unroll) loops.emplace_back(refusal.id, trips);
    }
    return loops;
  }

  bool RewriteOps(Rewriter& rewriter, Stage stage) {
    // Once a loop's counter is rewritten, its trips can no longer be told from its ops.
    for (const auto& [id, trips] : LoopsToUnroll()) {
      if (module_[id].Has(attr::kBackendConfig)) continue;
      const std::string config = Format("{}{}{}", R"({"known_trip_count":{"n":")", trips, R"("}})");
      rewriter.Set(id, attr::kBackendConfig, {module_.store().KeepText(config)});
    }
    Planner planner(module_, backend_, options_, failed_);
    return Decompose(rewriter, planner, stage) || ChangeCarriers(rewriter, planner, stage);
  }

  // Until a module is compiled, XLA gives no layouts to the ops inside a fusion, and aborts on most
  // rewrites there.
  bool OpenFusions(Rewriter& rewriter) const {
    if (module_.header.is_scheduled) return false;
    std::vector<bool> has_refusal(module_.computations().size());
    for (const Refusal& refusal : refusals_) has_refusal[Index(module_[refusal.id].parent)] = true;
    InstList fusions;
    for (const Instruction& inst : module_.instructions()) {
      if (inst.opcode == Opcode::kFusion && has_refusal[Index(inst.Get(attr::kCalls))])
        fusions.push_back(module_.IdOf(inst));
    }
    for (const InstId id : fusions) Inline(rewriter, id);
    return !fusions.empty();
  }

  // XLA refuses a fusion that has an operand which it no longer uses, or a loop.
  bool InlineLooseFusions() {
    InstList loose;
    std::vector<bool> is_used(module_.instructions().size());
    for (const Instruction& inst : module_.instructions()) {
      for (const InstId operand : inst.operands) is_used[Index(operand)] = true;
      if (inst.opcode != Opcode::kFusion) continue;
      const Computation& fused = module_[inst.Get(attr::kCalls)];
      if (std::ranges::any_of(fused.instructions, [&](InstId id) {
            return module_[id].opcode == Opcode::kWhile ||
                   (module_[id].opcode == Opcode::kParameter && !is_used[Index(id)] &&
                    id != fused.root);
          }))
        loose.push_back(module_.IdOf(inst));
    }
    if (loose.empty()) return false;
    Rewriter rewriter(module_);
    for (const InstId id : loose) Inline(rewriter, id);
    rewriter.Finish();
    return true;
  }

  void CheckSize(double coming) const {
    if (static_cast<double>(module_.instructions().size()) + coming > most_instructions_)
      throw Failure(
          "the rewrites would add more than the limit of 10 million instructions\n"
          "a lower --max-unroll leaves the long loops as they are");
  }

  // What is refused only for a type waits until no other type can be found for it.
  bool Straighten(Rewriter& rewriter, bool for_types) {
    std::optional<Straightener> straightener;
    std::vector<std::pair<Refusal*, Straightening>> plans;
    for (Refusal& refusal : refusals_) {
      // A start goes with its done.
      const bool is_start = DoneOf(module_[refusal.id].opcode).has_value();
      const InstId id = is_start ? UserOf(refusal.id) : refusal.id;
      if (!IsStraightened(module_[id].opcode) ||
          HasCondition<TypeCondition>(*refusal.rule) != for_types)
        continue;
      if (!straightener) straightener.emplace(module_, options_.max_unroll);
      const Straightening plan = straightener->Plan(id);
      refusal.obstacle = plan.words;
      if (!plan.is_possible) continue;
      refusal.id = id;
      plans.emplace_back(&refusal, plan);
    }
    for (const auto& [refusal, plan] : plans) {
      if (rewriter.Current(refusal->id) != refusal->id) continue;
      CheckSize(Straightener::SizeOf(rewriter, refusal->id, plan));
      Straightener::Apply(rewriter, refusal->id, plan);
      Count(result_.rewritten, *refusal, plan.words);
    }
    return !plans.empty();
  }

  // Its only user, or else itself.
  InstId UserOf(InstId id) const {
    InstList users;
    for (const InstId member : module_[module_[id].parent].instructions) {
      if (std::ranges::count(module_[member].operands, id) > 0) users.push_back(member);
    }
    return users.size() == 1 && CanContinue(module_[users[0]].opcode, module_[id].opcode) ? users[0]
                                                                                          : id;
  }

  bool Decompose(Rewriter& rewriter, Planner& planner, Stage stage) {
    const bool keeps_layouts =
        std::ranges::count(module_.instructions(), Opcode::kBitcast, &Instruction::opcode) > 0;
    bool is_changed = false;
    for (Refusal& refusal : refusals_) {
      const Instruction inst = module_[refusal.id];
      const bool is_early = stage == Stage::kBeforeUnrolling;
      if (IsStraightened(inst.opcode) || (is_early && HasSelector(inst))) continue;
      const Outcome outcome = planner.Plan(refusal.id);
      if (is_early && outcome.recipe != nullptr && outcome.recipe->is_inexact) continue;
      Builder builder = Builder::InPlaceOf(rewriter, refusal.id);
      const size_t first_own = module_.instructions().size();
      std::optional<InstId> result = outcome.recipe != nullptr
                                         ? planner.Splice(*outcome.recipe, builder, inst.operands)
                                         : SkipLackingType(builder, inst, planner);
      if (!result) {
        if (refusal.obstacle.empty()) refusal.obstacle = WhyNoRecipe(outcome);
        continue;
      }
      if (inst.shape->is_array() && module_[*result].shape != inst.shape) {
        const bool can_change =
            Index(*result) >= first_own && !IsStructural(module_[*result].opcode);
        if (can_change) rewriter.SetShape(*result, *inst.shape);
        if (!can_change && keeps_layouts)
          result = builder.Add(Opcode::kCopy, {&*result, 1}, {}, inst.shape);
      }
      rewriter.Replace(refusal.id, *result);
      CheckSize(0);
      is_changed = true;
      if (outcome.recipe == nullptr) continue;
      Treatment& treatment = Count(result_.rewritten, refusal, outcome.recipe->how);
      treatment.is_inexact |= outcome.recipe->is_inexact;
      // Most conversions cancel against those of a neighbour.
      for (const Instruction& added : module_.instructions().subspan(first_own))
        treatment.added_work += added.opcode != Opcode::kConvert ? WorkOf(module_, added) : 0;
      treatment.added_work -= WorkOf(module_, inst);
    }
    return is_changed;
  }

  // For a conversion of a conversion to a type that the backend lacks: the same values without it.
  std::optional<InstId> SkipLackingType(Builder& builder, const Instruction& inst,
                                        Planner& planner) {
    if (inst.opcode != Opcode::kConvert) return std::nullopt;
    const Instruction& inner = module_[builder.rewriter().Current(inst.operands[0])];
    const ElementType between = inner.shape->type;
    if (inner.opcode != Opcode::kConvert || IsComplex(between)) return std::nullopt;
    const formula::Value x(builder, builder.rewriter().Current(inner.operands[0]));
    const std::optional<ElementType> carrier = planner.CarrierFor(between);
    if (!carrier || x.type() == between) return std::nullopt;
    if (HoldsAll(between, x.type())) return Convert(x, inst.shape->type).id();
    if (BitWidth(*carrier) < BitWidth(between))
      return Convert(Convert(x, *carrier), inst.shape->type).id();
    // Its twin of the other sign has the same bits, but only a narrower integer needs no more.
    if (!HoldsAll(*carrier, between) && !(IsInteger(inst.shape->type) && IsInteger(x.type())))
      return std::nullopt;
    const formula::Expanded held = AsIfConverted(x, between, *carrier);
    return held ? std::optional(Convert(*held, inst.shape->type).id()) : std::nullopt;
  }

  bool ChangeCarriers(Rewriter& rewriter, Planner& planner, Stage stage) {
    for (const Refusal& refusal : refusals_) {
      const Instruction& inst = module_[refusal.id];
      const bool is_at_edge = IsStructural(inst.opcode) || RunsCallees(inst.opcode) ||
                              inst.opcode == Opcode::kConvert || inst.opcode == Opcode::kComplex ||
                              inst.opcode == Opcode::kReal || inst.opcode == Opcode::kImag;
      if (!is_at_edge || refusal.subject.empty()) continue;
      std::vector<const Shape*> arrays = inst.shape->Leaves();
      for (const InstId operand : inst.operands) arrays.push_back(&module_.shape(operand));
      for (const Shape* array : arrays) {
        const std::optional<ElementType> carrier = planner.CarrierFor(array->type);
        if (!carrier) continue;
        const bool is_inexact =
            BitWidth(ComponentType(*carrier)) < BitWidth(ComponentType(array->type));
        if ((is_inexact && stage == Stage::kBeforeUnrolling) ||
            !recoded_.insert(array->type).second)
          continue;
        const Signature before = module_.header.entry_layout;
        ChangeCarriedType(rewriter, array->type, *carrier);
        const Signature& after = module_.header.entry_layout;
        if (before.parameters != after.parameters || before.result != after.result)
          result_.changed_types.emplace_back(array->type, *carrier);
        if (is_inexact) {
          Count(result_.rewritten, {.subject = std::string(ToString(array->type))},
                Format("held as {}", *carrier))
              .is_inexact = true;
        }
        return true;
      }
    }
    return false;
  }

  Module& module_;
  const Backend& backend_;
  const LegalizeOptions& options_;
  Legalization result_;
  std::vector<Refusal> refusals_;
  FailedSearches failed_;
  std::set<ElementType> recoded_;
  size_t first_new_ = 0;
  double most_instructions_ = 0;
};

}  // namespace
}  // namespace legalize

Legalization Legalize(Module& module, const Backend& backend, const LegalizeOptions& options) {
  return legalize::Legalizer(module, backend, options).Run();
}

bool HasRewrite(const Module& module, const Instruction& inst, const Rule& rule) {
  using namespace legalize;
  if (inst.opcode == Opcode::kWhile)
    return TripCount(module, inst).value_or(INT64_MAX) <= LegalizeOptions().max_unroll;
  if (IsStraightened(inst.opcode)) return true;
  if (inst.opcode == Opcode::kCustomCall) return IsLibraryCall(inst);
  // A limit on a type holds for the ops of any decomposition too, unless that changes the type.
  const bool is_about_type = HasCondition<TypeCondition>(rule);
  const bool needs_other_type = is_about_type && rule.opcodes.empty();
  return std::ranges::any_of(formula::DecompositionsOf(inst.opcode), [&](const auto* row) {
    const bool is_general = (row->traits & formula::kAnyOp) != 0;
    const bool bears = row->takes == IsArrayType
                           ? !needs_other_type && (!is_general || HasCondition<SizeCondition>(rule))
                       : is_general ? is_about_type
                                    : !needs_other_type || row->takes == IsComplex;
    const bool is_64_bits =
        needs_other_type && std::ranges::any_of(inst.shape->Leaves(), [](auto* leaf) {
          return HalvedType(leaf->type) != leaf->type;
        });
    return bears && !is_64_bits && (row->traits & formula::kInexact) == 0 &&
           row->Covers(module, inst);
  });
}

}  // namespace hlotool
