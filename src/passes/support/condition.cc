#include "passes/support/condition.h"

#include <fnmatch.h>

#include <algorithm>
#include <bit>

#include "ir/literal.h"
#include "ir/trip_count.h"

namespace hlotool {
namespace {

// An attribute that is absent comes as a null pointer, and reads as an empty list.
template <class List>
const List& ListIn(const AttrValue& value) {
  static const List absent;
  const List* list = std::get<const List*>(value);
  return list != nullptr ? *list : absent;
}

template <class List>
Dims Count(const AttrValue& value) {
  return {std::ssize(ListIn<List>(value))};
}

template <class List, auto kField>
Dims Each(const AttrValue& value) {
  Dims numbers;
  for (const auto& item : ListIn<List>(value)) numbers.push_back(item.*kField);
  return numbers;
}

Dims WideDimensionCount(const AttrValue& value) {
  return {std::ranges::count_if(ListIn<Window>(value),
                                [](const WindowDimension& one) { return one.size > 1; })};
}

Dims UnevenPadding(const AttrValue& value) {
  Dims flags;
  for (const auto& one : ListIn<Window>(value))
    flags.push_back(one.pad_low != one.pad_high ? 1 : 0);
  return flags;
}

template <auto kDilation>
Dims IsDilated(const AttrValue& value) {
  return {std::ranges::any_of(ListIn<Window>(value),
                              [](const WindowDimension& one) { return one.*kDilation > 1; })
              ? 1
              : 0};
}

// Of the widest element that the text spells out, read as unsigned.
int64_t ConstantBits(const Instruction& inst) {
  const Literal& literal = inst.Get(attr::kValue);
  if (literal.bytes().empty() || !IsInteger(literal.shape->type)) return 0;
  const size_t count = literal.bytes().size() / ByteWidth(literal.shape->type);
  uint64_t all = 0;
  for (size_t i = 0; i < count; ++i) all |= literal.Bits(i);
  return static_cast<int64_t>(std::bit_width(all));
}

// Whether it is a constant of its own computation, at most copied, converted or reshaped.
bool IsPlainlyConstant(const Module& module, InstId id) {
  using enum Opcode;
  // Each operand is traced on its own, so a long chain must not cost its length every time.
  constexpr int kMostSteps = 8;
  for (int step = 0; step < kMostSteps; ++step) {
    const Opcode opcode = module[id].opcode;
    if (opcode != kCopy && opcode != kConvert && opcode != kReshape && opcode != kBroadcast) break;
    id = module[id].operands[0];
  }
  return module[id].opcode == kConstant;
}

bool IsCountedLoop(const Module& module, const Instruction& inst) {
  return inst.opcode == Opcode::kWhile && TripCount(module, inst).has_value();
}

// 1 if the window moves over two dimensions with one size and one stride, or over none.
Dims IsSquare(const AttrValue& value) {
  Dims sizes;
  Dims strides;
  for (const WindowDimension& one : ListIn<Window>(value)) {
    if (one.size == 1 && one.stride == 1) continue;
    sizes.push_back(one.size);
    strides.push_back(one.stride);
  }
  const bool square =
      sizes.empty() || (sizes.size() == 2 && sizes[0] == sizes[1] && strides[0] == strides[1]);
  return {square ? 1 : 0};
}

Dims AreAllPowersOfTwo(const AttrValue& value) {
  return {std::ranges::all_of(ListIn<Dims>(value), std::has_single_bit<uint64_t>) ? 1 : 0};
}

constexpr AttributePart kListParts[] = {
    {"count", Count<Dims>},
    {"powers_of_two", AreAllPowersOfTwo},
    {"item", [](const AttrValue& value) { return ListIn<Dims>(value); }},
};
constexpr AttributePart kWindowParts[] = {
    {"count", Count<Window>},
    {"wide_count", WideDimensionCount},
    {"square", IsSquare},
    {"size", Each<Window, &WindowDimension::size>},
    {"stride", Each<Window, &WindowDimension::stride>},
    {"pad_low", Each<Window, &WindowDimension::pad_low>},
    {"pad_high", Each<Window, &WindowDimension::pad_high>},
    {"uneven_pad", UnevenPadding},
    {"lhs_dilate", Each<Window, &WindowDimension::base_dilation>},
    {"rhs_dilate", Each<Window, &WindowDimension::window_dilation>},
    {"lhs_dilated", IsDilated<&WindowDimension::base_dilation>},
    {"rhs_dilated", IsDilated<&WindowDimension::window_dilation>},
    {"rhs_reversal", Each<Window, &WindowDimension::reversed>},
};
constexpr AttributePart kSliceParts[] = {
    {"start", Each<SliceRanges, &SliceRange::start>},
    {"limit", Each<SliceRanges, &SliceRange::limit>},
    {"stride", Each<SliceRanges, &SliceRange::stride>},
};
constexpr AttributePart kPaddingParts[] = {
    {"low", Each<Padding, &PadDimension::low>},
    {"high", Each<Padding, &PadDimension::high>},
    {"interior", Each<Padding, &PadDimension::interior>},
};

// Of a bool, an integer or a keyword.
int64_t AsNumber(const AttrValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
  if (const auto* word = std::get_if<Keyword>(&value)) return static_cast<int64_t>(*word);
  return std::get<int64_t>(value);
}

bool MatchesPattern(std::string_view pattern, std::string_view word) {
  // Most patterns differ from the word before anything special comes.
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char next = pattern[i];
    if (next == '*' || next == '?' || next == '[' || next == '\\') break;
    if (i == word.size() || word[i] != next) return false;
  }
  if (pattern.find_first_of("*?") == std::string_view::npos) return pattern == word;
  return fnmatch(std::string(pattern).c_str(), std::string(word).c_str(), 0) == 0;
}

bool MatchesAny(std::span<const std::string_view> patterns, std::string_view word) {
  return std::ranges::any_of(patterns,
                             [word](std::string_view one) { return MatchesPattern(one, word); });
}

void AppendText(Answers& out, std::string_view text) {
  out.push_back(std::ssize(text));
  const size_t start = out.size();
  out.resize(start + text.size() / sizeof(int64_t) + 1);
  std::ranges::copy(text, reinterpret_cast<char*>(&out[start]));
}

std::string_view TextIn(const Answers& answer) {
  return {reinterpret_cast<const char*>(&answer[1]), static_cast<size_t>(answer[0])};
}

void AskConstantBits(const Question&, const Facts&, const Instruction& inst, Answers& out) {
  out.push_back(ConstantBits(inst));
}

void AskLastDimension(const Question&, const Facts&, const Instruction& inst, Answers& out) {
  const Shape& first = inst.shape->elements.empty() ? *inst.shape : inst.shape->element(0);
  if (!first.dims.empty()) out.push_back(first.dims.back());
}

void AskOpcode(const Question&, const Facts&, const Instruction& inst, Answers& out) {
  out.push_back(static_cast<int64_t>(inst.opcode));
}

void AskSourceTypes(const Question&, const Facts& facts, const Instruction& inst, Answers& out) {
  out.push_back(static_cast<int64_t>(facts.TypesBefore(inst).to_ullong()));
}

void AskTargetTypes(const Question&, const Facts& facts, const Instruction& inst, Answers& out) {
  out.push_back(static_cast<int64_t>(facts.TypesAfter(inst).to_ullong()));
}

void AskIfDynamicInput(const Question&, const Facts& facts, const Instruction& inst, Answers& out) {
  if (facts.IsDynamicInput(inst)) out.push_back(1);
}

void AskIfCounted(const Question&, const Facts& facts, const Instruction& inst, Answers& out) {
  if (IsCountedLoop(facts.module(), inst)) out.push_back(1);
}

void AskVariableOperands(const Question&, const Facts& facts, const Instruction& inst,
                         Answers& out) {
  for (int64_t i = 0; i < std::ssize(inst.operands); ++i) {
    if (!IsPlainlyConstant(facts.module(), inst.operands[i])) out.push_back(i);
  }
}

void AskCombiner(const Question&, const Facts& facts, const Instruction& inst, Answers& out) {
  const std::string_view combiner = facts.Combiner(inst);
  if (!combiner.empty()) AppendText(out, combiner);
}

void AskNumbers(const Question& question, const Facts&, const Instruction& inst, Answers& out) {
  const Attribute* found = inst.Find(question.attr);
  const AttrInfo& info = Info(question.attr);
  if (question.part != nullptr) {
    const Dims numbers = question.part->read(found != nullptr ? found->value : info.type);
    out.insert(out.end(), numbers.begin(), numbers.end());
  } else if (found != nullptr) {
    out.push_back(AsNumber(found->value));
  } else if (info.usual) {
    out.push_back(*info.usual);
  }
}

void AskText(const Question& question, const Facts&, const Instruction& inst, Answers& out) {
  AppendText(out, question.attr == Attr::kBackendConfig
                      ? inst.Get(attr::kBackendConfig).text
                      : inst.Get(AttrKey<std::string_view>{question.attr}));
}

// A condition that looks at shapes alone has a question without `ask`.
struct QuestionOf {
  Question operator()(const TypeCondition&) const { return {}; }
  Question operator()(const SizeCondition& condition) const {
    if (condition.of == SizeCondition::Of::kLastDimension) return {AskLastDimension};
    return {condition.of == SizeCondition::Of::kConstantBits ? AskConstantBits : nullptr};
  }
  Question operator()(const DynamicCondition& condition) const {
    return {condition.input ? AskIfDynamicInput : nullptr};
  }
  Question operator()(const VariableOperandCondition&) const { return {AskVariableOperands}; }
  Question operator()(const ConversionCondition& condition) const {
    return {condition.of_result ? AskTargetTypes : AskSourceTypes};
  }
  Question operator()(const ExceptOpCondition&) const { return {AskOpcode}; }
  Question operator()(const CountedCondition&) const { return {AskIfCounted}; }
  Question operator()(const CombinerCondition&) const { return {AskCombiner}; }
  Question operator()(const NumberCondition& condition) const {
    return {AskNumbers, condition.attr, condition.part};
  }
  Question operator()(const TextCondition& condition) const { return {AskText, condition.attr}; }
};

struct ConditionTest {
  const VisibleShapes& shapes;
  const Answers& answer;

