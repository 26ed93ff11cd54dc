#include "passes/compare/tolerance.h"

#include <algorithm>
#include <cmath>

#include "evaluate/convert.h"
#include "rewrite/element_types.h"

namespace hlotool::compare {
namespace {

std::span<const double> ComponentsOf(const Tensor& doubles) {
  return {doubles.data<double>(), doubles.byte_size() / sizeof(double)};
}

double SumLength(const Module& module, const Instruction& inst) {
  const auto count = [](const Shape& shape) {
    return static_cast<double>(std::max<int64_t>(shape.Leaves()[0]->ElementCount().value_or(1), 1));
  };
  if (inst.opcode == Opcode::kReduce)
    return count(module.shape(inst.operands[0])) / count(*inst.shape);
  if (inst.opcode != Opcode::kDot && inst.opcode != Opcode::kConvolution) return 1;
  const Shape& rhs = module.shape(inst.operands[1]);
  double length = inst.opcode == Opcode::kDot ? 1 : count(rhs);
  for (const int64_t i : inst.Get(attr::kRhsContractingDims))
    length *= static_cast<double>(rhs.dims[i]);
  if (inst.opcode == Opcode::kConvolution && rhs.is_array())
    length /= std::max<double>(1, rhs.dims[inst.Get(attr::kDimLabels).kernel_output_feature]);
  return length;
}

}  // namespace

void Rounding::Include(const Module& module) {
  for (const Instruction& inst : module.instructions()) {
    const ElementType type = ComponentType(inst.shape->type);
    const bool rounds = Info(inst.opcode).elementwise || inst.opcode == Opcode::kDot ||
                        inst.opcode == Opcode::kConvolution || inst.Has(attr::kToApply) ||
                        inst.opcode == Opcode::kFft || inst.opcode == Opcode::kCholesky ||
                        inst.opcode == Opcode::kTriangularSolve || inst.Has(attr::kEpsilon);
    // A conversion to a tiny float is part of what the model means, as one to an integer is.
    const bool quantizes = inst.opcode == Opcode::kConvert && BitWidth(type) < 16;
    const ElementType first =
        inst.shape->elements.empty() ? type : ComponentType(inst.shape->element(0).type);
    if (!IsFloat(first) || !rounds || quantizes) continue;
    epsilon = std::max(epsilon, std::ldexp(1, -Info(first).format.mantissa_bits - 1));
    longest_sum = std::max(longest_sum, SumLength(module, inst));
  }
}

// Errors pile up over many ops and along a sum. A narrow float is summed in f32, and leaves less
// room.
double Rounding::Rtol() const {
  constexpr double kF32 = 0x1p-24;
  const double in_sums = std::min(epsilon, kF32) * 256 * (1 + std::sqrt(longest_sum) / 8);
  return std::min(in_sums + (epsilon > kF32 ? 8 * epsilon : 0), 0.25);
}

Tensor AsDoubles(const Tensor& tensor) {
  return Convert(tensor, IsComplex(tensor.type()) ? ElementType::kC128 : ElementType::kF64);
}

Distance DistanceBetween(const Tensor& a, const Tensor& b, const Tolerance& tolerance) {
  const bool is_exact = !IsInexact(a.type()) && !IsInexact(b.type());
  const Tensor wide[] = {AsDoubles(a), AsDoubles(b)};
  const Tensor integers[] = {is_exact ? Convert(a, ElementType::kS64) : Tensor(),
                             is_exact ? Convert(b, ElementType::kS64) : Tensor()};
  const std::span<const double> x = ComponentsOf(wide[0]);
  const std::span<const double> y = ComponentsOf(wide[1]);
  double mean = 0;
  for (const double value : x)
    mean += std::isfinite(value) && tolerance.counts_mean
                ? std::abs(value) / static_cast<double>(x.size())
                : 0;
  Distance distance;
  for (size_t i = 0; i < x.size(); ++i) {
    const bool is_same = is_exact ? integers[0].data<int64_t>()[i] == integers[1].data<int64_t>()[i]
                                  : x[i] == y[i] || (std::isnan(x[i]) && std::isnan(y[i]));
    if (is_same) continue;
    const double gap = std::abs(x[i] - y[i]);
    const double allowed = tolerance.rtol * (std::abs(x[i]) + mean) + tolerance.atol;
    const bool is_tolerant = !is_exact || !tolerance.counts_mean;
    const double excess =
        !std::isfinite(gap) ? INFINITY : (is_tolerant && allowed > 0 ? gap / allowed : 2 + gap);
    distance.differing += excess > 1 ? 1 : 0;
    if (excess > distance.excess) distance = {excess, static_cast<int64_t>(i), distance.differing};
  }
  return distance;
}

std::optional<WorstElement> WorstOf(const Tensor& a, const Tensor& b, const Tolerance& tolerance) {
  const Distance distance = DistanceBetween(a, b, tolerance);
  if (distance.differing == 0) return std::nullopt;
  const auto element = [&](const Tensor& x) {
    return distance.worst / (IsComplex(x.type()) ? 2 : 1);
  };
  return WorstElement{IndexOfElement(a.dims(), element(a)),
                      {ElementText(a, element(a)), ElementText(b, element(b))},
                      distance.differing,
                      a.size() * (IsComplex(a.type()) ? 2 : 1)};
}

double TypicalDifference(const Tensor& a, const Tensor& b) {
  const Tensor wide[] = {AsDoubles(a), AsDoubles(b)};
  const std::span<const double> x = ComponentsOf(wide[0]);
  const std::span<const double> y = ComponentsOf(wide[1]);
  double sum = 0;
  for (size_t i = 0; i < std::min(x.size(), y.size()); ++i)
    sum += std::isfinite(x[i] - y[i]) ? (x[i] - y[i]) * (x[i] - y[i]) : 0;
  return x.empty() ? 0 : std::sqrt(sum / static_cast<double>(x.size()));
}

}  // namespace hlotool::compare
