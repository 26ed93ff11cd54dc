#include "tensor/safetensors.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "base/checked.h"
#include "base/failure.h"
#include "base/json_writer.h"
#include "base/suggest.h"
#include "tensor/json_reader.h"

namespace hlotool {
namespace {

using Kind = JsonValue::Kind;

constexpr size_t kLengthBytes = 8;
constexpr int64_t kMaxDataBytes = INT64_MAX - UINT32_MAX;  // Leaves room for the header.
constexpr size_t kMaxNamesShown = 20;
constexpr std::string_view kMetadataKey = "__metadata__";

struct Dtype {
  std::string_view name;
  ElementType type;
};

constexpr Dtype kDtypes[] = {
    {"BOOL", ElementType::kPred},
    {"I8", ElementType::kS8},
    {"I16", ElementType::kS16},
    {"I32", ElementType::kS32},
    {"I64", ElementType::kS64},
    {"U8", ElementType::kU8},
    {"U16", ElementType::kU16},
    {"U32", ElementType::kU32},
    {"U64", ElementType::kU64},
    {"F8_E4M3", ElementType::kF8E4M3FN},
    {"F8_E4M3FNUZ", ElementType::kF8E4M3FNUZ},
    {"F8_E5M2", ElementType::kF8E5M2},
    {"F8_E5M2FNUZ", ElementType::kF8E5M2FNUZ},
    {"F8_E8M0", ElementType::kF8E8M0FNU},
    {"F16", ElementType::kF16},
    {"BF16", ElementType::kBF16},
    {"F32", ElementType::kF32},
    {"F64", ElementType::kF64},
    {"C64", ElementType::kC64},
};

// An entry while it is read.
struct Entry {
  std::string name;
  std::string dtype;
  std::optional<Dims> shape;
  std::optional<Dims> offsets;
  bool is_malformed = false;

  void Take(const JsonValue& value) {
    const std::string& field = value.path[1];
    if (field == "dtype") dtype = value.text;
    if (field != "shape" && field != "data_offsets") return;
    std::optional<Dims>& list = field == "shape" ? shape : offsets;
    if (value.path.size() == 2 && value.kind == Kind::kArray) {
      list.emplace();
    } else if (list && value.kind == Kind::kSize && list->size() < kMaxStoredRank) {
      list->push_back(value.number);
    } else {
      is_malformed = true;
    }
  }