  bool AnyAnswerIn(const NumberSet& set) const {
    return std::ranges::any_of(answer, [&](int64_t number) { return set.Contains(number); });
  }

  bool operator()(const TypeCondition& condition) const {
    const TypeSet found = condition.Found(shapes);
    const TypeSet common = found & condition.types;
    if (condition.any) return common.any();
    return common == found && (found.any() || condition.of == TypeCondition::Of::kOperands);
  }

  bool operator()(const SizeCondition& condition) const {
    switch (condition.of) {
      case SizeCondition::Of::kRank:
        return condition.sizes.Contains(shapes.result().rank);
      case SizeCondition::Of::kOperandRank:
        return condition.sizes.Contains(shapes.operands().rank);
      case SizeCondition::Of::kOperandCount:
        return condition.sizes.Contains(static_cast<int64_t>(shapes.operand_count()));
      case SizeCondition::Of::kConstantBits:
      case SizeCondition::Of::kLastDimension:
        return AnyAnswerIn(condition.sizes);
      case SizeCondition::Of::kTypeCount: {
        const TypeSet types = shapes.result().types | shapes.operands().types;
        return condition.sizes.Contains(static_cast<int64_t>(types.count()));
      }
    }
    return false;
  }

  bool operator()(const DynamicCondition& condition) const {
    if (condition.unbounded) return shapes.result().unbounded;
    if (condition.input) return !answer.empty();
    return condition.dynamic == (shapes.result().dynamic || shapes.operands().dynamic);
  }

