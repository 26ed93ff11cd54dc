#include "passes/support/facts.h"

#include <algorithm>

#include "ir/combiner.h"

namespace hlotool {

void ArrayFacts::Merge(const ArrayFacts& other) {
  if (types.none()) first_type = other.first_type;
  types |= other.types;
  rank = std::max(rank, other.rank);
  dynamic = dynamic || other.dynamic;
  unbounded = unbounded || other.unbounded;
}

void Facts::LearnNewShapes() {
  const auto& shapes = module_.store().shapes();
  while (by_shape_.size() < shapes.size()) {
    const Shape* shape = shapes[by_shape_.size()];
    ArrayFacts facts;
    if (shape->is_array()) {
      facts.first_type = facts.types.set(static_cast<size_t>(shape->type));
      facts.rank = shape->rank();
      facts.dynamic = !shape->dynamic.empty();
      facts.unbounded = std::ranges::count(shape->dims, Shape::kUnbounded) > 0;
    }
    for (const Shape* element : shape->elements) facts.Merge(by_shape_[Interned(*element).index]);
    by_shape_.push_back(facts);
    const KindKey key(facts.types.to_ullong(), facts.first_type.to_ullong(), facts.rank,
                      facts.dynamic, facts.unbounded);
    kinds_.push_back(kind_numbers_.try_emplace(key, kind_numbers_.size()).first->second);
  }
}

ArrayFacts Facts::Operands(const Instruction& inst) const {
  ArrayFacts facts;
  for (const InstId operand : inst.operands) facts.Merge(Result(module_[operand]));
  return facts;
}

bool Facts::IsDynamicInput(const Instruction& inst) const {
  if (inst.opcode != Opcode::kParameter || !Result(inst).dynamic) return false;
  if (&module_[module_[module_.entry].root] == &inst) return false;  // Only handed back.
  const std::vector<InstId>& inputs = module_[module_.entry].parameters;
  const auto number = static_cast<size_t>(inst.Get(attr::kParameterNumber));
  return number < inputs.size() && &module_[inputs[number]] == &inst;
}

std::string_view Facts::Combiner(const Instruction& inst) const {
  if (inst.opcode == Opcode::kAsyncStart) {
    return ToString(module_[module_[inst.Get(attr::kCalls)].root].opcode);
  }
  const auto key = inst.Has(attr::kScatter) ? attr::kScatter : attr::kToApply;
  if (!inst.Has(key)) return "";
  const std::optional<Opcode> sole = SoleOpOf(module_, inst.Get(key));
  if (!sole) return kOtherCombiner;
  return sole == kOverwrite ? kOverwriteCombiner : ToString(*sole);
}

TypeSet Facts::TypesBefore(const Instruction& inst) const {
  TypeSet types;
  for (const InstId id : inst.operands) {
    const Instruction& operand = module_[id];
    const bool is_converted = operand.opcode == Opcode::kConvert && !operand.operands.empty();
    types |= (is_converted ? Operand(operand, 0) : Result(operand)).types;
  }
  return types;
}

TypeSet Facts::TypesAfter(const Instruction& inst) const {
  if (types_after_.empty()) {
    types_after_.resize(module_.instructions().size());
    for (const Computation& computation : module_.computations()) {
      types_after_[Index(computation.root)] = Result(module_[computation.root]).types;
      for (size_t i = computation.instructions.size(); i-- > 0;) {
        const InstId id = computation.instructions[i];
        const Instruction& user = module_[id];
        for (const InstId operand : user.operands) {
          types_after_[Index(operand)] |=
              user.opcode == Opcode::kClamp
                  ? types_after_[Index(id)]
                  : Result(user.opcode == Opcode::kConvert ? user : module_[operand]).types;
        }
      }
    }
  }
  const size_t index = Index(module_.IdOf(inst));
  return index < types_after_.size() ? types_after_[index] : Result(inst).types;
}

}  // namespace hlotool
