// An edited module keeps its names, so its steps are paired by those and compared element by
// element. A compiler renames, fuses and transposes, so there a step counts as right if the other
// module has an array anywhere with the same moments.
#include "passes/compare/culprit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <tuple>

namespace hlotool::compare {
namespace {

// What stays the same when an array is transposed, broadcast or cut into tiles.
struct Moments {
  // Of x, |x| and x * x, and the count of those that are not finite.
  std::array<double, 4> sums = {};
  // Errors of either sign cancel in the sums, and a softmax has the same mean whatever goes in.
  double least = std::numeric_limits<double>::max();
  double most = std::numeric_limits<double>::lowest();
  double count = 0;

  void Add(const Tensor& tensor) {
    const Tensor wide = AsDoubles(tensor);
    for (const double x : std::span(wide.data<double>(), wide.byte_size() / sizeof(double))) {
      const std::array<double, 4> terms = std::isfinite(x)
                                              ? std::array<double, 4>{x, std::abs(x), x * x, 0}
                                              : std::array<double, 4>{0, 0, 0, 1};
      for (size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
      ++count;
      if (std::isfinite(x))
        std::tie(least, most) = std::pair(std::min(least, x), std::max(most, x));
    }
  }
  double Mean(size_t i) const { return sums[i] / count; }
  bool IsNear(const Moments& other, double rtol) const {
    const auto gap = [&](size_t i) { return std::abs(Mean(i) - other.Mean(i)); };
    const auto is_near = [&](double x, double y) {
      return std::abs(x - y) <= rtol * (std::abs(x) + Mean(1));
    };
    return is_near(least, other.least) && is_near(most, other.most) && gap(0) <= rtol * Mean(1) &&
           gap(1) <= rtol * Mean(1) && gap(2) <= rtol * Mean(2) && gap(3) <= 1e-9;
  }
};

// The computation's name, the instruction's, the part of its result, and how often it ran before.
using StepName = std::tuple<std::string_view, std::string_view, size_t, int64_t>;

class Recording {
 public:
  Recording(const Side& side, const Tensors& arguments, bool is_stacked)
      : module(side.module()),
        trace([this](Trace::Step& step, const Tensor& result, std::span<const Tensor>) {
          Note(step, result);
        }),
        results(side.Run(arguments, is_stacked, &trace)) {}

  // The steps that a result comes from, earliest first. It does not look behind one that
  // `is_right`.
  template <class IsRight>
  std::set<size_t> Behind(size_t index, IsRight is_right) const {
    std::set<size_t> found;
    std::vector<size_t> pending;
    for (const Tensors& own : results) pending.push_back(trace.MakerOf(own[index]));
    while (!pending.empty()) {
      const size_t step = pending.back();
      pending.pop_back();
      if (step == Trace::kArgument || found.contains(step) || is_right(step)) continue;
      found.insert(step);
      std::ranges::copy(trace.steps()[step].makers, std::back_inserter(pending));
    }
    return found;
  }

  StepPlace Place(size_t step) const {
    return PlaceOf(module, trace.steps()[step], results.size() > 1);
  }

  const Module& module;
  std::vector<StepName> names;                           // By step.
  std::map<std::pair<StepName, int64_t>, size_t> steps;  // By name and device.
  std::map<StepName, Moments> moments;                   // Over all devices.
  std::vector<bool> has_input;                           // By step: it depends on an argument.

 private:
  void Note(Trace::Step& step, const Tensor& result) {
    constexpr size_t kMostKept = size_t{512} << 20;
    StepName name = {module[step.inst->parent].name, step.inst->name, step.part, 0};
    std::get<3>(name) = runs_[{step.inst, step.part, step.device}]++;
    steps[{name, step.device}] = names.size();
    names.push_back(name);
    moments[name].Add(result);
    has_input.push_back(std::ranges::any_of(
        step.makers, [&](size_t maker) { return maker == Trace::kArgument || has_input[maker]; }));
    if ((kept_bytes_ += result.byte_size()) <= kMostKept) step.result = result;
  }

  std::map<std::tuple<const Instruction*, size_t, int64_t>, int64_t> runs_;
  size_t kept_bytes_ = 0;

