// Collectives, and transfers to and from the host.
#include <algorithm>

#include "base/checked.h"
#include "ir/devices.h"
#include "stablehlo/import/op_import.h"

namespace hlotool::mlir {
namespace {

Mesh ImportMesh(const OpImport& op, const Node& written, Span where) {
  Mesh mesh;
  Dims sizes;
  Dims ids;
  if (written.is_text()) {
    const auto found = op.importer.meshes.find(written.text);
    if (found == op.importer.meshes.end())
      Refuse("sharding-mesh"_code, where, "no mesh is named `@{}`", written.text);
    for (const auto& [name, size] : found->second.axes) {
      mesh.axis_names.push_back(op.module.store().KeepText(name));
      sizes.push_back(size);
    }
    ids.assign(found->second.device_ids.begin(), found->second.device_ids.end());
  } else {
    for (const Field& axis : PartOf(written, "axes").fields) {
      mesh.axis_names.push_back(PartOf(*axis.value, "name").text);
      sizes.push_back(PartOf(*axis.value, "size").integer);
    }
    ids = IntegersOf(PartOf(written, "device_ids")).value_or(Dims());
  }
  mesh.devices = ids.empty() ? DeviceGrid::FromIota(sizes, {CheckedProduct(sizes).value_or(0)}, {0})
                             : DeviceGrid{.dims = sizes, .listed = {ids.begin(), ids.end()}};
  return mesh;
}

ReplicaGroups ImportMeshGroups(const OpImport& op, const Field& field) {
  ReplicaGroups groups = {.form = ReplicaGroups::Form::kMesh,
                          .mesh = ImportMesh(op, PartOf(*field.value, "mesh"), field.span)};
  const std::vector<std::string_view>& names = groups.mesh.axis_names;
  for (const Field& item : PartOf(*field.value, "axes").fields) {
    const std::string_view name = PartOf(*item.value, "name").text;
    const auto axis = std::ranges::find(names, name);
    if (axis == names.end())
      Refuse("unknown-axis"_code, field.span, "the mesh has no axis `{}`", name);
    const Node& part = PartOf(*item.value, "sub_axis_info");
    AxisRef& ref = groups.mesh_axes.emplace_back(AxisRef{axis - names.begin()});
    if (!part.fields.empty())
      ref = {ref.axis, true, PartOf(part, "pre_size").integer, PartOf(part, "size").integer};
  }
  return groups;
}

// StableHLO has one channel for each direction.
void CheckChannelType(const OpImport& op) {
  constexpr int64_t kBetweenDevices = 1;
  const int64_t with_host = op.opcode == Opcode::kSend ? 2 : 3;
  const int64_t type = op.Integer("type", op.Integer("channel_type", 0));
  if (type == 0 || type == (op.Get(attr::kIsHostTransfer) ? with_host : kBetweenDevices)) return;
  Refuse("host-channel"_code, op.SpanOf("channel_handle"),
         "a channel of type {} does not suit this transfer", type);
}

InstId MakeTransfer(OpImport& op, const Shape* data) {
  CheckChannelType(op);
  const Shape* token = op.importer.Intern(Shape::Token());
  std::vector<Attribute> shared = op.attributes;
  const Shape in_flight =
      Shape::Tuple({data, op.importer.Intern(Shape::Array(ElementType::kU32)), token});
  const InstId start =
      op.importer.Emit(op.opcode, op.operands, op.importer.Intern(in_flight), shared);
  const bool sends = op.opcode == Opcode::kSend;
  const InstId done = op.importer.Emit(
      sends ? Opcode::kSendDone : Opcode::kRecvDone, {&start, 1},
      sends ? token : op.importer.Intern(Shape::Tuple({data, token})), op.attributes);
  const Field* pairs = FindField(op.fields, "source_target_pairs");
  const bool has_pairs = pairs != nullptr && !op.Integers(*pairs).empty();
  for (const InstId id : {start, done}) {
    op.importer.Annotate(id, op.op.fields, /*with_sharding=*/false);
    if (has_pairs)
      op.importer.AddFrontendAttribute(id, "_xla_send_recv_source_target_pairs",
                                       ToString(op.Rows(*pairs)));
  }
  return done;
}

}  // namespace

ReplicaGroups ImportReplicaGroups(const OpImport& op, const Field& field) {
  if (field.value->kind == Node::Kind::kStruct) return ImportMeshGroups(op, field);
  ReplicaGroups groups = {.listed = op.Rows(field)};
  // Groups of unequal sizes are filled up with -1.
  const bool may_be_unequal =
      op.opcode == Opcode::kAllReduce || op.opcode == Opcode::kCollectiveBroadcast;
  for (Dims& group : groups.listed) {
    while (may_be_unequal && !group.empty() && group.back() == -1) group.pop_back();
  }
  return groups;
}

void ImportCollective(OpImport& op) {
  const bool reduces = op.opcode == Opcode::kAllReduce || op.opcode == Opcode::kReduceScatter;
  op.ExpectRegions(reduces ? 1 : 0);
  op.Require("replica_groups");
  if (op.opcode == Opcode::kReduceScatter || op.opcode == Opcode::kCollectiveBroadcast)
    op.ExpectOperands(1);
  if (reduces) ImportReducer(op, op.op.regions[0], attr::kToApply, 0, op.operands.size());
  op.Finish();
}

void ImportCrossReplicaSum(OpImport& op) {
  op.ExpectArrayOperands();
  const Shape* scalar = op.importer.Intern(Shape::Array(op.operand(0).type));
  op.importer.Open();
  const InstId terms[] = {op.importer.Parameter(0, scalar), op.importer.Parameter(1, scalar)};
  op.Set(attr::kToApply, op.importer.Close("sum", op.importer.Emit(Opcode::kAdd, terms, scalar)));
  op.Finish();
}

// HLO's all-to-all splits and joins along one dimension. If StableHLO's two differ, the pieces are
// then moved from the one to the other.
void ImportAllToAll(OpImport& op) {
  op.ExpectArrayOperands();
  const int64_t split = op.Integer("split_dimension");
  const int64_t concat = op.Integer("concat_dimension");
  const int64_t count = op.Integer("split_count");
  const std::vector<Dims>& groups = op.Get(attr::kReplicaGroups).listed;
  if (count <= 0 || (!groups.empty() && std::ssize(groups[0]) != count))
    Refuse("replica-group-sizes"_code, op.SpanOf("split_count"),
           "`split_count` must be the size of a group");
  op.Set(attr::kDimensions, {split}, "split_dimension");
  InstList results;
  for (const InstId input : std::exchange(op.operands, {})) {
    const Shape& shape = op.module.shape(input);
    if (std::min(split, concat) < 0 || std::max(split, concat) >= shape.rank())
      Refuse("dimension-out-of-range"_code, op.SpanOf("split_dimension"), "the operand has {}",
             Counted(shape.rank(), "dimension"));
    const std::optional<int64_t> joined = CheckedMultiply(shape.dims[concat], count);
    if (shape.is_dynamic(split) || shape.is_dynamic(concat) || shape.dims[split] % count != 0 ||
        !joined)
      Refuse("collective-split"_code, op.SpanOf("split_count"), "dimension {} does not split in {}",
             split, count);
    op.operands = {input};
    InstId x = op.Make(Opcode::kAllToAll, &shape);
    if (split != concat) {
      Dims pieces = shape.dims;
      pieces[split] /= count;
      Dims whole = pieces;
      whole[concat] = *joined;
      pieces.insert(pieces.begin() + split, count);
      Dims order = Iota(pieces.size());
      order.erase(order.begin() + split);
      order.insert(order.begin() + concat, split);
      x = op.Reshape(op.Transpose(op.Reshape(x, pieces), order), whole);
    }
    results.push_back(x);
  }
  op.BindEach(results);
}

// infeed and recv: values, and then a token.
void ImportReceiving(OpImport& op) {
  op.ExpectOperands(1);
  ShapeList shapes = op.op.results.count == 1 ? ShapeList{op.Result()} : op.Result()->elements;
  if (shapes.empty() || !shapes.back()->is_token())
    Refuse("token-expected"_code, op.op.spans.shape, "the last result of `{}` is a token",
           op.name());
  const Shape* token = shapes.back();
  shapes.pop_back();
  const bool is_infeed = op.opcode == Opcode::kInfeed;
  if (const Field* layouts = FindField(op.fields, "layout");
      layouts != nullptr && !layouts->value->fields.empty()) {
    if (op.Rows(*layouts).size() != shapes.size())
      Refuse("layout-rank"_code, layouts->span, "there must be a layout for each of {}",
             Counted(shapes.size(), "value"));
  }
  const bool is_packed = is_infeed || shapes.size() != 1;
  const Shape* data = is_packed ? op.importer.Intern(Shape::Tuple(shapes)) : shapes[0];
  const InstId both =
      is_infeed ? op.Make(Opcode::kInfeed, op.importer.Intern(Shape::Tuple({data, token})))
                : MakeTransfer(op, data);
  const InstId received = op.importer.Element(both, 0);
  InstList results;
  while (results.size() < shapes.size())
    results.push_back(is_packed ? op.importer.Element(received, std::ssize(results)) : received);
  results.push_back(op.importer.Element(both, 1));
  op.BindEach(results);
}

// outfeed and send: values, and then a token.
void ImportSending(OpImport& op) {
  if (op.operands.empty()) op.ExpectOperands(1);
  const std::span<const InstId> values = std::span(op.operands).first(op.operands.size() - 1);
  const bool is_outfeed = op.opcode == Opcode::kOutfeed;
  op.operands = {is_outfeed ? op.importer.Tuple(values) : op.importer.Pack(values),
                 op.operands.back()};
  if (!is_outfeed) return op.Bind(MakeTransfer(op, &op.operand(0)));
  const InstId outfeed = op.importer.Emit(Opcode::kOutfeed, op.operands,
                                          op.importer.Intern(Shape::Token()), op.attributes);
  op.importer.Annotate(outfeed, op.op.fields, /*with_sharding=*/false);
  op.Bind(outfeed);
}

}  // namespace hlotool::mlir
