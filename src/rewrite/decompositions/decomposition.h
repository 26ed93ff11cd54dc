// The table of ways to write one op in terms of others. Each family of ops has a file of rows.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ir/participants.h"
#include "rewrite/combiners.h"
#include "rewrite/element_types.h"
#include "rewrite/formula.h"

namespace hlotool::formula {

// What stands for an instruction; none if a decomposition does not cover its form.
using Expanded = std::optional<Value>;

// The instruction to decompose. None of its arrays is dynamic. One may be empty only for a row with
// kEmpty, for a custom call, or as an index vector.
struct Op {
  Builder& builder;
  Instruction inst;
  Values operands;     // Those that are known are constants: see Value::literal.
  int64_t max_unroll;  // The most trips of a loop to write out.
  bool unrolls = false;
  DeviceCounts devices;  // Of the module. Counting them takes a pass over it.

  Value operator[](size_t index) const { return operands[index]; }
  // `count` operands from `first` on.
  Values Operands(size_t first, size_t count) const {
    return {&operands[first], &operands[first] + count};
  }
  Opcode opcode() const { return inst.opcode; }
  // Of the result; of a tuple, its first array.
  const Shape& shape() const { return *inst.shape->Leaves()[0]; }
  template <class T>
  decltype(auto) Get(AttrKey<T> key) const {
    return inst.Get(key);
  }

  // The one op of its `to_apply`, if there is just one.
  std::optional<Opcode> SoleOp() const;
  // The same op on other operands, with some attributes changed or added.
  Value Like(const Values& others, const std::optional<Shape>& result,
             const std::vector<Attribute>& changed = {}) const;
  // A `while` or its trips written out, as `unrolls` says. None if there are too many.
  std::optional<Values> Repeat(int64_t trips, const Values& state, const LoopBody& body) const;
};

// A function of the instruction, or just of its one or two operands.
class Expansion {
 public:
  template <class Function>
  constexpr Expansion(Function function) {  // NOLINT(google-explicit-constructor)
    if constexpr (std::is_invocable_v<Function, const Op&>) {
      general_ = function;
    } else if constexpr (std::is_invocable_v<Function, Value>) {
      unary_ = function;
    } else {
      binary_ = function;
    }
  }

  Expanded operator()(const Op& op) const {
    if (general_ != nullptr) return general_(op);
    return unary_ != nullptr ? unary_(op[0]) : binary_(op[0], op[1]);
  }

 private:
  Expanded (*general_)(const Op&) = nullptr;
  Value (*unary_)(Value) = nullptr;
  Value (*binary_)(Value, Value) = nullptr;
};

class OpcodeSet {
 public:
  constexpr OpcodeSet(std::initializer_list<Opcode> opcodes) {
    for (const Opcode opcode : opcodes) has_[static_cast<size_t>(opcode)] = true;
  }

  constexpr bool Has(Opcode opcode) const { return has_[static_cast<size_t>(opcode)]; }
  constexpr OpcodeSet operator|(OpcodeSet other) const {
    for (size_t i = 0; i < has_.size(); ++i) other.has_[i] = other.has_[i] || has_[i];
    return other;
  }

 private:
  std::array<bool, kOpcodeCount> has_ = {};
};

enum Trait : uint8_t {
  kPlain = 0,
  kInF32 = 1,    // Narrower floats are converted to f32 first.
  kLoops = 2,    // It uses Op::Repeat, so it can be tried both ways.
  kInexact = 4,  // It changes values by more than rounding.
  kAnyOp = 8,    // It is about a type or a rank, whatever the op.
  kEmpty = 16,   // It is for instructions with an empty array, and no others.
};

struct Decomposition {
  OpcodeSet opcodes;
  bool (*takes)(ElementType);  // Of any of the instruction's arrays, but for a choice or an index.
  std::string_view how;        // Follows the op's name in a report.
  Expansion expand;
  int traits = kPlain;

  bool Covers(const Module& module, const Instruction& inst) const;
  // The result has the instruction's types.
  Expanded Expand(const Op& op) const;
};

// In the order of preference among those that cost the same.
std::span<const Decomposition* const> DecompositionsOf(Opcode opcode);

// Whether the operand chooses or indexes, as opposed to holding the values that the op works on.
bool IsSelector(const Instruction& inst, size_t operand);

using enum Opcode;

// The ops that only move the elements of their operands.
inline constexpr OpcodeSet kMovingOps = {kAllGather,
                                         kAllToAll,
                                         kBroadcast,
                                         kCollectiveBroadcast,
                                         kCollectivePermute,
                                         kConcatenate,
                                         kDynamicSlice,
                                         kDynamicUpdateSlice,
                                         kGather,
                                         kPad,
                                         kReshape,
                                         kReverse,
                                         kSelect,
                                         kSlice,
                                         kTranspose};
// Those that join elements by a computation.
inline constexpr OpcodeSet kCombiningOps = {kAllReduce, kReduce, kReduceScatter, kReduceWindow,
                                            kScatter};
inline constexpr OpcodeSet kBitOps = {kAnd,
                                      kOr,
                                      kXor,
                                      kNot,
                                      kShiftLeft,
                                      kShiftRightArithmetic,
                                      kShiftRightLogical,
                                      kPopcnt,
                                      kCountLeadingZeros};
inline constexpr OpcodeSet kArithmeticOps = {kAbs,       kAdd,     kClamp,    kCompare, kDivide,
                                             kMaximum,   kMinimum, kMultiply, kNegate,  kPower,
                                             kRemainder, kSign,    kSubtract};
inline constexpr OpcodeSet kFloatFunctions = {kAcos,
                                              kAcosh,
                                              kAsin,
                                              kAsinh,
                                              kAtan2,
                                              kAtanh,
                                              kCbrt,
                                              kCeil,
                                              kCosh,
                                              kCosine,
                                              kErf,
                                              kExponential,
                                              kExponentialMinusOne,
                                              kFloor,
                                              kIsFinite,
                                              kLog,
                                              kLogPlusOne,
                                              kLogistic,
                                              kReducePrecision,
                                              kRoundNearestAfz,
                                              kRoundNearestEven,
                                              kRsqrt,
                                              kSine,
                                              kSinh,
                                              kSqrt,
                                              kTan,
                                              kTanh};

#define HLOTOOL_DECOMPOSITIONS(Family) std::span<const Decomposition> Family();
#include "rewrite/decompositions/families.def"
#undef HLOTOOL_DECOMPOSITIONS

}  // namespace hlotool::formula
