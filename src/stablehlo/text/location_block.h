#pragma once

#include <span>
#include <string_view>

#include "stablehlo/tree/tree.h"

namespace hlotool::mlir {

// A fifth of a large file is lines like `#loc12 = loc(...)`, before and after its one module, which
// a spare core can read meanwhile. The location of `#loc12` has a fixed place in an array, so
// whoever reads the module needs only its address.
class LocationBlock {
 public:
  LocationBlock(Tree& tree, std::string_view text, size_t offset);

  // Whether the text seems to be one module, with at most such lines around it.
  bool surrounds_module() const { return own_tree_ != nullptr; }
  std::span<Location> places() const { return places_; }
  size_t start_of_module() const { return first_lines_.end() - text_.begin(); }
  // Gives the start of the lines that end the text, or null unless each line is sound.
  const char* Read();

 private:
  const char* FindLastLines() const;

  std::string_view text_;
  std::string_view first_lines_;
  std::span<Location> places_;
  Tree* own_tree_ = nullptr;  // A tree is for one thread.
};

}  // namespace hlotool::mlir
