#pragma once

#include <optional>
#include <string_view>

#include "ir/instruction.h"

namespace hlotool {

// The integers in the value of the first `key`, at any depth of the instruction's backend_config.
// They may be quoted, as 64-bit ones are. None if the key is absent or a number is too large.
std::optional<Dims> ConfigIntegers(const Instruction& inst, std::string_view key);
// The same in any such text.
std::optional<Dims> IntegersAfter(std::string_view text, std::string_view key);

// The word or number that follows the first `key`, in JSON or in an MLIR dictionary. Empty if none.
std::string_view ConfigWord(const Instruction& inst, std::string_view key);
double ConfigNumber(const Instruction& inst, std::string_view key, double if_absent);

}  // namespace hlotool
