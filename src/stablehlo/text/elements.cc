// The elements of constants: spelled out, in hex, or in a resource at the end of the file.
#include <fast_float/fast_float.h>

#include <cstring>

#include "ir/float_bits.h"
#include "stablehlo/text/value_reader.h"

namespace hlotool::mlir {
namespace {

// Reads one element, or lists of them that are nested as the shape is.
class ElementReader {
 public:
  ElementReader(Cursor& in, const Type& type) : in_(in), type_(type), dims_(type.shape->dims) {}

  const std::vector<uint8_t>& bytes() const { return bytes_; }

  void ReadElement() {
    if (!IsComplex(type_.element)) return Push(ReadBits(type_.element), type_.element);
    const ElementType part = ComponentType(type_.element);
    in_.Expect('(');
    Push(ReadBits(part), part);
    in_.Expect(',');
    Push(ReadBits(part), part);
    in_.Expect(')');
  }

  void ReadLists() {
    Dims counts;  // Of the items so far in each list that is open.
    do {
      const bool is_empty = !counts.empty() && counts.back() == 0 && in_.Peek() == ']';
      if (!is_empty) {
        if (!counts.empty()) ++counts.back();
        if ((in_.Peek() == '[') != (counts.size() < dims_.size())) FailOnShape();
        if (in_.Take('[')) {
          counts.push_back(0);
          continue;
        }
        ReadElement();
      }
      for (; !counts.empty() && in_.Peek() == ']'; counts.pop_back(), in_.Take(']')) {
        if (counts.back() != dims_[counts.size() - 1]) FailOnShape();
      }
      if (!counts.empty()) in_.Expect(',');
    } while (!counts.empty());
  }

 private:
  [[noreturn]] void FailOnShape() const {
    Refuse("literal-size"_code, in_.NextSpan(), "the elements are not laid out as in {}", type_);
  }

  void Push(uint64_t bits, ElementType type) {
    const auto* const begin = reinterpret_cast<const uint8_t*>(&bits);
    bytes_.insert(bytes_.end(), begin, begin + ByteWidth(type));
  }

  uint64_t ReadBits(ElementType type) {
    const char* const begin = in_.here();
    if (IsFloat(type) && !in_.rest().starts_with("0x")) {
      double value = 0;
      const char* const end = fast_float::from_chars(begin, begin + in_.rest().size(), value).ptr;
      if (end == begin) in_.Fail("a number");
      in_.MoveTo(end);
      return EncodeFloat(type, value);
    }
    if (type == ElementType::kPred && in_.TakeWord("true")) return 1;
    if (type == ElementType::kPred && in_.TakeWord("false")) return 0;
    const int64_t value = in_.ReadInteger();
    const int spare = 64 - BitWidth(type);
    const uint64_t high = static_cast<uint64_t>(value) << spare;
    const auto extended = static_cast<uint64_t>(static_cast<int64_t>(high) >> spare);
    // MLIR's integers have no sign, so `255 : i8` is -1.
    const bool fits = *begin == '-' ? !IsUnsigned(type) && extended == static_cast<uint64_t>(value)
                                    : high >> spare == static_cast<uint64_t>(value);
    if (!fits) {
      Refuse("value-out-of-range"_code, in_.SpanFrom(begin), "this number does not fit in {}",
             MlirName(type));
    }
    return IsSigned(type) ? extended : high >> spare;
  }

  Cursor& in_;
  const Type& type_;
  const Dims& dims_;
  std::vector<uint8_t> bytes_;
};

}  // namespace

std::span<const uint8_t> ValueReader::ReadHexString() {
  const Span quote = in.SpanOf({in.here(), 1});
  const std::string_view text = in.ReadString(tree_.arena);
  const size_t count = text.size() / 2 - (text.size() >= 2 ? 1 : 0);
  auto* const bytes = tree_.lasting.Allocate<uint8_t>(count);
  const bool is_hex = count == 0 || DecodeHex(text.substr(2, 2 * count), bytes);
  if (!text.starts_with("0x") || text.size() % 2 != 0 || !is_hex)
    Refuse("syntax"_code, quote, "this string must be `0x` and then pairs of hex digits");
  return {bytes, count};
}

const Node* ValueReader::ReadDense() {
  in.Expect('<');
  // The type comes after the elements, and is needed to read them.
  const char* const begin = in.here();
  const char* const close = *begin == '"' ? SkipString(begin) : FindFirstOf<'>'>(begin);
  in.MoveTo(close);
  in.Expect('>');
  in.Expect(':');
  const char* const type_begin = in.here();
  Node node = {.kind = Node::Kind::kElements, .type = ReadType()};
  const Span type_span = in.SpanFrom(type_begin);
  const char* const end = in.token_end();
  if (node.type->kind == Type::Kind::kOther) return tree_.Text(Node::Kind::kText, {begin, end});
  const int64_t count = CountElements(*node.type, type_span);
  in.MoveTo(begin);
  if (in.Peek() == '"') {
    SetRawElements(node, ReadHexString(), tree_.lasting, type_span);
  } else if (in.Take("...") || in.Take("__elided__")) {
    node.is_elided = true;
  } else if (in.Peek() != '>' || count != 0) {
    ElementReader elements(in, *node.type);
    node.is_splat = in.Peek() != '[';
    node.is_splat ? elements.ReadElement() : elements.ReadLists();
    node.bytes = tree_.lasting.KeepAll<uint8_t>(elements.bytes());
  }
  in.Expect('>');
  in.MoveTo(end);
  return tree_.Keep(node);
}

const Node* ValueReader::ReadResourceUse() {
  if (in.Peek() != '<') in.Fail("`<`");
  std::string_view name = in.ReadBracketed();
  const size_t marks = name.starts_with("<\"") && name.ends_with("\">") && name.size() > 3 ? 2 : 1;
  name = name.substr(marks, name.size() - 2 * marks);
  in.Expect(':');
  const char* const type_begin = in.here();
  const Node elided = {.kind = Node::Kind::kElements, .is_elided = true, .type = ReadType()};
  CountElements(*elided.type, in.SpanFrom(type_begin));
  Node* const node = std::construct_at(tree_.arena.Allocate<Node>(1), elided);
  resource_users_.Insert(name, {}).first.push_back(node);
  return node;
}

void ValueReader::ReadResources() {
  constexpr size_t kAlignmentBytes = 4;  // A blob starts with the alignment that it wants.
  const auto read_group = [&](const auto& read_entry) {
    in.ReadName(tree_.arena);
    in.Expect(':');
    in.Expect('{');
    in.ReadList('}', read_entry);
  };
  const auto read_resource = [&] {
    const char* const begin = in.here();
    std::vector<Node*>& users = resource_users_.Insert(in.ReadName(tree_.arena), {}).first;
    const Span span = in.SpanFrom(begin);
    in.Expect(':');
    if (users.empty()) return void(ReadUntypedAttribute());
    const std::span<const uint8_t> blob = ReadHexString();
    for (Node* user : std::exchange(users, {})) {
      SetRawElements(*user, blob.subspan(std::min(kAlignmentBytes, blob.size())), tree_.lasting,
                     span);
      user->is_elided = false;
    }
  };
  in.Expect("{-#");
  while (!in.Take("#-}")) {
    read_group([&] { read_group(read_resource); });
    in.Take(',');
  }
}

}  // namespace hlotool::mlir
