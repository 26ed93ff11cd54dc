#pragma once

#include <vector>

#include "ir/module.h"
#include "rewrite/references.h"
#include "rewrite/shape_map.h"

namespace hlotool {

// Changes what single instructions say, and not how they are connected. Each change takes effect at
// once, and ids stay as they are. For anything more there is Rewriter.
class Editor {
 public:
  explicit Editor(Module& module) : module_(module) {}

  const Module& module() const { return module_; }
  ModuleHeader& header() const { return module_.header; }
  StackFrames& stack_frames() const { return module_.stack_frames; }

  void SetAttribute(InstId id, const Attribute& attribute) { module_.SetAttribute(id, attribute); }
  template <class T>
  void Set(InstId id, AttrKey<T> key, std::type_identity_t<T> value) {
    SetAttribute(id, module_.MakeAttribute(key, std::move(value)));
  }
  void RemoveAttribute(InstId id, Attr attr) { module_.RemoveAttribute(id, attr); }
  // Those of `attributes` that the op does not take are dropped.
  void SetOp(InstId id, Opcode opcode, std::vector<Attribute> attributes) {
    At(id).opcode = opcode;
    At(id).attributes = module_.KeepAttributes(opcode, attributes);
  }
  void SetShape(InstId id, const Shape& shape) { At(id).shape = module_.store().Intern(shape); }
  // The caller keeps the text alive, and the names apart.
  void Rename(InstId id, std::string_view name) { At(id).name = name; }
  void Rename(CompId id, std::string_view name) { At(id).name = name; }
  void SetMetadata(InstId id, const Metadata* metadata) { At(id).metadata = metadata; }
  // For every attribute that holds shapes too.
  void MapShapes(InstId id, ShapeMap& map) {
    At(id).shape = map.Of(At(id).shape);
    MapAttributeValues(module_.store(), At(id),
                       [&](const AttrValue& value) { return map.OfAttribute(value); });
  }
  void SetBroken(InstId id, bool broken) { At(id).broken = broken; }
  void SetBroken(CompId id, bool broken) { At(id).broken = broken; }

 protected:
  Instruction& At(InstId id) const { return module_.At(id); }
  Computation& At(CompId id) const { return module_.At(id); }

  Module& module_;
};

}  // namespace hlotool
