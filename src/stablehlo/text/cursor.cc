#include "stablehlo/text/cursor.h"

#include <charconv>
#include <string>

#include "base/escape.h"
#include "stablehlo/tree/mistake.h"

namespace hlotool::mlir {

const char* SkipString(const char* quote) {
  const char* at = FindFirstOf<'"', '\\', '\n'>(quote + 1);
  while (*at == '\\') at = FindFirstOf<'"', '\\', '\n'>(at + (at[1] != '\0' ? 2 : 1));
  return *at == '"' ? at + 1 : at;
}

bool DecodeHex(std::string_view digits, uint8_t* bytes) {
  // A model's weights are most of its text. Compilers turn these loops of a fixed length into
  // vector code.
  constexpr size_t kStep = 64;
  std::array<uint8_t, kStep> wrong = {};
  const auto decode = [&](const char* from, uint8_t* to) {
    std::array<uint8_t, kStep> values;
    for (size_t i = 0; i < kStep; ++i) {
      const auto digit = static_cast<uint8_t>(from[i] - '0');
      const auto letter = static_cast<uint8_t>((from[i] | 32) - 'a');
      wrong[i] |= static_cast<uint8_t>(digit > 9) & static_cast<uint8_t>(letter > 5);
      values[i] = digit <= 9 ? digit : letter + 10;
    }
    for (size_t i = 0; i < kStep / 2; ++i) to[i] = values[2 * i] << 4 | values[2 * i + 1];
  };
  for (; digits.size() >= kStep; digits.remove_prefix(kStep), bytes += kStep / 2)
    decode(digits.data(), bytes);
  unsigned all_digits = 0;
  for (size_t i = 0; i < digits.size() / 2; ++i) {
    const unsigned high = kHexValues[static_cast<uint8_t>(digits[2 * i])];
    const unsigned low = kHexValues[static_cast<uint8_t>(digits[2 * i + 1])];
    all_digits |= high | low;
    bytes[i] = high << 4 | low;
  }
  return all_digits <= 15 && wrong == decltype(wrong)();
}

void Cursor::SkipBlanksAndComments() {
  const char* at = at_;
  if (*at == '\n') at += 1 + std::countr_zero(LoadWord<uint64_t>(at + 1) ^ kEachByte * ' ') / 8;
  while (true) {
    while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t') ++at;
    if (at[0] != '/' || at[1] != '/') break;
    at = FindFirstOf<'\n', '\r'>(at);
  }
  at_ = at;
}

std::string_view Cursor::ReadWord(std::string_view what) {
  if (!IsLetter(*at_)) Fail(what);
  const char* const begin = at_;
  const char* const end = SkipWordBytes(begin);
  MoveTo(end);
  return {begin, end};
}

std::string_view Cursor::ReadSigilName() {
  const char* const begin = at_;
  const char* const end = EndOfSigilName(begin);
  if (end == begin + 1) Fail("a name");
  MoveTo(end);
  return {begin, end};
}

int64_t Cursor::ReadInteger() {
  const bool is_negative = *at_ == '-';
  const char* digits = at_ + (is_negative ? 1 : 0);
  const bool is_hex = digits[0] == '0' && digits[1] == 'x';
  uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(digits + (is_hex ? 2 : 0), text_.data() + text_.size(),
                                            magnitude, is_hex ? 16 : 10);
  if (error == std::errc::invalid_argument) Fail("an integer");
  if (error != std::errc() || (is_negative && magnitude > uint64_t{1} << 63))
    Refuse("value-out-of-range"_code, SpanOf({at_, end}), "this number does not fit in 64 bits");
  MoveTo(end);
  return static_cast<int64_t>(is_negative ? 0 - magnitude : magnitude);
}

std::string_view Cursor::ReadString(Arena& arena) {
  if (*at_ != '"') Fail("a string");
  const char* const begin = at_ + 1;
  const char* at = FindFirstOf<'"', '\\', '\n'>(begin);
  if (*at == '"') {
    MoveTo(at + 1);
    return {begin, at};
  }
  std::string text(begin, at);
  for (; *at != '"'; ++at) {
    if (*at == '\n' || *at == '\0')
      Refuse("syntax"_code, SpanOf({at_, 1}), "this string is not closed on its line");
    if (*at != '\\') {
      text += *at;
    } else if (const size_t which = std::string_view("\"\\nt").find(*++at); which < 4) {
      text += "\"\\\n\t"[which];
    } else {
      const auto digit = [&](int i) { return kHexValues[static_cast<uint8_t>(at[i])]; };
      if (digit(0) > 15 || digit(1) > 15) {
        Refuse("bad-escape"_code, SpanOf({at - 1, 1}),
               "a backslash goes before two hex digits, `n`, `t`, a quote or another backslash");
      }
      text += static_cast<char>(digit(0) << 4 | digit(1));
      ++at;
    }
  }
  MoveTo(at + 1);
  return arena.KeepText(text);
}

std::string_view Cursor::ReadBracketed() {
  const char* const begin = at_;
  const char* at = begin;
  size_t depth = 0;
  do {
    at = FindFirstOf<'<', '>', '(', ')', '[', ']', '{', '}', '"'>(at);
    if (*at == '\0') Refuse("syntax"_code, SpanOf({begin, 1}), "this bracket is never closed");
    if (*at == '"') {
      at = SkipString(at);
      continue;
    }
    if (*at == '<' || *at == '(' || *at == '[' || *at == '{') {
      ++depth;
    } else if (*at != '>' || at[-1] != '-') {
      --depth;
    }
    ++at;
  } while (depth > 0);
  MoveTo(at);
  return {begin, at};
}

Span Cursor::NextSpan() const {
  if (AtEnd()) return SpanOf({token_end_, size_t{0}});
  const char* end = at_ + 1;
  const bool is_word = IsWordByte(*at_) || std::string_view("%#@!^").find(*at_) < 5;
  while ((is_word && IsWordByte(*end)) || IsUtf8Continuation(*end)) ++end;
  return SpanOf({at_, end});
}

void Cursor::Fail(std::string_view what) const {
  constexpr size_t kMostQuoted = 40;
  const Span span = NextSpan();
  if (AtEnd()) Refuse("ends-early"_code, span, "the text ends where {} should follow", what);
  Refuse("syntax"_code, span, "expected {}, found `{}`", what,
         Printable(rest().substr(0, std::clamp<size_t>(span.end - span.begin, 1, kMostQuoted))));
}

void Cursor::FailOnToken(std::string_view token) const { Fail(Format("`{}`", token)); }

}  // namespace hlotool::mlir
