// Finds the module in either encoding. read/ takes the binary one, so text is turned into that.
#include "proto/reader.h"

#include <google/protobuf/arena.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <climits>
#include <set>

#include "base/failure.h"
#include "base/ready_pages.h"
#include "proto/read/context.h"
#include "proto/read/outline.h"
#include "proto/read/sniff.h"
#include "proto/wire.h"

namespace hlotool::proto {
namespace {

namespace protobuf = google::protobuf;

constexpr size_t kLargestArenaBlock = size_t{1} << 20;

using FieldNames = std::set<std::string>;

void FindUnknownFields(const protobuf::Message& message, FieldNames& names) {
  const protobuf::Reflection& reflection = *message.GetReflection();
  const protobuf::UnknownFieldSet& unknown = reflection.GetUnknownFields(message);
  for (int i = 0; i < unknown.field_count(); ++i) {
    names.insert(
        Format("{}.{}", std::string(message.GetDescriptor()->name()), unknown.field(i).number()));
  }
  std::vector<const protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const protobuf::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) {
      FindUnknownFields(reflection.GetMessage(message, field), names);
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i)
      FindUnknownFields(reflection.GetRepeatedMessage(message, field, i), names);
  }
}

// Keeps the text parser's first error, and the fields that it warns of having skipped.
class Complaints : public protobuf::io::ErrorCollector {
 public:
  struct Error {
    int line = 0;
    int column = 0;
    std::string message;
  };

#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int column, absl::string_view message) override {
    OnError({line, column, std::string(message)});
  }
  void RecordWarning(int, int, absl::string_view message) override {
    OnWarning({message.data(), message.size()});
  }
#else
  void AddError(int line, int column, const std::string& message) override {
    OnError({line, column, message});
  }
  void AddWarning(int, int, const std::string& message) override { OnWarning(message); }
#endif

  std::optional<Error> first_error;
  FieldNames skipped;
  bool skipped_in_wrapper = false;

 private:
  void OnError(Error error) {
    if (!first_error) first_error = std::move(error);
  }

  // The warning quotes the type of the message, and last the field.
  void OnWarning(std::string_view message) {
    for (const std::string_view wrapper : {".HloProto\"", ".HloSnapshot\""})
      skipped_in_wrapper |= message.find(wrapper) != std::string_view::npos;
    message = message.substr(0, message.rfind('"'));
    skipped.emplace(message.substr(message.rfind('"') + 1));
  }
};

// The parser counts from 0, and moves to a multiple of 8 at a tab.
size_t OffsetOf(std::string_view text, const Complaints::Error& error) {
  size_t offset = 0;
  for (int line = 0; line < error.line && offset < text.size(); ++offset)
    line += text[offset] == '\n' ? 1 : 0;
  for (int64_t column = 0; column < error.column && offset < text.size(); ++offset)
    column += text[offset] == '\t' ? 8 - column % 8 : 1;
  return offset;
}

class Decoder {
 public:
  Decoder(const SourceFile& source, std::string_view bytes, Diagnostics& diagnostics,
          bool finds_skipped)
      : source_(source), bytes_(bytes), diagnostics_(diagnostics), finds_skipped_(finds_skipped) {}

  // The binary module, in the file or in `store`. None if the file holds no HLO, or with an error
  // if it is damaged.
  std::optional<std::string_view> Find(Store& store) {
    if (const auto text = FindTextProto(bytes_)) {
      const pb::HloModuleProto* const module = DecodeText(*text);
      return module != nullptr ? std::optional(store.KeepText(module->SerializeAsString()))
                               : std::nullopt;
    }
    const std::optional<BinaryModule> binary = FindBinaryModule(bytes_);
    if (!binary) return std::nullopt;
    if (binary->cut_short) {
      diagnostics_.Error("ends-early"_code, {}, "the protobuf ends early, after {}",
                         Counted(bytes_.size(), "byte"));
      return std::nullopt;
    }
    has_company_ = binary->has_company;
    if (finds_skipped_) {
      auto& module = New<pb::HloModuleProto>();
      if (Merge(binary->bytes, module)) FindUnknownFields(module, skipped_);
    }
    return binary->bytes;
  }

  const FieldNames& skipped() const { return skipped_; }
  bool has_company() const { return has_company_; }

 private:
  static protobuf::ArenaOptions LargeBlocks() {
    protobuf::ArenaOptions options;
    options.max_block_size = kLargestArenaBlock;
    return options;
  }

