#pragma once

#include <cstdint>

#include "ir/module.h"

namespace hlotool {

// While it lives, a loop that runs on this thread throws Failure after `trips` trips, unless its
// trip count is known. For arguments that nobody chose, on which a loop may never end.
class TripLimit {
 public:
  explicit TripLimit(int64_t trips);
  TripLimit(const TripLimit&) = delete;
  TripLimit& operator=(const TripLimit&) = delete;
  ~TripLimit();

  static void Check(const Module& module, const Instruction& loop, int64_t trips_done);

 private:
  int64_t previous_;
};

}  // namespace hlotool