  SafetensorsEntry Complete(std::string_view subject) && {
    if (is_malformed || dtype.empty() || !shape || !offsets || offsets->size() != 2)
      throw Failure("{} is damaged: it needs a dtype, a shape and two data_offsets", subject);
    return {std::move(name), std::move(dtype), std::move(*shape), offsets->front(),
            offsets->back()};
  }
};

// Those that contain `wanted` are the likeliest to help, if any do.
std::string ListNames(std::vector<std::string_view> names, std::string_view wanted) {
  const auto is_unrelated = [&](std::string_view name) { return name.find(wanted) == name.npos; };
  const bool narrows = !wanted.empty() && !std::ranges::all_of(names, is_unrelated);
  if (narrows) std::erase_if(names, is_unrelated);
  std::string list = narrows ? "these names contain it:" : "it holds:";
  const size_t shown = std::min(names.size(), kMaxNamesShown);
  for (size_t i = 0; i < shown; ++i) list += Format("\n  {}", names[i]);
  if (shown < names.size()) list += Format("\n  and {} more", names.size() - shown);
  return list;
}

StoredArray ToArray(const SafetensorsEntry& entry, int64_t data_start, const std::string& subject) {
  const std::optional<ElementType> type = entry.type();
  if (!type) {
    throw Failure("{} has the type `{}`; only known types of whole bytes can be read", subject,
                  entry.dtype);
  }
  const int64_t begin = entry.begin;
  const int64_t end = entry.end;
  StoredArray array{StoredType::Of(*type), type, entry.shape};
  array.data_offset = CheckedAdd(data_start, begin).value_or(INT64_MAX);
  if (!array.HasValidSize() || array.data_bytes() != end - begin) {
    throw Failure("{} is damaged: {} does not fill the bytes from {} to {}", subject, array, begin,
                  end);
  }
  return array;
}

std::string ReadHeaderJson(InputFile& file) {
  const std::string& path = file.path();
  const std::string lead = file.ReadUpTo(0, kSafetensorsLeadBytes);
  if (lead == "version h") throw Failure("{} is a Git LFS pointer; `git lfs pull` gets it", path);
  if (lead.size() < kSafetensorsLeadBytes)
    throw Failure("{} is truncated: it ends in its header", path);
  if (!LooksLikeSafetensors(lead)) throw Failure("{} is not a .safetensors file", path);
  size_t length = 0;
  for (size_t at = kLengthBytes; at-- > 0;) length = length << 8 | static_cast<uint8_t>(lead[at]);
  if (length > kMaxJsonBytes) {
    throw Failure("{} has a header of {} bytes; the limit is {}", path, length, kMaxJsonBytes);
  }
  std::string json = "{" + file.ReadUpTo(kSafetensorsLeadBytes, std::max<size_t>(length, 1) - 1);
  if (json.size() < length) throw Failure("{} is truncated: it ends in its header", path);
  return json;
}

}  // namespace

std::optional<ElementType> SafetensorsEntry::type() const {
  const auto* const known = std::ranges::find(kDtypes, dtype, &Dtype::name);
  return known == std::end(kDtypes) ? std::nullopt : std::optional(known->type);
}

int64_t SafetensorsContents::data_start() const {
  return static_cast<int64_t>(kLengthBytes + json.size());
}

SafetensorsContents ParseSafetensorsContents(std::string json, std::string_view file_name) {
  SafetensorsContents contents = {.json = std::move(json)};
  std::optional<Entry> entry;
  const auto finish_entry = [&] {
    if (!entry) return;
    const std::string subject = Format("tensor `{}` of {}", entry->name, file_name);
    const SafetensorsEntry& whole =
        contents.entries.emplace_back(std::move(*entry).Complete(subject));
    if (whole.begin > whole.end || whole.end > kMaxDataBytes)
      throw Failure("{} does not lie inside the file", subject);
    entry.reset();
  };
  const std::string problem = VisitJson(contents.json, [&](const JsonValue& value) {
    if (value.path.empty()) return;
    if (value.path[0] != kMetadataKey) {
      if (value.path.size() > 1) return entry->Take(value);
      finish_entry();
      entry = {.name = value.path[0]};
    } else if (value.path.size() > 1) {
      if (value.kind != Kind::kString) throw Failure("{} has metadata that is not text", file_name);
      contents.metadata.emplace_back(value.path[1], value.text);
    }
  });
  if (!problem.empty()) throw Failure("{} has a damaged header: {}", file_name, problem);
  finish_entry();
  std::set<std::string_view> names;
  for (const SafetensorsEntry& one : contents.entries) {
    if (!names.insert(one.name).second)
      throw Failure("{} has several tensors named `{}`", file_name, one.name);
  }
  std::ranges::stable_sort(contents.entries, {}, [](const SafetensorsEntry& one) {
    return std::pair(one.begin, one.end);
  });
  return contents;
}

SafetensorsContents ReadSafetensorsContents(InputFile& file) {
  SafetensorsContents contents = ParseSafetensorsContents(ReadHeaderJson(file), file.path());
  for (const SafetensorsEntry& entry : contents.entries) {
    if (entry.end > file.size().value_or(0) - contents.data_start())
      throw Failure("tensor `{}` of {} does not lie inside the file", entry.name, file.path());
  }
  return contents;
}

void ExpectTensorsFill(const SafetensorsContents& contents, std::optional<int64_t> file_size,
                       std::string_view file_name) {
  int64_t end = 0;
  for (const SafetensorsEntry& entry : contents.entries) {
    const std::string subject = Format("tensor `{}` of {}", entry.name, file_name);
    if (entry.type()) ToArray(entry, 0, subject);
    if (entry.begin != end)
      throw Failure("{} is damaged: it starts at byte {} of the data, not at {}", subject,
                    entry.begin, end);
    end = entry.end;
  }
  if (file_size > contents.data_start() + end)
    throw Failure("{} is damaged: it goes on after its last tensor", file_name);
}

void PackSafetensors(SafetensorsContents& contents) {
  // The format allows no gaps, so only with the widest first is every tensor aligned.
  std::ranges::stable_sort(contents.entries, std::greater(), &SafetensorsEntry::element_bytes);
  StringOutput output;
  JsonWriter json(output);
  json.BeginObject(JsonWriter::kInline);
  if (!contents.metadata.empty()) {
    json.Key(kMetadataKey).BeginObject();
    for (const auto& [key, value] : contents.metadata) json.Field(key, value);
    json.End();
  }
  int64_t end = 0;
  for (SafetensorsEntry& entry : contents.entries) {
    if (entry.bytes() > kMaxDataBytes - end) throw Failure("the result would be past 2^63 bytes");
    entry.end = end + entry.bytes();
    entry.begin = std::exchange(end, entry.end);
    json.Key(entry.name).BeginObject().Field("dtype", entry.dtype);
    json.Key("shape")
        .Array(entry.shape)
        .Key("data_offsets")
        .Array(Dims{entry.begin, entry.end})
        .End();
  }
  json.End();
  contents.json = output.text().substr(0, output.text().rfind('}') + 1);
  contents.json.append(-contents.json.size() % kLengthBytes, ' ');  // Aligns the data.
}

std::string SafetensorsContents::Header() const {
  std::string length;
  for (size_t i = 0; i < kLengthBytes; ++i) length += static_cast<char>(json.size() >> (8 * i));
  return length + json;
}

void FailToChooseTensor(const std::vector<std::string>& all,
                        const std::optional<std::string>& wanted, std::string_view file) {
  const std::vector<std::string_view> names(all.begin(), all.end());
  if (names.empty()) throw Failure("{} holds no tensors", file);
  if (!wanted) {
    throw Failure("{} has {} tensors; choose one with --tensor\n{}", file, names.size(),
                  ListNames(names, ""));
  }
  throw Failure("{} has no tensor `{}`{}\n{}", file, *wanted, DidYouMean(*wanted, names),
                ListNames(names, *wanted));
}

bool LooksLikeSafetensors(std::string_view lead) {
  return lead.size() >= kSafetensorsLeadBytes &&
         lead.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

NamedArray ParseSafetensorsHeader(std::string_view json, const std::optional<std::string>& tensor,
                                  std::string_view file_name) {
  std::vector<std::string> names;
  Entry entry;
  std::string chosen;
  int matches = 0;
  const std::string problem = VisitJson(json, [&](const JsonValue& value) {
    if (value.path.empty() || value.path[0] == kMetadataKey) return;
    if (value.path.size() == 1) names.push_back(value.path[0]);
    if (tensor && value.path[0] != *tensor) return;
    if (value.path.size() > 1) return entry.Take(value);
    chosen = value.path[0];
    ++matches;
  });
  if (!problem.empty()) throw Failure("{} has a damaged header: {}", file_name, problem);
  if (tensor && matches > 1) throw Failure("{} has several tensors named `{}`", file_name, *tensor);
  if (matches != 1) FailToChooseTensor(names, tensor, file_name);
  const std::string subject = Format("tensor `{}` of {}", chosen, file_name);
  return {chosen, ToArray(std::move(entry).Complete(subject),
                          static_cast<int64_t>(kLengthBytes + json.size()), subject)};
}

NamedArray ReadSafetensorsHeader(InputFile& file, const std::optional<std::string>& tensor) {
  NamedArray found = ParseSafetensorsHeader(ReadHeaderJson(file), tensor, file.path());
  file.RequireAllOf(found.array);
  return found;
}

SafetensorsLayout LayOutSafetensors(const NamedArray& tensor, InputFile* earlier) {
  const StoredArray& array = tensor.array;
  const auto* const dtype = std::ranges::find(kDtypes, array.type, &Dtype::type);
  if (dtype == std::end(kDtypes)) throw Failure(".safetensors has no type for {}", array);
  if (tensor.name == kMetadataKey) throw Failure("a tensor cannot be named {}", kMetadataKey);

  const SafetensorsContents before =
      earlier != nullptr ? ReadSafetensorsContents(*earlier) : SafetensorsContents();
  SafetensorsContents after = before;
  auto replaced = std::ranges::find(after.entries, tensor.name, &SafetensorsEntry::name);
  if (replaced == after.entries.end()) replaced = after.entries.emplace(replaced);
  *replaced = {tensor.name, std::string(dtype->name), array.dims, 0, array.data_bytes()};
  PackSafetensors(after);

  std::map<std::string_view, int64_t> earlier_offsets;
  for (const SafetensorsEntry& entry : before.entries)
    earlier_offsets[entry.name] = before.data_start() + entry.begin;
  SafetensorsLayout layout = {.header = after.Header(), .size = after.file_size()};
  for (const SafetensorsEntry& entry : after.entries) {
    const int64_t offset = after.data_start() + entry.begin;
    if (entry.name == tensor.name) {
      layout.tensor_offset = offset;
    } else {
      layout.kept.push_back({earlier_offsets[entry.name], offset, entry.bytes()});
    }
  }
  return layout;
}

}  // namespace hlotool
