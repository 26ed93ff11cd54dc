#pragma once

#include <string>

#include "base/output.h"
#include "passes/legalize/legalize.h"
#include "passes/stats/cost.h"

namespace hlotool {

struct LegalizeReport {
  std::string file;
  std::string backend;
  Legalization done;
  Cost before;
  Cost after;
  bool is_written = false;
};

void WriteLegalizeText(const LegalizeReport& report, Output& out);
void WriteLegalizeJson(const LegalizeReport& report, Output& out);

}  // namespace hlotool
