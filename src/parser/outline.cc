#include "parser/outline.h"

#include <algorithm>
#include <deque>

#include "base/byte_scan.h"
#include "base/list_pool.h"
#include "base/text_map.h"
#include "parser/scope.h"

namespace hlotool {
namespace {

constexpr size_t kLinesPerBatch = 512;
constexpr size_t kLeastBytesForThread = 256 << 10;

bool StartsWith(const char* at, std::string_view text) {
  return std::memcmp(at, text.data(), text.size()) == 0;
}

bool IsLineEnd(char byte) { return byte == '\n' || byte == '\r' || byte == '\0'; }

const char* FindTupleEnd(const char* open) {
  size_t depth = 0;
  for (const char* at = open; !IsLineEnd(*at); at = FindFirstOf<'(', ')', '\n'>(at + 1)) {
    if (*at == '(') ++depth;
    if (*at == ')' && --depth == 0) return at + 1;
  }
  return open;
}

// The space that seems to end the shape at `begin`, or else some other byte.
inline const char* FindShapeEnd(const char* begin) {
  return *begin == '(' ? FindTupleEnd(begin) : FindFirstOf<' ', '\n'>(begin);
}

// The line end or the metadata, whichever comes first.
inline const char* FindTailEnd(const char* begin) {
  if (*begin == '\n' || StartsWith(begin, kMetadataKey)) return begin;
  for (const char* at = begin;; ++at) {
    at = FindFirstOf<'=', '\n', '\r'>(at);
    if (*at != '=') return at;
    const char* const key = at + 1 - kMetadataKey.size();
    if (at + 1 - begin >= std::ssize(kMetadataKey) && StartsWith(key, kMetadataKey)) return key;
  }
}

}  // namespace

class Outline::Maker {
 public:
  Maker(const Scanner& in, Arena& lists)
      : in_(in), text_(in.at() - in.offset()), at_(in.at()), ordinals_(lists), spans_(lists) {}

  [[gnu::flatten]] bool Fill(std::vector<OutlinedLine>& batch) {
    batch.clear();
    while (batch.size() < kLinesPerBatch) {
      // A comment that is not skipped is never closed.
      if (*at_ == '\0' || StartsWith(at_, "/*")) return false;
      const char* const end = ReadLine(batch);
      at_ = in_.SkipTrivia(IsLineEnd(*end) ? end : FindFirstOf<'\n'>(end));
      if (*at_ == ',' && !definitions_.empty()) batch.back().tail = OutlinedLine::kUnclear;
    }
    return true;
  }

 private:
  struct Tails {
    TextMap<uint32_t> by_text;
    uint32_t empty = 0;
  };

  enum class Holds : uint8_t { kOperands, kNumber, kValue };

  struct Head {
    Tails* tails = nullptr;
    uint32_t number = 0;
    Holds holds = Holds::kOperands;
  };

  struct Definition {
    Span name;
    uint32_t shape_size = 0;
  };

  struct NameOf {
    const Maker* maker;
    std::string_view operator()(uint32_t number) const {
      const Span name = maker->definitions_[number - maker->first_].name;
      return {maker->text_ + name.begin, name.end - name.begin};
    }
  };

  uint32_t OffsetOf(const char* place) const { return static_cast<uint32_t>(place - text_); }

  // Returns some place on the line at the cursor.
  const char* ReadLine(std::vector<OutlinedLine>& batch) {
    const bool is_root = StartsWith(at_, "ROOT ");
    const char* const sigil = is_root ? at_ + 5 : at_;
    const std::string_view name = WordAt(*sigil == '%' ? sigil + 1 : sigil);
    const char* const name_end = name.data() + name.size();
    if (name.empty() || !StartsWith(name_end, " = ")) {
      first_ += definitions_.size();
      definitions_.clear();
      scope_.Begin(first_);
      last_ordinal_ = OutlinedLine::kUnclear;
      return at_;
    }
    const auto announced = scope_.Announce(name);
    OutlinedLine& line = batch.emplace_back();
    // The other core read this place last, so it is slow to come.
    __builtin_prefetch(&line + 8, /*for writing*/ 1);
    line.begin = OffsetOf(at_);
    line.ordinal = definitions_.size();
    line.name = {OffsetOf(name.data()), OffsetOf(name_end)};
    line.is_root = is_root;
    line.has_usual_name = name[0] != '_' && *FindFirstOf<'.', ' '>(name.data()) == '.';
    const char* const end = ReadDefinition(name_end + 3, line);
    Definition& definition = definitions_.emplace_back();
    definition.name = {OffsetOf(name.data()), OffsetOf(name_end)};
    if (line.head != OutlinedLine::kUnclear)
      definition.shape_size = line.shape_end - OffsetOf(name_end + 3);
    last_name_ = name;
    last_ordinal_ = line.ordinal;
    line.is_redefinition = scope_.Define(announced, first_ + line.ordinal).has_value();
    return end;
  }

  const char* ReadDefinition(const char* begin, OutlinedLine& line) {
    const char* const space = FindShapeEnd(begin);
    if (*space != ' ') return begin;
    const char* const open = FindFirstOf<'(', '\n'>(space);
    if (*open != '(') return open;
    const Head* const known = heads_.Find({begin, open});
    const Head head = known != nullptr ? *known : AddHead({begin, open}, {space + 1, open});
    const char* const tail = head.holds == Holds::kOperands ? ReadOperands(open + 1, line)
                             : head.holds == Holds::kNumber ? ReadNumber(open + 1, line)
                                                            : open;
    if (tail == nullptr) return open;
    line.head = head.number;
    line.shape_end = OffsetOf(space);
    line.open = OffsetOf(open);
    return ReadTail(tail, *head.tails, line);
  }