  bool operator()(const VariableOperandCondition& condition) const {
    return AnyAnswerIn(condition.positions);
  }
  bool operator()(const ConversionCondition& condition) const {
    return (TypeSet(answer[0]) & ~condition.types).none();
  }
  bool operator()(const ExceptOpCondition& condition) const {
    return std::ranges::count(condition.opcodes, static_cast<Opcode>(answer[0])) == 0;
  }
  bool operator()(const CountedCondition& condition) const {
    return condition.counted == !answer.empty();
  }
  bool operator()(const CombinerCondition& condition) const {
    return !answer.empty() && condition.combiners.Contains(TextIn(answer));
  }
  bool operator()(const NumberCondition& condition) const { return AnyAnswerIn(condition.numbers); }
  bool operator()(const TextCondition& condition) const {
    return condition.words.Contains(TextIn(answer));
  }
};

}  // namespace

bool NumberSet::Contains(int64_t number) const {
  return std::ranges::any_of(
      ranges, [number](NumberRange range) { return range.min <= number && number <= range.max; });
}

bool WordSet::Contains(std::string_view word) const {
  return (included.empty() || MatchesAny(included, word)) && !MatchesAny(excluded, word);
}

TypeSet TypeCondition::Found(const VisibleShapes& shapes) const {
  switch (of) {
    case Of::kResult:
      return shapes.result().first_type;
    case Of::kOperand:
      return operand < shapes.operand_count() ? shapes.operand(operand).types : TypeSet();
    case Of::kOperands:
      return shapes.operands().types;
    case Of::kValues:
      return shapes.result().types | shapes.operands().types;
  }
  return {};
}

