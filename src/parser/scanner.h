// A cursor over HLO text. What a token is depends on where it stands (`3x3`, `bf01_io01->bf01`), so
// the grammar asks for what it expects instead of taking tokens from a lexer.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/arena.h"
#include "base/byte_scan.h"
#include "base/diagnostic.h"
#include "base/source.h"
#include "ir/dims.h"
#include "ir/name_bytes.h"

namespace hlotool {

// Thrown to give up on an instruction or a header, after the reason has been reported.
struct SyntaxError {
  const char* read_to = nullptr;  // If it lies past the cursor: nothing before it is read again.
};

// `Abandon(diagnostics.Error(...))`.
[[noreturn]] void Abandon(const Diagnostic& reported);

inline constexpr auto kIsSpace = ByteSet(" \n\t\r");

constexpr bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool IsNameStart(char byte) { return IsNameByte(byte) && byte > '9'; }
constexpr bool IsSpace(char byte) { return kIsSpace[static_cast<uint8_t>(byte)]; }

inline const char* SkipNameBytes(const char* from) {
  return SkipAlphanumericAnd<'_', '.', '-'>(from);
}

// The name that starts at `from`; empty if none does.
inline std::string_view WordAt(const char* from) {
  if (!IsNameStart(*from)) return {from, from};
  return {from, SkipNameBytes(from + 1)};
}

// Always rests on the first byte of a token: spaces and comments are skipped after each one.
class Scanner {
 public:
  Scanner(std::string_view text, uint32_t begin, Arena& arena, Diagnostics& diagnostics)
      : text_(text), at_(text_.data()), arena_(arena), diagnostics_(diagnostics) {
    MoveTo(at_ + begin);
  }

  const char* at() const { return at_; }
  char Peek() const { return *at_; }
  std::string_view PeekWord() const { return WordAt(at_); }
  std::string_view text() const { return text_; }
  std::string_view rest() const { return text_.substr(offset()); }
  const char* text_end() const { return text_.data() + text_.size(); }
  bool AtEnd() const { return offset() == text_.size(); }
  // What ends there, for messages. Only the end of a file has padding after its NUL.
  std::string_view whole() const { return text_end()[1] == '\0' ? "file" : "module"; }
  // The first byte of the token at or after `from`.
  const char* SkipTrivia(const char* from) const {
    while (IsSpace(*from)) ++from;
    return *from == '/' ? SkipComments(from) : from;
  }

  uint32_t offset() const { return OffsetOf(at_); }
  uint32_t OffsetOf(const char* place) const { return static_cast<uint32_t>(place - text_.data()); }
  Span SpanOf(std::string_view part) const {
    return {OffsetOf(part.data()), OffsetOf(part.data() + part.size())};
  }
  // To the end of the last token taken.
  Span SpanFrom(uint32_t begin) const { return {begin, OffsetOf(token_end_)}; }
  const char* token_end() const { return token_end_; }

  // Takes everything before `end` as a token.
  void MoveTo(const char* end) {
    token_end_ = end;
    at_ = SkipTrivia(end);
  }

  bool Accept(char punctuation) {
    if (*at_ != punctuation) return false;
    MoveTo(at_ + 1);
    return true;
  }
  bool Accept(std::string_view punctuation);
  bool AcceptWord(std::string_view word) {
    if (*at_ != word[0] || !SameBytes({at_, word.size()}, word) || IsNameByte(at_[word.size()]))
      return false;
    MoveTo(at_ + word.size());
    return true;
  }
  // `name=`, with no space between.
  bool AcceptKey(std::string_view name) {
    if (!SameBytes({at_, name.size()}, name) || at_[name.size()] != '=') return false;
    MoveTo(at_ + name.size() + 1);
    return true;
  }

  void Expect(char punctuation) {
    if (!Accept(punctuation)) FailExpecting(punctuation);
  }
  void Expect(std::string_view punctuation);

  // Each of these takes one value, or fails saying that `what` was expected.
  [[gnu::always_inline]] std::string_view Word(std::string_view what) {
    const std::string_view word = PeekWord();
    if (word.empty()) Unexpected(what);
    MoveTo(at_ + word.size());
    return word;
  }
  // A word, with or without `%` before it.
  [[gnu::always_inline]] std::string_view Name(std::string_view what) {
    if (*at_ == '%' && IsNameStart(at_[1])) ++at_;
    return Word(what);
  }
  // The name in `name=`.
  [[gnu::always_inline]] std::string_view Key(std::string_view what) {
    const std::string_view word = PeekWord();
    if (word.empty() || at_[word.size()] != '=') FailAtKey(what);
    MoveTo(at_ + word.size() + 1);
    return word;
  }
  int64_t Integer() {
    constexpr int kAlwaysFittingDigits = 18;
    const char* end = at_;
    uint64_t value = 0;
    for (; IsDigit(*end); ++end) value = value * 10 + (*end - '0');
    if (end == at_ || end - at_ > kAlwaysFittingDigits || *end == '.') return UnusualInteger();
    MoveTo(end);
    return static_cast<int64_t>(value);
  }
  // As XLA reads any integer: values up to 2^64 - 1 wrap into the negative ones.
  int64_t WrappingInteger();
  int32_t Integer32();
  // Decimal, `inf` or `nan`, with any NaN payload in its bits.
  double Real();
  bool Boolean();
  // With escapes resolved. Points into the source where it can.
  std::string_view String();
  std::string_view StringOrJson();
  // The text of a value of unknown syntax: up to a comma or line end outside brackets and quotes,
  // or a space too if `ends_at_space`.
  std::string_view AnyValue(bool ends_at_space = false);

  // `open` item, item, ... `close`.
  template <class ParseItem>
  void List(char open, char close, ParseItem parse_item) {
    Expect(open);
    if (Accept(close)) return;
    do {
      parse_item();
    } while (Accept(','));
    if (!Accept(close)) FailInList(close);
  }
  Dims Integers(char open = '{', char close = '}');

  // The brace-balanced text at the cursor, if it ends on this line; otherwise empty.
  std::string_view PeekBraced() const;
  // The text from the cursor to the first `last`, if that is near; otherwise empty.
  std::string_view PeekThrough(char last) const {
    constexpr size_t kFarthest = 1 << 16;  // Or broken text would be searched to its end each time.
    return rest().substr(0, rest().substr(0, kFarthest).find(last) + 1);
  }

  // The token at the cursor, roughly.
  Span NextSpan() const;
  // Reports that `what` should stand at the cursor, and abandons.
  [[noreturn]] void Unexpected(std::string_view what) const;
  // Reports that `key` is none of `known`, and abandons.
  [[noreturn]] void UnknownField(std::string_view key, std::string_view owner,
                                 std::span<const std::string_view> known) const;
  [[noreturn]] void RepeatedField(std::string_view key) const;
  Diagnostics& diagnostics() const { return diagnostics_; }

 private:
  const char* SkipComments(const char* from) const;
  std::string_view WithoutCarriageReturns(std::string_view text);
  int64_t UnusualInteger();
  uint64_t NanPayload();
  [[noreturn]] void FailExpecting(char punctuation) const;
  [[noreturn]] void FailInList(char close) const;
  [[noreturn]] void FailAtKey(std::string_view what) const;
  [[noreturn]] void FailUnclosed(std::string_view what) const;
  [[noreturn]] void FailRunaway(std::string_view what, char close) const;

  std::string_view text_;
  const char* at_;
  const char* token_end_ = nullptr;
  Arena& arena_;
  Diagnostics& diagnostics_;
};

}  // namespace hlotool
