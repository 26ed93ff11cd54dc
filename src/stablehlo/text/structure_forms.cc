// The ops whose pretty form is all their own.
#include <algorithm>
#include <utility>

#include "stablehlo/text/op_reader.h"

namespace hlotool::mlir {

void OpReader::ReadModule(Draft& draft) {
  if (in_.Peek() == '@') draft.fields.push_back({"sym_name", values_.ReadAttribute()});
  ReadOptionalAttributes(draft);
  const bool is_fed = feed_ != nullptr && values_.depth == 0;
  draft.regions.push_back(ReadRegion({}, is_fed ? &OpReader::FeedSymbols : &OpReader::ReadOps));
}

void OpReader::ReadFunction(Draft& draft) {
  if (in_.Peek() != '@') {
    const std::string_view visibility = in_.ReadWord("`@` and the function's name");
    draft.fields.push_back({"sym_visibility", tree_.Word(Node::Kind::kString, visibility)});
  }
  const char* const name = in_.here();
  if (in_.Peek() != '@') in_.Fail("`@` and the function's name");
  draft.fields.push_back({"sym_name", values_.ReadAttribute()});
  draft.op.spans.name = in_.SpanFrom(name);
  const bool is_fed =
      feed_ != nullptr && values_.depth == 1 && draft.fields.back().value->text == kEntryName;

  NamedArguments arguments;
  in_.Expect('(');
  // A function that is only declared has types without names.
  in_.ReadList(')', [&] {
    arguments.push_back(in_.Peek() == '%' ? ReadArgument()
                                          : NamedArgument{.type = values_.ReadType()});
  });
  absl::InlinedVector<const Type*, 4> inputs;
  for (const NamedArgument& argument : arguments) inputs.push_back(argument.type);
  absl::InlinedVector<const Type*, 4> outputs;
  absl::InlinedVector<Field, 4> output_attributes;
  if (in_.Take("->")) {
    const char* const begin = in_.here();
    const auto read_output = [&] {
      outputs.push_back(values_.ReadType());
      output_attributes.push_back(
          {.value = in_.Peek() == '{' ? values_.ReadAttribute() : tree_.Unit()});
    };
    in_.Take('(') ? in_.ReadList(')', read_output) : outputs.push_back(values_.ReadType());
    draft.op.spans.shape = in_.SpanFrom(begin);
  }
  const Node type = {.kind = Node::Kind::kType, .type = tree_.types.Function(inputs, outputs)};
  draft.fields.push_back({"function_type", tree_.Keep(type)});
  if (std::ranges::any_of(output_attributes,
                          [&](const Field& one) { return one.value != tree_.Unit(); }))
    draft.fields.push_back({"res_attrs", tree_.Group(Node::Kind::kList, output_attributes)});
  ReadOptionalAttributes(draft);
  if (in_.Peek() != '{') return;
  for (const NamedArgument& argument : arguments) {
    if (argument.name.text.empty()) in_.Fail("no body, since the arguments have no names");
  }
  draft.regions.push_back(
      ReadRegion(std::move(arguments), is_fed ? &OpReader::FeedEntry : &OpReader::ReadOps));
  // VHLO has the attributes here.
  if (in_.Peek() == '{' && !in_.rest().starts_with("{-#")) {
    if (is_fed) feed_->Retract();
    std::erase_if(draft.fields, [](const Field& field) { return field.name == "res_attrs"; });
    values_.ReadDictionary(draft.fields);
  }
}

void OpReader::ReadMesh(Draft& draft) {
  draft.fields.push_back({"sym_name", values_.ReadAttribute()});
  in_.Expect('=');
  if (in_.Peek() != '<') in_.Fail("`<`");
  const std::string_view mesh = in_.ReadBracketed();
  draft.fields.push_back({"mesh", tree_.Text(Node::Kind::kText, mesh), in_.SpanOf(mesh)});
  if (in_.Peek() == '{') values_.ReadDictionary(draft.fields);
}

void OpReader::ReadConstant(Draft& draft) {
  // Where its type is not its value's, it is written as in the generic form, but for the quotes.
  if (in_.Peek() == '(') return ReadGenericForm(draft);
  if (in_.Peek() == '{') values_.ReadDictionary(draft.fields);
  const char* const begin = in_.here();
  const Node* value = values_.ReadAttribute();
  draft.op.spans.shape = in_.SpanFrom(begin);
  draft.fields.push_back({"value", value, draft.op.spans.shape});
  draft.result_types.push_back(value->type != nullptr ? value->type
                                                      : tree_.types.Other("no tensor"));
}

// `(%i = %first) : type attributes {...} cond {...} do {...}`.
void OpReader::ReadWhile(Draft& draft) {
  NamedArguments state;
  in_.Expect('(');
  in_.ReadList(')', [&] {
    if (in_.Peek() != '%') in_.Fail("the name of a loop variable");
    const ScannedName name = ReadScannedName(in_);
    state.push_back({.name = name, .details = {.span = in_.SpanOf(name.text)}});
    in_.Expect('=');
    ReadOperand(draft);
  });
  const char* const begin = in_.here();
  for (NamedArgument& variable : state) {
    in_.Expect(draft.result_types.empty() ? ':' : ',');
    draft.result_types.push_back(variable.type = values_.ReadType());
  }
  draft.op.spans.shape = in_.SpanFrom(begin);
  CheckOperandTypes(draft, draft.result_types);
  ReadOptionalAttributes(draft);
  for (const std::string_view keyword : {"cond", "do"}) {
    in_.Expect(keyword);
    draft.regions.push_back(ReadRegion(state));
  }
}

// `(%a init: %zero), ... [applies op] across dimensions = [0] : types [reducer(...)... {...}]`.
void OpReader::ReadReduce(Draft& draft) {
  while (in_.Take('(')) {
    ReadOperand(draft);
    in_.Expect("init");
    in_.Expect(':');
    ReadOperand(draft);
    in_.Expect(')');
    in_.Take(',');
  }
  // Both operands and arguments are written in pairs, and listed with all the first ones first.
  const auto unzip = [](auto& pairs) {
    if (pairs.size() <= 2) return;
    const auto zipped = pairs;
    for (size_t i = 0; i < zipped.size(); ++i)
      pairs[i / 2 + i % 2 * (zipped.size() / 2)] = zipped[i];
  };
  unzip(draft.operands);
  unzip(draft.operand_spans);
  const std::string_view applied = in_.TakeWord("applies") ? in_.ReadWord("an op") : "";
  in_.Expect("across");
  const std::string_view keyword = in_.ReadWord("`dimensions`");
  ReadKeywordItem(draft, keyword);
  if (in_.Peek() == '{') values_.ReadDictionary(draft.fields);
  in_.Expect(':');
  ReadFunctionalType(draft);
  if (!applied.empty()) return draft.regions.push_back(ApplyingRegion(draft, applied));
  in_.Expect("reducer");
  NamedArguments arguments;
  while (in_.Peek() == '(') ReadArguments(arguments);
  if (arguments.size() % 2 != 0) in_.Fail("arguments in pairs");
  unzip(arguments);
  draft.regions.push_back(ReadRegion(std::move(arguments)));
}

Region OpReader::ApplyingRegion(const Draft& draft, std::string_view applied) {
  const OpName& name = tree_.NameOf(applied);
  const Span span = in_.SpanOf(applied);
  if (draft.operands.size() != 2 || name.row == nullptr || !IsCommutative(name.row->opcode)) {
    Refuse("syntax"_code, span,
           "`applies` takes one input, and an op of two operands whose order does not matter");
  }
  const Type* const scalars[] = {draft.operand_types[1], draft.operand_types[1]};
  const Argument details[] = {{span}, {span}};
  Region region = tree_.OpenRegion(tree_.AddValues(scalars), details);
  const ValueId operands[] = {region.arguments[0], region.arguments[1]};
  const ValueRange result = tree_.AddValues({scalars, 1});
  const ValueId returned = result[0];
  tree_.AddOp(region, {.name = &name,
                       .operands = tree_.arena.KeepAll<ValueId>(operands),
                       .results = result,
                       .spans = {span, span, span}});
  tree_.AddOp(region, {.name = &tree_.NameOf("stablehlo.return"),
                       .operands = tree_.arena.KeepAll<ValueId>({&returned, 1}),
                       .spans = {span, span, span}});
  return region;
}

}  // namespace hlotool::mlir
