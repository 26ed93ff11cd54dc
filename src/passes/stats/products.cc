#include "passes/stats/products.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/backend_config.h"
#include "passes/stats/sizes.h"

namespace hlotool {
namespace {

using Wide = __int128_t;

double Elements(const Shape& array) { return Extent(array, Iota(array.dims.size())); }

Wide FloorDivide(Wide a, Wide b) { return a / b - (a % b < 0 ? 1 : 0); }
Wide Modulo(Wide a, Wide b) { return a - FloorDivide(a, b) * b; }

// The points 0, step, 2 * step...
struct Progression {
  int64_t count;
  int64_t step;
};

// How many of `points`, moved by `offset`, fall on one of `targets`.
Wide Hits(Progression points, Wide offset, Progression targets) {
  // Euclid: `divisor` is the gcd of the steps, and factor * points.step is that modulo the other.
  Wide divisor = points.step, rest = targets.step, factor = 1, next = 0;
  while (rest != 0) {
    factor = std::exchange(next, factor - divisor / rest * next);
    divisor = std::exchange(rest, divisor % rest);
  }
  if (offset % divisor != 0) return 0;
  const Wide period = targets.step / divisor;
  const Wide phase = Modulo(Modulo(-offset / divisor, period) * factor, period);
  const Wide end = Wide{targets.count - 1} * targets.step;
  const Wide first = std::max<Wide>(0, -FloorDivide(offset, points.step));
  const Wide last = std::min<Wide>(points.count - 1, FloorDivide(end - offset, points.step));
  if (last < first) return 0;
  return FloorDivide(last - phase, period) - FloorDivide(first - 1 - phase, period);
}

// The pairs of a kernel and an output position that meet the input, not padding or a hole. If both
// are very many, evenly spread samples stand for the rest.
double ValidPositions(const WindowDimension& window, int64_t input, int64_t output) {
  constexpr int64_t kMostSamples = 1024;
  Progression few = {window.size, window.window_dilation};
  Progression many = {output, window.stride};
  if (std::min({few.count, few.step, many.count, many.step, input, window.base_dilation}) < 1) {
    return 0;
  }
  if (few.count > many.count) std::swap(few, many);
  const int64_t samples = std::min(few.count, kMostSamples);
  double hits = 0;
  for (int64_t i = 0; i < samples; ++i) {
    const Wide position = Wide{2 * i + 1} * few.count / (Wide{2} * samples);
    hits += static_cast<double>(
        Hits(many, position * few.step - window.pad_low, {input, window.base_dilation}));
  }
  return std::round(hits * (static_cast<double>(few.count) / static_cast<double>(samples)));
}

double ConvolutionFlops(const Instruction& inst, const Shape& input, const Shape& output) {
  const ConvolutionDims& dims = inst.Get(attr::kDimLabels);
  const Window& window = inst.Get(attr::kWindow);
  const auto groups = [&](AttrKey<int64_t> key) {
    return static_cast<double>(std::max<int64_t>(inst.Get(key), 1));
  };
  const auto size = [](const Shape& array, int64_t dimension) {
    return dimension < array.rank() && array.dims[dimension] >= 0 ? array.dims[dimension] : 1;
  };
  double flops = 2 * Extent(input, dims.input_feature) / groups(attr::kFeatureGroupCount) *
                 Extent(output, dims.output_feature) * Extent(input, dims.input_batch) /
                 groups(attr::kBatchGroupCount);
  const size_t rank =
      std::min({window.size(), dims.input_spatial.size(), dims.output_spatial.size()});
  for (size_t i = 0; i < rank; ++i) {
    flops = Times(flops, ValidPositions(window[i], size(input, dims.input_spatial[i]),
                                        size(output, dims.output_spatial[i])));
  }
  return flops;
}

double ProductFlops(const Shape& lhs, const Dims& contracting, const Shape& result) {
  return Times(2 * Extent(lhs, contracting), Elements(result));
}

// Two products as large as queries times keys, or five for the gradient. A causal mask halves them.
std::optional<double> AttentionFlops(const Module& module, const Instruction& call) {
  const bool is_gradient =
      call.Get(attr::kCustomCallTarget).find("Backward") != std::string_view::npos;
  const Shape& queries = module.shape(call.operands[0]);
  const Shape& keys = module.shape(call.operands[1]);
  // The scores are [batch, heads, queries, keys].
  const std::string_view config = call.Get(attr::kBackendConfig).text;
  const size_t at = config.find("\"intermediate_tensor_shape\"");
  const Dims scores =
      at == config.npos ? Dims() : IntegersAfter(config.substr(at), "dimensions").value_or(Dims());
  if (scores.size() != 4 || queries.rank() < 3 || keys.rank() < 3) return std::nullopt;
  const double share = ConfigWord(call, "mask_type").ends_with("CAUSAL") ? 0.5 : 1;
  return Times(Elements(queries), (is_gradient ? 10 : 4) * share *
                                      static_cast<double>(std::max<int64_t>(scores[3], 0)));
}

}  // namespace

double DotFlops(const Module& module, const Instruction& dot) {
  const double flops =
      ProductFlops(module.shape(dot.operands[0]), dot.Get(attr::kLhsContractingDims), *dot.shape);
  // Groups that cut the contracting dimension each get a slice of the result, and share the work.
  const Dims& ragged = dot.Get(attr::kLhsRaggedDims);
  const bool shared = !ragged.empty() && Contains(dot.Get(attr::kLhsContractingDims), ragged[0]);
  return shared ? flops / std::max(Extent(*dot.shape, 0), 1.0) : flops;
}

double ConvolutionFlops(const Module& module, const Instruction& convolution) {
  return ConvolutionFlops(convolution, module.shape(convolution.operands[0]), *convolution.shape);
}

std::optional<double> LibraryCallFlops(const Module& module, const Instruction& call) {
  const std::string_view target = call.Get(attr::kCustomCallTarget);
  if (call.operands.size() < 2) return std::nullopt;
  const Shape& first = module.shape(call.operands[0]);
  // Scratch space follows the result.
  const Shape& result = call.shape->elements.empty() ? *call.shape : call.shape->element(0);
  if (target.starts_with("__cublas$")) {
    const std::optional<Dims> contracting = ConfigIntegers(call, "lhs_contracting_dimensions");
    if (contracting) return ProductFlops(first, *contracting, result);
  }
  if (target.starts_with("__cudnn$fmha")) return AttentionFlops(module, call);
  if (!target.starts_with("__cudnn$conv") || !call.Has(attr::kDimLabels)) return std::nullopt;
  // The window and labels of a gradient are those of the forward convolution.
  if (target == "__cudnn$convBackwardInput") return ConvolutionFlops(call, result, first);
  if (target == "__cudnn$convBackwardFilter") {
    return ConvolutionFlops(call, first, module.shape(call.operands[1]));
  }
  // Vectorized layouts keep part of the features in one more dimension.
  const size_t labelled = call.Get(attr::kDimLabels).input_spatial.size() + 2;
  const auto lanes = [&](const Shape& array) {
    return array.dims.size() > labelled ? Extent(array, array.rank() - 1) : 1;
  };
  return Times(ConvolutionFlops(call, first, result), lanes(first) * lanes(result));
}

}  // namespace hlotool
