#pragma once

#include <string>
#include <vector>

namespace hlotool {

// What the user should know about a split or a join, a sentence each.
using Notes = std::vector<std::string>;

}  // namespace hlotool
