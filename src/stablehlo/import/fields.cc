// An op's attributes, as the values that HLO's take.
#include <absl/strings/match.h>

#include "stablehlo/import/op_import.h"

namespace hlotool::mlir {
namespace {

// StableHLO's `THREE_FRY` is HLO's `rng_three_fry`.
std::optional<Keyword> FindKeyword(WordList words, std::string_view written) {
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i].substr(words[i].starts_with("rng_") ? 4 : 0);
    if (absl::EqualsIgnoreCase({word.data(), word.size()}, {written.data(), written.size()}))
      return static_cast<Keyword>(i);
  }
  return std::nullopt;
}

std::optional<ResultAccuracy> AccuracyOf(const Field& field) {
  const ResultAccuracy tolerance = {
      ResultAccuracy::Mode::kTolerance, PartOf(*field.value, "atol").number,
      PartOf(*field.value, "rtol").number, PartOf(*field.value, "ulps").integer};
  const std::string_view mode = PartOf(*field.value, "mode").text;
  if (mode == "TOLERANCE") return tolerance;
  if (tolerance.absolute != 0 || tolerance.relative != 0 || tolerance.ulps != 0)
    Refuse("unknown-value"_code, field.span, "only the mode TOLERANCE takes tolerances");
  return mode == "HIGHEST" ? std::optional(ResultAccuracy{ResultAccuracy::Mode::kHighest})
                           : std::nullopt;
}

}  // namespace

const Node* OpImport::Find(std::string_view field) const {
  const Field* found = FindField(fields, field);
  return found != nullptr ? found->value : nullptr;
}

const Field& OpImport::Require(std::string_view field) const {
  if (const Field* found = FindField(fields, field)) return *found;
  Refuse("missing-attribute"_code, {}, "`{}` needs the attribute `{}`", name(), field);
}

Span OpImport::SpanOf(std::string_view field) const {
  const Field* found = FindField(fields, field);
  return found != nullptr && found->span.known() ? found->span : op.spans.opcode;
}

void OpImport::FailOnField(const Field& field, std::string_view expected) const {
  Refuse("unknown-value"_code, field.span, "`{}` of a `{}` must be {}", field.name, name(),
         expected);
}

int64_t OpImport::Integer(std::string_view field, std::optional<int64_t> absent) const {
  if (absent && Find(field) == nullptr) return *absent;
  const Field& found = Require(field);
  if (found.value->kind != Node::Kind::kInteger && found.value->kind != Node::Kind::kBool)
    FailOnField(found, "an integer");
  return found.value->integer;
}

Dims OpImport::Integers(const Field& field) const {
  std::optional<Dims> numbers = IntegersOf(*field.value);
  if (!numbers) FailOnField(field, "a list of integers");
  return *std::move(numbers);
}

Dims OpImport::Integers(std::string_view field, size_t count, std::optional<int64_t> absent) const {
  Dims numbers = absent && Find(field) == nullptr ? Dims() : Integers(field);
  if (absent && numbers.empty()) numbers.assign(count, *absent);
  if (numbers.size() != count) {
    Refuse("dimension-count"_code, SpanOf(field), "`{}` has {}, but needs {}", field,
           Counted(numbers.size(), "number"), count);
  }
  return numbers;
}

IntLists OpImport::Rows(const Field& field) const {
  IntLists rows;
  if (field.value->kind == Node::Kind::kList) {
    for (const Field& item : field.value->fields)
      rows.push_back(Integers({field.name, item.value, field.span}));
    return rows;
  }
  const Dims all = Integers(field);
  if (field.value->kind != Node::Kind::kElements || field.value->type->shape->rank() != 2)
    FailOnField(field, "a matrix of integers");
  const int64_t width = field.value->type->shape->dims[1];
  for (const auto* at = all.begin(); at != all.end(); at += width)
    rows.emplace_back(at, at + width);
  return rows;
}

