// What rules ask about a module's instructions, in a form that is quick to test.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <bitset>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "ir/module.h"

namespace hlotool {

// Of array types, by ElementType.
using TypeSet = std::bitset<static_cast<size_t>(ElementType::kC128) + 1>;

// The combiners that have no opcode's name.
inline constexpr std::string_view kOverwriteCombiner = "overwrite";
inline constexpr std::string_view kOtherCombiner = "other";

// About all the arrays in one or more shapes.
struct ArrayFacts {
  TypeSet types;
  TypeSet first_type;
  int64_t rank = 0;  // The highest.
  bool dynamic = false;
  bool unbounded = false;

  void Merge(const ArrayFacts& other);
};

class Facts {
 public:
  explicit Facts(const Module& module) : module_(module) { LearnNewShapes(); }

  // For a module that has grown since.
  void LearnNewShapes();

  const Module& module() const { return module_; }

  const ArrayFacts& Result(const Instruction& inst) const {
    return by_shape_[Interned(*inst.shape).index];
  }
  const ArrayFacts& Operand(const Instruction& inst, size_t index) const {
    return Result(module_[inst.operands[index]]);
  }
  ArrayFacts Operands(const Instruction& inst) const;
  // The same number for shapes that have the same facts.
  uint32_t KindOf(const Shape& shape) const { return kinds_[Interned(shape).index]; }

  // The opcode by which a reduction, scatter or the like joins two values, or one of the two names
  // above. Empty if the instruction applies no computation. For an async-start, the op it wraps.
  std::string_view Combiner(const Instruction& inst) const;

  // Those of its operands, each as it was before a `convert`.
  TypeSet TypesBefore(const Instruction& inst) const;
  // What its users convert it to, perhaps after a `clamp`; its own type for any other use.
  TypeSet TypesAfter(const Instruction& inst) const;

  bool IsDynamicInput(const Instruction& inst) const;

 private:
  using KindKey = std::tuple<uint64_t, uint64_t, int64_t, bool, bool>;

  const Module& module_;
  absl::flat_hash_map<KindKey, uint32_t> kind_numbers_;
  std::vector<ArrayFacts> by_shape_;
  std::vector<uint32_t> kinds_;
  mutable std::vector<TypeSet> types_after_;  // By instruction, once a rule asks.
};

// An instruction of which only the facts of its shapes can be seen.
class VisibleShapes {
 public:
  VisibleShapes(const Facts& facts, const Instruction& inst) : facts_(facts), inst_(inst) {}

  const ArrayFacts& result() const { return facts_.Result(inst_); }
  size_t operand_count() const { return inst_.operands.size(); }
  const ArrayFacts& operand(size_t index) const { return facts_.Operand(inst_, index); }
  ArrayFacts operands() const { return facts_.Operands(inst_); }

 private:
  const Facts& facts_;
  const Instruction& inst_;
};

}  // namespace hlotool
