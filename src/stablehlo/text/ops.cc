// Regions, values and the generic form of an op.
#include <algorithm>
#include <utility>

#include "stablehlo/text/op_reader.h"

namespace hlotool::mlir {

void OpReader::ReadFile() {
  Region loose;  // Ops outside any `module` make one of their own.
  const OpName& module_name = tree_.NameOf("builtin.module");
  while (!in_.AtEnd()) {
    const char* const begin = in_.here();
    const bool is_resources = in_.At("{-#");
    if (in_.AtWord("module") || in_.AtWord("builtin.module") || in_.At("\"builtin.module\"")) {
      values_.StartModule();
      Region holder;
      ReadOpOrRecover(holder);
      tree_.modules.push_back(holder.first);
    } else if (!is_resources && in_.Peek() != '#' && in_.Peek() != '!') {
      ReadOpOrRecover(loose);
    } else {
      try {
        is_resources ? values_.ReadResources() : values_.ReadAliasDefinition();
      } catch (const Mistake& mistake) {
        Report(mistake.diagnostic);
        SkipOp(begin);
      }
    }
  }
  const bool has_function = [&] {
    const Op* op = loose.first;
    while (op != nullptr && op->name == nullptr) op = op->next;
    return op != nullptr;
  }();
  if (!has_function && !tree_.modules.empty()) return;
  const Op module = {.name = &module_name, .regions = tree_.arena.KeepAll<Region>({&loose, 1})};
  tree_.modules.push_back(tree_.arena.Keep(module));
}

void OpReader::Report(const Diagnostic& diagnostic) {
  if (diagnostic.code == "ends-early"_code && std::exchange(has_reported_end_, true)) return;
  diagnostics_.Add(diagnostic);
}

// To the next line that starts an op at the same level, or to the brace that ends that level.
void OpReader::SkipOp(const char* begin) {
  const char* const end = in_.here() + in_.rest().size();
  size_t braces = 0;
  for (const char* at = begin; at < end;) {
    at = FindFirstOf<'{', '}', '"', '\n', '/'>(at);
    if (*at == '"') {
      at = SkipString(at);
    } else if (at[0] == '/' && at[1] == '/') {
      at = FindFirstOf<'\n'>(at);
    } else if (*at == '}' && braces == 0 && at != begin) {
      return in_.MoveTo(at);
    } else if (*at == '\n' && braces == 0) {
      in_.MoveTo(at);
      const char next = in_.Peek();
      const bool continues = in_.AtWord("cond") || in_.AtWord("reducer") ||
                             !(next == '%' || next == '"' || next == '#' || IsLetter(next));
      if (!continues) return;
      at = in_.here();
    } else {
      braces += *at == '{' ? 1 : 0;
      braces -= *at == '}' && braces > 0 ? 1 : 0;
      ++at;
    }
  }
  in_.MoveTo(end);
}

void OpReader::ReadOps(Region& region) {
  while (!AtEndOfRegion()) ReadOpOrRepeat(region);
}

void OpReader::ReadOpOrRepeat(Region& region) {
  if (!TakeApart(line_)) return ReadOpOrRecover(region);
  if (RepeatLine(line_, region)) return;
  const size_t errors = diagnostics_.error_count();
  ReadOpOrRecover(region);
  if (diagnostics_.error_count() == errors) RememberLine(line_, *region.last);
}

void OpReader::ReadOpOrRecover(Region& region) {
  while (std::ssize(drafts_) <= values_.depth) drafts_.emplace_back();
  Draft& draft = drafts_[values_.depth];
  draft.op = {};
  draft.result_names.clear();
  draft.result_count = 0;
  draft.operands.clear();
  draft.operand_spans.clear();
  draft.fields.clear();
  draft.regions.clear();
  draft.operand_types.clear();
  draft.result_types.clear();
  draft.has_lost_operand = false;
  const char* const begin = in_.here();
  try {
    ReadOp(draft);
    if (draft.has_lost_operand) draft.op.name = nullptr;
  } catch (const Mistake& mistake) {
    Report(mistake.diagnostic);
    SkipOp(begin);
    draft.op.name = nullptr;
    draft.result_types.assign(draft.result_count, nullptr);
  }
  AddToRegion(draft, region);
}

void OpReader::AddToRegion(Draft& draft, Region& region) {
  Op& op = tree_.AddOp(region, draft.op);
  op.results = tree_.AddValues(draft.result_types);
  uint32_t next = op.results.first;
  for (const auto& [name, count] : draft.result_names)
    Define(name, {std::exchange(next, next + count), count});
  if (op.name == nullptr) return;
  op.operands = tree_.arena.KeepAll<ValueId>(draft.operands);
  op.spans.operands = tree_.lasting.KeepAll<Span>(draft.operand_spans).data();
  op.fields = tree_.arena.KeepAll<Field>(draft.fields);
  op.regions = tree_.arena.KeepAll<Region>(draft.regions);
}

void OpReader::ReadOp(Draft& draft) {
  if (in_.Peek() == '%') ReadResultNames(draft);
  const char* const begin = in_.here();
  const bool is_generic = in_.Peek() == '"';
  draft.op.name = &tree_.NameOf(is_generic ? in_.ReadString(tree_.arena) : in_.ReadWord("an op"));
  draft.op.spans.opcode = in_.SpanFrom(begin);
  if (draft.result_names.empty()) draft.op.spans.name = draft.op.spans.opcode;
  is_generic ? ReadGenericForm(draft) : ReadPrettyForm(draft);
  draft.op.location = values_.ReadOptionalLocation();
  if (!draft.result_names.empty() && draft.result_count != draft.result_types.size()) {
    Refuse("result-count"_code, draft.op.spans.name, "this names {}, but the op's type has {}",
           Counted(draft.result_count, "result"), draft.result_types.size());
  }
}

void OpReader::ReadResultNames(Draft& draft) {
  do {
    if (in_.Peek() != '%') in_.Fail("the name of a result");
    ResultName result = {ReadScannedName(in_)};
    if (in_.Take(':')) {
      const Span span = in_.NextSpan();
      const auto count = static_cast<uint64_t>(in_.ReadInteger());
      if (count == 0 || count > spare_results_)
        Refuse("result-count"_code, span, "the op cannot have {}", Counted(count, "result"));
      result.count = count;
      spare_results_ -= count;
    }
    draft.result_names.push_back(result);
    draft.result_count += result.count;
  } while (in_.Take(','));
  draft.op.spans.name = in_.SpanOf(draft.result_names[0].name.text);
  in_.Expect('=');
}

void OpReader::ReadGenericForm(Draft& draft) {
  in_.Expect('(');
  in_.ReadList(')', [&] { ReadOperand(draft); });
  if (in_.Take('<')) {
    values_.ReadDictionary(draft.fields);
    in_.Expect('>');
  }
  if (in_.Take('(')) in_.ReadList(')', [&] { draft.regions.push_back(ReadRegion()); });
  if (in_.Peek() == '{') values_.ReadDictionary(draft.fields);
  in_.Expect(':');
  ReadFunctionalType(draft);
}

void OpReader::ReadOperandType(Draft& draft) {
  const size_t index = draft.operand_types.size();
  draft.operand_types.push_back(values_.ReadLikelyType(
      index < draft.operands.size() ? tree_.TypeOf(draft.operands[index]) : nullptr));
}

void OpReader::ReadFunctionalType(Draft& draft) {
  in_.Expect('(');
  in_.ReadList(')', [&] { ReadOperandType(draft); });
  in_.Expect("->");
  const char* const begin = in_.here();
  values_.ReadTypes(draft.result_types);
  draft.op.spans.shape = in_.SpanFrom(begin);
  CheckOperandTypes(draft, draft.operand_types);
}

void OpReader::ReadOperand(Draft& draft) {
  if (in_.Peek() != '%') in_.Fail("an operand");
  const ScannedName scanned = ReadScannedName(in_);
  const std::string_view name = scanned.text;
  const auto index = static_cast<uint64_t>(in_.Take('#') ? in_.ReadInteger() : 0);
  const Span span = in_.SpanFrom(name.data());
  Definition& definition = names_[scanned];
  if (open_scopes_[definition.scope] == 0) {
    diagnostics_.Error("undefined-name"_code, span, "no value named `{}` is defined before this",
                       name);
    const Type* const unknown = nullptr;
    definition = {tree_.AddValues({&unknown, 1}), scope_};
  }
  const bool is_lost = tree_.TypeOf(definition.values[0]) == nullptr;
  if (index >= definition.values.count && !is_lost) {
    Refuse("undefined-name"_code, span, "`{}` has only {}", name,
           Counted(definition.values.count, "result"));
  }
  draft.has_lost_operand |= is_lost;
  draft.operands.push_back(definition.values[is_lost ? 0 : index]);
  draft.operand_spans.push_back(span);
}

void OpReader::CheckOperandTypes(const Draft& draft, TypeList written) {
  if (written.size() != draft.operands.size()) {
    Refuse("operand-count"_code, draft.op.spans.opcode, "this has {}, but its type lists {}",
           Counted(draft.operands.size(), "operand"), written.size());
  }
  for (size_t i = 0; i < written.size(); ++i) {
    const Type* actual = tree_.TypeOf(draft.operands[i]);
    if (actual == written[i] || actual == nullptr || SameType(*actual, *written[i])) continue;
    Refuse("operand-annotation"_code, draft.operand_spans[i],
           "this operand is {}, but the op's type says {}", *actual, *written[i]);
  }
}

OpReader::NamedArgument OpReader::ReadArgument() {
  if (in_.Peek() != '%') in_.Fail("an argument");
  NamedArgument argument = {ReadScannedName(in_)};
  argument.details.span = in_.SpanOf(argument.name.text);
  in_.Expect(':');
  argument.type = values_.ReadType();
  if (in_.Peek() == '{') argument.details.attributes = values_.ReadAttribute()->fields;
  argument.details.location = values_.ReadOptionalLocation();
  return argument;
}

void OpReader::ReadArguments(NamedArguments& arguments) {
  in_.Expect('(');
  in_.ReadList(')', [&] { arguments.push_back(ReadArgument()); });
}

Region OpReader::ReadRegion(NamedArguments arguments, void (OpReader::*read_ops)(Region&)) {
  const Nesting nesting(values_.depth, in_.NextSpan());
  in_.Expect('{');
  if (in_.Peek() == '^') {
    in_.ReadSigilName();
    if (in_.Peek() == '(') ReadArguments(arguments);
    in_.Expect(':');
  }
  const uint32_t outer = std::exchange(scope_, open_scopes_.size());
  open_scopes_.push_back(1);
  const uint32_t first = tree_.value_count();
  absl::InlinedVector<Argument, 4> details;
  for (const NamedArgument& argument : arguments) {
    Define(argument.name, tree_.AddValues({&argument.type, 1}));
    details.push_back(argument.details);
  }
  Region region = tree_.OpenRegion({first, static_cast<uint32_t>(arguments.size())}, details);
  (this->*read_ops)(region);
  tree_.CloseRegion(region);
  open_scopes_[std::exchange(scope_, outer)] = 0;
  in_.Expect('}');
  return region;
}

void OpReader::Define(const ScannedName& scanned, ValueRange values) {
  const std::string_view name = scanned.text;
  Definition& definition = names_[scanned];
  if (open_scopes_[definition.scope] != 0 && definition.span.known())
    ReportRedefinition(name, definition.span);
  definition = {values, scope_, in_.SpanOf(name)};
}

[[gnu::noinline]] void OpReader::ReportRedefinition(std::string_view name, Span first) {
  diagnostics_.Error("redefined-name"_code, in_.SpanOf(name), "`{}` is defined twice", name)
      .Label(first, "first defined here");
}

}  // namespace hlotool::mlir
