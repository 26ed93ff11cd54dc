#include <algorithm>

#include "base/format.h"
#include "ir/literal.h"
#include "passes/reduce/strategies.h"
#include "passes/strip/strip.h"
#include "rewrite/editor.h"

namespace hlotool::reduction {
namespace {

bool HasValues(const Literal& literal) {
  return std::ranges::any_of(literal.bytes(), [](uint8_t byte) { return byte != 0; }) ||
         std::ranges::any_of(literal.elements,
                             [](const Literal* element) { return HasValues(*element); });
}

Literal Zeroed(const Literal& literal, Store& store) {
  Literal zeros = {literal.shape, literal.content, std::vector<uint8_t>(literal.bytes().size())};
  for (const Literal* element : literal.elements)
    zeros.elements.push_back(store.Keep(Zeroed(*element, store)));
  return zeros;
}

void ZeroConstants(Module& module, Chooser& chooser) {
  Editor editor(module);
  for (const Instruction& inst : module.instructions()) {
    for (const auto key : {attr::kValue, attr::kLiteral}) {
      if (HasValues(inst.Get(key)) && chooser.TakeNext())
        editor.Set(module.IdOf(inst), key, Zeroed(inst.Get(key), module.store()));
    }
  }
}

constexpr Strategy kAnonymizing[] = {{ZeroConstants}};

}  // namespace

void RemoveNames(Module& module) {
  Strip(module, {.metadata = true});
  Editor editor(module);
  Store& store = module.store();
  module.header.name = "module";
  module.header.origin_recoveries.clear();
  module.stack_frames = {};
  for (const Instruction& inst : module.instructions()) {
    editor.Rename(module.IdOf(inst), store.KeepText(Format("v{}", Index(module.IdOf(inst)))));
    editor.RemoveAttribute(module.IdOf(inst), attr::kOrigin);
  }
  for (const Computation& computation : module.computations()) {
    const CompId id = module.IdOf(computation);
    editor.Rename(id, id == module.entry ? "main" : store.KeepText(Format("f{}", Index(id))));
  }
}

std::span<const Strategy> AnonymizingStrategies() { return kAnonymizing; }

}  // namespace hlotool::reduction
