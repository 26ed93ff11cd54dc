// How far apart two arrays may be.
#pragma once

#include <optional>

#include "passes/compare/compare.h"

namespace hlotool::compare {

// |a - b| may be rtol * (|a| + the mean of all |a|) + atol. Integers must be equal.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
  bool counts_mean = true;
};

// What rounding can do in a module.
struct Rounding {
  double epsilon = 0;  // Of the coarsest float that it computes in.
  double longest_sum = 1;

  void Include(const Module& module);
  double Rtol() const;
};

// Real components, or those of integers and truth values.
Tensor AsDoubles(const Tensor& tensor);

struct Distance {
  double excess = 0;  // The largest difference, over what is allowed there.
  int64_t worst = 0;
  int64_t differing = 0;
};

// The arrays have as many components.
Distance DistanceBetween(const Tensor& a, const Tensor& b, const Tolerance& tolerance);
// None if they are within the tolerance.
std::optional<WorstElement> WorstOf(const Tensor& a, const Tensor& b, const Tolerance& tolerance);

// The root of the mean square of the finite differences.
double TypicalDifference(const Tensor& a, const Tensor& b);

}  // namespace hlotool::compare
