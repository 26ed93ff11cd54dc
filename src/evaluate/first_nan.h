// Follows a NaN or an infinity in a result back, element by element, to where it was made.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evaluate/trace.h"

namespace hlotool {

// An instruction that gives an odd value.
struct OddValue {
  std::optional<StepPlace> place;  // None if the value is in an argument.
  Dims index;
  std::string value;
  // Its operands' names and values at that element, as far as they have one.
  std::vector<std::pair<std::string, std::string>> operands;
};

struct NanStory {
  size_t result = 0;
  Dims index;
  std::string value;
  // The instruction that made it, and then those that made the infinity or the zero behind that.
  std::vector<OddValue> causes;
};

class NanFinder {
 public:
  explicit NanFinder(const Module& module);

  Watcher& watcher() { return trace_; }
  // From the results of each device, as they came from the run. A NaN comes before an infinity.
  std::optional<NanStory> Explain(const std::vector<std::vector<Tensor>>& results) const;
  // Whether any was made at all.
  bool saw_any() const { return saw_any_; }

 private:
  const Module& module_;
  bool saw_any_ = false;
  Trace trace_;
};

}  // namespace hlotool
