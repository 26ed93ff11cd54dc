#include "stablehlo/tree/tree.h"

#include "base/escape.h"
#include "base/suggest.h"
#include "stablehlo/tree/mistake.h"

namespace hlotool::mlir {

const OpName& Tree::NameOf(std::string_view written) {
  if (const OpName* const* known = names_.Find(written)) return **known;
  OpName name = {.written = lasting.KeepText(written)};
  const auto [row, version] = FindRow(written);
  name.is_too_new = version > (row != nullptr ? row->newest_version : 0);
  if (!name.is_too_new) name.row = row;
  if (written_ops_.size() < UINT16_MAX) {
    written_ops_.push_back({name.written, row != nullptr ? row->opcode : Opcode::kOpaque});
    name.number = written_ops_.size();
  }
  return *names_.Insert(name.written, arena.Keep(name)).first;
}

const Node* Tree::Group(Node::Kind kind, Fields fields) {
  constexpr uint32_t kMostParts = 1 << 24;
  Node node = {.kind = kind, .fields = arena.KeepAll(fields)};
  for (const Field& field : fields) {
    node.depth = std::max<uint16_t>(node.depth, field.value->depth + 1);
    node.parts += field.value->parts;
    if (node.depth > kMaxNesting || node.parts > kMostParts) {
      Refuse("nesting-too-deep"_code, field.span,
             "an attribute is over the limit of {} levels or {} parts", kMaxNesting, kMostParts);
    }
  }
  return Keep(node);
}

const Location* Tree::Fuse(std::span<const Location* const> locations) {
  const Location* fused = nullptr;
  for (size_t i = locations.size(); i-- > 0;)
    fused = arena.Keep(
        Location{.kind = Location::Kind::kFused, .first = locations[i], .second = fused});
  return fused != nullptr ? fused : arena.Keep(Location());
}

Region Tree::OpenRegion(ValueRange arguments, std::span<const Argument> details) {
  const auto next_caller = static_cast<uint32_t>(callers.size());
  return {arguments, arena.KeepAll(details), nullptr, nullptr, next_caller, next_caller};
}

const Node* Tree::Word(Node::Kind kind, std::string_view text) {
  const Node*& known = words_.Insert(text, nullptr).first;
  return known != nullptr && known->kind == kind ? known : known = Text(kind, text);
}

Diagnostic DescribeUnknownOp(const Tree& tree, const Op& op) {
  const std::string name = Printable(op.name->written);
  if (op.name->is_too_new) {
    return Describe(
               "stablehlo-too-new"_code, op.spans.opcode, "`{}` is newer than this hlotool{}", name,
               tree.producer.empty() ? ""
                                     : Format("; the file is from {}", Printable(tree.producer)))
        .Help("update hlotool, or export for an older version of StableHLO");
  }
  const std::string dialect = name.substr(0, name.find('.'));
  if (dialect != "stablehlo" && dialect != "mhlo" && dialect != "chlo" && dialect != name) {
    return Describe("other-dialect"_code, op.spans.opcode,
                    "`{}` is an op of the `{}` dialect, which has no HLO form here", name, dialect)
        .Help("lower it to StableHLO first, or use --lenient to keep it as an unknown op");
  }
  std::vector<std::string_view> names;
  for (const OpRow& row : OpRows()) names.push_back(row.name);
  Diagnostic unknown = Describe("unknown-opcode"_code, op.spans.opcode, "unknown op `{}`", name);
  return SuggestNearest(unknown, name, names);
}

}  // namespace hlotool::mlir
