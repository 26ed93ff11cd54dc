// rng-bit-generator in integer arithmetic, with the bits that XLA gives. The generators are those
// of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
#include <algorithm>

#include "rewrite/decompositions/decomposition.h"
#include "rewrite/decompositions/random_bits.h"

namespace hlotool::formula {
namespace {

Value LowWord(Value x) { return Convert(x, ElementType::kU32); }
Value HighWord(Value x) { return LowWord(ShiftRightLogical(x, 32)); }
Value FromWords(Value low, Value high) {
  return Convert(low, ElementType::kU64) | (Convert(high, ElementType::kU64) << 32);
}

Value StatePart(const Op& op, int64_t index) {
  return Reshape(SliceInDimension(op[0], 0, index, index + 1), {});
}

Value Counters(const Op& op, int64_t count) {
  return Iota(op.builder, Shape::Array(ElementType::kU64, {count}), 0) + StatePart(op, 1);
}

// Element i of each part in turn, along a dimension.
Value Interleaved(Values parts, int64_t dimension) {
  const Dims dims = parts[0].dims();
  const Dims around = AroundDimension(parts[0], dimension).dims();
  for (Value& part : parts) part = Reshape(part, {around[0] * around[1], 1, around[2]});
  return Reshape(Concatenate(parts, 1),
                 WithSize(dims, dimension, dims[dimension] * std::ssize(parts)));
}

Value WithNextState(const Op& op, Values state, Value bits) {
  const Shape& shape = *op.inst.shape->Leaves().back();
  bits = Convert(Reshape(bits, shape.dims), shape.type);
  for (Value& part : state) part = Reshape(part, {1});
  return op.inst.shape->is_tuple() ? Together({Concatenate(state, 0), bits}) : bits;
}

Value ThreeFryBits(const Op& op, const Shape& shape) {
  // A counter gives two neighbours along the first even dimension, or else the longest.
  const bool is_long = BitWidth(shape.type) > 32;
  const Dims dims = shape.dims.empty() ? Dims{1} : shape.dims;
  const auto even = std::ranges::find_if(dims, [](int64_t size) { return size % 2 == 0; });
  const int64_t paired =
      (even != dims.end() ? even : std::ranges::max_element(dims)) - dims.begin();
  const Dims halved = is_long ? dims : WithSize(dims, paired, (dims[paired] + 1) / 2);
  const Value counters = Reshape(Counters(op, Product(halved)), halved);
  const Value key = StatePart(op, 0);
  const auto [a, b] = ThreeFry(LowWord(key), HighWord(key), LowWord(counters), HighWord(counters));
  return WithNextState(
      op, {key, StatePart(op, 1) + Product(halved)},
      is_long ? FromWords(a, b)
              : SliceInDimension(Interleaved({a, b}, paired), paired, 0, dims[paired]));
}

Value PhiloxBits(const Op& op, const Shape& shape) {
  const bool is_long = BitWidth(shape.type) > 32;
  const int64_t size = *shape.ElementCount();
  const int64_t blocks = is_long ? (size + 1) / 2 : (size + 3) / 4;
  const bool has_high_half = op[0].size() > 2;
  const Value key = StatePart(op, 0);
  const auto high_half = [&](Value low) {
    return StatePart(op, has_high_half ? 2 : 0) +
           Convert(low < StatePart(op, 1), ElementType::kU64);
  };
  const Value low = Counters(op, blocks);
  Values x = {LowWord(low), HighWord(low), LowWord(high_half(low)), HighWord(high_half(low))};
  const auto high_product = [](Value v, int64_t factor) {
    return HighWord(Convert(v, ElementType::kU64) * factor);
  };
  for (int64_t round = 0; round < 10; ++round) {
    x = {high_product(x[2], 0xCD9E8D57) ^ x[1] ^ (LowWord(key) + round * 0x9E3779B9),
         x[2] * 0xCD9E8D57,
         high_product(x[0], 0xD2511F53) ^ x[3] ^ (HighWord(key) + round * 0xBB67AE85),
         x[0] * 0xD2511F53};
  }
  if (is_long) x = {FromWords(x[0], x[1]), FromWords(x[2], x[3])};
  Values state = {key, StatePart(op, 1) + blocks};
  if (has_high_half) state.push_back(high_half(state[1]));
  return WithNextState(op, state, SliceInDimension(Interleaved(x, 0), 0, 0, size));
}

// The default algorithm is each backend's own choice. It is Philox on XLA's CPUs and GPUs.
Expanded BitsByArithmetic(const Op& op) {
  const Shape& shape = *op.inst.shape->Leaves().back();
  const bool is_three_fry = op.Get(attr::kRngAlgorithm) == RngAlgorithm::kThreeFry;
  if (op[0].type() != ElementType::kU64 || op[0].rank() != 1 || op[0].size() < 2 ||
      op[0].size() > (is_three_fry ? 2 : 3) || !IsInteger(shape.type))
    return std::nullopt;
  return is_three_fry ? ThreeFryBits(op, shape) : PhiloxBits(op, shape);
}

bool IsUnder32Bits(ElementType type) { return BitWidth(type) < 32; }

Expanded DrawnIn32Bits(const Op& op) {
  const ElementType type = op.shape().type;
  const ElementType wide = IsFloat(type) ? ElementType::kF32 : ElementType::kS32;
  const Value low = Convert(op[0], wide);
  const Value high = Convert(op[1], wide);
  const Value drawn = op.Like({low, high}, Shape::Array(wide, op.shape().dims));
  if (!IsFloat(type) || op.Get(attr::kDistribution) != Distribution::kUniform)
    return Convert(drawn, type);
  // What rounds up to the end of the range goes to its start, which gets only half a share by
  // rounding.
  const Value rounded = Convert(Convert(drawn, type), wide);
  return Convert(
      Select(rounded < Broadcast(high, drawn.dims()), rounded, Broadcast(low, drawn.dims())), type);
}

constexpr Decomposition kRandomBitRows[] = {
    {{kRng}, IsUnder32Bits, "drawn in 32 bits", DrawnIn32Bits, kAnyOp},
    {{kRngBitGenerator}, IsInteger, "in integer arithmetic", BitsByArithmetic},
};

}  // namespace

std::pair<Value, Value> ThreeFry(Value key0, Value key1, Value a, Value b) {
  constexpr int kRotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
  const Value keys[] = {key0, key1, key0 ^ key1 ^ 0x1BD11BDA};
  a = a + keys[0];
  b = b + keys[1];
  for (int injection = 1; injection <= 5; ++injection) {
    for (const int rotation : kRotations[(injection - 1) % 2]) {
      a = a + b;
      b = ((b << rotation) | ShiftRightLogical(b, 32 - rotation)) ^ a;
    }
    a = a + keys[injection % 3];
    b = b + (keys[(injection + 1) % 3] + injection);
  }
  return {a, b};
}

std::span<const Decomposition> RandomBitRows() { return kRandomBitRows; }

}  // namespace hlotool::formula
