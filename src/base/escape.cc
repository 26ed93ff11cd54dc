#include "base/escape.h"

#include <absl/strings/escaping.h>

#include <algorithm>

#include "base/byte_scan.h"
#include "base/utf8.h"

namespace hlotool {
namespace {

bool IsPlain(char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\'' && byte != '\\';
}

size_t PlainPrefixSize(std::string_view text) {
  size_t size = 0;
#ifdef __SSE2__
  for (; text.size() >= sizeof(__m128i) && size < text.size(); size += sizeof(__m128i)) {
    size = std::min(size, text.size() - sizeof(__m128i));  // The last step overlaps the one before.
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + size));
    __m128i odd = _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '));
    for (const char special : {'"', '\'', '\\', '\x7F'}) {
      odd = _mm_or_si128(odd, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(special)));
    }
    if (const unsigned mask = _mm_movemask_epi8(odd)) return size + std::countr_zero(mask);
  }
#endif
  while (size < text.size() && IsPlain(text[size])) ++size;
  return size;
}

// The size of the well-formed, non-control character that `text` starts with, or 0.
size_t PrintableCharacterSize(std::string_view text) {
  const auto [point, size] = DecodeUtf8(text);
  const bool control = point < ' ' || (point >= 0x7F && point < 0xA0);
  const bool noncharacter = point == 0xFFFE || point == 0xFFFF;
  return control || noncharacter ? 0 : size;
}

}  // namespace

void AppendQuoted(TextBuffer& out, std::string_view text) {
  const size_t plain = PlainPrefixSize(text);
  out << '"' << text.substr(0, plain);
  if (plain < text.size()) out << absl::CEscape({text.data() + plain, text.size() - plain});
  out << '"';
}

std::string Printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t size = PrintableCharacterSize(text);
    if (size > 0) {
      result += text.substr(0, size);
    } else {
      result += text.front() == '\t' ? " " : "\uFFFD";
    }
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return result;
}

size_t CountCodePoints(std::string_view text) {
  const size_t count = text.size();
  // A line of MLIR may have a megabyte, nearly all ASCII.
  for (; text.size() >= kMostCoveredBytes; text.remove_prefix(kMostCoveredBytes)) {
    const auto words = CoveringWords({text.data(), kMostCoveredBytes});
    if (((words[0] | words[1] | words[2] | words[3]) & kEachByte * 0x80) != 0) break;
  }
  return count - std::ranges::count_if(text, IsUtf8Continuation);
}

}  // namespace hlotool
