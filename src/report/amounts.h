// Costs as people read them.
#pragma once

#include <string>

#include "base/json_writer.h"

namespace hlotool {

// "512", "1.25 G".
std::string FormatAmount(double amount);
// "12 B", "3.6 TiB".
std::string FormatBytes(double bytes);
// "3.2 ms".
std::string FormatSeconds(double seconds);
// "1200": every digit, as far as a double has them.
std::string FormatCount(double count);

// Without an exponent where it fits, so that programs read an integer.
void WriteAmount(JsonWriter& json, std::string_view key, double amount);

}  // namespace hlotool
