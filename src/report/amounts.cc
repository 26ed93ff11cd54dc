#include "report/amounts.h"

#include <cmath>

#include "base/byte_size.h"
#include "base/format.h"

namespace hlotool {

std::string FormatAmount(double amount) {
  if (std::abs(amount) < 1e4) return FormatCount(amount);
  double scaled = amount;
  for (const char prefix : std::string_view("kMGTPE")) {
    scaled /= 1000;
    if (std::abs(scaled) < 999.5) return Format("{:.3g} {}", scaled, prefix);
  }
  return Format("{:.3g}", amount);
}

std::string FormatBytes(double bytes) {
  if (bytes < 0) return "-" + FormatBytes(-bytes);
  return bytes < 0x1p63 ? FormatByteSize(static_cast<int64_t>(bytes)) : Format("{:.3g} B", bytes);
}

std::string FormatCount(double count) { return Format("{:.15g}", count); }

void WriteAmount(JsonWriter& json, std::string_view key, double amount) {
  if (amount < 0x1p63 && amount == std::floor(amount)) {
    json.Field(key, static_cast<int64_t>(amount));
  } else {
    json.Field(key, amount);
  }
}

}  // namespace hlotool