  [[gnu::noinline]] Head AddHead(std::string_view text, std::string_view opcode) {
    // What these make of their tails depends on their shapes.
    const bool has_own_tails = opcode == "constant" || opcode == "map" || text[0] == '(';
    Tails*& tails = tails_by_owner_.Insert(has_own_tails ? text : opcode, nullptr).first;
    if (tails == nullptr) tails = &all_tails_.emplace_back(Tails{.empty = tail_count_++});
    const Holds holds = opcode == "parameter"  ? Holds::kNumber
                        : opcode == "constant" ? Holds::kValue
                                               : Holds::kOperands;
    return heads_.Insert(text, {tails, static_cast<uint32_t>(heads_.entries().size()), holds})
        .first;
  }

  // This and the next return the place after `)`, or null.
  static const char* ReadNumber(const char* begin, OutlinedLine& line) {
    constexpr int kMostDigits = 9;
    const char* at = begin;
    for (; IsDigit(*at) && at - begin < kMostDigits; ++at)
      line.parameter_number = line.parameter_number * 10 + (*at - '0');
    return at > begin && *at == ')' ? at + 1 : nullptr;
  }

  const char* ReadOperands(const char* at, OutlinedLine& line) {
    ordinals_.Begin();
    spans_.Begin();
    while (*at != ')') {
      const char* end = FindFirstOf<',', ')', '[', '\n'>(at);
      std::string_view written_shape;
      if (*end == '[' || *at == '(') {
        written_shape = {at, FindShapeEnd(at)};
        at += written_shape.size();
        if (*at++ != ' ') return nullptr;
        end = FindFirstOf<',', ')', '\n'>(at);
      }
      const uint32_t ordinal = OrdinalOf({*at == '%' ? at + 1 : at, end});
      if (ordinal == OutlinedLine::kUnclear || IsLineEnd(*end)) return nullptr;
      if (written_shape.data() != nullptr && !SameBytes(written_shape, ShapeTextOf(ordinal)))
        return nullptr;
      ordinals_.Add(static_cast<InstId>(ordinal));
      spans_.Add({OffsetOf(at), OffsetOf(end)});
      at = *end == ',' ? SkipToOperand(end + 1) : end;
    }
    const std::span<InstId> ordinals = ordinals_.Take();
    line.operands = ordinals.data();
    line.operand_count = ordinals.size();
    line.operand_spans = spans_.Take().data();
    return at + 1;
  }

  [[gnu::always_inline]] uint32_t OrdinalOf(std::string_view name) const {
    // Half of all operands are the line before.
    if (SameBytes(name, last_name_)) return last_ordinal_;
    const std::optional<uint32_t> number = scope_.Find(name);
    return number ? *number - first_ : OutlinedLine::kUnclear;
  }

  // Stays on the line, so that no text is read twice.
  static const char* SkipToOperand(const char* at) {
    if (*at == ' ') ++at;
    if (!StartsWith(at, "/*index=")) return at;
    const char* const star = FindFirstOf<'*', '\n'>(at + 2);
    return StartsWith(star, "*/") ? star + 2 : at;
  }

  std::string_view ShapeTextOf(uint32_t ordinal) const {
    const Definition& definition = definitions_[ordinal];
    return {text_ + definition.name.end + 3, definition.shape_size};
  }

  const char* ReadTail(const char* begin, Tails& tails, OutlinedLine& line) {
    const char* end = FindTailEnd(begin);
    const std::string_view tail(begin, end);
    line.tail_span = {OffsetOf(begin), OffsetOf(end)};
    if (!IsLineEnd(*end)) {
      const char* const brace = end + kMetadataKey.size();
      end = FindFirstOf<'}', '\n'>(brace);
      if (*end != '}' || !IsLineEnd(*++end)) return end;
      line.metadata = NumberOf({brace, end}, metadata_, metadata_count_);
    }
    line.tail = tail.empty() ? tails.empty : NumberOf(tail, tails.by_text, tail_count_);
    line.end = OffsetOf(end);
    return end;
  }

  static uint32_t NumberOf(std::string_view text, TextMap<uint32_t>& numbers, uint32_t& count) {
    const auto [number, is_new] = numbers.Insert(text, count);
    count += is_new ? 1 : 0;
    return number;
  }

  const Scanner in_;
  const char* const text_;
  const char* at_;
  ListPool<InstId> ordinals_;
  ListPool<Span> spans_;

  std::vector<Definition> definitions_;  // By ordinal.
  uint32_t first_ = 0;                   // The number in the scope of ordinal 0.
  Scope<NameOf> scope_{{this}};
  std::string_view last_name_;
  uint32_t last_ordinal_ = OutlinedLine::kUnclear;

  TextMap<Head> heads_;
  TextMap<Tails*> tails_by_owner_;
  std::deque<Tails> all_tails_;
  uint32_t tail_count_ = 0;
  TextMap<uint32_t> metadata_;
  uint32_t metadata_count_ = 1;
};

Outline::Outline(const Scanner& in, Arena& lists)
    : maker_(std::make_unique<Maker>(in, lists)),
      batches_([maker = maker_.get()](auto& batch) { return maker->Fill(batch); },
               in.rest().size() >= kLeastBytesForThread) {}

Outline::~Outline() = default;

bool Outline::Refill() {
  std::vector<OutlinedLine>* const batch = batches_.Next();
  if (batch == nullptr) return false;
  next_ = batch->data();
  end_ = next_ + batch->size();
  return !batch->empty();
}

}  // namespace hlotool
