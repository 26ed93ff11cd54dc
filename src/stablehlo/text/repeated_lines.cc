// A model repeats itself: nine lines in ten differ from an earlier one only in the names of their
// values and of their location. Such a line is put together from the op that the earlier one gave.
// At any doubt the grammar reads it, so nothing here reports a mistake.
#include <algorithm>
#include <cstring>

#include "stablehlo/text/op_reader.h"

namespace hlotool::mlir {
namespace {

constexpr size_t kLongestRepeatedLine = 1024;
constexpr std::string_view kBeforeAlias = " loc(";

// The ` loc(#name)` at the end of a line, or nothing.
std::string_view AliasAtEnd(const char* begin, const char* end) {
  constexpr std::string_view kOpening = " loc(#";
  if (end[-1] != ')') return {};
  // Most are `loc` and a number, whose digits need no loop.
  const char* name = end - 1;
  if (name - begin >= 8) name -= ReadShortNumberBefore(name).digits;
  while (name > begin && IsWordByte(name[-1])) --name;
  const bool is_alias = name < end - 1 && name - begin >= std::ssize(kOpening) &&
                        std::memcmp(name - kOpening.size(), kOpening.data(), kOpening.size()) == 0;
  return is_alias ? std::string_view(name - kOpening.size(), end) : std::string_view();
}

}  // namespace

[[gnu::flatten]] bool OpReader::TakeApart(Line& line) {
  const char* const begin = in_.here();
  if (*begin != '%') return false;
  if (in_.rest().size() > 2 * kLongestRepeatedLine) Prefetch(begin + kLongestRepeatedLine, 128);
  const char* end = static_cast<const char*>(
      std::memchr(begin, '\n', std::min(in_.rest().size(), kLongestRepeatedLine)));
  if (end == nullptr) return false;
  if (end[-1] == '\r') --end;
  line.end = end;
  line.result = ScanName(begin);
  line.operand_count = 0;
  const char* const head = begin + line.result.text.size() + 3;
  if (head >= end || line.result.text.size() == 1 || std::memcmp(head - 3, " = ", 3) != 0)
    return false;
  const char* at = std::min(FindFirstOf<'%', '\n'>(head), end);
  const bool has_operands = *at == '%';
  line.head = {head, has_operands ? at : head};
  if (!has_operands) at = head;
  for (bool has_more = has_operands; has_more; at += has_more ? 2 : 0) {
    const ScannedName name = ScanName(at);
    at += name.text.size();
    const Definition& definition = names_[name];
    uint32_t index = 0;
    if (*at == '#') {
      if (!IsDigit(*++at)) return false;
      for (; IsDigit(*at) && index < UINT16_MAX; ++at) index = index * 10 + (*at - '0');
    }
    if (line.operand_count == Line::kMostOperands || index >= definition.values.count ||
        open_scopes_[definition.scope] == 0 || IsWordByte(*at))
      return false;
    line.operands[line.operand_count] = definition.values[index];
    line.operand_spans[line.operand_count++] = in_.SpanOf({name.text.data(), at});
    has_more = std::memcmp(at, ", %", 3) == 0;
  }
  line.alias = AliasAtEnd(at, end);
  line.tail = {at, end - line.alias.size()};
  return true;
}

OpReader::Precedent*& OpReader::SlotFor(const Line& line) {
  return precedents_[MixHash(HashBytes(line.head), HashBytes(line.tail)) &
                     (precedents_.size() - 1)];
}

bool OpReader::Fits(const Line& line, const Precedent* precedent) const {
  if (precedent == nullptr || precedent->types.size() != line.operand_count + 1 ||
      !SameBytes(precedent->tail, line.tail) || !SameBytes(precedent->head, line.head))
    return false;
  for (size_t i = 0; i < line.operand_count; ++i) {
    if (tree_.TypeOf(line.operands[i]) != precedent->types[i]) return false;
  }
  return precedent->aliases == values_.alias_changes() &&
         precedent->has_alias != line.alias.empty();
}

[[gnu::flatten]] bool OpReader::RepeatLine(const Line& line, Region& region) {
  // Layers repeat in order, so a line is mostly like the one after the last that was repeated.
  Precedent* found = expected_ < history_.size() ? history_[expected_] : nullptr;
  if (!Fits(line, found)) {
    if (!Fits(line, found = SlotFor(line))) return false;
    expected_ = found->last_use;
  }
  const Precedent& model = *found;
  const char* const begin = in_.here();
  in_.MoveTo(line.end);
  // Without a location to close it, the op could go on in the next line.
  if (model.location == nullptr && in_.Peek() != '%') {
    in_.MoveTo(begin);
    return false;
  }
  found->last_use = history_.size();
  history_.push_back(found);
  if (++expected_ + 1 < history_.size()) Prefetch(history_[expected_ + 1], 256);

  const uint32_t head_moves = in_.SpanOf(line.head).begin - model.head_offset;
  const uint32_t tail_moves = in_.SpanOf(line.tail).begin - model.tail_offset;
  const auto moved = [&](Span span) {
    const uint32_t by = span.begin < model.tail_offset ? head_moves : tail_moves;
    return span.known() ? Span{span.begin + by, span.end + by} : span;
  };
  Op& op = tree_.AddOp(region, model.name);
  op.twin = model.number;
  auto* const fields = tree_.arena.Allocate<Field>(model.fields.size());
  for (size_t i = 0; i < model.fields.size(); ++i)
    fields[i] = {model.fields[i].name, model.fields[i].value, moved(model.fields[i].span)};
  auto* const operands = tree_.arena.Allocate<ValueId>(line.operand_count);
  auto* const spans = tree_.lasting.Allocate<Span>(line.operand_count);
  for (size_t i = 0; i < line.operand_count; ++i) {
    operands[i] = line.operands[i];
    spans[i] = line.operand_spans[i];
  }
  op.operands = {operands, line.operand_count};
  op.results = tree_.AddValues(model.types.last(1));
  op.fields = {fields, model.fields.size()};
  op.location = line.alias.empty()
                    ? model.location
                    : &values_.UseLocationAlias(
                          {line.alias.begin() + kBeforeAlias.size(), line.alias.end() - 1});
  op.spans = {in_.SpanOf(line.result.text), moved(model.shape), moved(model.opcode), spans};
  Define(line.result, op.results);
  return true;
}

[[gnu::noinline]] void OpReader::RememberLine(const Line& line, const Op& op) {
  // The fields of a struct have spans too, which a shared one could not move.
  const auto is_struct = [](const Field& field) {
    return field.value->kind == Node::Kind::kStruct;
  };
  if (op.name == nullptr || op.name->row == nullptr || !op.regions.empty() ||
      in_.token_end() != line.end || op.operands.size() != line.operand_count ||
      line.tail.find('%') != std::string_view::npos || std::ranges::any_of(op.fields, is_struct))
    return;
  // A `%` in a string or a comment is no operand.
  for (size_t i = 0; i < line.operand_count; ++i) {
    if (op.spans.operands[i].begin != line.operand_spans[i].begin) return;
  }
  auto* const precedent = tree_.arena.Allocate<Precedent>(1);
  auto* const types = tree_.arena.Allocate<const Type*>(op.operands.size() + 1);
  *std::ranges::transform(op.operands, types, [this](ValueId id) { return tree_.TypeOf(id); }).out =
      tree_.TypeOf(op.results[0]);
  SlotFor(line) =
      std::construct_at(precedent, Precedent{.number = ++precedent_count_,
                                             .last_use = static_cast<uint32_t>(history_.size()),
                                             .head = tree_.arena.KeepText(line.head),
                                             .tail = tree_.arena.KeepText(line.tail),
                                             .types = {types, op.operands.size() + 1},
                                             .fields = tree_.arena.KeepAll(op.fields),
                                             .name = op.name,
                                             .location = op.location,
                                             .shape = op.spans.shape,
                                             .opcode = op.spans.opcode,
                                             .head_offset = in_.SpanOf(line.head).begin,
                                             .tail_offset = in_.SpanOf(line.tail).begin,
                                             .aliases = values_.alias_changes(),
                                             .has_alias = !line.alias.empty()});
  history_.push_back(precedent);
  ++expected_;
}

}  // namespace hlotool::mlir
