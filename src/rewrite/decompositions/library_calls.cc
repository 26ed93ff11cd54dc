#include "rewrite/decompositions/library_calls.h"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/failure.h"
#include "ir/backend_config.h"
#include "ir/rules/op_checker.h"
#include "rewrite/decompositions/decomposition.h"
#include "rewrite/decompositions/random_bits.h"

namespace hlotool {
namespace formula {
namespace {

// The arrays that the call computes. Any further results are scratch space.
using CallResults = std::optional<Values>;

// By the names of cuBLASLt's epilogues and cuDNN's modes.
Expanded Activated(Value x, std::string_view name) {
  if (name.empty() || name == "DEFAULT" || name == "kNone") return x;
  if (name == "RELU" || name == "kRelu") return Max(x, 0);
  if (name == "kRelu6") return Min(Max(x, 0), 6);
  if (name == "kElu") return Select(x > 0, x, Expm1(x));
  if (name == "SILU") return x * Apply(kLogistic, {x});
  if (name != "GELU") return std::nullopt;
  return x * 0.5 *
         (1 + Apply(kTanh, {std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)}));
}

ElementType AccumulatorFor(ElementType type) {
  return IsFloat(type) && BitWidth(type) < 32 ? ElementType::kF32 : type;
}

CallResults MatmulCall(const Op& op) {
  const auto listed = [&](AttrKey<Dims> key, std::string_view name) {
    return op[0].Attr(key, ConfigIntegers(op.inst, name).value_or(Dims()));
  };
  std::string_view epilogue = ConfigWord(op.inst, "epilogue");
  const bool has_bias = epilogue.starts_with("BIAS");
  const bool keeps_input = epilogue.ends_with("_AUX");
  if (has_bias) epilogue.remove_prefix(std::min<size_t>(epilogue.size(), sizeof "BIAS"));
  if (keeps_input) epilogue.remove_suffix(std::min<size_t>(epilogue.size(), sizeof "AUX"));
  const double beta = ConfigNumber(op.inst, "beta", 0);
  if (op.operands.size() < 2U + (beta != 0) + has_bias ||
      ConfigNumber(op.inst, "alpha_imag", 0) != 0)
    return std::nullopt;
  const ElementType type = AccumulatorFor(op.shape().type);
  Value sum = Emit(op.builder, kDot, {Convert(op[0], type), Convert(op[1], type)},
                   {listed(attr::kLhsContractingDims, "lhs_contracting_dimensions"),
                    listed(attr::kRhsContractingDims, "rhs_contracting_dimensions"),
                    listed(attr::kLhsBatchDims, "lhs_batch_dimensions"),
                    listed(attr::kRhsBatchDims, "rhs_batch_dimensions")});
  if (sum.dims() != op.shape().dims) return std::nullopt;
  if (const double alpha = ConfigNumber(op.inst, "alpha_real", 0); alpha != 1) sum = sum * alpha;
  if (beta != 0) sum = sum + Convert(op[2], type) * beta;
  if (has_bias) {
    // It runs along whichever dimension is innermost in memory.
    const Value bias = Convert(op.operands.back(), type);
    if (sum.rank() == 0 || bias.size() != sum.dims()[op.shape().layout.minor_to_major[0]])
      return std::nullopt;
    sum = sum + Broadcast(Reshape(bias, {bias.size()}), sum.dims(),
                          {op.shape().layout.minor_to_major[0]});
  }
  const Expanded result = Activated(sum, epilogue);
  if (!result) return std::nullopt;
  return keeps_input ? Values{*result, sum} : Values{*result};
}

// The window and the labels of all three cuDNN calls are those of the forward convolution.
struct CudnnForm {
  Window window;
  ConvolutionDims labels;
  int64_t groups = 1;
  ElementType type;

