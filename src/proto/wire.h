// Binary protobufs of any kind, field by field.
#pragma once

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/message_lite.h>

#include <climits>
#include <cstdint>
#include <string_view>

#include "ir/shape.h"

namespace hlotool::proto {

// Past our own limit, so that what is merely too deep is reported with its instruction. A level of
// physical shapes is two messages.
inline constexpr int kMaxMessageDepth = 2 * kMaxNesting + 16;

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

struct WireInput : google::protobuf::io::CodedInputStream {
  explicit WireInput(std::string_view bytes)
      : CodedInputStream(reinterpret_cast<const uint8_t*>(bytes.data()),
                         static_cast<int>(bytes.substr(0, INT_MAX).size())) {}
};

// False if the bytes are damaged.
inline bool Merge(std::string_view bytes, google::protobuf::MessageLite& message) {
  WireInput in(bytes);
  in.SetRecursionLimit(kMaxMessageDepth);
  return message.MergeFromCodedStream(&in) && in.ConsumedEntireMessage();
}

// Walks the fields of a message without entering them.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : bytes_(bytes.substr(0, INT_MAX)), in_(bytes_) {}

  bool NextOfAnyType() {
    start_ = Offset();
    if (!is_sound() || start_ == bytes_.size()) return false;
    tag_ = in_.ReadTagNoLastTag();
    value_ = {};
    integer_ = 0;
    const uint32_t type = tag_ & 7;
    if (number() != 0 && type == kDelimited) return ReadDelimited();
    malformed_ =
        number() == 0 || !((type == kVarint && in_.ReadVarint64(&integer_)) ||
                           (type == kFixed64 && in_.Skip(8)) || (type == kFixed32 && in_.Skip(4)));
    return !malformed_;
  }

  // Moves to the next field that holds text or a message.
  bool Next() {
    while (NextOfAnyType()) {
      if (is_delimited()) return true;
    }
    return false;
  }

  // A length and that many bytes, or as many as are left.
  bool ReadDelimited() {
    uint64_t size = 0;
    malformed_ = !in_.ReadVarint64(&size);
    if (malformed_) return false;
    value_ = bytes_.substr(Offset(), size);
    cut_short_ = value_.size() < size;
    return in_.Skip(static_cast<int>(value_.size()));
  }

  bool Seek(uint32_t wanted) {
    while (Next()) {
      if (number() == wanted) return true;
    }
    return false;
  }

  void SkipAll() {
    while (NextOfAnyType()) {
    }
  }

  uint32_t number() const { return tag_ >> 3; }
  bool is_delimited() const { return (tag_ & 7) == kDelimited; }
  std::string_view value() const { return value_; }
  int64_t integer() const { return static_cast<int64_t>(integer_); }
  // With its tag.
  std::string_view whole() const { return bytes_.substr(start_, Offset() - start_); }
  bool cut_short() const { return cut_short_; }
  bool is_sound() const { return !malformed_ && !cut_short_; }

 private:
  size_t Offset() const { return static_cast<size_t>(in_.CurrentPosition()); }

  std::string_view bytes_;
  WireInput in_;
  size_t start_ = 0;
  uint32_t tag_ = 0;
  std::string_view value_;
  uint64_t integer_ = 0;
  bool malformed_ = false;
  bool cut_short_ = false;
};

inline std::string_view FieldOf(std::string_view message, uint32_t number) {
  Fields fields(message);
  return fields.Seek(number) ? fields.value() : std::string_view();
}

}  // namespace hlotool::proto
