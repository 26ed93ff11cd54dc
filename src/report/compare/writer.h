#pragma once

#include <array>
#include <string>

#include "base/output.h"
#include "passes/compare/compare.h"

namespace hlotool {

// `names` are those of the two modules' files.
void WriteCompareText(const ValueComparison& comparison, const std::array<std::string, 2>& names,
                      Output& out);
void WriteCompareJson(const ValueComparison& comparison, const std::array<std::string, 2>& names,
                      Output& out);

}  // namespace hlotool
