// Whether two modules compute the same, and if not, where they part.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluate/evaluate.h"
#include "evaluate/trace.h"

namespace hlotool {

struct CompareOptions {
  Tensors given;  // The first arguments, as whole arrays. The rest are made up.
  std::optional<double> rtol;
  std::optional<double> atol;
  uint64_t seed = 0;
};

// The element of two arrays that is furthest past the tolerance.
struct WorstElement {
  Dims index;
  std::array<std::string, 2> values;
  int64_t differing = 0;
  int64_t count = 0;
};

struct Culprit {
  size_t side = 0;  // The module that `place` is in.
  StepPlace place;
  std::optional<StepPlace> counterpart;  // In the other.
  std::optional<WorstElement> worst;
};

struct Mismatch {
  size_t result = 0;
  WorstElement worst;
  std::optional<Culprit> culprit;
  Tensors arguments;
};

struct ValueComparison {
  size_t runs = 0;
  size_t results = 0;
  bool made_up_arguments = false;
  bool ignores_arguments = false;  // The results were the same in every run.
  bool never_finite = false;       // Some result had no finite element in any run.
  double rtol = 0;
  std::optional<Mismatch> mismatch;
};

// The module whose arguments are whole arrays, if either's are.
const Module& WholeOneOf(const Module& a, const Module& b);

// Both are free of obstacles. Throws Failure if their arguments or results do not correspond.
ValueComparison CompareValues(const Module& a, const Module& b, const CompareOptions& options);

}  // namespace hlotool
