// The module, and the signature of each function.
#include <algorithm>

#include "ir/op_roles.h"
#include "stablehlo/write/module_writer.h"
#include "stablehlo/write/prepare.h"

namespace hlotool::mlir {
namespace {

// Where the array at `path` comes among the leaves.
size_t LeafAt(const Shape& shape, std::span<const int64_t> path) {
  size_t leaf = 0;
  const Shape* at = &shape;
  for (const int64_t index : path) {
    for (int64_t i = 0; i < index; ++i) leaf += at->element(i).Leaves().size();
    at = at->elements[index];
  }
  return leaf;
}

void AddPlacement(const Shape& promised, std::vector<std::string>& attributes) {
  const Dims& order = promised.layout.minor_to_major;
  if (!std::ranges::is_sorted(order, std::greater()))
    attributes.push_back(Format("mhlo.layout_mode = \"{{{}}}\"", Join(order)));
  if (promised.layout.memory_space == kHostMemorySpace)
    attributes.emplace_back("mhlo.memory_kind = \"pinned_host\"");
}

std::string Braced(std::vector<std::string> attributes) {
  std::ranges::sort(attributes);
  return attributes.empty() ? "" : Format(" {{{}}}", Join(attributes));
}

// The marker that has Shardy's sharding for a result, through the tuples around it.
const Instruction* FindResultMarker(const Module& module, const Instruction& root, size_t leaf) {
  const Instruction* at = &root;
  if (at->opcode == Opcode::kGetTupleElement && module[at->operands[0]].operands.size() == 1)
    at = &module[at->operands[0]];
  if (at->opcode == Opcode::kTuple && at->operands.size() == at->shape->Leaves().size())
    at = &module[at->operands[leaf]];
  return at->Get(attr::kCustomCallTarget) == kResultShardingTarget ? at : nullptr;
}

}  // namespace

ModuleWriter::ModuleWriter(const Module& module, Diagnostics& diagnostics,
                           const StablehloWriteOptions& options)
    : module_(module),
      diagnostics_(diagnostics),
      options_(options),
      locations_(module.stack_frames),
      values_(module.instructions().size()),
      is_function_(module.computations().size()) {
  // A region is a copy of its computation, so one that is shared or deep becomes a function.
  constexpr int kMostNested = 32;
  constexpr size_t kMostCopied = 24;
  std::vector<size_t> uses(module.computations().size());
  for (const Instruction& inst : module.instructions())
    inst.ForEachCallee([&](CompId callee) { ++uses[Index(callee)]; });
  std::vector<int> depths;
  for (const Computation& computation : module.computations()) {
    int depth = 0;
    for (const InstId id : computation.instructions) {
      module[id].ForEachCallee([&](CompId callee) {
        depth = std::max(depth, may_be_region_[Index(callee)] ? depths[Index(callee)] + 1 : 1);
      });
    }
    const bool is_small = depth == 0 && computation.instructions.size() <= kMostCopied;
    may_be_region_.push_back(depth < kMostNested && (is_small || uses[depths.size()] == 1));
    depths.push_back(depth);
  }
}

std::string ModuleWriter::FunctionFor(CompId id) {
  if (!is_function_[Index(id)]) functions_.push_back(id);
  is_function_[Index(id)] = true;
  const std::string_view name = module_[id].name;
  return "@" + MlirName(id == module_.entry ? "main" : (name == "main" ? "main$" : name));
}

TextBuffer ModuleWriter::Write() && {
  WriteHeader();
  FunctionFor(module_.entry);
  for (size_t next = 0; next < functions_.size();) WriteFunction(functions_[next++]);
  out_ << "\n}\n" << locations_.aliases();
  return std::move(out_);
}

void ModuleWriter::WriteHeader() {
  const ModuleHeader& header = module_.header;
  std::vector<std::string> frontend;
  for (const auto& [name, value] : header.frontend_attributes) {
    if (name == kShardyMeshesAttribute && (meshes_ = ParseShardyMeshes(value))) continue;
    frontend.push_back(Format("{} = {}", MlirName(name), MlirString(value)));
  }
  std::vector<std::string> attributes = {
      Format("mhlo.num_partitions = {} : i32", header.num_partitions),
      Format("mhlo.num_replicas = {} : i32", header.replica_count)};
  if (!frontend.empty()) attributes.push_back("mhlo.frontend_attributes =" + Braced(frontend));
  out_ << "module @" << MlirName(header.name) << " attributes" << Braced(attributes) << " {";
  ++indent_;
  for (const auto& [name, mesh] : meshes_.value_or(ShardyMeshes()))
    Append(NewLine() << "sdy.mesh @" << MlirName(name) << " = ", mesh);
}

std::vector<std::string> ModuleWriter::ArgumentAttributes(const Instruction& parameter,
                                                          size_t leaf) {
  std::vector<std::string> attributes = Annotations(parameter, leaf);
  if (parameter.parent != module_.entry) return attributes;
  const ModuleHeader& header = module_.header;
  const int64_t number = parameter.Get(attr::kParameterNumber);
  AddPlacement(*header.entry_layout.parameters[number]->Leaves()[leaf], attributes);
  for (const Alias& alias : header.input_output_alias) {
    if (alias.operand == number && LeafAt(*parameter.shape, alias.operand_path) == leaf)
      attributes.push_back(Format("tf.aliasing_output = {} : i32",
                                  LeafAt(*header.entry_layout.result, alias.output_path)));
  }
  for (const BufferDonor& donor : header.buffer_donors) {
    if (donor.parameter == number && LeafAt(*parameter.shape, donor.path) == leaf)
      attributes.emplace_back("jax.buffer_donor = true");
  }
  return attributes;
}

std::vector<std::string> ModuleWriter::ResultAttributes(CompId id, size_t leaf,
                                                        const Shape& promised) {
  std::vector<std::string> attributes;
  if (id != module_.entry) return attributes;
  AddPlacement(promised, attributes);
  const Instruction& root = module_.root(id);
  const Instruction* marker = meshes_ ? FindResultMarker(module_, root, leaf) : nullptr;
  for (std::string& attribute :
       Annotations(marker != nullptr ? *marker : root, marker != nullptr ? 0 : leaf)) {
    if (attribute.find(".sharding = ") < attribute.find('"'))
      attributes.push_back(std::move(attribute));
  }
  return attributes;
}

void ModuleWriter::WriteFunction(CompId id) {
  value_count_ = argument_count_ = 0;
  NewLine() << (id == module_.entry ? "func.func public " : "func.func private ") << FunctionFor(id)
            << '(';
  SsaList arguments;
  for (const InstId parameter : module_[id].parameters) {
    size_t leaf = 0;
    for (const Ssa& argument : NewArguments(module_.shape(parameter))) {
      Append(out_ << (arguments.empty() ? "" : ", "), argument);
      out_ << ": " << TypeText(*argument.shape)
           << Braced(ArgumentAttributes(module_[parameter], leaf++));
      LocationWriter::AppendName(out_, module_[parameter].metadata);
      arguments.push_back(argument);
    }
  }
  const std::vector<const Shape*> shapes = module_.root(id).shape->Leaves();
  const auto promised = id == module_.entry ? module_.header.entry_layout.result->Leaves() : shapes;
  std::vector<std::string> results;
  for (size_t i = 0; i < shapes.size(); ++i)
    results.push_back(TypeText(*shapes[i]) + Braced(ResultAttributes(id, i, *promised[i])));
  out_ << ") -> (" << Join(results) << ") {";
  ++indent_;
  WriteReturn("return", WriteBody(id, arguments));
  --indent_;
  NewLine() << '}';
}

}  // namespace hlotool::mlir

namespace hlotool {

std::optional<TextBuffer> WriteStablehlo(Module module, Diagnostics& diagnostics,
                                         const StablehloWriteOptions& options) {
  const auto is_ordered = [](const Instruction& inst) {
    return inst.Has(attr::kControlPredecessors);
  };
  if (const auto ordered = std::ranges::find_if(module.instructions(), is_ordered);
      ordered != module.instructions().end()) {
    diagnostics.Warning("stablehlo-omits"_code, ordered->Find(attr::kControlPredecessors)->span,
                        "StableHLO has no control dependencies, so they are left out");
  }
  mlir::PrepareForStablehlo(module);
  TextBuffer text = mlir::ModuleWriter(module, diagnostics, options).Write();
  return diagnostics.has_errors() ? std::nullopt : std::optional(std::move(text));
}

}  // namespace hlotool
