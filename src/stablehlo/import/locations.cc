#include "stablehlo/import/locations.h"

namespace hlotool::mlir {
namespace {

using LocationKind = Location::Kind;

int32_t NameId(TextMap<int32_t>& ids, std::vector<std::string_view>& names, std::string_view name) {
  const auto [id, is_new] = ids.Insert(name, static_cast<int32_t>(names.size() + 1));
  if (is_new) names.push_back(name);
  return id;
}

}  // namespace

Location::Memo& LocationImporter::MemoOf(const Location& location) const {
  if (location.memo.stamp != stamp_) location.memo = {.stamp = stamp_};
  return location.memo;
}

const Metadata* LocationImporter::Import(const Location* location) {
  if (location == nullptr || location->kind == LocationKind::kUnknown) return nullptr;
  if (const Metadata* known = MemoOf(*location).metadata) return known;
  constexpr int kMostSteps = 4 * kMaxNesting;
  steps_left_ = kMostSteps;
  Metadata metadata;
  Collect(location, metadata);
  if (metadata.op_name.empty() && metadata.stack_frame_id == 0) return nullptr;
  return MemoOf(*location).metadata = module_.store().Keep(metadata);
}

void LocationImporter::Collect(const Location* location, Metadata& metadata) {
  if (location == nullptr || --steps_left_ < 0) return;
  if (location->kind == LocationKind::kFused) {
    Collect(location->first, metadata);
    Collect(location->second, metadata);
  } else if (location->kind == LocationKind::kOpType) {
    metadata.op_type = location->text.substr(0, location->text.size() - 1);
    Collect(location->first, metadata);
  } else if (location->kind == LocationKind::kName && metadata.op_name.empty()) {
    metadata.op_name = location->text;
    Collect(location->first, metadata);
  } else if (metadata.stack_frame_id == 0) {
    metadata.stack_frame_id = ImportStack(location, 0);
  }
}

int32_t LocationImporter::ImportStack(const Location* location, int32_t parent) {
  if (location == nullptr || --steps_left_ < 0) return parent;
  if (parent == 0 && MemoOf(*location).frame != 0) return location->memo.frame;
  const Location* inner = location->first;
  int32_t frame = parent;
  if (location->kind == LocationKind::kFile) {
    frame = ImportFrame(*location, *location, parent);
  } else if (location->kind == LocationKind::kCall) {
    frame = ImportStack(inner, ImportStack(location->second, parent));
  } else if ((location->kind == LocationKind::kName || location->kind == LocationKind::kOpType) &&
             inner != nullptr && inner->kind == LocationKind::kFile) {
    frame = ImportFrame(*location, *inner, parent);
  } else {
    frame = ImportStack(inner, parent);
    if (frame == parent) frame = ImportStack(location->second, parent);
  }
  if (parent == 0) location->memo.frame = frame;
  return frame;
}

int32_t LocationImporter::ImportFrame(const Location& named, const Location& position,
                                      int32_t parent) {
  StackFrames& stacks = module_.stack_frames;
  int32_t& place = MemoOf(named).place;
  if (place == 0) {
    const std::string_view function = &named != &position ? named.text : "";
    stacks.locations.push_back({NameId(files_, stacks.file_names, position.text),
                                NameId(functions_, stacks.function_names, function), position.line,
                                position.end_line, position.column, position.end_column});
    place = static_cast<int32_t>(stacks.locations.size());
  }
  const auto [frame, is_new] = frames_.try_emplace({place, parent}, stacks.frames.size() + 1);
  if (is_new) stacks.frames.push_back({place, parent});
  return frame->second;
}

}  // namespace hlotool::mlir