 public:
  // These come last, since making them runs the module.
  Trace trace;
  std::vector<Tensors> results;
};

std::optional<WorstElement> WorstIfComparable(const Tensor& a, const Tensor& b,
                                              const Tolerance& tolerance) {
  const bool is_comparable = a.size() > 0 && b.size() > 0 && a.dims() == b.dims() &&
                             IsComplex(a.type()) == IsComplex(b.type());
  return is_comparable ? WorstOf(a, b, tolerance) : std::nullopt;
}

std::optional<size_t> TwinOf(const Recording& from, size_t step, const Recording& in) {
  const Trace::Step& own = from.trace.steps()[step];
  const auto twin = in.steps.find({from.names[step], own.device});
  if (twin == in.steps.end() ||
      !Matches(*own.inst->shape, *in.trace.steps()[twin->second].inst->shape,
               {.types = ShapeMatch::Types::kAny}))
    return std::nullopt;
  return twin->second;
}

// An edit may rename the step that it changes. That one is then found as the operand of a step
// that has a twin.
Culprit BackThroughRenamed(const Recording& a, size_t twin, const Recording& b, size_t step,
                           std::optional<WorstElement> worst, const Tolerance& tolerance) {
  for (bool has_moved = true; std::exchange(has_moved, false);) {
    const std::vector<size_t>& own = b.trace.steps()[step].makers;
    const std::vector<size_t>& other = a.trace.steps()[twin].makers;
    for (size_t i = 0; own.size() == other.size() && i < own.size() && !has_moved; ++i) {
      if (own[i] == Trace::kArgument || other[i] == Trace::kArgument || TwinOf(b, own[i], a))
        continue;
      auto earlier = WorstIfComparable(a.trace.steps()[other[i]].result,
                                       b.trace.steps()[own[i]].result, tolerance);
      has_moved = earlier.has_value();
      if (has_moved) std::tie(twin, step, worst) = std::tuple(other[i], own[i], std::move(earlier));
    }
  }
  return {1, b.Place(step), a.Place(twin), worst};
}

std::optional<Culprit> ByName(const Recording& a, const Recording& b, size_t index,
                              const Tolerance& tolerance) {
  size_t twins = 0;
  for (size_t step = 0; step < a.names.size(); ++step) twins += TwinOf(a, step, b) ? 1 : 0;
  if (twins * 4 < a.names.size() * 3) return std::nullopt;
  for (const size_t step : b.Behind(index, [](size_t) { return false; })) {
    const std::optional<size_t> twin = TwinOf(b, step, a);
    if (!twin) continue;
    const Tensor& expected = a.trace.steps()[*twin].result;
    const Tensor& found = b.trace.steps()[step].result;
    const auto worst = WorstIfComparable(expected, found, tolerance);
    const bool are_kept = expected.size() > 0 && found.size() > 0;
    if (are_kept
            ? worst.has_value()
            : !a.moments.at(a.names[*twin]).IsNear(b.moments.at(b.names[step]), tolerance.rtol))
      return BackThroughRenamed(a, *twin, b, step, worst, tolerance);
  }
  return std::nullopt;
}

// A step that has the same op and scope in its metadata, and values that the first module lacks.
template <class IsKnown>
std::optional<size_t> CounterpartOf(const Recording& a, size_t step, const Recording& b,
                                    IsKnown is_known) {
  const Instruction& inst = *a.trace.steps()[step].inst;
  if (inst.metadata == nullptr || inst.metadata->op_name.empty()) return std::nullopt;
  for (size_t other = 0; other < b.names.size(); ++other) {
    const Instruction& candidate = *b.trace.steps()[other].inst;
    if (candidate.metadata != nullptr && candidate.metadata->op_name == inst.metadata->op_name &&
        candidate.shape->type == inst.shape->type && b.has_input[other] == a.has_input[step] &&
        (candidate.opcode == inst.opcode || candidate.shape->dims == inst.shape->dims) &&
        !is_known(other))
      return other;
  }
  return std::nullopt;
}

std::optional<Culprit> ByValue(const Recording& a, const Recording& b, size_t index,
                               const Tolerance& tolerance) {
  const auto finder_in = [&](const Recording& from, const Recording& in) {
    std::multimap<double, const Moments*> by_size;
    for (const auto& [name, moments] : in.moments) by_size.emplace(moments.Mean(1), &moments);
    return [&from, by_size, rtol = tolerance.rtol](size_t step) {
      const Moments& own = from.moments.at(from.names[step]);
      return std::any_of(by_size.lower_bound(own.Mean(1) * (1 - rtol)),
                         by_size.upper_bound(own.Mean(1) * (1 + rtol)),
                         [&](const auto& entry) { return own.IsNear(*entry.second, rtol); });
    };
  };
  const size_t last = a.trace.MakerOf(a.results[0][index]);
  const auto is_in_b = finder_in(a, b);
  const auto is_in_a = finder_in(b, a);
  // The result is wrong even if it only has its elements in another order.
  const std::set<size_t> wrong =
      a.Behind(index, [&](size_t step) { return step != last && is_in_b(step); });
  if (wrong.empty()) return std::nullopt;
  for (const size_t step : wrong) {
    if (!a.has_input[step] || a.trace.steps()[step].inst->opcode == Opcode::kBroadcast) continue;
    if (const std::optional<size_t> other = CounterpartOf(a, step, b, is_in_a)) {
      return Culprit{0, a.Place(step), b.Place(*other),
                     WorstIfComparable(a.trace.steps()[step].result, b.trace.steps()[*other].result,
                                       tolerance)};
    }
  }
  const auto first = std::ranges::find_if(wrong, [&](size_t step) { return a.has_input[step]; });
  return Culprit{0, a.Place(first != wrong.end() ? *first : last)};
}

}  // namespace

std::optional<Culprit> FindCulprit(const Side& a, const Side& b, const Tensors& arguments,
                                   bool is_stacked, size_t index, const Tolerance& tolerance) {
  const Recording first(a, arguments, is_stacked);
  const Recording second(b, arguments, is_stacked);
  std::optional<Culprit> culprit = ByName(first, second, index, tolerance);
  return culprit ? culprit : ByValue(first, second, index, tolerance);
}

}  // namespace hlotool::compare
