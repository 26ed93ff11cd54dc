// The modules that a probe without a model asks about. What is not valid for a type is left out.
#include <absl/strings/str_replace.h>

#include "parser/parser.h"
#include "passes/extract/extract.h"
#include "passes/probe/kinds.h"
#include "passes/verify/verify.h"
#include "rewrite/dead_code.h"

namespace hlotool::probe {
namespace {

// $T is the element type, and $C the op of the computation `join`.
constexpr std::string_view kFrame = R"(HloModule probe, replica_count=$R
join { a = $T[] parameter(0)  b = $T[] parameter(1)  ROOT c = $T[] $C(a, b) }
overwrite { a = $T[] parameter(0)  ROOT b = $T[] parameter(1) }
twice { a = $T[] parameter(0)  b = $T[] parameter(1)  c = add(a, b)  ROOT d = multiply(c, b) }
by_square { a = $T[] parameter(0)  b = $T[] parameter(1)  c = multiply(a, a)  d = multiply(b, b)
  ROOT e = compare(c, d), direction=LT }
both { a = $T[] parameter(0)  b = $T[] parameter(1)  c = $T[] parameter(2)  d = $T[] parameter(3)
  e = add(a, c)  f = add(b, d)  ROOT g = tuple(e, f) }
before { a = $T[] parameter(0)  b = $T[] parameter(1)  ROOT c = compare(a, b), direction=LT }
after { a = $T[] parameter(0)  b = $T[] parameter(1)  ROOT c = compare(a, b), direction=GE }
by_key { a = $T[] parameter(0)  b = $T[] parameter(1)  i = s32[] parameter(2)  j = s32[] parameter(3)
  ROOT c = compare(a, b), direction=LT }
argmax { a = $T[] parameter(0)  i = s32[] parameter(1)  b = $T[] parameter(2)  j = s32[] parameter(3)
  wins = compare(a, b), direction=GE  v = select(wins, a, b)  k = select(wins, i, j)  ROOT c = tuple(v, k) }
step { n = f32[] parameter(0)  ROOT doubled = add(n, n) }
stay { ROOT n = f32[] parameter(0) }
goes_on { n = f32[] parameter(0)  most = f32[] constant(100)  ROOT c = compare(n, most), direction=LT }
ENTRY main {
  x = $T[8,8] parameter(0)  y = $T[8,8] parameter(1)  s = $T[] parameter(2)  v = $T[8] parameter(3)
  flags = pred[8,8] parameter(4)  n = s32[] parameter(5)  rows = s32[8,1] parameter(6)
  places = s32[8,8] parameter(7)  patch = $T[4,4] parameter(8)  state = u64[2] parameter(9)
  line = $T[2,8,4] parameter(10)  image = $T[2,8,8,4] parameter(11)  volume = $T[2,4,4,4,4] parameter(12)
  k1 = $T[3,4,4] parameter(13)  k2 = $T[3,3,4,4] parameter(14)  k3 = $T[3,3,3,4,4] parameter(15)
  six = $T[2,2,2,2,2,2] parameter(16)  number = f32[] parameter(17)
  k4 = $T[2,2,2,2,2,2] parameter(18)  depthwise = $T[3,3,1,4] parameter(19)
  experts = $T[2,8,4] parameter(20)  groups = s32[2] parameter(21)  pairs = $T[8,2] parameter(22)
  five = $T[8,5] parameter(23)  zero = $T[] constant($Z)  none = s32[] constant(0)
  ROOT r = $O
})";

constexpr std::string_view kWhileOp = "while(number), condition=goes_on, body=step";
constexpr std::string_view kConditionalOp =
    "conditional(n, number, number), branch_computations={step, stay}";

// clang-format off
constexpr std::string_view kProbedOps[] = {
    "compare(x, y), direction=EQ", "select(flags, x, y)", "$U[8,8] convert(x)",
    "$U[8,8] bitcast-convert(x)", "$U[8,8,2] bitcast-convert(x)", "$U[8] bitcast-convert(pairs)",
    "$T[8,8] reduce-precision(x), exponent_bits=5, mantissa_bits=2",
    "$T[8,8] broadcast(v), dimensions={1}", "$T[8,8] iota(), iota_dimension=1", "$T[4,16] reshape(x)",
    "transpose(x), dimensions={1,0}", "reverse(x), dimensions={1}", "concatenate(x, y), dimensions={0}",
    "$T[4,3] slice(x), slice={[1:5], [0:6:2]}", "pad(x, zero), padding=1_2x0_1",
    "$T[4,4] dynamic-slice(x, n, n), dynamic_slice_sizes={4,4}",
    "$T[8,8] dynamic-update-slice(x, patch, n, n)",
    "gather(x, rows), offset_dims={1}, collapsed_slice_dims={0}, start_index_map={0}, index_vector_dim=1, slice_sizes={1,8}",
    "scatter(x, rows, y), update_window_dims={1}, inserted_window_dims={0}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=$J",
    "scatter(x, rows, y), update_window_dims={1}, inserted_window_dims={0}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=overwrite",
    "scatter(x, y, rows, y, x), update_window_dims={1}, inserted_window_dims={0}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=both",
    "scatter(x, rows, y), update_window_dims={1}, inserted_window_dims={0}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=twice",
    "reduce(x, zero), dimensions={1}, to_apply=$J",
    "reduce(x, zero), dimensions={1}, to_apply=twice",
    "reduce(x, places, zero, none), dimensions={1}, to_apply=argmax",
    "reduce-window(image, zero), window={size=1x2x2x1 stride=1x2x2x1}, to_apply=$J",
    "reduce-window(image, zero), window={size=1x2x2x1 rhs_dilate=1x2x2x1}, to_apply=join",
    "reduce-window(image, zero), window={size=1x2x2x1 lhs_dilate=1x2x2x1}, to_apply=join",
    "reduce-window(image, zero), window={size=1x2x2x1}, to_apply=twice",
    "reduce-window(x, places, zero, none), window={size=2x2}, to_apply=argmax",
    "select-and-scatter(x, patch, zero), window={size=2x2 stride=2x2}, select=after, scatter=join",
    "sort(x), dimensions={1}, to_apply=before", "sort(x, places), dimensions={1}, to_apply=by_key",
    "sort(x), dimensions={1}, to_apply=by_square", "topk(x), k=2", "map(x, y), dimensions={0,1}, to_apply=join",
    "dot(x, y), lhs_contracting_dims={1}, rhs_contracting_dims={0}",
    "$W[8,8] dot(x, y), lhs_contracting_dims={1}, rhs_contracting_dims={0}",
    "f32[8,8] dot(x, y), lhs_contracting_dims={1}, rhs_contracting_dims={0}, algorithm=$A",
    "$T[8,4] ragged-dot(x, experts, groups), lhs_contracting_dims={1}, rhs_contracting_dims={1}, lhs_ragged_dims={0}, rhs_group_dims={0}",
    "convolution(line, k1), window={size=3}, dim_labels=b0f_0io->b0f",
    "convolution(image, k2), window={size=3x3}, dim_labels=b01f_01io->b01f",
    "convolution(image, k2), window={size=3x3 lhs_dilate=2x2}, dim_labels=b01f_01io->b01f",
    "convolution(image, k2), window={size=3x3 rhs_dilate=2x2}, dim_labels=b01f_01io->b01f",
    "$W[2,6,6,4] convolution(image, k2), window={size=3x3}, dim_labels=b01f_01io->b01f",
    "convolution(image, depthwise), window={size=3x3}, dim_labels=b01f_01io->b01f, feature_group_count=4",
    "convolution(image, k2), window={size=3x3}, dim_labels=b01f_01io->b01f, batch_group_count=2",
    "convolution(six, k4), window={size=2x2x2x2}, dim_labels=b0123f_0123io->b0123f",
    "convolution(volume, k3), window={size=3x3x3}, dim_labels=b012f_012io->b012f",
    "fft(x), fft_type=$F, fft_length={8}", "fft(x), fft_type=$F, fft_length={8,8}",
    "fft(five), fft_type=$F, fft_length={5}", "fft(five), fft_type=$F, fft_length={8,5}",
    "fft(five), fft_type=IRFFT, fft_length={8}", "fft(five), fft_type=IRFFT, fft_length={8,8}",
    "fft(x), fft_type=IRFFT, fft_length={14}", "fft(x), fft_type=IRFFT, fft_length={8,14}",
    "cholesky(x), lower=true",
    "triangular-solve(x, y), left_side=true, lower=true, transpose_a=NO_TRANSPOSE",
    "batch-norm-inference(x, v, v, v, v), epsilon=0.001, feature_index=1",
    "batch-norm-training(x, v, v), epsilon=0.001, feature_index=1",
    "batch-norm-grad(x, v, v, v, y), epsilon=0.001, feature_index=1",
    "$T[8,8] rng(zero, s), distribution=rng_uniform", "$T[8,8] rng(zero, s), distribution=rng_normal",
    "(u64[2], $T[8,8]) rng-bit-generator(state), algorithm=rng_default",
    "(u64[2], $T[8,8]) rng-bit-generator(state), algorithm=rng_three_fry",
    "(u64[2], $T[8,8]) rng-bit-generator(state), algorithm=rng_philox",
    "add(six, six)", "transpose(six), dimensions={5,4,3,2,1,0}", "$T[8,8] reshape(six)",
    "reduce(six, zero), dimensions={2}, to_apply=join",
    "$T[8,8] all-reduce(x), replica_groups={{0,1}}, to_apply=$J",
    "$T[4,8] reduce-scatter(x), replica_groups={{0,1}}, dimensions={0}, to_apply=join",
    "$T[16,8] all-gather(x), replica_groups={{0,1}}, dimensions={0}",
    "$T[8,8] all-to-all(x), replica_groups={{0,1}}, dimensions={0}",
    "$T[8,8] collective-broadcast(x), replica_groups={{0,1}}",
    "$T[8,8] collective-permute(x), source_target_pairs={{0,1},{1,0}}",
    "replica-id()", "partition-id()", kWhileOp, kConditionalOp,
};
constexpr std::string_view kProbedTypes[] = {
    "pred", "s4", "u4", "s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64", "f4e2m1fn", "f8e4m3fn",
    "f8e4m3fnuz", "f8e5m2", "f8e8m0fnu", "f16", "bf16", "f32", "f64", "c64", "c128"};
// clang-format on
constexpr std::string_view kProbedCombiners[] = {"add", "multiply", "maximum", "minimum",
                                                 "and", "or",       "xor"};
constexpr std::string_view kTransforms[] = {"FFT", "IFFT", "RFFT"};
constexpr std::string_view kAccumulators[] = {"s32", "f32", "f64"};
constexpr std::string_view kCommonAlgorithms[] = {"dot_bf16_bf16_f32", "dot_bf16_bf16_f32_x3",
                                                  "dot_tf32_tf32_f32"};

// An op that has one of these marks is asked about with each of the words.
struct Variation {
  std::string_view mark;
  std::span<const std::string_view> words;
};
constexpr Variation kVariations[] = {{"$U", kProbedTypes},
                                     {"$W", kAccumulators},
                                     {"$A", kCommonAlgorithms},
                                     {"$F", kTransforms},
                                     {"$J", kProbedCombiners}};

// XLA's verifier lets some ops on bits pass on other types, which no framework writes.
bool IsMeaningful(std::string_view op, std::string_view type) {
  const bool is_on_bits = op.starts_with("shift-") || op.starts_with("mulhi") ||
                          op.find("rng-bit-generator") != op.npos;
  return !is_on_bits || IsInteger(*FindElementType(type));
}

std::optional<Module> Instantiate(std::string_view op, std::string_view type,
                                  std::string_view word = "") {
  const bool is_collective =
      op.find("replica_groups") != op.npos || op.find("source_target") != op.npos;
  const std::string zero = type.starts_with('c')
                               ? "(0, 0)"
                               : (type == "pred" ? "false" : (type == "f8e8m0fnu" ? "1" : "0"));
  std::string text = absl::StrReplaceAll(
      std::string(kFrame),
      {{"$O", std::string(op)}, {"$R", is_collective ? "2" : "1"}, {"$Z", zero}});
  absl::StrReplaceAll({{"$T", std::string(type)},
                       {"$U", std::string(word)},
                       {"$W", std::string(word)},
                       {"$A", std::string(word)},
                       {"$F", std::string(word)},
                       {"$C", std::string(op.find("$J") != op.npos ? word : "add")},
                       {"$J", "join"}},
                      &text);
  Diagnostics found;
  Module module = ParseModule(SourceFile::FromText("probe", text), found);
  if (found.has_errors()) return std::nullopt;
  DropUncalled(module);
  VerifyModule(module, {}, found);
  return found.has_errors() ? std::nullopt : std::optional(std::move(module));
}

}  // namespace