std::optional<AttrValue> OpImport::ValueOf(const AttrRow& attr, const Field& field) const {
  const Node& node = *field.value;
  const AttrInfo& info = Info(attr.attr);
  Store& store = module.store();
  if (std::holds_alternative<const Dims*>(info.type)) {
    if (node.as_dims == nullptr)
      node.as_dims = store.Keep(attr.is_one_number ? Dims{Integer(field.name)} : Integers(field));
    return node.as_dims;
  }
  if (attr.attr == Attr::kChannelId) {  // 0 is none.
    const Field* handle = FindField(node.fields, "handle");
    const int64_t id = handle != nullptr ? handle->value->integer : node.integer;
    return id != 0 ? std::optional<AttrValue>(id) : std::nullopt;
  }
  if (std::holds_alternative<Keyword>(info.type)) {
    if (node.text == "NOTYPE") return std::nullopt;
    if (const std::optional<Keyword> keyword = FindKeyword(info.words, node.text)) return *keyword;
    FailOnField(field, Format("one of {}", Join(info.words)));
  }
  if (std::holds_alternative<int64_t>(info.type)) return Integer(field.name);
  if (std::holds_alternative<bool>(info.type))
    return node.kind == Node::Kind::kUnit || Integer(field.name) != 0;
  if (std::holds_alternative<float>(info.type)) return static_cast<float>(node.number);
  if (std::holds_alternative<const IntLists*>(info.type)) return store.Keep(Rows(field));
  if (attr.attr == Attr::kReplicaGroups) {
    // Those of a mesh depend on where the op stands.
    if (node.kind != Node::Kind::kElements) return store.Keep(ImportReplicaGroups(*this, field));
    if (node.as_groups == nullptr) node.as_groups = store.Keep(ImportReplicaGroups(*this, field));
    return node.as_groups;
  }
  if (attr.attr == Attr::kResultAccuracy) {
    const std::optional<ResultAccuracy> accuracy = AccuracyOf(field);
    return accuracy ? std::optional<AttrValue>(store.Keep(*accuracy)) : std::nullopt;
  }
  if (attr.attr == Attr::kOperandPrecision) {
    if (node.fields.size() > 2) FailOnField(field, "a precision for each of two operands");
    std::array<Precision, 2> precisions = {};
    for (size_t i = 0; i < node.fields.size(); ++i) {
      const std::optional<Keyword> keyword =
          FindKeyword(kWords<Precision>, node.fields[i].value->text);
      if (!keyword) FailOnField(field, "a list of DEFAULT, HIGH or HIGHEST");
      precisions[i] = static_cast<Precision>(*keyword);
    }
    if (precisions == std::array<Precision, 2>()) return std::nullopt;
    return store.Keep(PrecisionList(precisions.begin(), precisions.end()));
  }
  if (!node.is_text()) FailOnField(field, "a string");
  const bool is_required = SlotOf(opcode, attr.attr).presence == Presence::kRequired;
  return node.text.empty() && !is_required ? std::nullopt
                                           : std::optional<AttrValue>(store.Keep(node.text));
}

void OpImport::ImportAttributes() {
  static const Dims kNone;
  for (const AttrRow& attr : row->attrs) {
    if (attr.attr == Attr::kOpaque) continue;
    const Field* field = FindField(fields, attr.name);
    if (field == nullptr && attr.attr == Attr::kChannelId) field = FindField(fields, "channel_id");
    const bool is_required = SlotOf(opcode, attr.attr).presence == Presence::kRequired;
    if (field != nullptr) {
      const std::optional<AttrValue> value = ValueOf(attr, *field);
      const auto* const* list = value ? std::get_if<const Dims*>(&*value) : nullptr;
      if (value && (list == nullptr || !(*list)->empty() || is_required))
        attributes.push_back({attr.attr, field->span, *value});
    } else if (is_required && attr.is_in_struct) {
      const bool is_number = attr.attr == Attr::kIndexVectorDim;
      attributes.push_back({attr.attr, {}, is_number ? AttrValue(int64_t{0}) : AttrValue(&kNone)});
    } else if (is_required &&
               (row->role != Role::kDynamicGather || attr.attr != Attr::kSliceSizes)) {
      Require(attr.name);
    }
  }
}

}  // namespace hlotool::mlir