  template <class Message>
  Message& New() {
    return static_cast<Message&>(*Message::default_instance().New(&arena_));
  }

  const pb::HloModuleProto* DecodeText(const TextProto& text) {
    if (text.body.find("computation") == std::string_view::npos) return nullptr;
    auto& snapshot = New<pb::HloSnapshot>();
    protobuf::Message* message = snapshot.mutable_hlo()->mutable_hlo_module();
    if (text.first_field == "hlo_module") message = snapshot.mutable_hlo();
    if (text.first_field == "hlo") message = &snapshot;

    Complaints complaints;
    protobuf::TextFormat::Parser parser;
    parser.AllowUnknownField(true);
    parser.AllowFieldNumber(true);
    parser.SetRecursionLimit(kMaxMessageDepth);
    parser.RecordErrorsTo(&complaints);
    protobuf::io::ArrayInputStream in(
        text.body.data(), static_cast<int>(std::min<size_t>(text.body.size(), INT_MAX)));
    if (!parser.Parse(&in, message)) {
      Report(text.body, complaints.first_error.value_or(Complaints::Error()));
      return nullptr;
    }
    skipped_ = std::move(complaints.skipped);
    has_company_ = complaints.skipped_in_wrapper;
    const pb::HloModuleProto& module = snapshot.hlo().hlo_module();
    const bool is_hlo = !module.computations().empty() || !module.entry_computation_name().empty();
    return is_hlo ? &module : nullptr;
  }

  void Report(std::string_view body, const Complaints::Error& error) {
    const size_t offset = OffsetOf(body, error);
    const auto at = static_cast<uint32_t>(body.data() - source_.text().data() + offset);
    if (offset == body.size()) {
      diagnostics_.Error("ends-early"_code, {at, at}, "the protobuf ends early");
    } else if (error.message.starts_with("Message is too deep")) {
      diagnostics_.Error("nesting-too-deep"_code, {at, at + 1},
                         "this is nested deeper than the limit of {} levels", kMaxNesting);
    } else {
      diagnostics_.Error("proto-encoding"_code, {at, at + 1}, "this is not protobuf's text format")
          .Note("protobuf says: {}", error.message);
    }
  }

  const SourceFile& source_;
  std::string_view bytes_;
  Diagnostics& diagnostics_;
  bool finds_skipped_;
  protobuf::Arena arena_{LargeBlocks()};
  FieldNames skipped_;
  bool has_company_ = false;
};

}  // namespace
}  // namespace hlotool::proto

namespace hlotool {

std::optional<Module> ReadProto(std::shared_ptr<const SourceFile> source, std::string_view bytes,
                                Diagnostics& diagnostics, const ProtoReadOptions& options) {
  proto::Decoder decoder(*source, bytes, diagnostics, options.skipped_fields != nullptr);
  EditableModule module(std::move(source));
  const std::optional<std::string_view> binary = decoder.Find(module.store());
  if (!binary) return std::nullopt;
  if (options.skipped_fields != nullptr && !decoder.skipped().empty()) {
    const std::vector<std::string_view> names(decoder.skipped().begin(), decoder.skipped().end());
    *options.skipped_fields =
        Format("skipped protobuf fields that hlotool does not use: {}", Join(names));
  }
  if (options.is_lone_module != nullptr) *options.is_lone_module = !decoder.has_company();
  const ReadyPages pages(binary->size() * 4);
  const Diagnostics before = diagnostics;
  proto::Context context(module, diagnostics, options.lenient);
  try {
    if (proto::ReadModule(context, *binary)) return module;
  } catch (const proto::Undecodable&) {
    diagnostics = before;  // What was found so far may well come from the damage.
    diagnostics
        .Error("proto-encoding"_code, {},
               "this HLO protobuf is damaged, or nests far more than {} levels", kMaxNesting)
        .Help("copy it again as a binary file: converting line ends or encodings breaks it");
  }
  return std::nullopt;
}

const Sharding* ReadShardingProto(std::string_view bytes, EditableModule& module) {
  pb::OpSharding message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    throw Failure("this is neither a sharding in braces nor a serialized one");
  Diagnostics unused;
  proto::Context context(module, unused, /*lenient=*/false);
  try {
    return proto::ReadSharding(context, message);
  } catch (const proto::Refusal& refusal) {
    throw Failure("{}", refusal.diagnostic.message);
  }
}

}  // namespace hlotool
