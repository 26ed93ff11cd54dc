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

std::string FormatSeconds(double seconds) {
  if (seconds >= 1 || seconds == 0) return Format("{:.3g} s", seconds);
  if (seconds >= 1e-3) return Format("{:.3g} ms", seconds * 1e3);
  return seconds >= 1e-6 ? Format("{:.3g} us", seconds * 1e6) : Format("{:.3g} ns", seconds * 1e9);
}

void WriteAmount(JsonWriter& json, std::string_view key, double amount) {
  if (amount < 0x1p63 && amount == std::floor(amount)) {
    json.Field(key, static_cast<int64_t>(amount));
  } else {
    json.Field(key, amount);
  }
}

}  // namespace hlotool
