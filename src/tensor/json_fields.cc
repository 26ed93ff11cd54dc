#include "tensor/json_fields.h"

#include "base/failure.h"
#include "tensor/split_plan.h"

namespace hlotool {

void JsonFields::Take(const JsonValue& value, size_t depth) {
  // These bound the memory that a strange file can take.
  constexpr size_t kMostKeys = 4096;
  if (value.path.size() <= depth || (fields_.size() == kMostKeys && !Has(value.path[depth])))
    return;
  Field& field = fields_[value.path[depth]];
  if (value.path.size() == depth + 1) {
    field = {value.kind, std::string(value.text), value.number, {}};
  } else if (field.kind == Kind::kArray && value.kind == Kind::kSize &&
             std::ssize(field.sizes) < kMaxShards) {
    field.sizes.push_back(value.number);
  } else {
    field.kind = Kind::kOther;
  }
}

const JsonFields::Field& JsonFields::Get(std::string_view key, Kind kind,
                                         std::string_view expected) const {
  const auto found = fields_.find(key);
  if (found == fields_.end()) throw Failure("`{}` is missing", key);
  if (found->second.kind != kind) throw Failure("`{}` is not {}", key, expected);
  return found->second;
}

}  // namespace hlotool
