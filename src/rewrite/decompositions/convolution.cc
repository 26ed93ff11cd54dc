// A kernel is never dilated with zeros here: zero times an infinite input would give a NaN.
#include <algorithm>

#include "rewrite/decompositions/products.h"

namespace hlotool::formula {
namespace {

// The input is [batch, spatial..., feature] and the kernel [spatial..., input, output].
struct Convolving {
  const Op& op;
  Value input;
  Value kernel;
  Window window;
  Dims sizes;  // Of the result's spatial dimensions.
  int64_t feature_groups = 1;
  int64_t batch_groups = 1;

  int64_t groups() const { return feature_groups * batch_groups; }

  // As one op, in the same order of dimensions.
  Value Whole() const {
    const auto count = std::ssize(window);
    Dims spatial = Iota(count);
    for (int64_t& i : spatial) ++i;
    const ConvolutionDims labels = {0,           count + 1, spatial,   count,  count + 1,
                                    Iota(count), 0,         count + 1, spatial};
    return op.Like(
        {input, kernel},
        Shape::Array(op.shape().type,
                     Joined({{input.dims()[0] / batch_groups}, sizes, {kernel.dims().back()}})),
        {input.Attr(attr::kWindow, window), input.Attr(attr::kDimLabels, labels),
         input.Attr(attr::kFeatureGroupCount, feature_groups),
         input.Attr(attr::kBatchGroupCount, batch_groups)});
  }

