// The values of attributes, and the attributes that no row of the table can name.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>

#include "ir/devices.h"
#include "stablehlo/tree/dot_algorithms.h"
#include "stablehlo/write/module_writer.h"

namespace hlotool::mlir {
namespace {

std::string Bracketed(std::span<const int64_t> numbers) {
  return Format("[{}]", Join(numbers, ", "));
}

std::string WordText(std::string_view word) {
  return absl::AsciiStrToUpper(std::string(word.substr(word.starts_with("rng_") ? 4 : 0)));
}

std::string FloatText(ElementType type, uint64_t bits) {
  TextBuffer out;
  AppendMlirFloat(out, type, bits);
  return std::string(out.view());
}

std::string AccuracyText(const ResultAccuracy& accuracy) {
  constexpr std::string_view kModes[] = {"DEFAULT", "HIGHEST", "TOLERANCE"};
  return Format(
      "#stablehlo.result_accuracy<atol = {}, rtol = {}, ulps = {}, mode = "
      "#stablehlo.result_accuracy_mode<{}>>",
      FloatText(ElementType::kF64, std::bit_cast<uint64_t>(accuracy.absolute)),
      FloatText(ElementType::kF64, std::bit_cast<uint64_t>(accuracy.relative)), accuracy.ulps,
      kModes[static_cast<size_t>(accuracy.mode)]);
}

template <class Item, class Member>
Dims Column(const std::vector<Item>& items, Member member) {
  Dims numbers;
  for (const Item& item : items) numbers.push_back(item.*member);
  return numbers;
}

IntLists PaddingPairs(const Window& window) {
  IntLists pairs;
  for (const WindowDimension& dimension : window)
    pairs.push_back({dimension.pad_low, dimension.pad_high});
  return pairs;
}

std::string NestedText(const IntLists& rows) {
  std::vector<std::string> texts;
  for (const Dims& row : rows) texts.push_back(Bracketed(row));
  return Format("[{}]", Join(texts));
}

std::string Labels(int64_t first, int64_t second, const Dims& spatial, std::string_view letters) {
  std::vector<std::string> labels(spatial.size() + 2);
  labels[first] = letters[0];
  labels[second] = letters[1];
  for (size_t i = 0; i < spatial.size(); ++i) labels[spatial[i]] = std::to_string(i);
  return Format("[{}]", Join(labels));
}

void AddConvolution(const Instruction& inst, OpText& op) {
  const ConvolutionDims& dims = inst.Get(attr::kDimLabels);
  const Window& window = inst.Get(attr::kWindow);
  std::vector<std::string> reversed;
  for (const WindowDimension& dimension : window)
    reversed.emplace_back(dimension.reversed ? "true" : "false");
  op.has_parentheses = true;
  op.after = Format(
      " dim_numbers = {}x{}->{}, window = {{stride = {}, pad = {}, lhs_dilate = {}, rhs_dilate = "
      "{}, reverse = [{}]}}",
      Labels(dims.input_batch, dims.input_feature, dims.input_spatial, "bf"),
      Labels(dims.kernel_input_feature, dims.kernel_output_feature, dims.kernel_spatial, "io"),
      Labels(dims.output_batch, dims.output_feature, dims.output_spatial, "bf"),
      Bracketed(Column(window, &WindowDimension::stride)), NestedText(PaddingPairs(window)),
      Bracketed(Column(window, &WindowDimension::base_dilation)),
      Bracketed(Column(window, &WindowDimension::window_dilation)), Join(reversed));
  for (const AttrKey<int64_t> key : {attr::kBatchGroupCount, attr::kFeatureGroupCount}) {
    if (!inst.Has(key)) op.properties.push_back(Format("{} = 1 : i64", ToString(key.attr)));
  }
}

void AddWindow(const Instruction& inst, OpText& op) {
  const Window& window = inst.Get(attr::kWindow);
  const auto add = [&](std::string_view name, auto member, bool is_allowed = true) {
    const Dims numbers = Column(window, member);
    if (name != "window_dimensions" && std::ranges::count(numbers, 1) == std::ssize(numbers))
      return;
    if (!is_allowed) throw Unwritable{"its window cannot be dilated there"};
    op.properties.push_back(Format("{} = {}", name, ArrayText(numbers)));
  };
  if (std::ranges::any_of(window, &WindowDimension::reversed))
    throw Unwritable{"its window cannot be reversed there"};
  add("base_dilations", &WindowDimension::base_dilation, inst.opcode == Opcode::kReduceWindow);
  op.properties.push_back("padding = " + MatrixText(PaddingPairs(window), 2));
  add("window_dilations", &WindowDimension::window_dilation, inst.opcode == Opcode::kReduceWindow);
  add("window_dimensions", &WindowDimension::size);
  add("window_strides", &WindowDimension::stride);
}

void AddDot(const Module& module, const Instruction& inst, OpText& op) {
  if (inst.operands.size() != 2) throw Unwritable{"it has no sparse dots"};
  const auto pair = [&](std::string_view name, AttrKey<Dims> lhs, AttrKey<Dims> rhs) {
    return Format(", {} = {} x {}", name, Bracketed(inst.Get(lhs)), Bracketed(inst.Get(rhs)));
  };
  op.after =
      pair("contracting_dims", attr::kLhsContractingDims, attr::kRhsContractingDims) + op.after;
  if (!inst.Get(attr::kLhsBatchDims).empty())
    op.after.insert(0, pair("batching_dims", attr::kLhsBatchDims, attr::kRhsBatchDims));
  for (const DotAlgorithmRow& row : kDotAlgorithms) {
    if (row.algorithm != inst.Get(attr::kDotAlgorithm)) continue;
    const auto type = [&](size_t side) {
      const std::string_view own = MlirName(module.shape(inst.operands[side]).type);
      return row.operands != "f8" ? row.operands : (own.starts_with("f8") ? own : "f8E4M3FN");
    };
    op.after += Format(
        ", algorithm = <lhs_precision_type = {}, rhs_precision_type = {}, accumulation_type = {}, "
        "lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = {}, "
        "allow_imprecise_accumulation = {}>",
        type(0), type(1), row.accumulator, row.products, row.is_imprecise);
  }
}

void AddAllToAll(const Module& module, const Instruction& inst, OpText& op) {
  std::vector<Dims> groups = inst.Get(attr::kReplicaGroups).Expand();
  const int64_t all =
      inst.Has(attr::kChannelId) ? module.header.num_partitions : module.header.replica_count;
  if (groups.empty() && all > kMaxListedDevices)
    throw Unwritable{"its one group would list too many devices"};
  if (groups.empty()) groups = {Iota(all)};  // MLIR needs them listed.
  std::erase_if(op.properties,
                [](const std::string& one) { return one.starts_with("replica_groups"); });
  op.properties.push_back("replica_groups = " + MatrixText(groups, 0));
  for (const char* name : {"concat_dimension", "split_dimension"})
    op.properties.push_back(Format("{} = {} : i64", name, inst.Get(attr::kDimensions)[0]));
  op.properties.push_back(Format("split_count = {} : i64", groups[0].size()));
}

}  // namespace

std::string ArrayText(std::span<const int64_t> numbers) {
  return Format("array<i64{}{}>", numbers.empty() ? "" : ": ", Join(numbers, ", "));
}

std::string MatrixText(const IntLists& rows, size_t width) {
  IntLists filled = rows;
  for (const Dims& row : rows) width = std::max(width, row.size());
  for (Dims& row : filled) row.resize(width, -1);
  return Format("dense<{}> : tensor<{}x{}xi64>", rows.empty() ? "" : NestedText(filled),
                rows.size(), width);
}

std::string AttributeText(const Attribute& attribute, const AttrRow& row, bool is_pretty) {
  const AttrValue& value = attribute.value;
  const bool is_bare = is_pretty || row.is_in_struct;
  const std::string_view type =
      is_bare ? "" : (row.name.ends_with("_bits") || row.name == "index" ? " : i32" : " : i64");
  if (const auto* const* dims = std::get_if<const Dims*>(&value))
    return row.is_one_number ? Format("{}{}", (**dims)[0], type)
                             : (is_bare ? Bracketed(**dims) : ArrayText(**dims));
  if (attribute.attr == Attr::kChannelId)  // There, 0 is no channel.

    return Format("#stablehlo.channel_handle<handle = {}, type = 1>",
                  std::max<int64_t>(std::get<int64_t>(value), 1));
  if (const auto* number = std::get_if<int64_t>(&value)) return Format("{}{}", *number, type);
  if (attribute.attr == Attr::kUseGlobalDeviceIds) return "unit";
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<float>(&value))
    return FloatText(ElementType::kF32, std::bit_cast<uint32_t>(*number)) + " : f32";
  if (const auto* keyword = std::get_if<Keyword>(&value)) {
    const std::string word = WordText(Info(attribute.attr).words[static_cast<size_t>(*keyword)]);
    return is_pretty ? word
                     : Format("#stablehlo<{} {}>",
                              row.name == "transpose_a" ? "transpose" : row.name, word);
  }
  if (const auto* const* precisions = std::get_if<const PrecisionList*>(&value)) {
    std::vector<std::string> words;
    for (const Precision one : **precisions)
      words.push_back(is_pretty ? WordText(ToString(one))
                                : Format("#stablehlo<precision {}>", WordText(ToString(one))));
    return Format("[{}]", Join(words));
  }
  if (const auto* const* groups = std::get_if<const ReplicaGroups*>(&value))
    return MatrixText((*groups)->Expand(), 0);
  if (const auto* const* pairs = std::get_if<const IntLists*>(&value))
    return MatrixText(**pairs, 2);
  if (const auto* const* accuracy = std::get_if<const ResultAccuracy*>(&value))
    return AccuracyText(**accuracy);
  return MlirString(*std::get<const std::string_view*>(value));
}

