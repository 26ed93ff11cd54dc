// The numbers and sections that MLIR's bytecode is made of.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/byte_scan.h"
#include "ir/dims.h"
#include "stablehlo/tree/mistake.h"

namespace hlotool::mlir {

[[noreturn, gnu::cold, gnu::noinline]] inline void FailOnDamage(std::string_view what) {
  Refuse("mlir-bytecode"_code, {}, "this MLIR bytecode is damaged: {}", what);
}

// Reads from a part of a file. Every method throws Mistake rather than pass its end.
class Bytes {
 public:
  struct Flagged {
    uint64_t number;
    bool flag;
  };

  Bytes() = default;
  // Padding is counted from `origin`, the start of the file.
  Bytes(std::string_view part, const char* origin) : rest_(part), origin_(origin) {}

  bool empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  [[gnu::always_inline]] std::string_view Take(uint64_t count) {
    if (count > rest_.size()) FailOnDamage("it ends early");
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  Bytes TakePart(uint64_t count) { return {Take(count), origin_}; }
  uint8_t Byte() { return Take(1)[0]; }

  // The trailing zeros of the first byte count the bytes after it. A source has room to read past
  // its end.
  [[gnu::always_inline]] uint64_t Number() {
    const auto word = LoadWord<uint64_t>(rest_.empty() ? origin_ : rest_.data());
    const int size = std::countr_zero(word | 0x100) + 1;
    const std::string_view bytes = Take(size);
    return size > 8 ? LoadWord<uint64_t>(bytes.data() + 1)
                    : word << (64 - 8 * size) >> (64 - 7 * size);
  }
  Flagged FlaggedNumber() {
    const uint64_t number = Number();
    return {number >> 1, (number & 1) != 0};
  }
  int64_t Signed() {
    const auto [half, is_negative] = FlaggedNumber();
    return static_cast<int64_t>(is_negative ? ~half : half);
  }
  double Double() { return std::bit_cast<double>(Signed()); }

  // Of things that take at least a byte each.
  size_t Count() {
    const uint64_t count = Number();
    if (count > rest_.size()) FailOnDamage("a count is larger than what follows it");
    return count;
  }
  Dims SignedList() {
    Dims numbers(Count());
    for (int64_t& number : numbers) number = Signed();
    return numbers;
  }
  std::span<const uint8_t> Blob(uint64_t size) {
    return {reinterpret_cast<const uint8_t*>(Take(size).data()), size};
  }
  void SkipPadding(uint64_t alignment) {
    if (!std::has_single_bit(alignment)) FailOnDamage("an alignment is no power of two");
    Take((origin_ - rest_.data()) & (alignment - 1));
  }

  // Its id and its contents.
  std::pair<uint8_t, Bytes> Section() {
    constexpr uint8_t kIsAligned = 0x80;
    const uint8_t id = Byte();
    const uint64_t size = Number();
    if ((id & kIsAligned) != 0) SkipPadding(Number());
    return {id & ~kIsAligned, TakePart(size)};
  }

 private:
  std::string_view rest_;
  const char* origin_ = "\0\0\0\0\0\0\0";
};

template <class List>
auto& At(List& list, uint64_t index) {
  if (index >= list.size()) FailOnDamage("it refers to something that it does not hold");
  return list[index];
}

}  // namespace hlotool::mlir
