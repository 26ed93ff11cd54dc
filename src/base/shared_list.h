#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace hlotool {

// A list that one thread appends to, while another reads the items that it has been told of.
template <class T>
class SharedList {
 public:
  const T& operator[](size_t index) const { return items_.load(std::memory_order_acquire)[index]; }

  // The rest is for the thread that appends.
  size_t size() const { return size_; }
  void Add(T item) {
    if (size_ == capacity_) Reserve(2 * size_ + 16);
    items_.load(std::memory_order_relaxed)[size_++] = item;
  }
  // The old array stays, since the other thread may be reading it.
  [[gnu::noinline]] void Reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    T* const grown = arrays_.emplace_back(std::make_unique_for_overwrite<T[]>(capacity)).get();
    std::copy_n(items_.load(), size_, grown);
    items_ = grown;
    capacity_ = capacity;
  }

 private:
  alignas(64) std::atomic<T*> items_ = nullptr;
  alignas(64) size_t size_ = 0;
  size_t capacity_ = 0;
  std::vector<std::unique_ptr<T[]>> arrays_;
};

}  // namespace hlotool
