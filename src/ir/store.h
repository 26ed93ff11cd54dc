#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/arena.h"
#include "ir/shape.h"

namespace hlotool {

// A shape as a Store keeps it.
struct InternedShape : Shape {
  uint32_t index = 0;  // Into Store::shapes(), for side tables.
  int depth = 0;       // Of nested tuples.
  uint64_t nodes = 1;  // Itself and all within it, counting repeats. Saturates.
};

// Only for a shape that came from Store::Intern, as all of a module's do.
inline const InternedShape& Interned(const Shape& shape) {
  return static_cast<const InternedShape&>(shape);
}

// Owns the immutable values that instructions point to. Copies of a module share one.
class Store : public Arena {
 public:
  Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // Any thread may call these two at any time.
  const Shape* Intern(const Shape& shape);
  // A new arena that lasts as long as the store, for another thread to keep values in.
  Arena& AddArena();

  // Elements come before their tuples.
  const std::vector<const Shape*>& shapes() const { return shapes_; }

 private:
  struct Index;

  std::vector<const Shape*> shapes_;
  std::unique_ptr<Index> index_;
};

}  // namespace hlotool
