#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "ir/module.h"

namespace hlotool {

// `name` with what XLA would change in it changed: characters that HLO text cannot hold, the name
// of an element type, and a leading `__`.
std::string SanitizedName(std::string_view name);
bool IsSanitized(std::string_view name);

// The names that XLA gives on loading, which are unique across a module: one that is taken gets the
// least free number after its stem.
class UniqueNames {
 public:
  explicit UniqueNames(const Module& module);

  std::string_view operator[](InstId id) const { return instructions_[Index(id)]; }
  std::string_view operator[](CompId id) const { return computations_[Index(id)]; }

 private:
  Arena changed_;
  std::vector<std::string_view> instructions_;
  std::vector<std::string_view> computations_;
};

}  // namespace hlotool
