// JSON as a stream of values, so that a large document is never held as a tree.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace hlotool {

inline constexpr size_t kMaxJsonBytes = 32 << 20;

// A scalar, or the start of a container.
struct JsonValue {
  // A size is an integer from 0 to 2^63 - 1.
  enum class Kind : uint8_t { kObject, kArray, kString, kSize, kBoolean, kOther };

  Kind kind = Kind::kOther;
  std::string_view text;
  int64_t number = 0;  // Of a size or a boolean.
  // The way to it from the top: a key for each object, and "" for each array.
  std::span<const std::string> path;
};

// Returns what is wrong with the text, or "" if it is JSON.
std::string VisitJson(std::string_view text, const std::function<void(const JsonValue&)>& visit);

// Throws Failure if the file cannot be read, or is past the limit.
std::string ReadJsonFile(const std::string& path);

}  // namespace hlotool
