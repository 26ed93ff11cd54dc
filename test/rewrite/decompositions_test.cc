// Every row of the table is applied to each sample that it covers, and must give what `run` gives
// for the sample itself, on hostile values.
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <cmath>
#include <fstream>
#include <random>
#include <set>

#include "evaluate/convert.h"
#include "evaluate/evaluate.h"
#include "evaluate/trace.h"
#include "harness/catch.h"
#include "ir/float_bits.h"
#include "parser/parser.h"
#include "passes/compare/tolerance.h"
#include "passes/verify/verify.h"
#include "rewrite/dead_code.h"
#include "rewrite/decompositions/decomposition.h"
#include "rewrite/decompositions/widening.h"

namespace hlotool {
namespace {

using formula::Decomposition;

// test/rewrite/decomposition_samples.txt describes the notation.
struct DecompositionSample {
  std::string text;
  std::string values;
  double ulps = 0;
  Module module;
};

std::vector<DecompositionSample> ReadDecompositionSamples() {
  std::ifstream file("test/rewrite/decomposition_samples.txt");
  std::vector<DecompositionSample> samples;
  std::string callees;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("+")) callees += line.substr(1) + "\n";
    if (line.empty() || line.starts_with("#") || line.starts_with("+")) continue;
    const std::vector<std::string> fields = absl::StrSplit(line, " | ");
    for (const std::string& type : std::vector<std::string>(absl::StrSplit(fields[0], ' '))) {
      std::string text =
          "HloModule m, replica_count=" + std::string(line.find("{{") != line.npos ? "4" : "1");
      text += "\n" + callees + "ENTRY main {\n";
      const std::vector<std::string> operands = absl::StrSplit(fields[3], ' ', absl::SkipEmpty());
      for (size_t i = 0, parameters = 0; i < operands.size(); ++i) {
        const bool is_constant = operands[i].find(':') != std::string::npos;
        text += Format("  {} = {}{})\n", static_cast<char>('a' + i),
                       absl::StrReplaceAll(operands[i], {{":", " constant("}}),
                       is_constant ? "" : Format(" parameter({}", parameters++));
      }
      text = absl::StrReplaceAll(text + "  ROOT r = " + fields[4] + "\n}", {{"$", type}});
      Diagnostics found;
      Module module = ParseModule(SourceFile::FromText("sample", text), found);
      if (!found.has_errors()) DropUncalled(module);
      if (!found.has_errors()) VerifyModule(module, {}, found);
      if (found.has_errors())
        FAIL_CHECK(type << " " << line << ": " << found.all().front().message);
      else
        samples.push_back(
            {type + " " + fields[3] + " " + fields[4], fields[1], std::stod(fields[2]), module});
    }
  }
  return samples;
}

double HostileFloat(ElementType type, std::string_view values, std::mt19937_64& engine) {
  const double plain = static_cast<double>(engine() % 2001) / 500 - 2;
  const double sign = engine() % 2 == 0 ? 1 : -1;
  if (values == "tame" || values == "regular") return plain;
  if (values == "sparse") {
    const double specials[] = {INFINITY, -INFINITY, NAN, -0.0};
    return engine() % 24 == 0 ? specials[engine() % 4] : std::round(plain * 2);
  }
  if (values == "wide") return std::ldexp(plain, static_cast<int>(engine() % 14) - 10);
  const int range = 1 << (Info(type).format.exponent_bits - 1);
  const double specials[] = {
      0, 1, 0.5, 1.5, 2.5, 3, 89, 710, INFINITY, NAN, LargestFloat(type), 0.49999997, 8388609};
  switch (engine() % 4) {
    case 0:
      return sign * specials[engine() % std::size(specials)];
    case 1:
      return std::ldexp(plain, static_cast<int>(engine() % (2 * range)) - range);
    default:
      return std::ldexp(plain, static_cast<int>(engine() % 12) - 6);
  }
}

Tensor HostileTensor(const Shape& shape, std::string_view values, std::mt19937_64& engine) {
  if (!IsInexact(shape.type)) {
    Tensor wide = Tensor::Uninitialized(ElementType::kS64, shape.dims);
    for (int64_t& x : std::span(wide.mutable_data<int64_t>(), wide.size())) {
      const int64_t choices[] = {static_cast<int64_t>(engine()), LowestInteger(shape.type),
                                 HighestInteger(shape.type), static_cast<int64_t>(engine() % 70)};
      x = engine() % 3 == 0 && values != "tame" ? choices[engine() % 4]
                                                : static_cast<int64_t>(engine() % 7) - 1;
      if (IsPred(shape.type)) x &= 1;
    }
    return Convert(wide, shape.type);
  }
  Tensor wide = compare::AsDoubles(Tensor::Zeros(shape.type, shape.dims));
  const int64_t parts = IsComplex(shape.type) ? 2 : 1;
  for (int64_t i = 0; i < wide.size() * parts; ++i) {
    double& x = wide.mutable_data<double>()[i] =
        HostileFloat(ComponentType(shape.type), values, engine);
    if (values != "regular" || shape.dims.back() != shape.dims[shape.dims.size() - 2]) continue;
    const Dims index = IndexOfElement(shape.dims, i / parts);
    if (index.back() == index[index.size() - 2]) x = i % parts == 0 ? 20 : 0;
  }
  return Convert(wide, shape.type);
}

