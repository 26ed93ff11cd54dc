#include "ir/combiner.h"

#include <algorithm>

namespace hlotool {

std::optional<Opcode> SoleOpOf(const Module& module, CompId id) {
  const Computation& body = module[id];
  if (body.parameters.size() != 2) return std::nullopt;
  if (body.root == body.parameters[1]) return kOverwrite;
  const Instruction& root = module[body.root];
  if (!std::ranges::is_permutation(root.operands, body.parameters)) return std::nullopt;
  return root.opcode;
}

}  // namespace hlotool
