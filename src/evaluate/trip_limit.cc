#include "evaluate/trip_limit.h"

#include <utility>

#include "base/failure.h"
#include "ir/trip_count.h"

namespace hlotool {
namespace {

thread_local int64_t most_trips = INT64_MAX;

}  // namespace

TripLimit::TripLimit(int64_t trips) : previous_(std::exchange(most_trips, trips)) {}

TripLimit::~TripLimit() { most_trips = previous_; }

void TripLimit::Check(const Module& module, const Instruction& loop, int64_t trips_done) {
  if (trips_done != most_trips || TripCount(module, loop)) return;
  throw Failure(
      "the loop `{}` has made {} trips on made-up arguments, and may never end; give all the "
      "arguments to let it run on",
      loop.name, trips_done);
}

}  // namespace hlotool
