#include "ir/store.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "base/byte_scan.h"

namespace hlotool {
namespace {

// Any unbounded field that is left out lets a file fill one bucket.
uint64_t HashOf(const Layout& layout) {
  uint64_t hash = std::hash<std::string_view>()(layout.level_types);
  const auto add = [&](std::span<const int64_t> numbers) {
    hash = MixHash(hash, numbers.size());
    for (const int64_t number : numbers) hash = MixHash(hash, number);
  };
  add(layout.minor_to_major);
  add(std::array{layout.tail_alignment, layout.element_bits, layout.memory_space,
                 layout.metadata_prefix_bytes});
  for (const Dims& tile : layout.tiles) add(tile);
  for (const SplitConfig& split : layout.splits) {
    hash = MixHash(hash, split.dimension);
    add(split.indices);
  }
  return MixHash(hash, reinterpret_cast<uintptr_t>(layout.physical_shape));
}

struct ShapeHash {
  size_t operator()(const Shape* shape) const {
    uint64_t hash = MixHash(static_cast<uint64_t>(shape->type), HashOf(shape->layout));
    for (const int64_t size : shape->dims) hash = MixHash(hash, size);
    for (const bool dynamic : shape->dynamic) hash = MixHash(hash, dynamic ? 1 : 0);
    for (const Shape* element : shape->elements) hash = MixHash(hash, Interned(*element).index);
    return hash;
  }
};

struct ShapeEqual {
  bool operator()(const Shape* a, const Shape* b) const { return *a == *b; }
};

}  // namespace

struct Store::Index : absl::flat_hash_set<const Shape*, ShapeHash, ShapeEqual> {
  std::mutex mutex;
  Arena arena;
};

Store::Store() : index_(std::make_unique<Index>()) {}

Store::~Store() = default;

Arena& Store::AddArena() {
  // Each has cache lines of its own.
  struct alignas(64) Apart : Arena {};
  const std::lock_guard lock(index_->mutex);
  return **index_->arena.Keep(std::make_unique<Apart>());
}

const Shape* Store::Intern(const Shape& shape) {
  const std::lock_guard lock(index_->mutex);
  if (const auto found = index_->find(&shape); found != index_->end()) return *found;
  constexpr uint64_t kMostNodes = UINT64_MAX / 2;
  InternedShape interned = {shape, static_cast<uint32_t>(shapes_.size())};
  for (const Shape* element : shape.elements) {
    interned.depth = std::max(interned.depth, Interned(*element).depth + 1);
    interned.nodes = std::min(interned.nodes + Interned(*element).nodes, kMostNodes);
  }
  shapes_.push_back(index_->arena.Keep(std::move(interned)));
  index_->insert(shapes_.back());
  return shapes_.back();
}

}  // namespace hlotool
