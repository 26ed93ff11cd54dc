// The mesh of devices that a module was written for.
#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace hlotool {

struct DeviceMesh {
  Dims sizes;
  std::vector<std::string> names;  // Empty if only the sizes could be told, from the shardings.
  std::vector<int64_t> devices;    // Row-major. Empty for 0, 1, 2...

  int64_t size() const;
};

// Without axes if the module shows none.
DeviceMesh FindMesh(const Module& module);

// "over `model`", for groups of device numbers. Empty if they are not on the mesh.
std::string AxesInWords(const DeviceMesh& mesh, const std::vector<Dims>& groups, bool are_pairs);

}  // namespace hlotool
