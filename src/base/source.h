#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/span.h"

namespace hlotool {

inline constexpr size_t kMaxSourceBytes = size_t{2} << 30;

// Both count from 1; columns count characters.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;
};

// Where a stretch of text that was picked out of another text came from. It lasts until the next.
struct Provenance {
  uint32_t offset = 0;
  uint32_t original_offset = 0;
};

// The bytes of one input, followed by kScanPadding NULs.
class SourceFile {
 public:
  // "-" is standard input. Throws Failure if the file is unreadable or over kMaxSourceBytes.
  static std::shared_ptr<SourceFile> Read(const std::string& path);
  static std::shared_ptr<SourceFile> FromText(std::string name, std::string_view text);
  // Text that was picked out of `original`, and has its name and positions. `provenance` is in
  // order, and starts at offset 0.
  static std::shared_ptr<SourceFile> PickedFrom(std::shared_ptr<const SourceFile> original,
                                                std::string_view text,
                                                std::vector<Provenance> provenance);

  const std::string& name() const { return name_; }
  std::string_view text() const { return {bytes_.get(), size_}; }
  std::string_view text(Span span) const {
    return text().substr(span.begin, span.end - span.begin);
  }

  // Where the text starts, after a byte-order mark.
  uint32_t start() const;
  // The file as the user has it, and the place in it that an offset in this text stands for.
  const SourceFile& original() const { return original_ ? original_->original() : *this; }
  uint32_t OriginalOffset(uint32_t offset) const;
  // In the original.
  Position Locate(uint32_t offset) const;
  // The line that holds `offset`, without its line ending.
  Span LineAround(uint32_t offset) const;

 private:
  void Reserve(size_t capacity);
  void ReadAll(int descriptor);
  bool Map(int descriptor, size_t size);
  struct Line {
    uint32_t number = 0;
    Span span;  // Without its newline.
  };
  Line LineAt(uint32_t offset) const;

  struct Release {
    size_t mapped;  // 0 if the bytes are on the heap.
    void operator()(char* bytes) const;
  };

  std::string name_;
  std::unique_ptr<char[], Release> bytes_ = {nullptr, Release{0}};
  size_t size_ = 0;
  std::shared_ptr<const SourceFile> original_;
  std::vector<Provenance> provenance_;
  mutable std::mutex lines_mutex_;
  mutable std::vector<uint32_t> line_starts_;  // Only as far as anyone has asked.
};

}  // namespace hlotool
