// Searching and hashing bytes, sixteen at a time.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace hlotool {

// How many readable NUL bytes must follow a text that is searched with FindFirstOf.
inline constexpr size_t kScanPadding = 64;

// The first of the given bytes, or NUL, at or after `from`.
template <char... kWanted>
const char* FindFirstOf(const char* from) {
#ifdef __SSE2__
  for (;; from += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
    __m128i hits = _mm_cmpeq_epi8(bytes, _mm_setzero_si128());
    ((hits = _mm_or_si128(hits, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(kWanted)))), ...);
    if (const unsigned mask = _mm_movemask_epi8(hits)) return from + std::countr_zero(mask);
  }
#else
  while (*from != '\0' && ((*from != kWanted) && ...)) ++from;
  return from;
#endif
}

// Past the letters, digits and given bytes at `from`, in a text that is padded as above. A loop
// over bytes would mispredict the end of nearly every name.
template <char... kOthers>
const char* SkipAlphanumericAnd(const char* from) {
#ifdef __SSE2__
  for (;; from += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
    const auto within = [](__m128i values, char first, char last) {
      return _mm_and_si128(_mm_cmpgt_epi8(values, _mm_set1_epi8(static_cast<char>(first - 1))),
                           _mm_cmplt_epi8(values, _mm_set1_epi8(static_cast<char>(last + 1))));
    };
    __m128i hits = _mm_or_si128(within(_mm_or_si128(bytes, _mm_set1_epi8('a' - 'A')), 'a', 'z'),
                                within(bytes, '0', '9'));
    ((hits = _mm_or_si128(hits, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(kOthers)))), ...);
    if (const unsigned stops = _mm_movemask_epi8(hits) ^ 0xFFFF)
      return from + std::countr_zero(stops);
  }
#else
  while (((*from | 32) >= 'a' && (*from | 32) <= 'z') || (*from >= '0' && *from <= '9') ||
         ((*from == kOthers) || ...))
    ++from;
  return from;
#endif
}

// A hint that these bytes will soon be read.
[[gnu::always_inline]] inline void Prefetch(const void* start, size_t bytes) {
  constexpr size_t kCacheLine = 64;
  // As a number, since it may be past the end of an object.
  const auto address = reinterpret_cast<uintptr_t>(start);
  for (size_t at = 0; at < bytes; at += kCacheLine)
    __builtin_prefetch(reinterpret_cast<const void*>(address + at));
}

// How often `first` is followed by `second`.
size_t CountPairs(std::string_view text, char first, char second);

template <class Word>
Word LoadWord(const char* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

struct ShortNumber {
  uint32_t value = 0;
  uint32_t digits = 0;
};

inline constexpr uint64_t kEachByte = 0x0101010101010101;

// The number that eight digits or NULs spell, with the first in the lowest byte.
[[gnu::always_inline]] inline uint32_t JoinDigits(uint64_t word) {
  static_assert(std::endian::native == std::endian::little);
  word &= kEachByte * 0x0F;
  // Each step joins neighbours: to numbers of two digits, of four, and of eight.
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>(word * 10000 + (word >> 32));
}

// The high bit of each byte that is no decimal digit.
[[gnu::always_inline]] inline uint64_t MarkNonDigits(uint64_t word) {
  word ^= kEachByte * '0';
  return (((word & kEachByte * 0x7F) + kEachByte * 0x76) | word) & kEachByte * 0x80;
}

// The decimal digits at `from`, at most eight. Eight bytes must be readable there.
[[gnu::always_inline]] inline ShortNumber ReadShortNumber(const char* from) {
  const auto word = LoadWord<uint64_t>(from);
  const uint32_t digits = std::countr_zero(MarkNonDigits(word)) / 8;
  if (digits == 0) return {};
  return {JoinDigits(word << (64 - 8 * digits)), digits};
}

// The decimal digits that end at `end`, at most eight. The eight bytes before it must be readable.
[[gnu::always_inline]] inline ShortNumber ReadShortNumberBefore(const char* end) {
  const auto word = LoadWord<uint64_t>(end - 8);
  const uint32_t digits = std::countl_zero(MarkNonDigits(word)) / 8;
  if (digits == 0) return {};
  return {JoinDigits(word & UINT64_MAX << (64 - 8 * digits)), digits};
}

// Names and shapes have 8 to 32 bytes, and no two in a row the same number. Four words that overlap
// as far as they must cover any of those sizes without a branch.
inline constexpr size_t kMostCoveredBytes = 32;

inline bool IsCoverable(std::string_view text) {
  return text.size() >= 8 && text.size() <= kMostCoveredBytes;
}

[[gnu::always_inline]] inline std::array<uint64_t, 4> CoveringWords(std::string_view text) {
  const char* const first = text.data();
  const char* const last = first + text.size() - 8;
  const size_t step = text.size() < 16 ? text.size() - 8 : 8;
  return {LoadWord<uint64_t>(first), LoadWord<uint64_t>(first + step),
          LoadWord<uint64_t>(last - step), LoadWord<uint64_t>(last)};
}

// A text of under 8 bytes, as a word that no other of its size has.
[[gnu::always_inline]] inline uint64_t PackShort(std::string_view text) {
  const size_t size = text.size();
  if (size >= 4) {
    return uint64_t{LoadWord<uint32_t>(text.data())} << 32 |
           LoadWord<uint32_t>(text.data() + size - 4);
  }
  const auto byte = [text](size_t at) { return uint64_t{static_cast<uint8_t>(text[at])}; };
  return size == 0 ? 0 : byte(0) << 16 | byte(size / 2) << 8 | byte(size - 1);
}

// As ==, without the call to memcmp that costs more than comparing a short name does.
[[gnu::always_inline]] inline bool SameBytes(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  b = {b.data(), a.size()};
  if (!IsCoverable(a)) return a.size() < 8 ? PackShort(a) == PackShort(b) : a == b;
  const auto x = CoveringWords(a);
  const auto y = CoveringWords(b);
  return ((x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3])) == 0;
}

inline uint64_t MixHash(uint64_t a, uint64_t b) {
  const __uint128_t product =
      static_cast<__uint128_t>(a ^ 0x9E3779B97F4A7C15) * (b ^ 0xD6E8FEB86659FD93);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

uint64_t HashLongBytes(std::string_view text);

// For tables in memory only: the value may differ between releases.
[[gnu::always_inline]] inline uint64_t HashBytes(std::string_view text) {
  if (!IsCoverable(text))
    return text.size() < 8 ? MixHash(PackShort(text), text.size()) : HashLongBytes(text);
  const auto words = CoveringWords(text);
  return MixHash(MixHash(words[0] + text.size(), words[3]) ^ words[2], words[1]);
}

}  // namespace hlotool
