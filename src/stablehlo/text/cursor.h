// The tokens of MLIR's text. Every method leaves the cursor at the start of the next token.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/arena.h"
#include "base/byte_scan.h"
#include "base/span.h"

namespace hlotool::mlir {

constexpr bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool IsLetter(char byte) {
  return ((byte | 32) >= 'a' && (byte | 32) <= 'z') || byte == '_';
}

inline constexpr auto kIsWordByte = [] {
  std::array<bool, 256> table = {};
  for (int byte = 0; byte < 128; ++byte) {
    const auto one = static_cast<char>(byte);
    table[byte] = IsLetter(one) || IsDigit(one) || one == '.' || one == '$';
  }
  return table;
}();
inline bool IsWordByte(char byte) { return kIsWordByte[static_cast<uint8_t>(byte)]; }

inline const char* SkipWordBytes(const char* from) {
  return SkipAlphanumericAnd<'_', '.', '$'>(from);
}

// Of a name that starts with a sigil, such as `%` or `#`.
inline const char* EndOfSigilName(const char* sigil) {
  const char* end = SkipWordBytes(sigil + 1);
  while (*end == '-' && end[1] != '>') end = SkipWordBytes(end + 1);
  return end;
}

// From 0 to 15, or more for any other byte.
inline constexpr auto kHexValues = [] {
  std::array<uint8_t, 256> table = {};
  table.fill(UINT8_MAX);
  for (int i = 0; i < 16; ++i) table["0123456789abcdef"[i]] = table["0123456789ABCDEF"[i]] = i;
  return table;
}();

// Methods that expect something throw Mistake if it is not there.
class Cursor {
 public:
  // `text` lies in a source file, and a NUL follows it. Spans count from its start.
  Cursor(std::string_view text, size_t offset) : text_(text) { MoveTo(text.data() + offset); }

  const char* here() const { return at_; }
  const char* token_end() const { return token_end_; }
  std::string_view rest() const { return {at_, text_.data() + text_.size()}; }
  char Peek() const { return *at_; }
  bool AtEnd() const { return rest().empty(); }
  // Ends a token there.
  [[gnu::always_inline]] void MoveTo(const char* to) {
    token_end_ = to;
    while (*to == ' ') ++to;
    at_ = to;
    if (*to == '\n' || *to == '/' || *to == '\r' || *to == '\t') SkipBlanksAndComments();
  }

  [[gnu::always_inline]] bool Take(char token) {
    if (*at_ != token) return false;
    MoveTo(at_ + 1);
    return true;
  }
  [[gnu::always_inline]] bool At(std::string_view token) const {
    // Unlike starts_with, this becomes one comparison where the token is a literal.
    return rest().size() >= token.size() && std::memcmp(at_, token.data(), token.size()) == 0;
  }
  [[gnu::always_inline]] bool Take(std::string_view token) {
    if (!At(token)) return false;
    MoveTo(at_ + token.size());
    return true;
  }
  [[gnu::always_inline]] bool AtWord(std::string_view word) const {
    return At(word) && !IsWordByte(at_[word.size()]);
  }
  [[gnu::always_inline]] bool TakeWord(std::string_view word) { return AtWord(word) && Take(word); }
  [[gnu::always_inline]] void Expect(char token) {
    if (!Take(token)) FailOnToken({&token, 1});
  }
  [[gnu::always_inline]] void Expect(std::string_view token) {
    if (!Take(token)) FailOnToken(token);
  }

  // Calls `read_item` for each item up to `close`, which it takes.
  template <class ReadItem>
  void ReadList(char close, ReadItem read_item) {
    if (Take(close)) return;
    do {
      read_item();
    } while (Take(','));
    Expect(close);
  }

  std::string_view ReadWord(std::string_view what);
  // With its sigil, such as `%` or `#`, which stands at the cursor.
  std::string_view ReadSigilName();
  // Decimal or hex, with or without a sign. One above INT64_MAX wraps.
  int64_t ReadInteger();
  // Without its quotes. It is kept in `arena` if it had escapes.
  std::string_view ReadString(Arena& arena);
  // A word or a string.
  std::string_view ReadName(Arena& arena) {
    return Peek() == '"' ? ReadString(arena) : ReadWord("a name");
  }
  // From the bracket at the cursor to the one that closes it.
  std::string_view ReadBracketed();

  // For text inside bytecode, which has no lines to point at.
  void HideSpans() { hides_spans_ = true; }
  Span SpanOf(std::string_view part) const {
    if (hides_spans_) return {};
    const auto begin = static_cast<uint32_t>(part.data() - text_.data());
    return {begin, static_cast<uint32_t>(begin + part.size())};
  }
  Span SpanFrom(const char* begin) const { return SpanOf({begin, std::max(begin, token_end_)}); }
  Span NextSpan() const;
  // "expected `what`, found ...".
  [[noreturn]] void Fail(std::string_view what) const;

 private:
  void SkipBlanksAndComments();
  [[noreturn]] void FailOnToken(std::string_view token) const;

  std::string_view text_;
  const char* at_ = nullptr;
  const char* token_end_ = nullptr;
  bool hides_spans_ = false;
};

// Two digits for each byte. False if one is no hex digit.
bool DecodeHex(std::string_view digits, uint8_t* bytes);

// Past the closing quote of the string that starts at `quote`, or else the end of its line.
const char* SkipString(const char* quote);

}  // namespace hlotool::mlir
