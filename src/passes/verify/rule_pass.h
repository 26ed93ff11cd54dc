#pragma once

#include "passes/verify/findings.h"
#include "passes/verify/shapes.h"

namespace hlotool {

// The few instructions that later checks are about.
struct Noted {
  InstList misfits;
  InstList annotated;
  InstList fusions;
  InstList communicating;
  bool uses_buffers = false;
};

// Holds each instruction of the module to its rule.
Noted CheckRules(Findings& findings, ShapeTable& shapes);

}  // namespace hlotool
