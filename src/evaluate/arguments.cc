#include "evaluate/arguments.h"

#include <algorithm>

#include "base/failure.h"
#include "base/text_buffer.h"
#include "evaluate/evaluate.h"
#include "evaluate/sharded_io.h"
#include "tensor/npy.h"
#include "tensor/random_tensor.h"

namespace hlotool {
namespace {

// "f32[2] for `x`, s32[] for `state`".
std::string ListSlots(const Module& module, std::span<const ArgumentSlot> slots) {
  constexpr size_t kMostListed = 8;
  TextBuffer out;
  out.Separated(slots.first(std::min(slots.size(), kMostListed)), ", ", [&](ArgumentSlot slot) {
    out << Format("{} for `{}`", *slot.shape, module[slot.parameter].name);
  });
  if (slots.size() > kMostListed) out << ", ...";
  return std::string(out.view());
}

Tensor ReadArgument(const std::string& path, const Module& module, const ArgumentSlot& slot,
                    ArgumentForm form) {
  Tensor tensor = ReadNpy(path, slot.shape->type);
  // Cutting a whole array checks its sizes, which may leave out padding.
  if (form == ArgumentForm::kWhole || Fits(tensor, *slot.shape)) return tensor;
  throw Failure("{} holds {}, but the module takes {}", path,
                Shape::Array(tensor.type(), tensor.dims()), ListSlots(module, {&slot, 1}));
}

}  // namespace

std::vector<Tensor> ReadArguments(const Module& module, std::span<const std::string> paths,
                                  std::optional<uint64_t> seed, ArgumentForm form,
                                  int64_t devices) {
  std::vector<ArgumentSlot> slots = ArgumentSlots(module);
  const std::vector<const Sharding*> shardings = ArgumentShardings(module);
  for (size_t i = 0; i < slots.size() && form != ArgumentForm::kOwn; ++i) {
    Dims dims = slots[i].shape->dims;
    if (form == ArgumentForm::kStacked) dims.insert(dims.begin(), devices);
    if (form == ArgumentForm::kWhole && shardings[i] != nullptr)
      dims = WholeDims(*slots[i].shape, *shardings[i]);
    slots[i].shape = module.store().Intern(Shape::Array(slots[i].shape->type, dims));
  }
  if (paths.size() > slots.size()) {
    throw Failure("the module takes {}, not {}", Counted(slots.size(), "argument"), paths.size());
  }
  if (paths.size() < slots.size() && !seed) {
    throw Failure(
        "the module takes {}, not {}\nmissing: {}\ngive a .npy file for each, or "
        "--random-arguments SEED",
        Counted(slots.size(), "argument"), paths.size(),
        ListSlots(module, std::span(slots).subspan(paths.size())));
  }
  std::vector<Tensor> arguments;
  for (size_t i = 0; i < slots.size(); ++i) {
    const Shape& shape = *slots[i].shape;
    arguments.push_back(i < paths.size() ? ReadArgument(paths[i], module, slots[i], form)
                                         : RandomTensor(shape.type, shape.dims, *seed, i));
  }
  return arguments;
}

}  // namespace hlotool
