// A record of a run: which step made each array, and from which others.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <functional>
#include <vector>

#include "evaluate/interpreter.h"

namespace hlotool {

class Trace final : public Watcher {
 public:
  static constexpr size_t kArgument = SIZE_MAX;  // In place of a step.

  // One array of one execution of an instruction.
  struct Step {
    const Instruction* inst = nullptr;
    size_t part = 0;  // Among the arrays of its result.
    int64_t device = 0;
    Dims trips;
    std::vector<size_t> makers;  // Of its operands' arrays.
    // These two are only there if `on_step` puts them in.
    Tensor result;
    std::vector<Tensor> operands;
  };

  using OnStep = std::function<void(Step&, const Tensor& result, std::span<const Tensor> operands)>;
  explicit Trace(OnStep on_step) : on_step_(std::move(on_step)) {}

  // Ops that only hand an array on, such as `tuple`, are no steps.
  void See(const Sight& sight) override;

  const std::deque<Step>& steps() const { return steps_; }
  // Of an array that is still alive.
  size_t MakerOf(const Tensor& array) const;

 private:
  OnStep on_step_;
  std::deque<Step> steps_;
  absl::flat_hash_map<std::pair<const void*, int64_t>, size_t> makers_;  // By data and rank.
};

// Where a step is, for a report. It holds its own texts.
struct StepPlace {
  std::string name;
  std::string op;
  std::string shape;
  std::string python;  // "model.py:12", or empty.
  std::string op_name;
  Dims trips;
  std::optional<int64_t> device;
};

StepPlace PlaceOf(const Module& module, const Trace::Step& step, bool has_several_devices);

// The position of an element along each dimension.
Dims IndexOfElement(const Dims& dims, int64_t element);

// As HLO text has it.
std::string ElementText(const Tensor& tensor, int64_t element);

}  // namespace hlotool
