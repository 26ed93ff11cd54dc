// Lets a decomposition read as its formula: `1 / (1 + Exp(-x))`. Each operation adds an
// instruction. A number takes the type of the value beside it, and scalars are broadcast.
#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <optional>
#include <type_traits>
#include <vector>

#include "rewrite/builder.h"

namespace hlotool::formula {

using hlotool::Iota;
using hlotool::Select;

class Value {
 public:
  Value(Builder& builder, InstId id) : builder_(&builder), id_(id) {}

  Builder& builder() const { return *builder_; }
  InstId id() const { return id_; }
  const Shape& shape() const { return builder_->module().shape(id_); }
  ElementType type() const { return shape().type; }

  const Dims& dims() const { return shape().dims; }
  int64_t rank() const { return shape().rank(); }
  int64_t size() const { return *shape().ElementCount(); }

  // For an op that is added beside this value.
  template <class T>
  Attribute Attr(AttrKey<T> key, std::type_identity_t<T> value) const {
    return builder_->module().MakeAttribute(key, std::move(value));
  }
  // Its literal, if it is a constant or the broadcast of a scalar one.
  const Literal* literal() const;
  // The literal of the number, if it is known to have one number in every element.
  const Literal* uniform() const;

  // A scalar of this value's type. An integer is exact, where a double may not be.
  Value Scalar(double number) const;
  Value Scalar(int64_t number) const;
  // The number in every element of this value's shape.
  template <class Number>
  Value Filled(Number number) const {
    using Wide = std::conditional_t<std::is_integral_v<Number>, int64_t, double>;
    return Spread(Scalar(static_cast<Wide>(number)));
  }
  // `other`, broadcast to this value's dimensions if it is a scalar.
  Value Spread(Value other) const;