  // Pads and dilates the input, and reverses the kernel, so that the window need not.
  void SpellOut(size_t i) {
    WindowDimension& one = window[i];
    const auto dimension = static_cast<int64_t>(i);
    input = PadInDimension(input, input.Scalar(0.0), dimension + 1,
                           {one.pad_low, one.pad_high, one.base_dilation - 1});
    if (one.reversed) kernel = Reverse(kernel, {dimension});
    one = {.size = one.size, .stride = one.stride, .window_dilation = one.window_dilation};
  }
};

// From [outer, length, inner] to [outer, count, taps, inner], by the fewer slices.
Value Unfolded(Value x, const WindowDimension& window, int64_t count) {
  const bool by_tap = window.size <= count;
  const auto [slices, step] =
      by_tap ? std::pair(window.size, window.window_dilation) : std::pair(count, window.stride);
  const auto [length, stride] =
      by_tap ? std::pair(count, window.stride) : std::pair(window.size, window.window_dilation);
  Values parts;
  for (int64_t i = 0; i < slices; ++i) {
    const Value part =
        SliceInDimension(x, 1, i * step, i * step + (length - 1) * stride + 1, stride);
    parts.push_back(
        Reshape(part, {x.dims()[0], by_tap ? count : 1, by_tap ? 1 : length, x.dims()[2]}));
  }
  return Concatenate(parts, by_tap ? 2 : 1);
}

Expanded ByPatches(Convolving c) {
  const auto count = std::ssize(c.window);
  for (int64_t i = 0; i < count; ++i) c.SpellOut(i);
  // Last dimension first. The taps gather behind the places, in front of the features.
  Value patches = c.input;
  int64_t places = 1;
  int64_t depth = c.input.dims().back();
  for (int64_t i = count; i-- > 0;) {
    const int64_t length = c.input.dims()[i + 1];
    const int64_t outer = patches.size() / (length * places * depth);
    patches = Unfolded(Reshape(patches, {outer, length, places * depth}), c.window[i], c.sizes[i]);
    if (places > 1)
      patches = Transpose(Reshape(patches, {outer * c.sizes[i], c.window[i].size, places, depth}),
                          {0, 2, 1, 3});
    places *= c.sizes[i];
    depth *= c.window[i].size;
  }
  const int64_t features = c.kernel.dims()[count];
  const int64_t taps = depth / c.input.dims().back();
  const int64_t rows = c.input.dims()[0] / c.batch_groups * places;
  if (c.feature_groups > 1)
    patches = Transpose(Reshape(patches, {rows * taps, c.feature_groups, features}), {1, 0, 2});
  const int64_t columns = c.kernel.dims().back() / c.groups();
  const Value weights = Reshape(c.kernel, {taps * features, c.groups(), columns});
  const auto groups_first = [&](Value x) {
    return c.groups() > 1 ? Transpose(x, {1, 0, 2}) : Reshape(x, Select(x.dims(), Dims{1, 0, 2}));
  };
  return groups_first(ProductLike(c.op, Reshape(patches, {c.groups(), rows, taps * features}),
                                  groups_first(weights)));
}

Expanded WithPlainWindow(Convolving c) {
  for (size_t i = 0; i < c.window.size(); ++i) c.SpellOut(i);
  return c.Whole();
}

Expanded GroupByGroup(Convolving c) {
  const int64_t groups = c.groups();
  if (groups == 1 || groups > c.op.max_unroll) return std::nullopt;
  const auto share = [&](Value x, int64_t dimension, int64_t group) {
    const int64_t size = x.dims()[dimension] / groups;
    return SliceInDimension(x, dimension, group * size, (group + 1) * size);
  };
  const int64_t last = c.input.rank() - 1;
  Values parts;
  for (int64_t group = 0; group < groups; ++group) {
    parts.push_back(Convolving{c.op, share(c.input, c.batch_groups > 1 ? 0 : last, group),
                               share(c.kernel, last, group), c.window, c.sizes}
                        .Whole());
  }
  return Concatenate(parts, last);
}

// The places of the first dimension join the batch, and its taps the features.
Expanded WithFewerDimensions(Convolving c) {
  if (c.window.size() < 3 || c.groups() > 1) return std::nullopt;
  c.SpellOut(0);
  const Dims dims = c.input.dims();
  const Dims rest(dims.begin() + 2, dims.end() - 1);
  const int64_t taps = c.window[0].size;
  const int64_t batch = dims[0] * c.sizes[0];
  const Value unfolded = Unfolded(AroundDimension(c.input, 1), c.window[0], c.sizes[0]);
  c.input =
      Reshape(Transpose(Reshape(unfolded, {batch, taps, Product(rest), dims.back()}), {0, 2, 1, 3}),
              Joined({{batch}, rest, {taps * dims.back()}}));
  const Dims kernel = c.kernel.dims();
  const Dims kernel_rest(kernel.begin() + 1, kernel.end() - 2);
  c.kernel = Reshape(
      Transpose(Reshape(c.kernel, {taps, Product(kernel_rest), dims.back() * kernel.back()}),
                {1, 0, 2}),
      Joined({kernel_rest, {taps * dims.back(), kernel.back()}}));
  c.window.erase(c.window.begin());
  c.sizes.erase(c.sizes.begin());
  return c.Whole();
}

Expanded WithTwoDimensions(Convolving c) {
  if (c.window.size() >= 2) return std::nullopt;
  while (c.window.size() < 2) {
    Dims dims = c.input.dims();
    dims.insert(dims.begin() + 1, 1);
    c.input = Reshape(c.input, dims);
    c.kernel = Reshape(c.kernel, Joined({{1}, c.kernel.dims()}));
    c.window.insert(c.window.begin(), {.size = 1});
    c.sizes.insert(c.sizes.begin(), 1);
  }
  return c.Whole();
}

template <Expanded (*kConvolve)(Convolving)>
Expanded ConvolutionAs(const Op& op) {
  if (!IsPlainProduct(op)) return std::nullopt;
  const ConvolutionDims& labels = op.Get(attr::kDimLabels);
  const Expanded result = kConvolve(
      {op,
       Transpose(op[0],
                 Joined({{labels.input_batch}, labels.input_spatial, {labels.input_feature}})),
       Transpose(op[1], Joined({labels.kernel_spatial,
                                {labels.kernel_input_feature, labels.kernel_output_feature}})),
       op.Get(attr::kWindow), Select(op.shape().dims, labels.output_spatial),
       op.Get(attr::kFeatureGroupCount), op.Get(attr::kBatchGroupCount)});
  if (!result) return std::nullopt;
  const Dims order =
      Joined({{labels.output_batch}, labels.output_spatial, {labels.output_feature}});
  return Ungrouped(*result, op.shape().dims, order);
}

constexpr Decomposition kConvolutionRows[] = {
    {{kConvolution}, IsArrayType, "on an input padded beforehand", ConvolutionAs<WithPlainWindow>},
    {{kConvolution}, IsArrayType, "in two dimensions", ConvolutionAs<WithTwoDimensions>},
    {{kConvolution}, IsArrayType, "with one dimension fewer", ConvolutionAs<WithFewerDimensions>},
    {{kConvolution}, IsArrayType, "group by group", ConvolutionAs<GroupByGroup>},
    {{kConvolution}, IsArrayType, "as a dot of patches", ConvolutionAs<ByPatches>},
};

}  // namespace

std::span<const Decomposition> ConvolutionRows() { return kConvolutionRows; }

}  // namespace hlotool::formula