  Value Convolve(Value input, Value kernel,
                 AttrKey<int64_t> grouping = attr::kFeatureGroupCount) const {
    return Emit(input.builder(), kConvolution, {Convert(input, type), Convert(kernel, type)},
                {input.Attr(attr::kWindow, window), input.Attr(attr::kDimLabels, labels),
                 input.Attr(grouping, groups)});
  }
};

std::optional<CudnnForm> CudnnFormOf(const Op& op) {
  const CudnnForm form = {
      op.Get(attr::kWindow), op.Get(attr::kDimLabels), op.Get(attr::kFeatureGroupCount),
      IsFloat(op.shape().type) ? AccumulatorFor(op.shape().type) : ElementType::kF32};
  const int64_t rank = std::ssize(form.window) + 2;
  const bool fits = op.operands.size() >= 2 && op[0].rank() == rank && op[1].rank() == rank &&
                    op.shape().rank() == rank &&
                    form.labels.input_spatial.size() == form.window.size();
  return fits && form.groups > 0 ? std::optional(form) : std::nullopt;
}

CallResults ForwardCall(const Op& op) {
  const std::optional<CudnnForm> form = CudnnFormOf(op);
  if (!form) return std::nullopt;
  Value sum = form->Convolve(op[0], op[1]) * ConfigNumber(op.inst, "conv_result_scale", 1);
  if (op.operands.size() > 2) {
    if (op[2].dims() != Dims{sum.dims()[form->labels.output_feature]}) return std::nullopt;
    sum = sum + Broadcast(Convert(op[2], sum.type()), sum.dims(), {form->labels.output_feature});
  }
  if (op.operands.size() > 3)
    sum = sum + Convert(op[3], sum.type()) * ConfigNumber(op.inst, "side_input_scale", 0);
  const std::string_view mode = ConfigWord(op.inst, "activation_mode");
  const Expanded result =
      mode == "kLeakyRelu" ? Select(sum > 0, sum, sum * ConfigNumber(op.inst, "leakyrelu_alpha", 0))
                           : Activated(sum, mode);
  if (!result) return std::nullopt;
  return Values{IsFloat(op.shape().type) ? *result : RoundToEven(*result)};
}

// Pads the high end so that the convolution has `count` results.
void PadForCount(WindowDimension& one, int64_t input_size, int64_t count) {
  one.pad_high = (count - 1) * one.stride + (one.size - 1) * one.window_dilation -
                 (input_size - 1) * one.base_dilation - one.pad_low;
}

CallResults InputGradientCall(const Op& op) {
  std::optional<CudnnForm> form = CudnnFormOf(op);
  if (!form) return std::nullopt;
  const ConvolutionDims old = form->labels;
  for (size_t i = 0; i < form->window.size(); ++i) {
    WindowDimension& one = form->window[i];
    std::swap(one.stride, one.base_dilation);
    one.pad_low = (one.size - 1) * one.window_dilation - one.pad_low;
    one.reversed = !one.reversed;
    PadForCount(one, op[0].dims()[old.output_spatial[i]], op.shape().dims[old.input_spatial[i]]);
  }
  // To [outputs of a group, inputs of all groups, spatial...].
  const int64_t outputs = op[1].dims()[old.kernel_output_feature] / form->groups;
  const int64_t inputs = op[1].dims()[old.kernel_input_feature];
  const Value flat =
      Grouped(op[1], {{old.kernel_output_feature}, {old.kernel_input_feature}, old.kernel_spatial});
  if (outputs * form->groups != flat.dims()[0]) return std::nullopt;
  const Value kernel =
      Reshape(Transpose(Reshape(flat, {form->groups, outputs, inputs * flat.dims()[2]}), {1, 0, 2}),
              Joined({{outputs, form->groups * inputs}, Select(op[1].dims(), old.kernel_spatial)}));
  form->labels = {old.output_batch,
                  old.output_feature,
                  old.output_spatial,
                  0,
                  1,
                  OtherDimensions(kernel.rank(), {{0, 1}}),
                  old.input_batch,
                  old.input_feature,
                  old.input_spatial};
  return Values{form->Convolve(op[0], kernel)};
}

CallResults FilterGradientCall(const Op& op) {
  std::optional<CudnnForm> form = CudnnFormOf(op);
  if (!form) return std::nullopt;
  const ConvolutionDims old = form->labels;
  for (size_t i = 0; i < form->window.size(); ++i) {
    WindowDimension& one = form->window[i];
    if (one.reversed) return std::nullopt;
    std::swap(one.stride, one.window_dilation);
    one.size = op[1].dims()[old.output_spatial[i]];
    PadForCount(one, op[0].dims()[old.input_spatial[i]], op.shape().dims[old.kernel_spatial[i]]);
  }
  form->labels = {old.input_feature,        old.input_batch,           old.input_spatial,
                  old.output_batch,         old.output_feature,        old.output_spatial,
                  old.kernel_input_feature, old.kernel_output_feature, old.kernel_spatial};
  return Values{form->Convolve(op[0], op[1], attr::kBatchGroupCount)};
}

CallResults TopkCall(const Op& op) {
  if (op.shape().rank() == 0) return std::nullopt;
  return Elements(Emit(op.builder, kTopk, {op[0]}, {op[0].Attr(attr::kK, op.shape().dims.back())}));
}

CallResults RadixSortCall(const Op& op) {
  Builder order = op.builder.Callee("key_order");
  Values sides;
  for (size_t i = 0; i < 2 * op.operands.size(); ++i)
    sides.emplace_back(order,
                       order.Parameter(std::ssize(sides), Shape::Array(op[i / 2].type()), "side"));
  std::vector<Attribute> attributes = {
      op[0].Attr(attr::kDirection,
                 ConfigWord(op.inst, "descending") == "true" ? Direction::kGt : Direction::kLt)};
  if (IsFloat(op[0].type()))
    attributes.push_back(op[0].Attr(attr::kCompareType, CompareType::kTotalOrder));
  order.Finish(Apply(kCompare, {sides[0], sides[1]}, attributes).id());
  return Elements(
      Emit(op.builder, kSort, op.operands,
           {op[0].Attr(attr::kDimensions, {op[0].rank() - 1}), op[0].Attr(attr::kIsStable, true),
            op[0].Attr(attr::kToApply, order.computation())}));
}

// LAPACK's options are letters, given as their codes.
bool HasLetter(const Op& op, std::string_view option, char letter) {
  return ConfigNumber(op.inst, option, 0) == letter;
}

CallResults TriangularSolveCall(const Op& op) {
  if (op.operands.size() < 2) return std::nullopt;
  const TransposeA mode = HasLetter(op, "trans_x", 'T')   ? TransposeA::kTranspose
                          : HasLetter(op, "trans_x", 'C') ? TransposeA::kAdjoint
                                                          : TransposeA::kNo;
  const Value solved = Emit(op.builder, kTriangularSolve, {op[0], op[1]},
                            {op[0].Attr(attr::kLeftSide, HasLetter(op, "side", 'L')),
                             op[0].Attr(attr::kLower, HasLetter(op, "uplo", 'L')),
                             op[0].Attr(attr::kUnitDiagonal, HasLetter(op, "diag", 'U')),
                             op[0].Attr(attr::kTransposeA, mode)});
  return Values{op.operands.size() > 2 ? solved * op[2] : solved};
}

// The second result is not zero for a matrix that has no factor.
CallResults CholeskyCall(const Op& op) {
  const bool is_lower = HasLetter(op, "uplo", 'L') || ConfigWord(op.inst, "lower") == "true";
  const Value factor = Emit(op.builder, kCholesky, {op[0]}, {op[0].Attr(attr::kLower, is_lower)});
  return Values{factor, Reduce(IsNan(factor), {factor.rank() - 2, factor.rank() - 1}, kOr)};
}

// JAX's random bits on a GPU: the key's two words, and then the counter's.
CallResults ThreeFryCall(const Op& op) {
  const auto is_words = [](Value x) { return x.type() == ElementType::kU32; };
  if (op.operands.size() != 4 || !std::ranges::all_of(op.operands, is_words)) return std::nullopt;
  const auto [a, b] = ThreeFry(op[0], op[1], op[2], op[3]);
  return Values{a, b};
}

struct LibraryCall {
  const char* target;  // A glob.
  CallResults (*results)(const Op&);
};

constexpr LibraryCall kLibraryCalls[] = {
    {"__cublas$gemm", MatmulCall},
    {"__cublas$lt$matmul", MatmulCall},
    {"__cudnn$convForward", ForwardCall},
    {"__cudnn$convBiasActivationForward", ForwardCall},
    {"__cudnn$convBackwardInput", InputGradientCall},
    {"__cudnn$convBackwardFilter", FilterGradientCall},
    {"TopK", TopkCall},
    {"__gpu$TopK", TopkCall},
    {"__cub$DeviceRadixSort", RadixSortCall},
    {"xla.gpu.ext.cub_sort_*", RadixSortCall},
    {"lapack_?trsm_ffi", TriangularSolveCall},
    {"lapack_?potrf_ffi", CholeskyCall},
    {"cusolver_potrf_ffi", CholeskyCall},
    {"cu*_threefry2x32*", ThreeFryCall},
    {"hip_threefry2x32*", ThreeFryCall},
};

const LibraryCall* FindLibraryCall(const Instruction& inst) {
  if (inst.opcode != kCustomCall || inst.operands.empty()) return nullptr;
  const std::string target(inst.Get(attr::kCustomCallTarget));
  const auto* found = std::ranges::find_if(kLibraryCalls, [&](const LibraryCall& call) {
    return fnmatch(call.target, target.c_str(), 0) == 0;
  });
  return found != std::end(kLibraryCalls) ? found : nullptr;
}

Expanded AsPlainOps(const Op& op) {
  const LibraryCall* call = FindLibraryCall(op.inst);
  const std::vector<const Shape*> shapes = op.inst.shape->Leaves();
  CallResults results;
  try {
    if (call != nullptr && !shapes.empty()) results = call->results(op);
  } catch (const Failure&) {
    // Nothing has checked the shapes of a custom call, so the ops may not fit.
    return std::nullopt;
  }
  if (!results || results->size() > shapes.size() ||
      (op.inst.shape->is_tuple() && shapes != op.inst.shape->elements))
    return std::nullopt;
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (i == results->size())
      results->push_back(Zeros(op.builder, shapes[i]->type, shapes[i]->dims));
    if ((*results)[i].dims() != shapes[i]->dims) return std::nullopt;
    // A copy gives it the layout, which a bitcast may go on to read.
    (*results)[i] =
        Emit(op.builder, kCopy, {Convert((*results)[i], shapes[i]->type)}, {}, *shapes[i]);
  }
  return op.inst.shape->is_tuple() ? Tuple(op.builder, *results) : (*results)[0];
}

constexpr Decomposition kLibraryCallRows[] = {
    {{kCustomCall}, IsArrayType, "as plain ops", AsPlainOps}};

}  // namespace

