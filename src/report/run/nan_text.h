#pragma once

#include <optional>
#include <string>

#include "evaluate/first_nan.h"

namespace hlotool {

// "`add.3` (add, f32[4])", and on further lines its Python line, its loop trips and its device.
std::string PlaceText(const StepPlace& place, std::string_view after_name);
// " at [1,2]", or nothing for a scalar.
std::string AtIndex(const Dims& index);

std::string NanText(const std::optional<NanStory>& story, bool saw_any);

}  // namespace hlotool
