#include "rewrite/combiners.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

#include "ir/combiner.h"
#include "ir/float_bits.h"
#include "ir/literal.h"
#include "rewrite/element_types.h"

namespace hlotool::formula {
namespace {

using Retype = std::function<ElementType(ElementType)>;

// Copies a computation on scalars, op by op. What depends on no array stays a scalar.
class ElementwiseCopier {
 public:
  ElementwiseCopier(Builder& builder, const Retype& retype) : builder_(builder), retype_(retype) {}

  std::optional<Values> Copy(CompId id, const Values& arguments, int depth) {
    constexpr int kDeepestCall = 8;
    if (depth > kDeepestCall) return std::nullopt;
    const Module& module = builder_.module();
    absl::flat_hash_map<InstId, Values> copies;
    for (const InstId member : InstList(module[id].instructions)) {
      const Instruction inst = module[member];
      Values operands;
      for (const InstId operand : inst.operands)
        std::ranges::copy(copies.at(operand), std::back_inserter(operands));
      const bool is_flat = std::ranges::all_of(
          inst.shape->is_tuple() ? inst.shape->elements : ShapeList{inst.shape},
          [](const Shape* one) { return one->is_array() && one->ElementCount() == 1; });
      if (inst.opcode == Opcode::kParameter)
        operands = {arguments[inst.Get(attr::kParameterNumber)]};
      std::optional<Values> copy = is_flat ? CopyOp(inst, operands, depth) : std::nullopt;
      if (!copy) return std::nullopt;
      copies.emplace(member, std::move(*copy));
    }
    return copies.at(module[id].root);
  }

 private:
  std::optional<Values> CopyOp(const Instruction& inst, Values operands, int depth) {
    using enum Opcode;
    switch (inst.opcode) {
      case kParameter:
        return inst.shape->is_tuple() ? std::nullopt : std::optional(operands);
      case kTuple:
      case kCopy:
      case kReshape:
      case kBroadcast:
        return operands;
      case kGetTupleElement:
        return Values{operands[inst.Get(attr::kIndex)]};
      case kCall:
      case kFusion:
        return Copy(inst.Get(inst.opcode == kCall ? attr::kToApply : attr::kCalls), operands,
                    depth + 1);
      case kConstant:
        return CopyConstant(inst.Get(attr::kValue));
      case kConvert:
        return Values{Convert(operands[0], TypeFor(inst.shape->type))};
      default:
        if (!Info(inst.opcode).elementwise && inst.opcode != kBitcastConvert) return std::nullopt;
        return Values{CopyElementwise(inst, std::move(operands))};
    }
  }

  Value CopyElementwise(const Instruction& inst, Values operands) {
    const Value widest = std::ranges::max(operands, {}, &Value::rank);
    for (Value& operand : operands) operand = widest.Spread(operand);
    std::vector<Attribute> attributes = OwnAttributes(inst);
    std::erase_if(attributes, [&](const Attribute& one) {
      return one.attr == attr::kCompareType &&
             inst.Get(attr::kCompareType) != CompareType::kTotalOrder;
    });
    if (Info(inst.opcode).infers_shape) return Emit(builder_, inst.opcode, operands, attributes);
    return Emit(builder_, inst.opcode, operands, attributes,
                Shape::Array(TypeFor(inst.shape->type), widest.dims()));
  }

  std::optional<Values> CopyConstant(Literal literal) {
    if (literal.IsElided() || !literal.shape->is_array()) return std::nullopt;
    const ElementType from = literal.shape->type;
    if (IsComplex(from)) {
      literal.shape = builder_.module().store().Intern(Shape::Array(from));
      return Values{Convert(Value(builder_, builder_.Constant(literal)), TypeFor(from))};
    }
    const Value zero(builder_, builder_.Scalar(TypeFor(from), 0));
    if (IsFloat(from) && zero.type() == from)
      return Values{Value(builder_, builder_.Scalar(from, literal.Bits(0)))};
    return Values{IsFloat(from) ? zero.Scalar(literal.NumberAt(0))
                                : zero.Scalar(literal.IntegerAt(0))};
  }

  ElementType TypeFor(ElementType type) const { return retype_ ? retype_(type) : type; }

