// Shrinks a module for as long as a test still passes. reduce.cc searches; strategies.cc has the
// edits.
#pragma once

#include <functional>
#include <string>

#include "passes/module_form.h"

namespace hlotool {

struct ReduceProgress {
  size_t tries = 0;
  size_t instructions = 0;  // Of the best so far, besides parameters and constants.
};

struct ReduceOptions {
  ModuleForm form = ModuleForm::kHlo;
  bool anonymizes = false;
  size_t jobs = 1;
  // Given the text of a valid module. It may be called from several threads at once.
  std::function<bool(const std::string&)> passes;
  // With the first module that passes, and each smaller one.
  std::function<void(const std::string&)> on_best;
  std::function<void(const ReduceProgress&)> on_try;
};

size_t CountOps(const Module& module);

// Throws Failure if the test fails on `module`, or passes on one that does nothing.
ReduceProgress ReduceModule(const Module& module, const ReduceOptions& options);

}  // namespace hlotool
