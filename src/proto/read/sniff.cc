#include "proto/read/sniff.h"

#include <absl/strings/ascii.h>
#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <climits>

#include "proto/reader.h"
#include "proto/wire.h"

namespace hlotool::proto {
namespace {

constexpr size_t kSniffedBytes = 4096;

// The numbers of hlo.proto.
constexpr uint32_t kWrapped = 1;
constexpr uint32_t kName = 1;
constexpr uint32_t kEntryName = 2;
constexpr uint32_t kComputations = 3;
constexpr uint32_t kInstructions = 2;
constexpr uint32_t kOpcode = 2;
constexpr uint32_t kShape = 3;

bool IsWordByte(char byte) {
  return absl::ascii_islower(byte) || absl::ascii_isdigit(byte) || byte == '_' || byte == '-';
}

bool IsInstruction(std::string_view message) {
  const std::string_view opcode = FieldOf(message, kOpcode);
  return !opcode.empty() && std::ranges::all_of(opcode, IsWordByte) &&
         !FieldOf(message, kShape).empty();
}

bool IsModule(std::string_view message) {
  const std::string_view entry_name = FieldOf(message, kEntryName);
  for (Fields fields(message); fields.Seek(kComputations);) {
    if (IsInstruction(FieldOf(fields.value(), kInstructions)) ||
        (!entry_name.empty() && FieldOf(fields.value(), kName) == entry_name))
      return true;
  }
  return false;
}

// An HloProto wraps the module once, and an HloSnapshot twice.
std::optional<BinaryModule> Unwrap(std::string_view message) {
  bool cut_short = false;
  bool has_company = false;
  for (int wrappers = 0; wrappers <= 2; ++wrappers) {
    Fields fields(message);
    if (IsModule(message)) {
      fields.SkipAll();
      return BinaryModule{message, cut_short || fields.cut_short(), has_company};
    }
    if (!fields.Seek(kWrapped)) break;
    const size_t tag_and_length =
        1 + google::protobuf::io::CodedOutputStream::VarintSize64(fields.value().size());
    has_company |= message.size() != tag_and_length + fields.value().size();
    message = fields.value();
    cut_short = fields.cut_short();
  }
  return std::nullopt;
}

void CollectModules(std::string_view message, int levels, std::vector<std::string_view>& modules) {
  for (Fields fields(message); levels > 0 && fields.Next();) {
    if (IsModule(fields.value())) {
      modules.push_back(fields.value());
    } else {
      CollectModules(fields.value(), levels - 1, modules);
    }
  }
}

bool IsBinary(std::string_view bytes) {
  return std::ranges::any_of(bytes.substr(0, kSniffedBytes), [](char byte) {
    return static_cast<uint8_t>(byte) < ' ' && !absl::ascii_isspace(byte);
  });
}

// Reads just enough of the text format to tell it from HLO and from logs.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { Skip(0); }

  std::string_view rest() const { return rest_; }

  bool AcceptOneOf(std::string_view bytes) {
    if (rest_.empty() || bytes.find(rest_[0]) == std::string_view::npos) return false;
    Skip(1);
    return true;
  }

  std::string_view Word() {
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, IsWordByte));
    Skip(word.size());
    return word;
  }

  bool AcceptStringOrNumber() {
    if (!rest_.starts_with('"'))
      return !rest_.empty() && absl::ascii_isdigit(rest_[0]) && !Word().empty();
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    Skip(end + 1);
    return true;
  }

  // Newer protobufs start debugging output with a short link, so that it does not parse.
  void SkipDebugMarker() {
    if (rest_.starts_with("goo.gle/") || rest_.starts_with("go/"))
      Skip(rest_.find_first_of(" \t\r\n"));
  }

 private:
  void Skip(size_t count) {
    const auto drop = [this](size_t size) { rest_.remove_prefix(std::min(size, rest_.size())); };
    drop(count);
    while (!rest_.empty() && (absl::ascii_isspace(rest_[0]) || rest_[0] == '#'))
      drop(rest_[0] == '#' ? rest_.find('\n') : 1);
  }

  std::string_view rest_;
};

// Some opened messages, `field: value`, and then what may follow a field.
bool StartsWithField(Tokens in) {
  bool has_colon = false;
  do {
    if (in.Word().empty()) return false;
    has_colon = in.AcceptOneOf(":");
  } while (in.AcceptOneOf("{<"));
  if (!has_colon || !in.AcceptStringOrNumber()) return false;
  in.AcceptOneOf(",;");
  return in.rest().empty() || in.AcceptOneOf("}>") || (!in.Word().empty() && in.AcceptOneOf(":{<"));
}

}  // namespace

std::optional<TextProto> FindTextProto(std::string_view bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  Tokens in(bytes);
  in.SkipDebugMarker();
  if (!StartsWithField(in)) return std::nullopt;
  return TextProto{.body = in.rest(), .first_field = in.Word()};
}

std::optional<BinaryModule> FindBinaryModule(std::string_view bytes) {
  if (!IsBinary(bytes)) return std::nullopt;
  if (const std::optional<BinaryModule> module = Unwrap(bytes)) return module;
  // XLA writes an HloUnoptimizedSnapshot after its length, and the arguments after it.
  Fields stream(bytes);
  std::optional<BinaryModule> module =
      stream.ReadDelimited() ? Unwrap(stream.value()) : std::nullopt;
  if (module) module->has_company = true;
  return module;
}

}  // namespace hlotool::proto

namespace hlotool {

std::vector<std::string_view> FindNestedModules(std::string_view bytes) {
  constexpr int kMostLevels = 8;  // A profile has its modules six down.
  std::vector<std::string_view> modules;
  if (proto::IsBinary(bytes)) proto::CollectModules(bytes, kMostLevels, modules);
  return modules;
}

bool LooksLikeProto(std::string_view bytes) {
  if (proto::FindTextProto(bytes)) return true;
  if (!proto::IsBinary(bytes)) return false;
  proto::Fields fields(bytes);
  fields.SkipAll();
  return fields.is_sound() || proto::FindBinaryModule(bytes);
}

}  // namespace hlotool