Module PlainSampleOf(Opcode opcode) {
  const Module module = *Instantiate(
      opcode == Opcode::kWhile ? kWhileOp
                               : (opcode == Opcode::kConditional ? kConditionalOp : "add(x, y)"),
      "f32");
  return ExtractInstruction(module, module[module.entry].root, 0);
}

Samples CatalogueOfKinds() {
  std::vector<std::string> ops(std::begin(kProbedOps), std::end(kProbedOps));
  for (const OpInfo& info : kOps) {
    constexpr std::string_view kOperands[] = {"", "x", "x, y", "zero, x, s"};
    if (info.elementwise && info.infers_shape)
      ops.push_back(Format("{}({})", info.name, kOperands[info.arity]));
  }
  Samples samples;
  const auto add = [&](const std::optional<Module>& module) {
    if (module) AddKindsOf(*module, samples);
  };
  for (const std::string& op : ops) {
    const auto* variation = std::ranges::find_if(
        kVariations, [&](const Variation& one) { return op.find(one.mark) != op.npos; });
    for (const std::string_view type : kProbedTypes) {
      if (!IsMeaningful(op, type)) continue;
      if (variation == std::end(kVariations)) {
        add(Instantiate(op, type));
        continue;
      }
      for (const std::string_view word : variation->words) add(Instantiate(op, type, word));
    }
  }
  return samples;
}

}  // namespace hlotool::probe