void AddOwnAttributes(const Module& module, const Instruction& inst, OpText& op) {
  const Padding& padding = inst.Get(attr::kPadding);
  switch (inst.opcode) {
    case Opcode::kSlice: {
      std::vector<std::string> ranges;
      for (const auto& [start, limit, stride] : inst.Get(attr::kSlice))
        ranges.push_back(stride == 1 ? Format("{}:{}", start, limit)
                                     : Format("{}:{}:{}", start, limit, stride));
      op.after = Format(" [{}]", Join(ranges));
      return;
    }
    case Opcode::kPad:
      op.after = Format(", low = {}, high = {}, interior = {}",
                        Bracketed(Column(padding, &PadDimension::low)),
                        Bracketed(Column(padding, &PadDimension::high)),
                        Bracketed(Column(padding, &PadDimension::interior)));
      return;
    case Opcode::kSort:
      return op.properties.push_back(
          Format("dimension = {} : i64", inst.Get(attr::kDimensions)[0]));
    case Opcode::kScan: {
      const int64_t carries = inst.Get(attr::kNumCarries);
      op.properties.push_back("operandSegmentSizes = " + Format("array<i32: {}, {}>",
                                                                std::ssize(op.operands) - carries,
                                                                carries));
      return op.properties.push_back(
          "resultSegmentSizes = " +
          Format("array<i32: {}, {}>", std::ssize(op.results) - carries, carries));
    }
    case Opcode::kTriangularSolve:
      for (const Attr flag : {Attr::kLeftSide, Attr::kLower, Attr::kUnitDiagonal}) {
        if (!inst.Has(flag)) op.properties.push_back(Format("{} = false", flag));
      }
      return;
    case Opcode::kReduceWindow:
    case Opcode::kSelectAndScatter:
      return AddWindow(inst, op);
    case Opcode::kDot:
      return AddDot(module, inst, op);
    case Opcode::kConvolution:
      return AddConvolution(inst, op);
    case Opcode::kAllToAll:
      return AddAllToAll(module, inst, op);
    default:
      return;
  }
}

}  // namespace hlotool::mlir