std::span<const Decomposition> LibraryCallRows() { return kLibraryCallRows; }

}  // namespace formula

bool IsLibraryCall(const Instruction& inst) { return formula::FindLibraryCall(inst) != nullptr; }

void ExpandLibraryCalls(Module& module) {
  if (std::ranges::none_of(module.instructions(), IsLibraryCall)) return;
  const formula::Decomposition& row = formula::kLibraryCallRows[0];
  Rewriter rewriter(module);
  for (size_t i = 0, count = module.instructions().size(); i < count; ++i) {
    const auto id = static_cast<InstId>(i);
    if (!IsLibraryCall(module[id]) || !row.Covers(module, module[id])) continue;
    Builder builder = Builder::InPlaceOf(rewriter, id);
    formula::Op op = {builder, module[id], {}, 0};
    for (const InstId operand : op.inst.operands)
      op.operands.emplace_back(builder, rewriter.Current(operand));
    const size_t first_own = module.instructions().size();
    const formula::Expanded result = row.Expand(op);
    if (!result) continue;
    // A report on one of its steps should name the call, which is what the user's file has.
    for (size_t own = first_own; own < module.instructions().size(); ++own) {
      const auto step = static_cast<InstId>(own);
      if (module[step].opcode != Opcode::kConstant && step != result->id())
        rewriter.Rename(step, rewriter.FreshName(op.inst.name));
    }
    rewriter.Replace(id, result->id());
  }
  rewriter.Finish();
}

}  // namespace hlotool