  Builder& builder_;
  const Retype& retype_;
};

Values StateOf(Builder& callee, const Shape& shape) {
  return Elements(Value(callee, callee.Parameter(0, shape, "state")));
}

}  // namespace

std::optional<Value> Identity(Builder& builder, Opcode opcode, ElementType type) {
  using enum Opcode;
  const Value zero(builder, builder.Scalar(type, 0));
  const bool is_maximum = opcode == kMaximum;
  switch (opcode) {
    case kAdd:
      return zero.Scalar(-0.0);
    case kMultiply:
      return zero.Scalar(1.0);
    case kOr:
    case kXor:
      return zero;
    case kAnd:
      return zero.Scalar(int64_t{-1});
    case kMaximum:
    case kMinimum: {
      if (IsComplex(type)) return std::nullopt;
      if (!IsFloat(type))
        return zero.Scalar(is_maximum ? LowestInteger(type) : HighestInteger(type));
      const bool has_infinity = Info(type).format.specials == FloatSpecials::kIeee;
      return zero.Scalar((is_maximum ? -1 : 1) * (has_infinity ? INFINITY : LargestFloat(type)));
    }
    default:
      return std::nullopt;
  }
}

CompId Combiner(const Builder& builder, Opcode opcode, ElementType type) {
  Builder callee =
      builder.Callee(Format("{}_{}", opcode == kOverwrite ? "overwrite" : ToString(opcode), type));
  const Value a(callee, callee.Parameter(0, Shape::Array(type), "a"));
  const Value b(callee, callee.Parameter(1, Shape::Array(type), "b"));
  return callee.Finish((opcode == kOverwrite ? b : Apply(opcode, {a, b})).id());
}

Value Reduce(Value x, const Dims& dimensions, Opcode opcode) {
  const Dims kept = Select(x.dims(), OtherDimensions(x.rank(), {dimensions}));
  if (Product(Select(x.dims(), dimensions)) == 1) return Reshape(x, kept);
  return Emit(x.builder(), Opcode::kReduce, {x, *Identity(x.builder(), opcode, x.type())},
              {x.Attr(attr::kDimensions, dimensions),
               x.Attr(attr::kToApply, Combiner(x.builder(), opcode, x.type()))});
}

std::optional<Values> OnEachElement(CompId id, const Values& arguments, const Retype& retype) {
  const Value widest = std::ranges::max(arguments, {}, &Value::rank);
  std::optional<Values> results =
      ElementwiseCopier(widest.builder(), retype).Copy(id, arguments, 0);
  if (!results) return std::nullopt;
  for (Value& result : *results) result = widest.Spread(result);
  return results;
}

Values CountedLoop(int64_t trips, const Values& state, const LoopBody& body) {
  Builder& builder = state[0].builder();
  Values first = state;
  first.emplace_back(builder, builder.Scalar(ElementType::kS32, 0));
  const Value start = Tuple(builder, first);

  Builder test = builder.Callee("goes_on");
  const Value whole(test, test.Parameter(0, start.shape(), "state"));
  test.Finish((Value(test, test.GetTupleElement(whole.id(), std::ssize(state))) < trips).id());

  Builder step = builder.Callee("step");
  Values next = StateOf(step, start.shape());
  const Value trip = next.back();
  next.pop_back();
  next = body(trip, std::move(next));
  next.push_back(trip + 1);
  step.Finish(Tuple(step, next).id());

  Values last = Elements(Emit(builder, Opcode::kWhile, {start},
                              {start.Attr(attr::kCondition, test.computation()),
                               start.Attr(attr::kBody, step.computation())},
                              start.shape()));
  last.pop_back();
  return last;
}

Values UnrolledLoop(int64_t trips, Values state, const LoopBody& body) {
  Builder& builder = state[0].builder();
  for (int64_t trip = 0; trip < trips; ++trip)
    state = body(Value(builder, builder.Scalar(ElementType::kS32, trip)), std::move(state));
  return state;
}

std::vector<Attribute> OwnAttributes(const Instruction& inst) {
  std::vector<Attribute> attributes(inst.attributes.begin(), inst.attributes.end());
  std::erase_if(attributes,
                [&](const Attribute& one) { return SlotOf(inst.opcode, one.attr).common; });
  return attributes;
}

}  // namespace hlotool::formula
