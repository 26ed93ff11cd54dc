#include "passes/compare/compare.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/failure.h"
#include "evaluate/sharded_io.h"
#include "evaluate/trip_limit.h"
#include "passes/compare/culprit.h"
#include "passes/compare/made_up.h"

namespace hlotool {
namespace compare {
namespace {

constexpr Flavour kFlavours[] = {Flavour::kPositive, Flavour::kSigned, Flavour::kRough,
                                 Flavour::kSigned};
constexpr int64_t kMostTrips = 100'000;

bool AreIdentical(const Tensors& a, const Tensors& b) {
  return std::ranges::equal(a, b, [](const Tensor& x, const Tensor& y) {
    return x.dims() == y.dims() &&
           (x.size() == 0 || std::memcmp(x.data(), y.data(), x.byte_size()) == 0);
  });
}

bool HasFinite(const Tensor& tensor) {
  const Tensor wide = AsDoubles(tensor);
  return tensor.size() == 0 || std::any_of(wide.data<double>(), wide.data<double>() + tensor.size(),
                                           [](double x) { return std::isfinite(x); });
}

// The first module is the one with whole arrays. If neither is, both run on stacks.
class Comparer {
 public:
  Comparer(const Module& a, const Module& b, const CompareOptions& options)
      : a_(a), b_(b), options_(options), is_stacked_(a_.spread().is_per_device) {
    rounding_.Include(a);
    rounding_.Include(b);
    const bool is_given = options.rtol || options.atol;
    tolerance_ = {is_given ? options.rtol.value_or(0) : rounding_.Rtol(), options.atol.value_or(0),
                  !is_given};
  }

  ValueComparison Run() const {
    const std::vector<ArgumentSlot> slots = ArgumentSlots(a_.module());
    if (const size_t other = ArgumentSlots(b_.module()).size(); other != slots.size())
      throw Failure("one module takes {}, and the other {}", Counted(slots.size(), "argument"),
                    other);
    if (is_stacked_ && a_.spread().counts.total() != b_.spread().counts.total())
      throw Failure(
          "the two are partitioned for different numbers of devices; compare each with the whole "
          "model");
    ValueComparison comparison = {.made_up_arguments = options_.given.size() < slots.size(),
                                  .rtol = tolerance_.rtol};
    comparison.ignores_arguments = comparison.made_up_arguments;
    const TripLimit limit(comparison.made_up_arguments ? kMostTrips : INT64_MAX);
    Tensors first_results;
    std::vector<bool> was_finite;
    for (const Flavour flavour :
         std::span(kFlavours).first(comparison.made_up_arguments ? std::size(kFlavours) : 1)) {
      const Tensors arguments = ArgumentsFor(slots, flavour, options_.seed + comparison.runs++);
      const Tensors expected = ResultsOfFirst(arguments);
      comparison.results = expected.size();
      comparison.mismatch = FindMismatch(arguments, expected);
      if (comparison.mismatch) break;
      if (comparison.runs == 1) first_results = expected;
      comparison.ignores_arguments &= AreIdentical(first_results, expected);
      was_finite.resize(expected.size());
      for (size_t i = 0; i < expected.size(); ++i)
        was_finite[i] = was_finite[i] || HasFinite(expected[i]);
    }
    comparison.ignores_arguments &= !comparison.mismatch;
    comparison.never_finite = !comparison.mismatch && std::ranges::count(was_finite, false) > 0;
    return comparison;
  }

 private:
  Tensors ArgumentsFor(const std::vector<ArgumentSlot>& slots, Flavour flavour,
                       uint64_t seed) const {
    if (options_.given.size() == slots.size()) return options_.given;
    const std::vector<const Sharding*> shardings = ArgumentShardings(a_.module());
    // Copies of a tile must agree, so where shardings say which those are, whole arrays are cut.
    const bool cuts = is_stacked_ && std::ranges::count(shardings, nullptr) == 0;
    std::vector<Dims> dims;
    for (const ArgumentSlot& slot : slots) {
      dims.push_back(cuts ? WholeDims(*slot.shape, *shardings[dims.size()]) : slot.shape->dims);
      if (is_stacked_ && !cuts) dims.back().insert(dims.back().begin(), a_.spread().counts.total());
    }
    Tensors arguments = MakeUpArguments(a_.module(), dims, flavour, seed);
    if (cuts) arguments = Stacked(CutArguments(a_.module(), a_.spread().counts, arguments));
    std::ranges::copy(options_.given, arguments.begin());
    return arguments;
  }

  Tensors ResultsOfFirst(const Tensors& arguments) const {
    const std::vector<Tensors> by_device = a_.Run(arguments, is_stacked_);
    return is_stacked_ ? Stacked(by_device) : by_device[0];
  }

  std::optional<Mismatch> FindMismatch(const Tensors& arguments, const Tensors& expected) const {
    const std::vector<Tensors> by_device = b_.Run(arguments, is_stacked_);
    if (by_device[0].size() != expected.size())
      throw Failure("one module gives {}, and the other {}", Counted(expected.size(), "result"),
                    by_device[0].size());
    const Tensors stacks = is_stacked_ ? Stacked(by_device) : Tensors();
    std::optional<Tensors> nudged;
    for (size_t i = 0; i < expected.size(); ++i) {
      if (is_stacked_ && stacks[i].dims() != expected[i].dims())
        throw Failure("result {} has other sizes in the two modules", i);
      const auto worst_within = [&](const Tolerance& tolerance) {
        return WorstOf(expected[i],
                       is_stacked_ ? stacks[i] : b_.Whole(by_device, i, expected[i], tolerance),
                       tolerance);
      };
      std::optional<WorstElement> worst = worst_within(tolerance_);
      // A result that is mostly rounding, such as a gradient that should be zero, moves as much
      // when the arguments change in their last bits.
      if (worst && tolerance_.counts_mean) {
        constexpr double kMargin = 8;
        if (!nudged)
          nudged = ResultsOfFirst(
              Nudged(arguments, 4 * std::min(rounding_.epsilon, 0x1p-9), options_.seed));
        worst =
            worst_within({tolerance_.rtol, kMargin * TypicalDifference(expected[i], (*nudged)[i])});
      }
      if (worst)
        return Mismatch{i, *worst, FindCulprit(a_, b_, arguments, is_stacked_, i, tolerance_),
                        arguments};
    }
    return std::nullopt;
  }

  Side a_;
  Side b_;
  const CompareOptions& options_;
  bool is_stacked_;
  Rounding rounding_;
  Tolerance tolerance_;
};

}  // namespace
}  // namespace compare

const Module& WholeOneOf(const Module& a, const Module& b) {
  return SpreadOf(a).is_per_device && !SpreadOf(b).is_per_device ? b : a;
}

ValueComparison CompareValues(const Module& a, const Module& b, const CompareOptions& options) {
  if (&WholeOneOf(a, b) == &a) return compare::Comparer(a, b, options).Run();
  ValueComparison comparison = compare::Comparer(b, a, options).Run();
  if (!comparison.mismatch) return comparison;
  const auto turn = [](WorstElement& worst) { std::swap(worst.values[0], worst.values[1]); };
  turn(comparison.mismatch->worst);
  if (std::optional<Culprit>& culprit = comparison.mismatch->culprit) {
    culprit->side = 1 - culprit->side;
    if (culprit->worst) turn(*culprit->worst);
  }
  return comparison;
}

}  // namespace hlotool
