// The layout of ops and regions, and the names of values.
#include <algorithm>
#include <utility>

#include "stablehlo/write/module_writer.h"

namespace hlotool::mlir {
namespace {

void AppendNames(TextBuffer& out, const SsaList& values) {
  out.Separated(values, ", ", [&](const Ssa& value) { Append(out, value); });
}

void AppendTypesOf(TextBuffer& out, const SsaList& values) {
  out.Separated(values, ", ", [&](const Ssa& value) { AppendMlirType(out, *value.shape); });
}

bool HasMlirType(const Shape& shape) {
  return std::ranges::all_of(shape.Leaves(), [](const Shape* leaf) {
    return leaf->is_token() || !MlirName(Unbuffered(*leaf).type).empty();
  });
}

}  // namespace

void Append(TextBuffer& out, const Ssa& value) {
  out << (value.is_argument ? "%arg" : "%") << value.number;
  if (value.index >= 0) out << '#' << value.index;
}

std::string TypeText(const Shape& shape) { return ToString(Type{.shape = &shape}); }

TextBuffer& ModuleWriter::NewLine() {
  out_ << '\n';
  for (int i = 0; i < indent_; ++i) out_ << "  ";
  return out_;
}

SsaList ModuleWriter::NewArguments(const Shape& shape) {
  SsaList arguments;
  for (const Shape* leaf : shape.Leaves()) arguments.push_back({leaf, argument_count_++, -1, true});
  return arguments;
}

void ModuleWriter::AppendArguments(const SsaList& arguments) {
  (out_ << '(').Separated(arguments, ", ", [&](const Ssa& argument) {
    out_ << ToString(argument) << ": " << TypeText(*argument.shape);
  }) << ')';
}

SsaList ModuleWriter::WriteBody(CompId id, const SsaList& arguments) {
  const auto* next = arguments.begin();
  for (const InstId parameter : module_[id].parameters) {
    const size_t count = module_.shape(parameter).Leaves().size();
    values_[Index(parameter)].assign(next, next + count);
    next += count;
  }
  const Metadata* outer = metadata_;
  for (const InstId member : module_[id].instructions) {
    const Instruction& inst = module_[member];
    metadata_ = inst.metadata;
    try {
      if (!HasMlirType(*inst.shape)) throw Unwritable{Format("it has no type for {}", *inst.shape)};
      if (inst.opcode != Opcode::kParameter) values_[Index(member)] = WriteInstruction(inst);
    } catch (const Unwritable& unwritable) {
      Diagnostic& error = diagnostics_.Error("stablehlo-lacks"_code, module_.spans(member).opcode,
                                             "StableHLO cannot say the {} `{}`: {}",
                                             inst.opcode_name(), inst.name, unwritable.reason);
      if (!error.span.known()) error.AddNote(PlaceOf(module_, inst));
      values_[Index(member)] = NewArguments(*inst.shape);
    }
  }
  metadata_ = outer;
  return values_[Index(module_[id].root)];
}

void ModuleWriter::WriteReturn(std::string_view name, const SsaList& values) {
  NewLine() << name;
  if (values.empty()) return;
  AppendNames(out_ << ' ', values);
  AppendTypesOf(out_ << " : ", values);
}

void ModuleWriter::WriteRegionBody(CompId id, const SsaList& arguments,
                                   std::string_view terminator) {
  ++indent_;
  WriteReturn(terminator,
              may_be_region_[Index(id)]
                  ? WriteBody(id, arguments)
                  : WriteOp({"func.call", Syntax::kUsual, arguments,
                             module_.root(id).shape->Leaves(), FunctionFor(id), "", true}));
  --indent_;
  NewLine() << '}';
}

void ModuleWriter::WriteRegionWithArguments(CompId id) {
  const SsaList arguments = NewArguments(Shape::Tuple(module_.SignatureOf(id).parameters));
  NewLine() << "^bb0";
  AppendArguments(arguments);
  out_ << ':';
  WriteRegionBody(id, arguments);
}

// Starts a line.
SsaList ModuleWriter::NameResults(const ShapeList& shapes) {
  NewLine();
  SsaList results;
  for (const Shape* shape : shapes)
    results.push_back(
        {shape, value_count_, shapes.size() > 1 ? static_cast<int32_t>(results.size()) : -1});
  if (shapes.empty()) return results;
  out_ << '%' << value_count_++;
  if (shapes.size() > 1) out_ << ':' << shapes.size();
  out_ << " = ";
  return results;
}

void ModuleWriter::AppendTypes(const OpText& op) {
  out_ << " : ";
  const auto is_as_result = [&](const Ssa& operand) {
    return Matches(*operand.shape, *op.results[0], {.dynamism = true});
  };
  if (op.syntax == Syntax::kSameType && op.results.size() == 1 &&
      std::ranges::all_of(op.operands, is_as_result))
    return AppendMlirType(out_, *op.results[0]);
  AppendTypesOf(out_ << '(', op.operands);
  out_ << ") -> " << (op.results.size() != 1 ? "(" : "");
  out_.Separated(op.results, ", ", [&](const Shape* shape) { AppendMlirType(out_, *shape); });
  out_ << (op.results.size() != 1 ? ")" : "");
}

SsaList ModuleWriter::WriteOp(const OpText& op) {
  const SsaList results = NameResults(op.results);
  std::vector<std::string> attributes = op.attributes;
  if (op.syntax == Syntax::kGeneric) {
    AppendNames(out_ << '"' << op.name << "\"(", op.operands);
    out_ << ')';
    if (!op.properties.empty()) out_ << " <{" << Join(op.properties) << "}>";
    for (size_t i = 0; i < op.regions.size(); ++i) {
      out_ << (i == 0 ? " ({" : ", {");
      op.regions[i]();
    }
    if (!op.regions.empty()) out_ << ')';
  } else {
    out_ << op.name << (op.before.empty() && (op.has_parentheses || op.operands.empty()) ? "" : " ")
         << op.before;
    AppendNames(out_ << (op.has_parentheses ? "(" : ""), op.operands);
    out_ << (op.has_parentheses ? ")" : "") << op.after;
    attributes.insert(attributes.end(), op.properties.begin(), op.properties.end());
  }
  std::ranges::sort(attributes);
  if (!attributes.empty()) out_ << " {" << Join(attributes) << '}';
  AppendTypes(op);
  locations_.AppendUse(out_, metadata_);
  return results;
}

}  // namespace hlotool::mlir
