#pragma once

#include <map>
#include <string>
#include <string_view>

#include "ir/dims.h"
#include "tensor/json_reader.h"

namespace hlotool {

// The scalars and lists of sizes of one JSON object. An accessor throws a Failure that names the
// key if that is missing or of another kind.
class JsonFields {
 public:
  // `depth` is the length of the object's own path.
  void Take(const JsonValue& value, size_t depth);

  bool Has(std::string_view key) const { return fields_.contains(key); }
  const std::string& Text(std::string_view key) const {
    return Get(key, Kind::kString, "a string").text;
  }
  int64_t Size(std::string_view key) const { return Get(key, Kind::kSize, "an integer").number; }
  bool Flag(std::string_view key) const {
    return Get(key, Kind::kBoolean, "true or false").number != 0;
  }
  const Dims& Sizes(std::string_view key) const {
    return Get(key, Kind::kArray, "a list of sizes").sizes;
  }

 private:
  using Kind = JsonValue::Kind;

  struct Field {
    Kind kind = Kind::kOther;
    std::string text;
    int64_t number = 0;
    Dims sizes;
  };

  const Field& Get(std::string_view key, Kind kind, std::string_view expected) const;

  std::map<std::string, Field, std::less<>> fields_;
};

}  // namespace hlotool