// With 0 ulps it must be the same number, down to the sign of a zero.
std::string HowItDiffers(const Tensor& expected, const Tensor& found,
                         const DecompositionSample& sample) {
  if (expected.dims() != found.dims() || expected.type() != found.type()) return "another shape";
  const ElementType type = ComponentType(expected.type());
  const double rtol = IsFloat(type) ? std::ldexp(sample.ulps, -Info(type).format.mantissa_bits) : 0;
  const bool is_sum = sample.values != "all" || IsComplex(expected.type());
  const double tiny =
      IsFloat(type) && sample.ulps > 0 ? std::ldexp(1, 1 - Info(type).format.bias) : 0;
  if (const auto worst = compare::WorstOf(expected, found, {rtol, tiny, is_sum}))
    return Format("{} for {} at [{}]", worst->values[1], worst->values[0], Join(worst->index));
  for (int64_t i = 0;
       IsFloat(expected.type()) && (sample.ulps == 0 || !is_sum) && i < expected.size(); ++i) {
    const std::string texts = ElementText(expected, i) + " " + ElementText(found, i);
    if (texts == "0 -0.0" || texts == "-0.0 0") return "the other zero: " + texts;
  }
  return "";
}

// False if the row does not take this form of the op.
template <class Expand>
bool CheckAgainstRun(const DecompositionSample& sample, Expand expand) {
  Module changed = sample.module;
  Rewriter rewriter(changed);
  const InstId root = changed[changed.entry].root;
  Builder builder = Builder::InPlaceOf(rewriter, root);
  formula::Op op = {builder, changed[root], {}, 4096, false, CountDevices(changed)};
  for (const InstId operand : op.inst.operands) op.operands.emplace_back(builder, operand);
  const formula::Expanded result = expand(op);
  if (!result) return false;
  rewriter.Replace(root, result->id());
  rewriter.Finish();
  DropDeadCode(changed);
  Diagnostics found;
  VerifyModule(changed, {}, found);
  if (found.has_errors()) FAIL_CHECK(found.all().front().message);
  const DeviceCounts counts = {changed.header.replica_count};
  for (uint64_t seed = 0; seed < 2 && !found.has_errors(); ++seed) {
    std::mt19937_64 engine(seed);
    std::vector<Tensors> arguments(counts.total());
    for (Tensors& own : arguments) {
      for (const ArgumentSlot& slot : ArgumentSlots(changed))
        own.push_back(HostileTensor(*slot.shape, sample.values, engine));
    }
    const std::vector<Tensors> expected = EvaluateOnDevices(sample.module, counts, arguments);
    const std::vector<Tensors> results = EvaluateOnDevices(changed, counts, arguments);
    for (size_t device = 0; device < expected.size(); ++device) {
      for (size_t i = 0; i < expected[device].size(); ++i) {
        const std::string difference =
            HowItDiffers(expected[device][i], results[device][i], sample);
        if (difference.empty()) continue;
        FAIL_CHECK(difference);
        return true;
      }
    }
  }
  return true;
}

TEST_CASE("each decomposition computes what its op does") {
  std::set<std::pair<const Decomposition*, bool>> applied;
  for (const DecompositionSample& sample : ReadDecompositionSamples()) {
    const Instruction& inst = sample.module.root(sample.module.entry);
    for (const Decomposition* row : formula::DecompositionsOf(inst.opcode)) {
      const bool is_inexact = (row->traits & formula::kInexact) != 0;
      if (!row->Covers(sample.module, inst) ||
          is_inexact != (sample.text.find("lossy") != std::string::npos))
        continue;
      for (const bool unrolls : {false, true}) {
        if (unrolls && (row->traits & formula::kLoops) == 0) continue;
        INFO(sample.text << " " << row->how << (unrolls ? ", unrolled" : ""));
        const auto expand = [&](formula::Op op) {
          op.unrolls = unrolls;
          return row->Expand(op);
        };
        if (CheckAgainstRun(sample, expand)) applied.emplace(row, unrolls);
      }
    }
  }
  for (size_t i = 0; i < kOpcodeCount; ++i) {
    // `run` itself uses the row for library calls, so test/cases/run/library_calls.hlo checks that
    // one.
    if (static_cast<Opcode>(i) == Opcode::kCustomCall) continue;
    // It has no defined value to compare; test/cases/legalize/narrow_rng.hlo shows its row.
    if (static_cast<Opcode>(i) == Opcode::kRng) continue;
    for (const Decomposition* row : formula::DecompositionsOf(static_cast<Opcode>(i))) {
      INFO("no sample for " << ToString(static_cast<Opcode>(i)) << " " << row->how);
      CHECK(applied.contains({row, (row->traits & formula::kLoops) != 0}));
    }
  }
}

TEST_CASE("a type that is only emulated rounds and wraps as it would") {
  using enum ElementType;
  const std::array<ElementType, 3> trips[] = {
      {kF32, kBF16, kF32},   {kF32, kF16, kF32},        {kF32, kF8E4M3FN, kF32},
      {kF64, kF8E5M2, kF32}, {kF32, kF8E5M2FNUZ, kF32}, {kF32, kF4E2M1FN, kF32},
      {kS32, kS4, kS32},     {kS32, kU8, kS32},         {kF32, kS8, kS32},
      {kS64, kU32, kS64},    {kS32, kU32, kS32},        {kS16, kBF16, kF32}};
  for (const auto& [from, narrow, wide] : trips) {
    const std::string text = Format(
        "ENTRY main {{ a = {}[500] parameter(0) b = {}[500] convert(a) ROOT c = {}[500] convert(b) "
        "}}",
        from, narrow, wide);
    INFO(text);
    Diagnostics found;
    const DecompositionSample sample = {text, "all", 0,
                                        ParseModule(SourceFile::FromText("sample", text), found)};
    CHECK(CheckAgainstRun(sample, [&, narrow = narrow, wide = wide](const formula::Op& op) {
      return formula::AsIfConverted({op.builder, sample.module[op[0].id()].operands[0]}, narrow,
                                    wide);
    }));
  }
}

}  // namespace
}  // namespace hlotool
