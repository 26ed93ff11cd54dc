// What each op costs by itself, by the conventions of XLA's cost analysis.
#include <algorithm>
#include <cmath>

#include "ir/backend_config.h"
#include "ir/op_roles.h"
#include "passes/stats/cost_model.h"
#include "passes/stats/products.h"

namespace hlotool {
namespace {

using enum Opcode;

bool IsTranscendental(Opcode opcode) {
  switch (opcode) {
    case kAcos:
    case kAcosh:
    case kAsin:
    case kAsinh:
    case kAtan2:
    case kAtanh:
    case kCbrt:
    case kCosh:
    case kCosine:
    case kErf:
    case kExponential:
    case kExponentialMinusOne:
    case kLog:
    case kLogPlusOne:
    case kLogistic:
    case kPower:
    case kRsqrt:
    case kSine:
    case kSinh:
    case kSqrt:
    case kTan:
    case kTanh:
      return true;
    default:
      return false;
  }
}

double WindowElements(const Instruction& inst) {
  double product = 1;
  for (const WindowDimension& dimension : inst.Get(attr::kWindow)) {
    product = Times(product, static_cast<double>(dimension.size));
  }
  return product;
}

// XLA gives a discount to a window that takes in one whole dimension from each of its positions.
double WindowReductions(const Instruction& inst, double results) {
  const Window& window = inst.Get(attr::kWindow);
  const auto is_used = [](const WindowDimension& one) {
    return one.size != 1 || one.pad_low != 0 || one.pad_high != 0;
  };
  if (inst.shape->is_array() && std::ranges::count_if(window, is_used) == 1) {
    const auto used = std::ranges::find_if(window, is_used);
    const double extent = Extent(*inst.shape, used - window.begin());
    if (extent > 1 && used->pad_low == used->pad_high &&
        static_cast<double>(used->pad_low) == extent - 1 &&
        static_cast<double>(used->size) == 2 * extent - 1) {
      return results / extent + extent - 1;
    }
  }
  return Times(WindowElements(inst) - 1, results);
}

double FftFlopsPerElement(const Instruction& fft) {
  double flops = 8;  // Four multiply-adds make a complex one.
  for (const int64_t length : fft.Get(attr::kFftLength)) {
    flops *= std::floor(std::log2(std::max(static_cast<double>(length), 1.0)));
  }
  return flops;
}

// What the author of a Pallas kernel gave as its `cost_estimate`, or -1.
double KernelEstimate(const Instruction& inst, std::string_view key) {
  const bool has_one =
      inst.Get(attr::kBackendConfig).text.find("\"cost_estimate\"") != std::string_view::npos;
  return has_one ? std::min(ConfigNumber(inst, key, 0), kMostAmount) : -1;
}

bool ReadsPartOfFirstOperand(Opcode opcode) {
  return opcode == kSlice || opcode == kDynamicSlice || opcode == kGather;
}

}  // namespace

Work CostModel::Arithmetic(const Instruction& inst) {
  const auto results = [&] { return sizes_(*inst.shape).elements; };
  const auto first_result = [&] {
    return sizes_(inst.shape->is_tuple() ? inst.shape->element(0) : *inst.shape).elements;
  };
  const auto operand = [&](size_t index) { return SizeOf(inst.operands[index]).elements; };
  const auto matrix_side = [&] {
    const Shape& matrix = module_.shape(inst.operands[0]);
    return Extent(matrix, matrix.rank() - 1);
  };
  const auto applied = [&](double times, AttrKey<CompId> key = attr::kToApply) {
    Work work;
    work.Add(totals_[Index(inst.Get(key))], std::max(times, 0.0));
    return work;
  };

  switch (inst.opcode) {
    case kCopy:
      return {};
    case kDot:
    case kRaggedDot:
    case kScaledDot:
      return {DotFlops(module_, inst)};
    case kConvolution:
      return {ConvolutionFlops(module_, inst)};
    case kMap:
      return applied(results());
    case kReduce:
      return applied(operand(0) - first_result());
    case kReduceWindow:
      return applied(WindowReductions(inst, first_result()));
    case kScatter:
      return applied(operand(inst.operands.size() - 1));
    case kSelectAndScatter: {
      Work work = applied(Times(WindowElements(inst) - 1, operand(1)), attr::kSelect);
      work.Add(applied(operand(1), attr::kScatter));
      return work;
    }
    case kSort:
      return {operand(0) * std::ceil(std::log2(std::max(operand(0), 1.0)))};
    case kFft:
      return {operand(0) * FftFlopsPerElement(inst)};
    case kTriangularSolve:
      return {2 * matrix_side() * operand(1)};
    case kCholesky:
      return {std::floor(matrix_side() * operand(0) / 3)};
    case kRng:
    case kRngBitGenerator:
      return {.transcendentals = results()};
    case kAllReduce:
    case kAllReduceStart:
    case kBitcastConvert:
    case kClamp:
    case kCompare:
    case kConvert:
    case kReducePrecision:
    case kSelect:
    case kStochasticConvert:
      return {results()};
    case kCustomCall:
      if (const std::optional<double> flops = LibraryCallFlops(module_, inst)) return {*flops};
      if (const double flops = KernelEstimate(inst, "flops"); flops >= 0)
        return {flops, std::max(KernelEstimate(inst, "transcendentals"), 0.0)};
      if (MarkerOf(inst) != Marker::kNone) return {};
      [[fallthrough]];
    case kOpaque:
      unknown_ops_.push_back(module_.IdOf(inst));
      return {};
    default:
      if (!Info(inst.opcode).elementwise) return {};
      return IsTranscendental(inst.opcode) ? Work{.transcendentals = results()} : Work{results()};
  }
}

double CostModel::BytesAccessed(const Instruction& inst) const {
  const auto operands = [&](size_t first) {
    double bytes = 0;
    for (const InstId id : inst.operands.subspan(first)) bytes += SizeOf(id).data;
    return bytes;
  };
  const auto result = [&] { return sizes_(*inst.shape).data; };
  if (inst.opcode == kFusion) return fused_bytes_[Index(inst.Get(attr::kCalls))];
  if (RunsCallees(inst.opcode) || IsShardingMarker(inst)) return 0;
  if (ReadsPartOfFirstOperand(inst.opcode)) return 2 * result() + operands(1);
  switch (inst.opcode) {
    case kAddDependency:
    case kAfterAll:
    case kAllGatherDone:
    case kAllReduceDone:
    case kAsyncDone:
    case kAsyncUpdate:
    case kBitcast:
    case kCollectivePermuteDone:
    case kConstant:
    case kCopyDone:
    case kDomain:
    case kGetTupleElement:
    case kOptBarrier:
    case kParameter:
    case kTuple:
      return 0;
    case kAllGatherStart:
    case kCollectivePermuteStart:
    case kCopyStart:
      return result();  // Which lists the operands too.
    case kDynamicUpdateSlice:
      return SizeOf(inst.operands[1]).data + operands(1);
    case kCustomCall: {
      const double stated = KernelEstimate(inst, "bytes_accessed");
      return stated > 0 ? stated : result() + operands(0);
    }
    case kScatter: {
      const size_t indices = inst.operands.size() / 2;
      return operands(indices) + 2 * operands(indices + 1);
    }
    default:
      return result() + operands(0);
  }
}

// What a fusion reads of its parameters and writes as its results.
double CostModel::FusedBytes(const Computation& fused) {
  bytes_read_.resize(module_.instructions().size());
  for (const InstId id : fused.instructions) {
    const Instruction& inst = module_[id];
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      if (i == 0 && inst.opcode == kDynamicUpdateSlice) continue;
      const bool in_part = i == 0 && ReadsPartOfFirstOperand(inst.opcode);
      bytes_read_[Index(inst.operands[i])] += SizeOf(in_part ? id : inst.operands[i]).data;
    }
  }
  double bytes = 0;
  for (const InstId id : fused.parameters) {
    bytes += std::min(bytes_read_[Index(id)], SizeOf(id).data);
  }
  const Instruction& root = module_[fused.root];
  for (const InstId id : root.opcode == kTuple ? root.operands : std::span(&fused.root, 1)) {
    bytes += SizeOf(module_[id].opcode == kDynamicUpdateSlice ? module_[id].operands[1] : id).data;
  }
  return bytes;
}

}  // namespace hlotool
