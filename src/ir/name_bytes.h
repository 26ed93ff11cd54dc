// The bytes that a name may have in HLO text.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hlotool {

constexpr std::array<bool, 256> ByteSet(std::string_view members) {
  std::array<bool, 256> table = {};
  for (const char byte : members) table[byte] = true;
  return table;
}

inline constexpr auto kIsNameByte =
    ByteSet("0123456789_.-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");

constexpr bool IsNameByte(char byte) { return kIsNameByte[static_cast<uint8_t>(byte)]; }

}  // namespace hlotool
