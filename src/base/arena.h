#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace hlotool {

// Keeps values at fixed addresses until it is destroyed. Keeping one costs a pointer bump.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  template <class T>
  const T* Keep(T value) {
    T* kept = std::construct_at(Allocate<T>(1), std::move(value));
    if constexpr (!std::is_trivially_destructible_v<T>) {
      cleanups_.push_back({kept, [](void* object) { std::destroy_at(static_cast<T*>(object)); }});
    }
    return kept;
  }

  template <class T>
  std::span<const T> KeepAll(std::span<const T> values) {
    static_assert(std::is_trivially_destructible_v<T>);
    T* kept = Allocate<T>(values.size());
    for (size_t i = 0; i < values.size(); ++i) std::construct_at(kept + i, values[i]);
    return {kept, values.size()};
  }

  std::string_view KeepText(std::string_view text);

  // Room for values that the caller constructs, and that need no destructor.
  template <class T>
  T* Allocate(size_t count) {
    static_assert(alignof(T) <= kAlignment);
    const size_t bytes = (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    if (bytes > static_cast<size_t>(end_ - next_)) AddBlock(bytes);
    // As a number, since there may be no block yet.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(next_) + 1024), 1);
    return reinterpret_cast<T*>(std::exchange(next_, next_ + bytes));
  }

 private:
  static constexpr size_t kAlignment = alignof(int64_t);

  struct Cleanup {
    void* object;
    void (*destroy)(void*);
  };

  void AddBlock(size_t at_least);

  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::vector<Cleanup> cleanups_;
};

}  // namespace hlotool
