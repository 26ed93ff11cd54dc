// One collective in terms of another.
#include <algorithm>

#include "ir/devices.h"
#include "ir/participants.h"
#include "rewrite/decompositions/data_movement.h"
#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

// The devices that meet in a collective of one array.
class Meeting {
 public:
  explicit Meeting(const Op& op)
      : op_(op), counts_(op.devices), groups_(ParticipantsOf(op.inst, counts_)) {}

  // Whether every device is in a group, all of one size that the module states.
  bool IsRegular() const {
    const bool is_stated = counts_.total() > 1 || !op_.Get(attr::kReplicaGroups).Expand().empty();
    return is_stated && std::ssize(groups_) * size() == counts_.total() &&
           std::ranges::all_of(groups_, [&](const Dims& one) { return std::ssize(one) == size(); });
  }
  int64_t size() const { return groups_.empty() ? 0 : std::ssize(groups_[0]); }

  // Makes the pairs of a permutation one group of all who could be in them. Returns, by device, the
  // place of its source, or -1.
  Dims MeetAll() {
    Dims sources(counts_.total(), -1);
    const bool by_partition = op_.inst.Has(attr::kChannelId);
    for (const Dims& pair : groups_)
      sources[pair[1]] = by_partition ? pair[0] % counts_.partitions : pair[0] / counts_.partitions;
    Instruction all = op_.inst;
    all.attributes =
        by_partition ? std::span(op_.inst.Find(attr::kChannelId), 1) : all.attributes.first(0);
    groups_ = ParticipantsOf(all, counts_);
    return sources;
  }

  // The s32 scalar that `table` has for this device.
  Value Own(const Dims& table) const {
    const auto id = [&](Opcode opcode) {
      return Convert(Emit(op_.builder, opcode, {}), ElementType::kS32);
    };
    const Value device = counts_.partitions == 1 ? id(kReplicaId)
                         : counts_.replicas == 1
                             ? id(kPartitionId)
                             : id(kReplicaId) * counts_.partitions + id(kPartitionId);
    const Value all = Constant(op_.builder, ElementType::kS32, {counts_.total()},
                               [&](int64_t i) { return static_cast<double>(table[i]); });
    return Reshape(DynamicSlice(all, 0, device), {});
  }

  Value OwnPlace() const {
    Dims places(counts_.total());
    for (const Dims& group : groups_) {
      for (int64_t i = 0; i < size(); ++i) places[group[i]] = i;
    }
    return Own(places);
  }

  // Another collective among the same devices. None if its attributes cannot name them.
  Expanded Exchange(Opcode opcode, Value x, const Dims& dims,
                    std::vector<Attribute> attributes) const {
    std::vector<Dims> ids = groups_;
    if (const Attribute* channel = op_.inst.Find(attr::kChannelId)) {
      if (opcode == kAllToAll && counts_.replicas > 1) return std::nullopt;
      attributes.insert(attributes.end(), {*channel, x.Attr(attr::kUseGlobalDeviceIds, true)});
    } else {
      std::erase_if(ids, [&](const Dims& group) { return group[0] % counts_.partitions != 0; });
      for (Dims& group : ids) {
        for (int64_t& id : group) id /= counts_.partitions;
      }
    }
    attributes.push_back(x.Attr(attr::kReplicaGroups, {.listed = ids}));
    return Emit(op_.builder, opcode, {x}, attributes, Shape::Array(x.type(), dims));
  }

  // [member, ...]: what each member has.
  Value Gathered(Value x) const {
    return *Exchange(kAllGather, Reshape(x, Joined({{1}, x.dims()})), Joined({{size()}, x.dims()}),
                     {x.Attr(attr::kDimensions, {0})});
  }

 private:
  const Op& op_;
  DeviceCounts counts_;
  std::vector<Dims> groups_;
};

// From [member, ...], the members' arrays one after another along a dimension.
Value EndToEnd(Value stack, int64_t dimension, const Dims& dims) {
  const Dims around = AroundDimension(stack, dimension + 1).dims();
  const int64_t members = stack.dims()[0];
  return Reshape(
      Transpose(Reshape(stack, {members, around[0] / members, around[1] * around[2]}), {1, 0, 2}),
      dims);
}

Expanded JoinedOverMembers(const Op& op, Value stack) {
  const std::optional<Opcode> sole = op.SoleOp();
  if (!sole || !Identity(op.builder, *sole, stack.type())) return std::nullopt;
  return Reshape(Reduce(stack, {0}, *sole), op.shape().dims);
}

