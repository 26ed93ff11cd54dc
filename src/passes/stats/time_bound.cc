#include "passes/stats/time_bound.h"

#include "ir/op_roles.h"
#include "passes/stats/collectives.h"
#include "passes/stats/mesh.h"

namespace hlotool {
namespace {

double Seconds(double amount, double rate) { return rate > 0 ? amount / rate : 0; }

}  // namespace

std::string_view TimeBound::limit() const {
  return compute == seconds() ? "compute" : (memory == seconds() ? "memory" : "network");
}

void TimeBound::Add(const TimeBound& other, double times) {
  compute += other.compute * times;
  memory += other.memory * times;
  network += other.network * times;
}

TimeModel::TimeModel(const CostModel& model, const Device& device)
    : model_(model), device_(device) {
  const Module& module = model.module();
  devices_ = static_cast<double>(module.header.replica_count) *
             static_cast<double>(module.header.num_partitions);
  if (AwaitsPartitioning(module))
    share_ = 1 / static_cast<double>(
                     std::max<int64_t>(FindMesh(module).size(), module.header.num_partitions));
}

double TimeModel::BytesReceived(const Instruction& collective) const {
  const double bytes = model_.sizes()(CollectiveResult(collective)).data;
  if (collective.Has(attr::kSourceTargetPairs)) return bytes;
  const int64_t stated = GroupSize(collective);
  const double members = stated > 0 ? static_cast<double>(stated) : devices_;
  return collective.opcode == Opcode::kReduceScatter ? bytes * (members - 1)
                                                     : bytes * (members - 1) / members;
}

TimeBound TimeModel::Of(const Instruction& inst) const {
  const Module& module = model_.module();
  const Work& work = model_.OwnWork(module.IdOf(inst));
  // The rate is that of 16-bit products; narrower ones may be faster in proportion.
  const Shape* factor = inst.operands.empty() ? nullptr : &module.shape(inst.operands[0]);
  const double bits =
      factor != nullptr && factor->is_array() ? std::min(BitWidth(factor->type), 16) : 16;
  // Until the compiler has fused the ops, all that is sure to move is the arguments.
  const bool is_argument = inst.opcode == Opcode::kParameter && inst.parent == module.entry;
  const double bytes = module.header.is_scheduled
                           ? work.bytes
                           : (is_argument ? model_.sizes()(*inst.shape).data : 0);
  return {Seconds(share_ * work.flops * bits / 16, 1e12 * static_cast<double>(device_.teraflops)),
          Seconds(share_ * bytes, static_cast<double>(device_.memory_bandwidth)),
          Seconds(IsCollective(inst) ? BytesReceived(inst) : 0,
                  static_cast<double>(device_.network_bandwidth))};
}

}  // namespace hlotool
