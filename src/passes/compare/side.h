#pragma once

#include "passes/compare/tolerance.h"

namespace hlotool::compare {

// One of the two modules, run on whole arrays whatever it takes itself.
class Side {
 public:
  explicit Side(const Module& module) : module_(module), spread_(SpreadOf(module)) {}

  const Module& module() const { return module_; }
  const Spread& spread() const { return spread_; }

  // With `is_stacked`, each has a first dimension for the device instead. Returns each device's
  // results.
  std::vector<Tensors> Run(const Tensors& arguments, bool is_stacked,
                           Watcher* watcher = nullptr) const;

  // Result `index` in the sizes of `model`. Where no sharding says how, each tile gets the piece
  // that is nearest to it, unless some piece is near no tile: that one is then put in, so that it
  // shows.
  Tensor Whole(const std::vector<Tensors>& by_device, size_t index, const Tensor& model,
               const Tolerance& tolerance) const;

 private:
  const Module& module_;
  Spread spread_;
};

}  // namespace hlotool::compare