 private:
  Builder* builder_;
  InstId id_;
};

using Values = std::vector<Value>;

// Any op. Without a shape, its rule infers one.
Value Emit(Builder& builder, Opcode opcode, const Values& operands,
           std::vector<Attribute> attributes = {}, const std::optional<Shape>& shape = {});

// An elementwise op whose rule infers its shape.
Value Apply(Opcode opcode, std::initializer_list<Value> operands,
            std::vector<Attribute> attributes = {});

// A value, or a number that stands beside one.
template <class T>
concept Term = std::same_as<T, Value> || std::is_arithmetic_v<T>;
template <class A, class B>
concept TermsWithValue = Term<A> && Term<B> && (std::same_as<A, Value> || std::same_as<B, Value>);

template <Term T, Term Other>
Value Beside(T term, Other other) {
  if constexpr (std::same_as<T, Value>) {
    return term;
  } else {
    return other.Filled(term);
  }
}

Value Compare(Direction direction, Value a, Value b);

#define HLOTOOL_BINARY(function, opcode)                        \
  template <class A, class B>                                   \
    requires TermsWithValue<A, B>                               \
  Value function(A a, B b) {                                    \
    return Apply(Opcode::opcode, {Beside(a, b), Beside(b, a)}); \
  }
HLOTOOL_BINARY(operator+, kAdd)
HLOTOOL_BINARY(operator-, kSubtract)
HLOTOOL_BINARY(operator*, kMultiply)
HLOTOOL_BINARY(operator/, kDivide)
HLOTOOL_BINARY(operator%, kRemainder)
HLOTOOL_BINARY(operator&, kAnd)
HLOTOOL_BINARY(operator|, kOr)
HLOTOOL_BINARY(operator^, kXor)
HLOTOOL_BINARY(operator<<, kShiftLeft)
HLOTOOL_BINARY(ShiftRightLogical, kShiftRightLogical)
HLOTOOL_BINARY(ShiftRightArithmetic, kShiftRightArithmetic)
HLOTOOL_BINARY(Max, kMaximum)
HLOTOOL_BINARY(Min, kMinimum)
HLOTOOL_BINARY(Pow, kPower)
HLOTOOL_BINARY(Atan2, kAtan2)
HLOTOOL_BINARY(MakeComplex, kComplex)
#undef HLOTOOL_BINARY

#define HLOTOOL_COMPARISON(function, direction)                       \
  template <class A, class B>                                         \
    requires TermsWithValue<A, B>                                     \
  Value function(A a, B b) {                                          \
    return Compare(Direction::direction, Beside(a, b), Beside(b, a)); \
  }
HLOTOOL_COMPARISON(operator==, kEq)
HLOTOOL_COMPARISON(operator!=, kNe)
HLOTOOL_COMPARISON(operator<, kLt)
HLOTOOL_COMPARISON(operator<=, kLe)
HLOTOOL_COMPARISON(operator>, kGt)
HLOTOOL_COMPARISON(operator>=, kGe)
#undef HLOTOOL_COMPARISON

inline Value operator-(Value x) { return Apply(Opcode::kNegate, {x}); }
inline Value operator~(Value x) { return Apply(Opcode::kNot, {x}); }
inline Value Abs(Value x) { return Apply(Opcode::kAbs, {x}); }
inline Value Sign(Value x) { return Apply(Opcode::kSign, {x}); }
inline Value Floor(Value x) { return Apply(Opcode::kFloor, {x}); }
inline Value Sqrt(Value x) { return Apply(Opcode::kSqrt, {x}); }
inline Value Exp(Value x) { return Apply(Opcode::kExponential, {x}); }
inline Value Expm1(Value x) { return Apply(Opcode::kExponentialMinusOne, {x}); }
inline Value Log(Value x) { return Apply(Opcode::kLog, {x}); }
inline Value Log1p(Value x) { return Apply(Opcode::kLogPlusOne, {x}); }
inline Value Sin(Value x) { return Apply(Opcode::kSine, {x}); }
inline Value Cos(Value x) { return Apply(Opcode::kCosine, {x}); }
inline Value Real(Value x) { return Apply(Opcode::kReal, {x}); }
inline Value Imag(Value x) { return Apply(Opcode::kImag, {x}); }
inline Value Ceil(Value x) { return Apply(Opcode::kCeil, {x}); }
inline Value Rsqrt(Value x) { return Apply(Opcode::kRsqrt, {x}); }
inline Value RoundToEven(Value x) { return Apply(Opcode::kRoundNearestEven, {x}); }
inline Value IsNan(Value x) { return Compare(Direction::kNe, x, x); }
inline Value Conjugate(Value x) { return IsComplex(x.type()) ? MakeComplex(Real(x), -Imag(x)) : x; }
inline Value IsFinite(Value x) { return Apply(Opcode::kIsFinite, {x}); }

template <class A, class B>
  requires TermsWithValue<A, B>
Value Select(Value condition, A if_true, B if_false) {
  return Apply(Opcode::kSelect, {condition, Beside(if_true, if_false), Beside(if_false, if_true)});
}

// Both give `x` itself if it has that type. A bitcast is between types of one width.
Value Convert(Value x, ElementType type);
Value Bitcast(Value x, ElementType type);

// Of a float with infinities: whether it is below zero or is -0.
inline Value IsNegative(Value x) { return (x < 0) | (1 / x < 0); }
inline Value CopySign(Value size, Value sign) { return Select(IsNegative(sign), -size, size); }

// formula_arrays.cc. Those that would change nothing give `x` itself.
Value Iota(Builder& builder, const Shape& shape, int64_t dimension);
// The s32 position of each element of `x` along a dimension.
Value Positions(Value x, int64_t dimension);
Value Constant(Builder& builder, ElementType type, const Dims& dims,
               const std::function<double(int64_t)>& element);
Value Reshape(Value x, const Dims& dims);
// As [the dimensions before, this one, those after].
Value AroundDimension(Value x, int64_t dimension);
Value Transpose(Value x, const Dims& permutation);
// Transposed so that the lists follow each other, and reshaped to one dimension for each.
Value Grouped(Value x, const std::vector<Dims>& groups);
// Undoes Grouped: `x` has the elements of an array of `dims`, with its dimensions in `order`.
Value Ungrouped(Value x, const Dims& dims, const Dims& order);
Value Zeros(Builder& builder, ElementType type, const Dims& dims);
// Dimension i of `x` becomes dimension `places[i]`, in any order.
Value Broadcast(Value x, const Dims& dims, const Dims& places = {});
Value Reverse(Value x, const Dims& dimensions);
Value Slice(Value x, SliceRanges ranges);
Value SliceInDimension(Value x, int64_t dimension, int64_t start, int64_t limit,
                       int64_t stride = 1);
Value Pad(Value x, Value filler, Padding padding);
Value PadInDimension(Value x, Value filler, int64_t dimension, PadDimension amounts);
Value Concatenate(const Values& parts, int64_t dimension);
// These two take a scalar `start`.
Value DynamicSlice(Value x, int64_t dimension, Value start, int64_t size = 1);
Value DynamicUpdate(Value x, int64_t dimension, Value start, Value update);
// Of [rows, columns], by [count] indices.
Value TakeRows(Value table, Value indices);
// [batch, rows, depth] times [batch, depth, columns], or both without the batch, at full precision.
Value MatrixProduct(Value lhs, Value rhs);

Value Tuple(Builder& builder, const Values& elements);
// The elements of a tuple, or else the value itself.
Values Elements(Value x);
// The reverse: one value stands for itself.
Value Together(const Values& parts);

// Reverses the order of the values of a type, so that a maximum becomes a minimum.
inline Value Mirrored(Value x) { return IsFloat(x.type()) ? -x : -1 - x; }

// The dimensions below `rank` that are in none of the lists.
Dims OtherDimensions(int64_t rank, std::initializer_list<Dims> lists);
Dims Joined(std::initializer_list<Dims> lists);
Dims WithSize(Dims dims, int64_t dimension, int64_t size);
int64_t Product(std::span<const int64_t> sizes);

}  // namespace hlotool::formula
