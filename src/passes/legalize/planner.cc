#include "passes/legalize/planner.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ir/combiner.h"
#include "ir/op_roles.h"
#include "ir/trip_count.h"
#include "rewrite/decompositions/decomposition.h"

namespace hlotool::legalize {
namespace {

constexpr int kDeepestPlan = 8;
constexpr int64_t kMostEmptyRows = 16;
// By verdict: how much dearer an op counts that is let through with it.
constexpr double kDoubt[] = {1, 3, 1e6, 1e6};
constexpr formula::OpcodeSet kLooseEnds = {Opcode::kComplex, Opcode::kConvert, Opcode::kImag,
                                           Opcode::kReal, Opcode::kReshape};
constexpr formula::OpcodeSet kCommutativeOps = {
    Opcode::kAdd, Opcode::kAnd, Opcode::kMaximum, Opcode::kMinimum, Opcode::kMultiply, Opcode::kOr};

double ElementsOf(const Shape& shape) {
  if (shape.is_array()) return static_cast<double>(shape.ElementCount().value_or(0));
  double sum = 0;
  for (const Shape* element : shape.elements) sum += ElementsOf(*element);
  return sum;
}

std::string Described(const Module& module, const Instruction& inst) {
  const Shape& shape = inst.operands.empty() ? *inst.shape : module.shape(inst.operands.back());
  const bool is_plain = shape.is_array() && Info(inst.opcode).elementwise;
  const std::vector<const Shape*> leaves = inst.shape->Leaves();
  if (!is_plain && leaves.empty()) return std::string(ToString(inst.opcode));
  return Format("{} {}", is_plain ? shape.type : leaves[0]->type, inst.opcode);
}

InstId ConstantOf(Builder& builder, const Tensor& value) {
  // The text of an empty constant has a pair of braces for each row.
  if (value.size() == 0 && std::ranges::max(value.dims()) > kMostEmptyRows)
    return builder.BroadcastScalar(builder.Scalar(value.type(), 0),
                                   Shape::Array(value.type(), value.dims()));
  const Literal literal = LiteralOf(value, builder.module().store());
  return value.rank() == 0 && !IsComplex(value.type())
             ? builder.Scalar(value.type(), literal.Bits(0))
             : builder.Constant(literal);
}

}  // namespace

double WorkOf(const Module& module, const Instruction& inst) {
  using enum Opcode;
  constexpr double kLaunch = 1024;
  // Chips multiply matrices far faster than they read.
  constexpr double kProductsForEachElement = 16;
  if (IsStructural(inst.opcode) || RunsCallees(inst.opcode)) return 0;
  const double elements = ElementsOf(*inst.shape);
  const auto operand = [&](size_t index) { return ElementsOf(module.shape(inst.operands[index])); };
  switch (inst.opcode) {
    case kReshape:
      return kLaunch / 16;
    case kBroadcast:
    case kIota:
      return (kLaunch + elements) / 4;
    case kDot:
    case kConvolution: {
      const Dims& dims = module.shape(inst.operands[1]).dims;
      const double depth =
          inst.opcode == kDot
              ? static_cast<double>(
                    formula::Product(Select(dims, inst.Get(attr::kRhsContractingDims))))
              : operand(1) / static_cast<double>(std::max<int64_t>(
                                 dims[inst.Get(attr::kDimLabels).kernel_output_feature], 1));
      return kLaunch + operand(0) + operand(1) + elements * (1 + depth / kProductsForEachElement);
    }
    case kDynamicUpdateSlice:
      return kLaunch + operand(1);
    case kSort:
      return kLaunch + elements * std::log2(elements + 2);
    case kReduce:
    case kReduceWindow:
      return kLaunch + elements + operand(0);
    default:
      return kLaunch + elements;
  }
}

Planner::Planner(Module module, const Backend& backend, const LegalizeOptions& options,
                 FailedSearches& failed)
    : scratch_(std::move(module)),
      first_added_(scratch_.computations().size()),
      rewriter_(scratch_),
      backend_(backend),
      options_(options),
      failed_(failed),
      devices_(CountDevices(scratch_)),
      facts_(scratch_),
      known_(scratch_) {
  rewriter_.IgnoreExistingNames();
}

Verdict Planner::Judge(InstId id) {
  facts_.LearnNewShapes();
  const Rule* rule = backend_.Judge(facts_, scratch_[id]);
  return rule != nullptr ? rule->verdict : Verdict::kSupported;
}

std::optional<ElementType> Planner::CarrierFor(ElementType type) {
  using enum ElementType;
  const auto has = [&](ElementType one) {
    const auto [entry, is_new] = has_type_.try_emplace(one);
    if (is_new) {
      Builder body = Builder::AtEnd(rewriter_, rewriter_.AddComputation("trial"));
      const formula::Value x(body, body.Parameter(0, Shape::Array(one, {2}), "x"));
      entry->second = Judge(Reshape(x, {1, 2}).id()) < options_.fail_on;
    }
    return entry->second;
  };
  if (!IsArrayType(type) || type == kPred || has(type)) return std::nullopt;
  const ElementType part = ComponentType(type);
  for (const ElementType wide : {kS32, kU32, kS64, kF32, kBF16, kF64}) {
    if (IsInteger(wide) == IsInteger(part) && HoldsAll(wide, part) && has(wide)) return wide;
  }
  if (IsInteger(type) && has(IntegerType(BitWidth(type), !IsSigned(type))))
    return IntegerType(BitWidth(type), !IsSigned(type));
  for (const ElementType narrow : {HalvedType(type), HalvedType(part)}) {
    if (options_.allows_inexact && has(narrow)) return narrow;
  }
  return std::nullopt;
}

const InstList& Planner::NeededIn(CompId id) {
  const auto [entry, is_new] = needed_.try_emplace(id);
  if (!is_new) return entry->second;
  absl::flat_hash_set<InstId> wanted = {scratch_[id].root};
  for (const InstId member : std::views::reverse(scratch_[id].instructions)) {
    if (!wanted.contains(member) && scratch_[member].opcode != Opcode::kParameter) continue;
    entry->second.push_back(member);
    wanted.insert(scratch_[member].operands.begin(), scratch_[member].operands.end());
  }
  std::ranges::reverse(entry->second);
  return entry->second;
}

// A scalar stands for an array that is filled with it.
std::optional<Tensor> Planner::KnownOperand(const Instruction& inst, size_t index) {
  const InstId operand = inst.operands[index];
  if (!scratch_.shape(operand).dynamic.empty()) return std::nullopt;
  const std::optional<Tensor> uniform = known_.UniformOf(operand);
  const bool is_index = formula::IsSelector(inst, index) && IsInteger(scratch_.shape(operand).type);
  return uniform || !is_index ? uniform : known_.Of(operand);
}

// All that a plan depends on.
std::string Planner::KeyOf(InstId id) {
  const Instruction inst = scratch_[id];
  TextBuffer key;
  key << static_cast<int>(inst.opcode) << ' ' << Interned(*inst.shape).index;
  for (size_t i = 0; i < inst.operands.size(); ++i) {
    key << ' ' << Interned(scratch_.shape(inst.operands[i])).index;
    if (const std::optional<Tensor> value = KnownOperand(inst, i))
      key << '=' << value->size() << '='
          << std::string_view(value->data<char>(), value->byte_size());
  }
  for (const Attribute& attribute : formula::OwnAttributes(inst)) {
    key << ' ' << static_cast<int>(attribute.attr) << '=';
    const std::optional<Opcode> sole = attribute.attr == attr::kToApply
                                           ? SoleOpOf(scratch_, inst.Get(attr::kToApply))
                                           : std::nullopt;
    // Models have a copy of the same sum for each reduction.
    if (sole && kCommutativeOps.Has(*sole)) {
      key << ToString(*sole) << ToString(scratch_.root(inst.Get(attr::kToApply)).shape->type);
    } else if (attribute.attr != attr::kChannelId || !IsCollective(inst)) {
      // Collectives that differ only in their channel share a plan; SeparateChannels renumbers.
      AppendValue(key, attribute);
    }
  }
  return std::string(key.view());
}

// Without a row, the op itself on its known operands.
std::optional<CompId> Planner::Draft(InstId id, const formula::Decomposition* row, bool unrolls) {
  Builder body = Builder::AtEnd(rewriter_, rewriter_.AddComputation("trial"));
  formula::Op op = {body, scratch_[id], {}, options_.max_unroll, unrolls, devices_};
  for (size_t i = 0; i < op.inst.operands.size(); ++i) {
    const formula::Value x(body, body.Parameter(static_cast<int64_t>(i),
                                                scratch_.shape(op.inst.operands[i]), "operand"));
    const std::optional<Tensor> value = KnownOperand(op.inst, i);
    op.operands.push_back(value ? x.Spread({body, ConstantOf(body, *value)}) : x);
  }
  const formula::Expanded result =
      row != nullptr ? row->Expand(op) : op.Like(op.operands, *op.inst.shape);
  return result ? std::optional(body.Finish(result->id())) : std::nullopt;
}

bool Planner::Price(CompId body, double times, double budget, int depth, Recipe& recipe,
                    std::string& lacking) {
  const InstList& members = NeededIn(body);
  for (const InstId id : members) recipe.cost += times * WorkOf(scratch_, scratch_[id]);
  for (const InstId id : members) {
    if (recipe.cost >= budget) return false;
    const Instruction inst = scratch_[id];
    if (inst.opcode == Opcode::kParameter) continue;
    const Verdict verdict = Judge(id);
    const bool is_refused = verdict >= options_.fail_on;
    const double own = WorkOf(scratch_, inst);
    const double kept =
        own * kDoubt[static_cast<size_t>(is_refused ? Verdict::kUnsupported : verdict)];
    const Outcome inner =
        is_refused || verdict == Verdict::kUnknown ? Plan(id, depth + 1) : Outcome();
    if (inner.recipe != nullptr && (is_refused || inner.recipe->cost < kept)) {
      chosen_[id] = inner.recipe;
      recipe.cost += times * (inner.recipe->cost - own);
      recipe.is_inexact |= inner.recipe->is_inexact;
      recipe.loose_ends |= inner.recipe->loose_ends;
      continue;
    }
    if (is_refused && !kLooseEnds.Has(inst.opcode)) {
      if (lacking.empty()) lacking = Described(scratch_, inst);
      return false;
    }
    if (is_refused) recipe.loose_ends.set(static_cast<size_t>(inst.opcode));
    recipe.cost += times * (kept - own);
    if (inst.opcode != Opcode::kWhile) continue;
    const double trips = times * static_cast<double>(TripCount(scratch_, inst).value_or(1));
    for (const CompId callee : {inst.Get(attr::kCondition), inst.Get(attr::kBody)}) {
      if (IsAdded(callee) && !Price(callee, trips, budget, depth, recipe, lacking)) return false;
    }
  }
  return recipe.cost < budget;
}

Outcome Planner::Fold(InstId id) {
  const Instruction inst = scratch_[id];
  if (inst.opcode == Opcode::kConstant || inst.opcode == Opcode::kParameter) return {};
  const std::optional<Tensor> value = known_.Of(id);
  // A dump that leaves out the weights still says what they are converted to.
  const bool is_elided = inst.opcode == Opcode::kConvert &&
                         scratch_[inst.operands[0]].opcode == Opcode::kConstant &&
                         scratch_[inst.operands[0]].Get(attr::kValue).IsElided();
  if (!value && !is_elided) return {};
  Builder body = Builder::AtEnd(rewriter_, rewriter_.AddComputation("trial"));
  const InstId constant =
      value ? ConstantOf(body, *value) : body.Constant({inst.shape, Literal::Content::kElided});
  if (Judge(constant) >= options_.fail_on) return {};
  return {&recipes_.emplace_back(
      Recipe{body.Finish(constant), "as a constant", ElementsOf(*inst.shape) / 4})};
}

Outcome Planner::Search(InstId id, int depth) {
  const Instruction inst = scratch_[id];
  Outcome best;
  const auto attempt = [&](const formula::Decomposition* row, bool unrolls) {
    const std::optional<CompId> body = Draft(id, row, unrolls);
    if (!body) return false;
    Recipe recipe = {*body, row != nullptr ? row->how : "on constant operands"};
    recipe.is_inexact = row != nullptr && (row->traits & formula::kInexact) != 0;
    // Whatever keeps the values is better than what does not.
    const double penalty = recipe.is_inexact ? kDoubt[3] : 1;
    std::string lacking;
    path_.emplace_back(row, inst.opcode);
    const bool is_found =
        Price(*body, penalty, best.recipe ? best.recipe->cost : INFINITY, depth, recipe, lacking);
    path_.pop_back();
    // What an op of its own family lacks says more than that another type is refused too.
    if (best.lacking.empty() && row != nullptr && (row->traits & formula::kAnyOp) == 0)
      best.lacking = lacking;
    if (!is_found || recipe.loose_ends[static_cast<size_t>(inst.opcode)]) return false;
    best.recipe = &recipes_.emplace_back(recipe);
    return true;
  };
  if (!inst.operands.empty() && !RunsCallees(inst.opcode) && attempt(nullptr, false)) return best;
  for (const formula::Decomposition* row : formula::DecompositionsOf(inst.opcode)) {
    if (!row->Covers(scratch_, inst) || std::ranges::count(path_, std::pair(row, inst.opcode)) > 0)
      continue;
    if ((row->traits & formula::kInexact) != 0 && !options_.allows_inexact) {
      best.could_be_inexact |= Draft(id, row, false).has_value();
    } else if (!attempt(row, false) && (row->traits & formula::kLoops) != 0) {
      attempt(row, true);
    }
  }
  return best;
}

Outcome Planner::Plan(InstId id, int depth) {
  if (Outcome folded = Fold(id); folded.recipe != nullptr) return folded;
  if (depth > kDeepestPlan) return {};
  const std::string key = KeyOf(id);
  // The ids of computations change from one round to the next, so a key with one cannot be kept.
  bool keeps_failure = depth == 0;
  scratch_[id].ForEachCallee([&](CompId) { keeps_failure = false; });
  if (const auto known = keeps_failure ? failed_.find(key) : failed_.end(); known != failed_.end())
    return known->second;
  const auto [place, is_new] = entries_.try_emplace(key);
  // While it is being planned it has no recipe, so whatever needs it again fails.
  Outcome& entry = place->second;
  if (!is_new) return entry;
  const size_t first_doubtful = doubtful_.size();
  entry = Search(id, depth);
  if (entry.recipe == nullptr && keeps_failure) failed_[key] = entry;
  if (entry.recipe == nullptr && depth > 0) {
    doubtful_.push_back(key);
    return entry;
  }
  for (const std::string& failed : std::span(doubtful_).subspan(first_doubtful))
    entries_.erase(failed);
  doubtful_.resize(first_doubtful);
  return entry;
}

}  // namespace hlotool::legalize
