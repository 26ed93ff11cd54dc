// The pretty form that most ops share: operands and keywords in any order, and then types.
#include <algorithm>

#include "stablehlo/text/op_reader.h"

namespace hlotool::mlir {
namespace {

struct Renaming {
  std::string_view keyword;
  std::string_view field;
};

constexpr Renaming kWindowFields[] = {{"stride", "window_strides"},
                                      {"pad", "padding"},
                                      {"lhs_dilate", "lhs_dilation"},
                                      {"rhs_dilate", "rhs_dilation"},
                                      {"reverse", "window_reversal"}};

// Shardy's attributes, which are kept as text for ir/shardy.h to read.
bool IsShardyKeyword(std::string_view keyword) {
  return keyword == "in_shardings" || keyword == "out_shardings" || keyword == "manual_axes";
}

}  // namespace

void OpReader::ReadPrettyForm(Draft& draft) {
  const OpRow* row = draft.op.name->row;
  switch (row != nullptr ? row->syntax : Syntax::kUsual) {
    case Syntax::kModule:
      return ReadModule(draft);
    case Syntax::kFunction:
      return ReadFunction(draft);
    case Syntax::kMesh:
      return ReadMesh(draft);
    case Syntax::kConstant:
      return ReadConstant(draft);
    case Syntax::kReduce:
      return ReadReduce(draft);
    case Syntax::kWhile:
      return ReadWhile(draft);
    default:
      break;
  }
  if (row != nullptr) return ReadUsualForm(draft);
  try {
    ReadUsualForm(draft);
  } catch (const Mistake&) {
    // Only its dialect knows how it is spelled, so the trouble is the op itself.
    throw Mistake{DescribeUnknownOp(tree_, draft.op)};
  }
}

void OpReader::ReadUsualForm(Draft& draft) {
  const OpRow* row = draft.op.name->row;
  const bool has_region = row != nullptr && row->syntax == Syntax::kRegionLast;
  const bool is_return = draft.op.role() == Role::kReturn;
  if (is_return && in_.Peek() != '%') return ReadOptionalAttributes(draft);
  while (!in_.Take(':')) {
    const char* const begin = in_.here();
    const char first = *begin;
    if (first == '%') {
      ReadOperand(draft);
    } else if (first == '(' && has_region && *FindFirstOf<':', ')'>(begin) == ':') {
      NamedArguments arguments;
      ReadArguments(arguments);
      draft.regions.push_back(ReadRegion(std::move(arguments)));
    } else if (first == ',' || first == '(' || first == ')') {
      in_.Take(first);
      if (first == ')' && draft.op.role() == Role::kBarrier) return;
    } else if (first == '{') {
      in_.Take('{');
      const bool is_region =
          (has_region || draft.op.role() == Role::kComposite) &&
          (in_.Peek() == '^' || in_.Peek() == '%' || (has_region && draft.regions.empty()));
      in_.MoveTo(begin);
      is_region ? draft.regions.push_back(ReadRegion()) : values_.ReadDictionary(draft.fields);
    } else if (first == '[' && draft.op.role() == Role::kSlice) {
      ReadSliceRanges(draft);
    } else if (in_.Take('[')) {
      ReadPlacedItem(draft, begin, values_.ReadUntypedAttribute());
      in_.Expect(']');
    } else if (first == '<') {
      const std::string_view text = in_.ReadBracketed();
      const bool is_name = text.starts_with("<\"") && text.size() > 3;
      ReadPlacedItem(draft, begin,
                     is_name ? tree_.Text(Node::Kind::kString, text.substr(2, text.size() - 4))
                             : tree_.Text(Node::Kind::kText, text));
    } else if (first == '@' || first == '"' || IsDigit(first)) {
      ReadPlacedItem(draft, begin, values_.ReadUntypedAttribute());
    } else {
      ReadKeywordItem(draft, in_.ReadWord("an operand, an attribute or `:`"));
    }
  }
  ReadUsualTypes(draft);
}

void OpReader::ReadPlacedItem(Draft& draft, const char* begin, const Node* value) {
  const OpRow* row = draft.op.name->row;
  if (row == nullptr) {
    const std::string name = Format("item{}", draft.fields.size());
    return draft.fields.push_back({tree_.lasting.KeepText(name), value, in_.SpanFrom(begin)});
  }
  for (const AttrRow& attr : row->attrs) {
    if (attr.keyword == "_" && FindField(draft.fields, attr.name) == nullptr)
      return draft.fields.push_back({attr.name, value, in_.SpanFrom(begin)});
  }
  in_.MoveTo(begin);
  in_.Fail("`:` and the op's type");
}

void OpReader::ReadKeywordItem(Draft& draft, std::string_view keyword) {
  const auto add = [&](std::string_view name, const Node* value) {
    draft.fields.push_back({name, value, in_.SpanFrom(keyword.data())});
  };
  if (!in_.Take('=')) {
    if (keyword == "attributes") return values_.ReadDictionary(draft.fields);
    if (keyword == "inits") return add("input_count", tree_.Integer(std::ssize(draft.operands)));
    return ReadPlacedItem(draft, keyword.data(), tree_.Word(Node::Kind::kWord, keyword));
  }
  if (const OpRow* row = draft.op.name->row) {
    for (const AttrRow& attr : row->attrs) {
      if (SameBytes(attr.keyword, keyword)) return add(attr.name, values_.ReadUntypedAttribute());
    }
  }
  if (keyword == "batching_dims" || keyword == "contracting_dims") {
    const bool is_batch = keyword == "batching_dims";
    const Node* lhs = values_.ReadAttribute();
    in_.Expect('x');
    add(is_batch ? "rhs_batching_dimensions" : "rhs_contracting_dimensions",
        values_.ReadAttribute());
    add(is_batch ? "lhs_batching_dimensions" : "lhs_contracting_dimensions", lhs);
  } else if (keyword == "dim_numbers") {
    const bool is_raw = in_.TakeWord("raw");
    add("dimension_numbers", is_raw ? values_.ReadAttribute() : values_.ReadConvolutionLabels());
  } else if (keyword == "window") {
    ReadWindow(draft);
  } else if (keyword == "format") {  // e8m7
    in_.Expect('e');
    add("exponent_bits", tree_.Integer(in_.ReadInteger()));
    in_.Expect('m');
    add("mantissa_bits", tree_.Integer(in_.ReadInteger()));
  } else if (IsShardyKeyword(keyword) && (in_.Peek() == '[' || in_.Peek() == '{')) {
    add(keyword, tree_.Text(Node::Kind::kText, in_.ReadBracketed()));
  } else {
    add(keyword, values_.ReadUntypedAttribute());
  }
}

// `[0:4, 1:9:2]`.
void OpReader::ReadSliceRanges(Draft& draft) {
  const char* const begin = in_.here();
  Dims starts;
  Dims limits;
  Dims strides;
  in_.Expect('[');
  in_.ReadList(']', [&] {
    starts.push_back(in_.ReadInteger());
    in_.Expect(':');
    limits.push_back(in_.ReadInteger());
    strides.push_back(in_.Take(':') ? in_.ReadInteger() : 1);
  });
  const Span span = in_.SpanFrom(begin);
  draft.fields.push_back({"start_indices", tree_.Integers(starts), span});
  draft.fields.push_back({"limit_indices", tree_.Integers(limits), span});
  draft.fields.push_back({"strides", tree_.Integers(strides), span});
}

// `{stride = [2], pad = [[1, 1]]}`.
void OpReader::ReadWindow(Draft& draft) {
  in_.Expect('{');
  in_.ReadList('}', [&] {
    const std::string_view keyword = in_.ReadWord("a field of the window");
    const auto* const known = std::ranges::find(kWindowFields, keyword, &Renaming::keyword);
    if (known == std::end(kWindowFields) || FindField(draft.fields, known->field) != nullptr) {
      Refuse("unknown-field"_code, in_.SpanOf(keyword),
             "a window has `stride`, `pad`, `lhs_dilate`, `rhs_dilate` and `reverse`, once each");
    }
    in_.Expect('=');
    const Node* value = values_.ReadAttribute();
    draft.fields.push_back({known->field, value, in_.SpanFrom(keyword.data())});
  });
}

// `(a, b) -> c`, `a, b -> c`, `a to b`, or a short list whose last type stands for the rest.
void OpReader::ReadUsualTypes(Draft& draft) {
  if (in_.Peek() == '(') return ReadFunctionalType(draft);
  std::vector<const Type*>& listed = draft.operand_types;
  const char* begin = nullptr;
  do {
    begin = in_.here();
    ReadOperandType(draft);
  } while (in_.Take(','));
  if (in_.Take("->") || in_.TakeWord("to")) {
    begin = in_.here();
    values_.ReadTypes(draft.result_types);
  } else if (draft.op.role() == Role::kBarrier) {
    draft.result_types = listed;
  } else if (draft.op.role() != Role::kReturn) {
    const bool has_result = draft.result_count > 0 || !draft.op.name->written.starts_with("sdy.");
    if (has_result) draft.result_types.push_back(listed.back());
    listed.resize(draft.operands.size(), listed.back());
    const OpRow* row = draft.op.name->row;
    if (row == nullptr || row->syntax == Syntax::kResultType) listed.clear();
  }
  draft.op.spans.shape = in_.SpanFrom(begin);
  if (!listed.empty()) CheckOperandTypes(draft, listed);
}

void OpReader::ReadOptionalAttributes(Draft& draft) {
  if (in_.TakeWord("attributes") || (draft.op.role() == Role::kReturn && in_.Peek() == '{'))
    values_.ReadDictionary(draft.fields);
}

}  // namespace hlotool::mlir
