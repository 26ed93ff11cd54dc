#pragma once

#include <memory>
#include <string>
#include <vector>

#include "passes/stats/cost_model.h"

namespace hlotool {

struct ListedCollective {
  InstId id = {};
  std::string name;
  std::string computation;
  std::string_view kind;
  std::string shape;
  double bytes = 0;  // Of one execution.
  double count = 0;
  bool is_count_known = true;  // Otherwise it is that of one trip.
  std::string_view loop_part;  // "body" or "condition" of the innermost loop around it, or empty.
  std::string source;
  std::string groups;
  std::string axes;
  // Its groups or pairs, unless there are very many.
  std::shared_ptr<const std::vector<Dims>> members;
};

// The most bytes in all come first.
std::vector<ListedCollective> ListCollectives(const CostModel& model);

}  // namespace hlotool
