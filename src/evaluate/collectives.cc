#include "evaluate/collectives.h"

#include <algorithm>
#include <cstring>

#include "base/failure.h"
#include "evaluate/convert.h"
#include "evaluate/indices.h"
#include "evaluate/lanes.h"
#include "evaluate/tiles.h"

namespace hlotool {
namespace {

using Members = std::vector<std::span<const Value>>;

// What the op gives in the end. A start gives that as part of a tuple.
const Shape& FinalShape(const Instruction& inst) {
  const bool lists_operands =
      inst.opcode == Opcode::kAllGatherStart || inst.opcode == Opcode::kCollectivePermuteStart;
  return lists_operands ? inst.shape->element(1) : *inst.shape;
}

Value Packaged(const Instruction& inst, std::span<const Value> own, std::vector<Value> arrays) {
  const auto as_one = [](const Shape& shape, std::vector<Value> parts) {
    return shape.is_tuple() && parts.size() == shape.elements.size()
               ? Value::Tuple(std::move(parts))
               : parts[0];
  };
  Value result = as_one(FinalShape(inst), std::move(arrays));
  if (&FinalShape(inst) == inst.shape) return result;
  Value in_flight = ZerosOf(*inst.shape);
  (*in_flight.elements)[0] = as_one(inst.shape->element(0), {own.begin(), own.end()});
  (*in_flight.elements)[1] = std::move(result);
  return in_flight;
}

SplitPlan AlongDimension(const Instruction& inst, const Dims& whole, size_t members) {
  Dims counts(whole.size(), 1);
  counts[inst.Get(attr::kDimensions)[0]] = static_cast<int64_t>(members);
  return SplitPlan::FromWhole(whole, counts, {});
}

// `piece(member)` for each, one after another.
template <class Piece>
Tensor SideBySide(const Instruction& inst, const Shape& whole, size_t members, Piece piece) {
  const SplitPlan plan = AlongDimension(inst, whole.dims, members);
  Tensor joined = Tensor::Uninitialized(whole.type, whole.dims);
  for (size_t i = 0; i < members; ++i) {
    const Tensor own = Convert(piece(i), whole.type);
    if (own.dims() != plan.shard_dims())
      throw Failure("cannot run `{}`: its shapes are not those of {}", inst.name,
                    Counted(members, "device"));
    PutTile(joined, plan, static_cast<int64_t>(i), own);
  }
  return joined;
}

Tensor Reduced(const KernelCall& call, const Members& members, size_t operand) {
  const LaneFunction join(call, call.inst.Get(attr::kToApply));
  const Tensor& first = members[0][operand].array;
  Tensor total = first.Reshaped({first.size()});
  for (size_t i = 1; i < members.size(); ++i)
    total = join({std::move(total), members[i][operand].array.Reshaped({first.size()})})[0];
  return Convert(total, first.type()).Reshaped(first.dims());
}

// The operands are the input, the output, and for each update where it is taken from, how many rows
// it has, and where in the receiver's output it goes.
Value RaggedRows(const Instruction& inst, const Members& members, size_t receiver) {
  Tensor output = members[receiver][1].array;
  output.Unshare();
  for (const std::span<const Value> sender : members) {
    const Tensor& input = sender[0].array;
    const int64_t each = sender[2].array.size() / std::ssize(members);
    const size_t row_bytes = input.size() == 0 ? 0 : input.byte_size() / input.dims()[0];
    for (int64_t i = 0; i < each; ++i) {
      const int64_t update = static_cast<int64_t>(receiver) * each + i;
      const int64_t from = IndexAt(sender[2].array, update);
      const int64_t rows = IndexAt(sender[3].array, update);
      const int64_t to = IndexAt(sender[4].array, update);
      if (rows == 0) continue;
      if (std::min({from, rows, to}) < 0 || from > input.dims()[0] - rows ||
          to > output.dims()[0] - rows)
        throw Failure("cannot run `{}`: its offsets and sizes reach outside an array", inst.name);
      std::memcpy(output.mutable_data() + to * row_bytes, input.data() + from * row_bytes,
                  rows * row_bytes);
    }
  }
  return output;
}

}  // namespace

std::vector<Value> Exchange(const Module& module, const Instruction& inst, const Members& members,
                            Runner& runner) {
  using enum Opcode;
  const size_t count = members.size();
  std::vector<std::vector<Value>> arrays(count);
  const size_t operands = inst.opcode == kRaggedAllToAll ? 1 : inst.operands.size();
  if (inst.opcode == kAllToAll && inst.shape->is_tuple() && operands != count)
    throw Failure("cannot run `{}`: it needs an operand for each of {}", inst.name,
                  Counted(count, "device"));
  for (size_t k = 0; k < operands; ++k) {
    const Shape& shape =
        FinalShape(inst).is_tuple() ? FinalShape(inst).element(k) : FinalShape(inst);
    Tensor common;
    if (inst.Has(attr::kToApply)) {
      common = Reduced({module, inst, {}, shape, runner}, members, k);
    } else if (inst.opcode == kAllGather || inst.opcode == kAllGatherStart) {
      common = SideBySide(inst, shape, count, [&](size_t from) { return members[from][k].array; });
    }
    for (size_t to = 0; to < count; ++to) {
      const auto share_of = [&](const Tensor& whole) {
        return CutTile(whole, AlongDimension(inst, whole.dims(), count), static_cast<int64_t>(to));
      };
      if (inst.opcode == kRaggedAllToAll) {
        arrays[to].push_back(RaggedRows(inst, members, to));
      } else if (inst.opcode == kCollectiveBroadcast) {
        arrays[to].push_back(members[0][k]);
      } else if (inst.opcode != kAllToAll) {
        arrays[to].emplace_back(inst.opcode == kReduceScatter ? share_of(common) : common);
      } else if (inst.shape->is_tuple()) {
        arrays[to].push_back(members[k][to]);
      } else {
        arrays[to].emplace_back(SideBySide(
            inst, shape, count, [&](size_t from) { return share_of(members[from][k].array); }));
      }
    }
  }
  std::vector<Value> results;
  for (size_t to = 0; to < count; ++to)
    results.push_back(Packaged(inst, members[to], std::move(arrays[to])));
  return results;
}

Value Delivered(const Instruction& inst, std::span<const Value> own, std::span<const Value> sent) {
  if (!sent.empty()) return Packaged(inst, own, {sent.begin(), sent.end()});
  return Packaged(inst, own, {ZerosOf(FinalShape(inst))});
}

}  // namespace hlotool