Expanded ByAllGather(const Op& op, Meeting& meeting) {
  const Value all = meeting.Gathered(op[0]);
  if (op.opcode() == kAllReduce) return JoinedOverMembers(op, all);
  if (op.opcode() == kCollectiveBroadcast)
    return Reshape(SliceInDimension(all, 0, 0, 1), op[0].dims());
  const int64_t dimension = op.Get(attr::kDimensions)[0];
  const int64_t share = op[0].dims()[dimension] / meeting.size();
  return EndToEnd(DynamicSlice(all, dimension + 1, meeting.OwnPlace() * share, share), dimension,
                  op.shape().dims);
}

Expanded ByAllReduce(const Op& op, Meeting& meeting) {
  const int64_t dimension = op.Get(attr::kDimensions)[0];
  if (op.opcode() == kReduceScatter) {
    const int64_t share = op.shape().dims[dimension];
    return DynamicSlice(
        *meeting.Exchange(kAllReduce, op[0], op[0].dims(), {*op.inst.Find(attr::kToApply)}),
        dimension, meeting.OwnPlace() * share, share);
  }
  const Value blank = Broadcast(*Identity(op.builder, kAdd, op[0].type()), op.shape().dims);
  const Value own =
      DynamicUpdate(blank, dimension, meeting.OwnPlace() * op[0].dims()[dimension], op[0]);
  return meeting.Exchange(kAllReduce, own, own.dims(),
                          {own.Attr(attr::kToApply, Combiner(op.builder, kAdd, own.type()))});
}

Expanded ByAllToAll(const Op& op, Meeting& meeting) {
  const int64_t dimension = op.Get(attr::kDimensions)[0];
  const Dims around = AroundDimension(op[0], dimension).dims();
  const int64_t piece = around[1] * around[2];
  const bool gathers = op.opcode() == kAllGather;
  const Value sent =
      gathers ? Broadcast(Reshape(op[0], {around[0], piece}), {meeting.size(), around[0], piece},
                          {1, 2})
              : Transpose(Reshape(op[0], {around[0], meeting.size(), piece / meeting.size()}),
                          {1, 0, 2});
  const Expanded received =
      meeting.Exchange(kAllToAll, sent, sent.dims(), {sent.Attr(attr::kDimensions, {0})});
  if (!received) return std::nullopt;
  return gathers ? EndToEnd(*received, 1, op.shape().dims) : JoinedOverMembers(op, *received);
}

template <Expanded (*kExchange)(const Op&, Meeting&)>
Expanded InGroups(const Op& op) {
  if (op.inst.shape->is_tuple() || op.operands.size() != 1 || op.Get(attr::kConstrainLayout))
    return std::nullopt;
  Meeting meeting(op);
  return meeting.IsRegular() ? kExchange(op, meeting) : std::nullopt;
}

// A device that nobody sends to gets zeros.
Expanded PermuteByAllGather(const Op& op) {
  if (op.operands.size() != 1 || op.inst.shape->is_tuple()) return std::nullopt;
  Meeting meeting(op);
  const Value source = meeting.Own(meeting.MeetAll());
  const Value sent = Reshape(DynamicSlice(meeting.Gathered(op[0]), 0, source), op[0].dims());
  return Select(sent.Spread(source) < 0, 0, sent);
}

Expanded ArrayByArray(const Op& op) {
  if (op.inst.shape->elements.size() != op.operands.size()) return std::nullopt;
  if (op.opcode() == kAllToAll) {
    InstList operands;
    for (const Value x : op.operands) operands.push_back(x.id());
    Instruction inst = op.inst;
    inst.operands = operands;
    return Value(op.builder, AllToAllOfOneArray(op.builder, inst));
  }
  Values results;
  for (const Value x : op.operands)
    results.push_back(op.Like({x}, op.inst.shape->element(results.size())));
  return Tuple(op.builder, results);
}

// clang-format off
constexpr Decomposition kCollectiveRows[] = {
    {{kAllGather, kAllReduce, kAllToAll, kCollectiveBroadcast, kCollectivePermute, kReduceScatter},
     IsArrayType, "on one array at a time", ArrayByArray},
    {{kAllGather, kReduceScatter}, IsArrayType, "as an all-to-all", InGroups<ByAllToAll>},
    {{kAllGather, kReduceScatter}, IsArrayType, "as an all-reduce", InGroups<ByAllReduce>},
    {{kAllReduce, kAllToAll, kCollectiveBroadcast}, IsArrayType, "as an all-gather", InGroups<ByAllGather>},
    {{kCollectivePermute}, IsArrayType, "as an all-gather", PermuteByAllGather},
};
// clang-format on

}  // namespace

std::span<const Decomposition> CollectiveRows() { return kCollectiveRows; }

}  // namespace hlotool::formula