std::span<const AttributePart> PartsOf(Attr attr) {
  const AttrValue& type = Info(attr).type;
  if (std::holds_alternative<const Dims*>(type)) return kListParts;
  if (std::holds_alternative<const Window*>(type)) return kWindowParts;
  if (std::holds_alternative<const SliceRanges*>(type)) return kSliceParts;
  if (std::holds_alternative<const Padding*>(type)) return kPaddingParts;
  return {};
}

bool Holds(const Condition& condition, const Facts& facts, const Instruction& inst) {
  Answers answer;
  const Question question = std::visit(QuestionOf(), condition);
  if (question.ask != nullptr) question.ask(question, facts, inst, answer);
  return std::visit(ConditionTest{{facts, inst}, answer}, condition);
}

// A finding names a custom call by its target, and a reduction by its combiner.
Questions::Questions() {
  Add(TextCondition{Attr::kCustomCallTarget}, {{Opcode::kCustomCall}});
  Add(CombinerCondition(), {});
}

void Questions::Add(const Condition& condition, std::span<const Opcode> opcodes) {
  const Question question = std::visit(QuestionOf(), condition);
  if (question.ask == nullptr || question.ask == AskOpcode) return;  // Every group has one opcode.
  const auto add_to = [&](std::vector<Question>& known) {
    if (std::ranges::count(known, question) == 0) known.push_back(question);
  };
  if (opcodes.empty()) std::ranges::for_each(by_opcode_, add_to);
  for (const Opcode opcode : opcodes) add_to(by_opcode_[static_cast<size_t>(opcode)]);
}

void Questions::Ask(const Facts& facts, const Instruction& inst, Answers& out) const {
  out.push_back(std::ssize(inst.operands) << 16 | static_cast<int64_t>(inst.opcode));
  out.push_back(facts.KindOf(*inst.shape));
  for (const InstId operand : inst.operands)
    out.push_back(facts.KindOf(facts.module().shape(operand)));
  for (const Question& question : by_opcode_[static_cast<size_t>(inst.opcode)]) {
    // Each answer is preceded by where it ends, so that two cannot run together.
    const size_t start = out.size();
    out.push_back(0);
    question.ask(question, facts, inst, out);
    out[start] = std::ssize(out);
  }
}

}  // namespace hlotool
