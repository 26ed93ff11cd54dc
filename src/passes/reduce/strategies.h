#pragma once

#include <cstddef>
#include <span>

#include "ir/module.h"

namespace hlotool::reduction {

// A strategy asks this about each edit that it could make, always in the same order.
class Chooser {
 public:
  Chooser(size_t first, size_t count) : first_(first), count_(count) {}

  bool TakeNext() { return offered_++ - first_ < count_; }
  size_t offered() const { return offered_; }

 private:
  size_t first_;
  size_t count_;
  size_t offered_ = 0;
};

struct Strategy {
  // It may leave the module invalid, or no smaller; the search looks out for both.
  void (*edit)(Module&, Chooser&);
  bool takes_one_at_a_time = false;
};

std::span<const Strategy> ShrinkingStrategies();

// anonymize.cc. The first takes out what cannot matter to a compiler; the others what may.
void RemoveNames(Module& module);
std::span<const Strategy> AnonymizingStrategies();

}  // namespace hlotool::reduction
