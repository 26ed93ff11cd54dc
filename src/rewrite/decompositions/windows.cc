// reduce-window and select-and-scatter. A tap is one place within the window. Padding, and the
// holes that dilation leaves, take no part in either op.
#include <algorithm>

#include "rewrite/decompositions/decomposition.h"

namespace hlotool::formula {
namespace {

Value PaddedForWindow(Value x, Value filler, const Window& window) {
  Padding padding;
  for (const WindowDimension& one : window)
    padding.push_back({one.pad_low, one.pad_high, one.base_dilation - 1});
  return Pad(x, filler, std::move(padding));
}

// For each tap, in row-major order: the elements of the padded array that the windows have there.
std::vector<SliceRanges> TapsOf(const Op& op, const Dims& counts) {
  std::vector<SliceRanges> taps = {{}};
  for (const WindowDimension& one : op.Get(attr::kWindow)) {
    if (std::ssize(taps) * one.size > op.max_unroll) return {};
    std::vector<SliceRanges> longer;
    for (const SliceRanges& tap : taps) {
      for (int64_t i = 0; i < one.size; ++i) {
        const int64_t start = i * one.window_dilation;
        longer.push_back(tap);
        longer.back().push_back(
            {start, start + (counts[tap.size()] - 1) * one.stride + 1, one.stride});
      }
    }
    taps = std::move(longer);
  }
  return taps;
}

// 1 where the padded array has an element of `x`, and otherwise 0.
Value PresenceOf(Value x, const Window& window) {
  const Value one(x.builder(), x.builder().Scalar(ElementType::kS32, 1));
  return PaddedForWindow(x.Spread(one), one.Scalar(0.0), window);
}

Expanded WindowIdentity(const Op& op) {
  const std::optional<Opcode> sole = op.SoleOp();
  return sole ? Identity(op.builder, *sole, op[0].type()) : std::nullopt;
}

Expanded WindowByTaps(const Op& op) {
  const size_t count = op.operands.size() / 2;
  const Window& window = op.Get(attr::kWindow);
  const std::vector<SliceRanges> taps = TapsOf(op, op.shape().dims);
  if (taps.empty()) return std::nullopt;
  Values padded;
  Values totals;
  for (size_t i = 0; i < count; ++i) {
    padded.push_back(PaddedForWindow(op[i], op[i].Scalar(0.0), window));
    totals.push_back(Broadcast(op[count + i], op.shape().dims));
  }
  const bool has_gaps = padded[0].id() != op[0].id();
  const Value presence = PresenceOf(op[0], window);
  for (const SliceRanges& tap : taps) {
    Values sides = totals;
    for (const Value x : padded) sides.push_back(Slice(x, tap));
    const std::optional<Values> joined = OnEachElement(op.Get(attr::kToApply), sides);
    if (!joined) return std::nullopt;
    const Value is_present = Slice(presence, tap) != 0;
    for (size_t i = 0; i < count; ++i)
      totals[i] = has_gaps ? Select(is_present, (*joined)[i], totals[i]) : (*joined)[i];
  }
  return Together(totals);
}

// Joins runs of 1, 2, 4... taps, and then those that add up to the window's size. So a cumulative
// sum of n elements takes about log n steps.
Value SlideByDoubling(Value x, Opcode join, int64_t dimension, const WindowDimension& window,
                      int64_t count) {
  const int64_t reach = (count - 1) * window.stride + 1;
  Expanded total;
  int64_t start = 0;
  for (int64_t run = 1; run <= window.size; run *= 2) {
    const int64_t step = run * window.window_dilation;
    if ((window.size & run) != 0) {
      const Value part = SliceInDimension(x, dimension, start, start + reach, window.stride);
      total = total ? Apply(join, {*total, part}) : part;
      start += step;
    }
    if (2 * run > window.size) break;
    const int64_t length = x.dims()[dimension];
    x = Apply(join, {SliceInDimension(x, dimension, 0, length - step),
                     SliceInDimension(x, dimension, step, length)});
  }
  return *total;
}

Expanded WindowByDoubling(const Op& op) {
  const Expanded identity = WindowIdentity(op);
  if (!identity) return std::nullopt;
  const Window& window = op.Get(attr::kWindow);
  Value x = PaddedForWindow(op[0], *identity, window);
  for (int64_t i = 0; i < x.rank(); ++i)
    x = SlideByDoubling(x, *op.SoleOp(), i, window[i], op.shape().dims[i]);
  return Apply(*op.SoleOp(), {op[1], x});
}

// Each on a view of three dimensions, after explicit padding if the input is dilated.
Expanded WindowByDimension(const Op& op) {
  const Expanded identity = WindowIdentity(op);
  if (!identity) return std::nullopt;
  const CompId join = Combiner(op.builder, *op.SoleOp(), op[0].type());
  Value x = op[0];
  for (int64_t i = 0; i < x.rank(); ++i) {
    WindowDimension one = op.Get(attr::kWindow)[i];
    x = PadInDimension(x, *identity, i, {.interior = std::exchange(one.base_dilation, 1) - 1});
    if (one.size == 1 && one.stride == 1 && one.pad_low == 0 && one.pad_high == 0) continue;
    const Value slid = op.Like(
        {AroundDimension(x, i), *identity}, std::nullopt,
        {x.Attr(attr::kWindow, {{.size = 1}, one, {.size = 1}}), x.Attr(attr::kToApply, join)});
    x = Reshape(slid, WithSize(x.dims(), i, op.shape().dims[i]));
  }
  return Apply(*op.SoleOp(), {op[1], x});
}

// The number of the tap that each window selects, or -1.
Expanded SelectedTaps(const Op& op, const std::vector<SliceRanges>& taps) {
  const Value padded = PaddedForWindow(op[0], op[0].Scalar(0.0), op.Get(attr::kWindow));
  const Value presence = PresenceOf(op[0], op.Get(attr::kWindow));
  Value best = Slice(padded, taps[0]);
  Value chosen = Slice(presence, taps[0]) - 1;
  for (int64_t tap = 1; tap < std::ssize(taps); ++tap) {
    const Value rival = Slice(padded, taps[tap]);
    const std::optional<Values> keeps = OnEachElement(op.Get(attr::kSelect), {best, rival});
    if (!keeps) return std::nullopt;
    const Value stays = (Slice(presence, taps[tap]) == 0) | ((*keeps)[0] & (chosen >= 0));
    best = Select(stays, best, rival);
    chosen = Select(stays, chosen, tap);
  }
  return chosen;
}

Expanded SelectAndScatterByTaps(const Op& op) {
  const Window& window = op.Get(attr::kWindow);
  const std::vector<SliceRanges> taps = TapsOf(op, op[1].dims());
  const bool is_dilated =
      std::ranges::any_of(window, [](const WindowDimension& one) { return one.base_dilation > 1; });
  const Expanded chosen = taps.empty() || is_dilated ? std::nullopt : SelectedTaps(op, taps);
  if (!chosen) return std::nullopt;
  Value total = Broadcast(op[2], op[0].dims());
  // An element meets the windows in their order if the taps go backwards.
  for (int64_t tap = std::ssize(taps); tap-- > 0;) {
    Padding back;
    for (const SliceRange& range : taps[tap]) {
      const int64_t low = window[back.size()].pad_low;
      back.push_back(
          {range.start - low, op[0].dims()[back.size()] + low - range.limit, range.stride - 1});
    }
    const Value arriving = Pad(op[1], op[1].Scalar(0.0), back);
    const std::optional<Values> joined = OnEachElement(op.Get(attr::kScatter), {total, arriving});
    if (!joined) return std::nullopt;
    total = Select(Pad(*chosen, chosen->Scalar(-1.0), back) == tap, (*joined)[0], total);
  }
  return total;
}

constexpr Decomposition kWindowRows[] = {
    {{kReduceWindow}, IsArrayType, "one dimension at a time", WindowByDimension, kInF32},
    {{kReduceWindow}, IsArrayType, "as slices of doubling reach", WindowByDoubling, kInF32},
    {{kReduceWindow}, IsArrayType, "as a slice for each tap", WindowByTaps},
    {{kSelectAndScatter}, IsArrayType, "as a slice and a pad for each tap", SelectAndScatterByTaps},
};

}  // namespace

std::span<const Decomposition> WindowRows() { return kWindowRows; }

}  // namespace hlotool::formula
