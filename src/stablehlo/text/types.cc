#include <algorithm>
#include <charconv>

#include "stablehlo/text/value_reader.h"

namespace hlotool::mlir {
namespace {

// VHLO spells the builtin types anew, as in `!vhlo.tensor_v1<4x!vhlo.f32_v1>`.
std::string_view BuiltinNameOf(std::string_view written) {
  if (written.ends_with("_v1")) written.remove_suffix(3);
  return written.starts_with('!') ? WithoutDialect(written) : written;
}

}  // namespace

const Type* ValueReader::LookUpType() {
  const char* const begin = in.here();
  if (!in.At("tensor<")) return ReadNewType();
  const char* const close = FindFirstOf<'>'>(begin);
  const std::string_view text(begin, close);
  if (const Type* const* known = known_types_.Find(text); known != nullptr && *close == '>') {
    in.MoveTo(close + 1);
    return *known;
  }
  const Type* type = ReadNewType();
  if (in.token_end() != close + 1) return type;
  Type spelled = *type;
  spelled.spelling = {begin, close + 1};
  return known_types_.Insert(text, tree_.lasting.Keep(spelled)).first;
}

void ValueReader::ReadTypes(std::vector<const Type*>& types) {
  if (!in.Take('(')) return types.push_back(ReadType());
  in.ReadList(')', [&] { types.push_back(ReadType()); });
}

const Type* ValueReader::ReadNewType() {
  const Nesting nesting(depth, in.NextSpan());
  const char* const begin = in.here();
  std::vector<const Type*> members;
  if (in.Peek() == '(') {
    std::vector<const Type*> results;
    ReadTypes(members);
    in.Expect("->");
    ReadTypes(results);
    return tree_.types.Function(members, results);
  }
  const std::string_view written = in.Peek() == '!' ? in.ReadSigilName() : in.ReadWord("a type");
  if (written.starts_with('!') && written.find('.') == std::string_view::npos) {
    if (const Type* const* alias = type_aliases_.Find(written)) return *alias;
    Refuse("undefined-name"_code, in.SpanOf(written), "no type is named `{}`", written);
  }
  const std::string_view name = BuiltinNameOf(written);
  if (const auto element = FindMlirElement(name)) return tree_.types.Element(*element);
  if (name == "token") return tree_.types.Token();
  if (in.Peek() != '<') return tree_.types.Other(name == "tf32" ? name : written);
  if (name == "tensor") return ReadShapedType(begin);
  if (name == "memref" || name == "buffer") return tree_.types.Buffer(*ReadShapedType(begin));
  if (written == "!quant.uniform") return ReadQuantizedType(/*is_vhlo=*/false);
  if (name == "quant" || name == "quant_per_axis") return ReadQuantizedType(/*is_vhlo=*/true);
  if (name != "complex" && name != "tuple" && name != "future" && name != "func") {
    in.ReadBracketed();
    return tree_.types.Other({begin, in.token_end()});
  }
  in.Expect('<');
  in.ReadList('>', [&] { members.push_back(ReadType()); });
  if (name == "tuple") return tree_.types.Tuple(members, in.SpanFrom(begin));
  if (name == "future") return tree_.types.Future(members, in.SpanFrom(begin));
  if (members.size() != 1) Refuse("syntax"_code, in.SpanFrom(begin), "`{}` takes one type", name);
  return name == "complex" ? tree_.types.Complex(*members[0]) : members[0];
}

const Type* ValueReader::ReadShapedType(const char* begin) {
  if (in.here()[1] == '*') {
    in.ReadBracketed();
    return tree_.types.Other({begin, in.token_end()});
  }
  in.Expect('<');
  Dims sizes;
  while (IsDigit(in.Peek()) || in.Peek() == '?') {
    int64_t size = Shape::kUnbounded;
    if (!in.Take('?')) {
      // Not ReadInteger, to which `0x4` is one number.
      const auto [end, error] = std::from_chars(in.here(), in.here() + in.rest().size(), size);
      if (error != std::errc())
        Refuse("shape-too-large"_code, in.NextSpan(), "this size does not fit in 64 bits");
      in.MoveTo(end);
    }
    sizes.push_back(size);
    in.Expect('x');
  }
  const Type* element = ReadType();
  Dims bounds;
  while (in.Take(',')) bounds = BoundsIn(ReadAttribute());
  in.Expect('>');
  return tree_.types.Tensor(std::move(sizes), *element, bounds, in.SpanFrom(begin));
}

// `<i8<-127:127>:f32:1, {0.5:3, 0.25}>`, or in VHLO `<i8:f32, 0.5:3, -127:127, 1>` and
// `<i8:f32, 1, [0.5, 0.25], [3, 0], -127:127, 1>`.
const Type* ValueReader::ReadQuantizedType(bool is_vhlo) {
  const char* const begin = in.here();
  in.Expect('<');
  const std::string_view stored =
      BuiltinNameOf(in.Peek() == '!' ? in.ReadSigilName() : in.ReadWord("an integer type"));
  std::optional<ElementType> storage = FindMlirElement(
      stored.starts_with('u') && !stored.starts_with("ui") ? Format("ui{}", stored.substr(1))
                                                           : stored);
  if (!storage || !IsInteger(*storage) || BitWidth(*storage) > 32)
    Refuse("unknown-type"_code, in.SpanOf(stored), "values cannot be quantized to `{}`", stored);
  Quantization quantization;
  const int magnitude_bits = BitWidth(*storage) - (IsSigned(*storage) ? 1 : 0);
  quantization.highest = (int64_t{1} << magnitude_bits) - 1;
  quantization.lowest = IsSigned(*storage) ? -quantization.highest - 1 : 0;
  const auto read_range = [&] {
    quantization.lowest = in.ReadInteger();
    in.Expect(':');
    quantization.highest = in.ReadInteger();
  };
  std::vector<double> scales;
  Dims zero_points;
  const auto read_scale = [&] { scales.push_back(ReadNumber(/*takes_type=*/false)->number); };
  const auto read_pair = [&] {
    read_scale();
    zero_points.push_back(in.Take(':') ? in.ReadInteger() : 0);
  };
  if (in.Take('<')) {
    read_range();
    in.Expect('>');
  }
  in.Expect(':');
  quantization.expressed = ReadType()->element;
  if (in.Take(':')) quantization.axis = in.ReadInteger();
  in.Expect(',');
  if (is_vhlo && in.rest().find_first_not_of("0123456789") == in.rest().find(", [")) {
    quantization.axis = in.ReadInteger();
    in.Expect(", [");
    in.ReadList(']', read_scale);
    in.Expect(", [");
    in.ReadList(']', [&] { zero_points.push_back(in.ReadInteger()); });
  } else {
    in.Take('{') ? in.ReadList('}', read_pair) : read_pair();
  }
  if (is_vhlo) {
    in.Expect(',');
    read_range();
    in.Expect(',');
    if (in.ReadInteger() == 0) storage = FindMlirElement(Format("ui{}", BitWidth(*storage)));
  }
  in.Expect('>');
  quantization.scales = tree_.lasting.KeepAll<double>(scales);
  quantization.zero_points = tree_.lasting.KeepAll<int64_t>(zero_points);
  return tree_.types.Quantized(*storage, quantization, in.SpanFrom(begin));
}

}  // namespace hlotool::mlir
