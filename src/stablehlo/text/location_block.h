#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/spare_core.h"
#include "stablehlo/tree/tree.h"

namespace hlotool::mlir {

// A fifth of a large file is lines like `#loc12 = loc(...)`, before and after its one module. A
// spare core reads those meanwhile. The location of `#loc12` has a fixed place in an array, so
// whoever reads the module needs only its address.
class LocationBlock {
 public:
  // Starts nothing if the text is short, or does not end in such a line.
  LocationBlock(Tree& tree, std::string_view text, size_t offset);

  bool started() const { return core_ && core_->started(); }
  std::span<Location> places() const { return places_; }
  size_t end_of_first_lines() const {
    return first_lines_.data() + first_lines_.size() - text_.data();
  }
  // Waits. Whether each line was sound, and the last ones are all of the text from `end_of_module`
  // on.
  bool Finish(const char* end_of_module);

 private:
  void ReadLines();

  std::string_view text_;
  std::string_view first_lines_;
  std::span<Location> places_;
  Tree* own_tree_ = nullptr;
  const char* last_lines_ = nullptr;  // Null unless all went well.
  SharedCount finished_;
  std::optional<SpareCore> core_;
};

}  // namespace hlotool::mlir
