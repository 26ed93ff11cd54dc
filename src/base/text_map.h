#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "base/byte_scan.h"

namespace hlotool {

// A map from text, which must outlive it, to a small value. Entries are never removed.
template <class Value>
class TextMap {
 public:
  struct Entry {
    std::string_view key;
    Value value;
  };

  TextMap() = default;
  // With room for that many entries.
  explicit TextMap(size_t count) : slots_(std::bit_ceil(2 * count + 1)) { entries_.reserve(count); }

  const Value* Find(std::string_view key) const {
    const Slot slot = slots_[Probe(key, Hash(key))];
    return slot.entry == 0 ? nullptr : &entries_[slot.entry - 1].value;
  }

  // The key's value, and whether it is new. The reference lasts until the next insertion.
  std::pair<Value&, bool> Insert(std::string_view key, Value value) {
    const uint32_t hash = Hash(key);
    Slot& slot = slots_[Probe(key, hash)];
    if (slot.entry != 0) return {entries_[slot.entry - 1].value, false};
    entries_.push_back({key, std::move(value)});
    slot = {hash, static_cast<uint32_t>(entries_.size())};
    if (entries_.size() * 2 > slots_.size()) Grow();
    return {entries_.back().value, true};
  }

  // In the order of insertion.
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t entry = 0;  // From 1; 0 marks a free slot.
  };

  static uint32_t Hash(std::string_view key) { return static_cast<uint32_t>(HashBytes(key)); }

  [[gnu::always_inline]] size_t Probe(std::string_view key, uint32_t hash) const {
    const size_t mask = slots_.size() - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
      const Slot slot = slots_[i];
      if (slot.entry == 0 || (slot.hash == hash && SameBytes(entries_[slot.entry - 1].key, key)))
        return i;
    }
  }

  [[gnu::noinline]] void Grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 4));
    const size_t mask = slots_.size() - 1;
    for (const Slot slot : old) {
      if (slot.entry == 0) continue;
      size_t i = slot.hash & mask;
      while (slots_[i].entry != 0) i = (i + 1) & mask;
      slots_[i] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::vector<Entry> entries_;
};

}  // namespace hlotool
