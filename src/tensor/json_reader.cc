#include "tensor/json_reader.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "base/failure.h"
#include "tensor/input_file.h"

namespace hlotool {
namespace {

using Kind = JsonValue::Kind;

constexpr size_t kMaxDepth = 256;

class Visitor final : public nlohmann::json_sax<nlohmann::json> {
 public:
  Visitor(std::string_view text, const std::function<void(const JsonValue&)>& visit)
      : text_(text), visit_(visit) {}

  const std::string& problem() const { return problem_; }

  bool null() override { return Visit({}); }
  bool boolean(bool value) override { return Visit({.kind = Kind::kBoolean, .number = value}); }
  bool number_integer(int64_t /*negative*/) override { return Visit({}); }
  bool number_unsigned(uint64_t value) override {
    if (!std::in_range<int64_t>(value)) return Visit({});
    return Visit({.kind = Kind::kSize, .number = static_cast<int64_t>(value)});
  }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return Visit({}); }
  bool string(std::string& text) override { return Visit({.kind = Kind::kString, .text = text}); }
  bool binary(binary_t& /*bytes*/) override { return Visit({}); }
  bool start_object(size_t /*size*/) override { return Open(Kind::kObject); }
  bool start_array(size_t /*size*/) override { return Open(Kind::kArray); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }
  bool key(std::string& key) override {
    path_.back() = key;
    return true;
  }
  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    // `position` counts the bytes that were read, and the end of the text as one more.
    if (position > text_.size()) {
      problem_ = Format("its JSON breaks off after {}", Counted(text_.size(), "byte"));
    } else {
      const std::string_view before = text_.substr(0, position - 1);
      problem_ = Format("its JSON has a mistake at line {}, column {}",
                        std::ranges::count(before, '\n') + 1, position - (before.rfind('\n') + 1));
    }
    return false;
  }

 private:
  bool Visit(JsonValue value) {
    value.path = path_;
    visit_(value);
    return true;
  }

  bool Open(Kind kind) {
    if (path_.size() == kMaxDepth) {
      problem_ = Format("its JSON nests more than {} deep", kMaxDepth);
      return false;
    }
    Visit({.kind = kind});
    path_.emplace_back();
    return true;
  }

  bool Close() {
    path_.pop_back();
    return true;
  }

  std::string_view text_;
  const std::function<void(const JsonValue&)>& visit_;
  std::vector<std::string> path_;
  std::string problem_;
};

}  // namespace

std::string VisitJson(std::string_view text, const std::function<void(const JsonValue&)>& visit) {
  Visitor visitor(text, visit);
  nlohmann::json::sax_parse(text, &visitor);
  return visitor.problem();
}

std::string ReadJsonFile(const std::string& path) {
  InputFile file(path);
  if (file.size() > static_cast<int64_t>(kMaxJsonBytes)) {
    throw Failure("{} is larger than the limit of {} bytes", path, kMaxJsonBytes);
  }
  return file.ReadUpTo(0, kMaxJsonBytes);
}

}  // namespace hlotool
