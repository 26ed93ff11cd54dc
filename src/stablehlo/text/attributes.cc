#include <fast_float/fast_float.h>

#include <algorithm>

#include "ir/float_bits.h"
#include "stablehlo/text/value_reader.h"

namespace hlotool::mlir {
namespace {

using NodeKind = Node::Kind;

constexpr size_t kUsualFields = 4;

bool IsReadByField(std::string_view dialect) {
  return dialect == "#stablehlo" || dialect == "#mhlo" || dialect == "#chlo" || dialect == "#vhlo";
}

// VHLO's wrappers around the builtin attributes.
constexpr std::string_view kWrappers[] = {"array_v1",   "bool_v1",   "dict_v1",   "float_v1",
                                          "integer_v1", "string_v1", "tensor_v1", "type_v1"};

bool IsTypeWord(std::string_view word) {
  return FindMlirElement(word) || word == "tensor" || word == "tuple" || word == "complex" ||
         word == "memref" || word == "tf32" || word == "none";
}

}  // namespace

const Node* ValueReader::ReadUntypedAttribute() {
  const bool is_number = IsDigit(in.Peek()) || in.Peek() == '-';
  if (is_number) return ReadNumber(/*takes_type=*/false);
  return in.Peek() == '"' ? tree_.Text(NodeKind::kString, in.ReadString(tree_.lasting))
                          : ReadAttribute();
}

const Node* ValueReader::ReadAttribute() {
  constexpr size_t kLongestRecalled = 256;
  const char* const begin = in.here();
  const char* close = nullptr;
  if (*begin == '[') {
    close = FindFirstOf<']', '[', '\n'>(begin + 1);
  } else if (in.At("dense<") || in.At("array<")) {
    close = FindFirstOf<'>', '"', '\n'>(begin);  // And then that of the type.
    if (*close == '>' && *begin == 'd') close = FindFirstOf<'>', '\n'>(close + 1);
  }
  if (close == nullptr || (*close != ']' && *close != '>') || close > begin + kLongestRecalled)
    return ReadNewAttribute();
  const std::string_view text(begin, close + 1);
  if (const Node* const* known = known_attributes_.Find(text)) {
    in.MoveTo(close + 1);
    return *known;
  }
  const Node* node = ReadNewAttribute();
  if (in.token_end() == close + 1) known_attributes_.Insert(text, node);
  return node;
}

const Node* ValueReader::ReadNewAttribute() {
  const Nesting nesting(depth, in.SpanOf({in.here(), 1}));
  const char first = in.Peek();
  if (IsDigit(first) || first == '-') return ReadNumber(/*takes_type=*/true);
  if (first == '[') return ReadList();
  if (first == '#') return ReadDialectAttribute();
  if (in.Take('<')) return ReadStruct();
  if (in.Take('?')) return tree_.Integer(Shape::kUnbounded);
  if (first == '"') {
    const Node* string = tree_.Text(NodeKind::kString, in.ReadString(tree_.lasting));
    if (in.Take(':')) ReadType();
    return string;
  }
  if (first == '{') {
    std::vector<Field> fields;
    fields.reserve(kUsualFields);
    ReadDictionary(fields);
    return tree_.Group(NodeKind::kDictionary, fields);
  }
  if (in.Take('@')) {
    std::string_view symbol = in.ReadName(tree_.lasting);
    while (in.Take("::@")) symbol = in.ReadName(tree_.lasting);
    return tree_.Text(NodeKind::kSymbol, symbol);
  }
  if (ReadOptionalLocation() != nullptr) return tree_.Keep({.kind = NodeKind::kLocation});
  if (first == '!' || first == '(')
    return tree_.Keep({.kind = NodeKind::kType, .type = ReadType()});

  const std::string_view word = in.ReadWord("an attribute");
  if (word == "dense") return ReadDense();
  if (word == "dense_resource" || word == "opaque") return ReadResourceUse();
  if (word == "array") return ReadArray();
  if (word == "unit") return tree_.Unit();
  if (word == "true" || word == "false")
    return tree_.Keep({.kind = NodeKind::kBool, .integer = word == "true" ? 1 : 0});
  if (IsTypeWord(word)) {
    in.MoveTo(word.data());
    return tree_.Keep({.kind = NodeKind::kType, .type = ReadType()});
  }
  if (in.Peek() != '<') return tree_.Word(NodeKind::kWord, word);
  in.ReadBracketed();
  if (in.Take(':')) ReadType();
  return tree_.Text(NodeKind::kText, {word.data(), in.token_end()});
}

const Node* ValueReader::ReadNumber(bool takes_type) {
  const char* const begin = in.here();
  const char* end = begin + (*begin == '-' ? 1 : 0);
  const bool is_hex = end[0] == '0' && end[1] == 'x';
  while (IsDigit(*end)) ++end;
  Node node = {.kind = NodeKind::kInteger};
  if (*end == '.') {
    node.kind = NodeKind::kFloat;
    in.MoveTo(fast_float::from_chars(begin, begin + in.rest().size(), node.number).ptr);
  } else {
    node.integer = in.ReadInteger();
    node.number = static_cast<double>(node.integer);
  }
  if (!takes_type || !in.Take(':')) return tree_.Keep(node);
  node.type = ReadType();
  const ElementType type = node.type->element;
  if (node.kind == NodeKind::kFloat && IsArrayType(type) && !IsFloat(type))
    Refuse("syntax"_code, in.SpanFrom(begin), "a number with a point cannot be {}", *node.type);
  if (IsFloat(type)) node.kind = NodeKind::kFloat;
  if (IsFloat(type) && is_hex) node.number = DecodeFloat(type, node.integer);
  if (type == ElementType::kPred) node.kind = NodeKind::kBool;
  return tree_.Keep(node);
}

// `array<i64: 1, 2>`.
const Node* ValueReader::ReadArray() {
  const char* const begin = in.here();
  in.Expect('<');
  const Type* type = ReadType();
  if (IsFloat(type->element)) {
    in.MoveTo(begin);
    return tree_.Text(NodeKind::kText,
                      tree_.lasting.KeepText(Format("array{}", in.ReadBracketed())));
  }
  Dims numbers;
  in.Take(':');
  in.ReadList('>', [&] {
    numbers.push_back(in.TakeWord("true") ? 1 : (in.TakeWord("false") ? 0 : in.ReadInteger()));
  });
  return tree_.Keep({.kind = NodeKind::kIntegers,
                     .type = type,
                     .integers = tree_.arena.KeepAll<int64_t>(numbers)});
}

const Node* ValueReader::ReadList() {
  in.Expect('[');
  absl::InlinedVector<Field, kUsualFields> items;
  in.ReadList(']', [&] { items.push_back({.value = ReadAttribute()}); });
  return tree_.Group(NodeKind::kList, items);
}

void ValueReader::ReadDictionary(std::vector<Field>& fields) {
  in.Expect('{');
  in.ReadList('}', [&] {
    const char* const begin = in.here();
    const std::string_view name =
        in.Peek() == '#' ? ReadAttribute()->text : in.ReadName(tree_.lasting);
    const Node* value = in.Take('=') ? ReadAttribute() : tree_.Unit();
    fields.push_back({name, value, in.SpanFrom(begin)});
  });
}

// After its `<`.
const Node* ValueReader::ReadStruct() {
  absl::InlinedVector<Field, kUsualFields> fields;
  while (!in.Take('>')) {
    const char* const begin = in.here();
    const std::string_view name = in.ReadWord("the name of a field");
    in.Expect('=');
    const Node* value = nullptr;
    if (name == "sub_axis_info" && in.Take('(')) {  // `(1)2`
      const Node* offset = ReadNumber(/*takes_type=*/false);
      in.Expect(')');
      const Field part[] = {{"pre_size", offset}, {"size", ReadNumber(/*takes_type=*/false)}};
      value = tree_.Group(NodeKind::kStruct, part);
    } else {
      value = ReadAttribute();
    }
    fields.push_back({name, value, in.SpanFrom(begin)});
    if (in.Peek() != '>') in.Expect(',');
  }
  return tree_.Group(NodeKind::kStruct, fields);
}

const Node* ValueReader::ReadDialectAttribute() {
  const std::string_view written = in.ReadSigilName();
  const size_t dot = written.find('.');
  if (dot == std::string_view::npos && in.Peek() != '<') {
    if (const Node* const* alias = attribute_aliases_.Find(written)) return *alias;
    if (written.starts_with("#loc")) return tree_.Keep({.kind = NodeKind::kLocation});
    Refuse("undefined-name"_code, in.SpanOf(written), "no attribute is named `{}`", written);
  }
  if (IsReadByField(written.substr(0, dot)) && written != "#mhlo.original_value" && in.Take('<')) {
    // `#stablehlo<precision HIGH>` has its name inside.
    const bool has_name = dot != std::string_view::npos;
    return ReadAttributeBody(has_name ? written.substr(dot + 1) : in.ReadWord("a name"));
  }
  if (in.Peek() == '<') in.ReadBracketed();
  return tree_.Text(NodeKind::kText, {written.data(), in.token_end()});
}

// After its `<`, and up to its `>`.
const Node* ValueReader::ReadAttributeBody(std::string_view name) {
  if (name == "bounds") {
    Dims bounds;
    in.ReadList('>',
                [&] { bounds.push_back(in.Take('?') ? Shape::kUnbounded : in.ReadInteger()); });
    const Field field = {name, tree_.Integers(bounds)};
    return tree_.Group(NodeKind::kStruct, {&field, 1});
  }
  const Node* node = nullptr;
  if (name == "conv" && !in.TakeWord("raw")) {
    node = ReadConvolutionLabels();
  } else if (std::ranges::find(kWrappers, name) != std::end(kWrappers)) {
    node = ReadAttribute();
  } else {
    if (in.Peek() == '>') return ReadStruct();
    const std::string_view word = in.ReadWord("a name");
    if (in.Peek() == '=') {
      in.MoveTo(word.data());
      return ReadStruct();
    }
    node = tree_.Word(NodeKind::kWord, word);
  }
  in.Expect('>');
  return node;
}

const Node* ValueReader::ReadConvolutionLabels() {
  struct Array {
    std::string_view before, letters;
    std::array<std::string_view, 3> fields;
  };
  static constexpr Array kArrays[] = {
      {"[", "bf", {"input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions"}},
      {"x",
       "io",
       {"kernel_input_feature_dimension", "kernel_output_feature_dimension",
        "kernel_spatial_dimensions"}},
      {"->",
       "bf",
       {"output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions"}}};
  std::vector<Field> fields;
  for (const Array& array : kArrays) {
    in.Expect(array.before);
    if (array.before != "[") in.Expect('[');
    const char* const begin = in.here();
    Dims labels;  // A letter is -1 or -2.
    in.ReadList(']', [&] {
      labels.push_back(
          in.Take(array.letters[0]) ? -1 : (in.Take(array.letters[1]) ? -2 : in.ReadInteger()));
    });
    for (int64_t& label : labels)
      label = label < 0 ? -1 - label : std::min(label, INT64_MAX - 2) + 2;
    if (labels.size() < 2 || !IsPermutation(labels)) {
      Refuse("dim-labels"_code, in.SpanFrom(begin),
             "the labels must be `{}`, `{}` and the numbers from 0, once each", array.letters[0],
             array.letters[1]);
    }
    const Dims places = Inverse(labels);
    fields.push_back({array.fields[0], tree_.Integer(places[0])});
    fields.push_back({array.fields[1], tree_.Integer(places[1])});
    fields.push_back({array.fields[2], tree_.Integers(std::span(places).subspan(2))});
  }
  return tree_.Group(NodeKind::kStruct, fields);
}

void ValueReader::ReadAliasDefinition() {
  const std::string_view name = in.ReadSigilName();
  in.Expect('=');
  ++alias_changes_;
  if (name.starts_with('#') && in.Take("loc(")) return DefineLocationAlias(name);
  if (name.starts_with('!')) {
    const Type* type = ReadType();
    type_aliases_.Insert(name, type).first = type;
  } else {
    const Node* node = ReadAttribute();
    attribute_aliases_.Insert(name, node).first = node;
  }
  // A text that was recognized by its bytes may name this alias, and now mean something else.
  known_types_ = {};
  known_attributes_ = {};
  last_type_ = nullptr;
}

}  // namespace hlotool::mlir
