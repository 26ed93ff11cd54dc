// Hugging Face's .safetensors files. Bad input throws a Failure that names the file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tensor/input_file.h"
#include "tensor/stored_array.h"

namespace hlotool {

// The format has no magic: it starts with a small 64-bit length and a JSON object.
inline constexpr size_t kSafetensorsLeadBytes = 9;
bool LooksLikeSafetensors(std::string_view lead);

struct NamedArray {
  std::string name;
  StoredArray array;
};

// `json` is the whole header without its length. `tensor` may be absent if there is only one.
NamedArray ParseSafetensorsHeader(std::string_view json, const std::optional<std::string>& tensor,
                                  std::string_view file_name);
// Also checks that the tensor's data is all there.
NamedArray ReadSafetensorsHeader(InputFile& file, const std::optional<std::string>& tensor);

// Lists the names that the user may have meant.
[[noreturn]] void FailToChooseTensor(const std::vector<std::string>& all,
                                     const std::optional<std::string>& wanted,
                                     std::string_view file);

struct SafetensorsEntry {
  std::string name;
  std::string dtype;
  Dims shape;
  int64_t begin = 0;  // From the start of the data.
  int64_t end = 0;

  std::optional<ElementType> type() const;  // None for the packed types.
  int element_bytes() const { return ByteWidth(type().value_or(ElementType::kU8)); }
  int64_t bytes() const { return end - begin; }
};

// All that a header says.
struct SafetensorsContents {
  std::string json;
  std::vector<std::pair<std::string, std::string>> metadata;
  std::vector<SafetensorsEntry> entries;  // In the order of their data.

  int64_t data_start() const;
  int64_t file_size() const { return data_start() + (entries.empty() ? 0 : entries.back().end); }
  std::string Header() const;  // Everything before the data.
};

SafetensorsContents ParseSafetensorsContents(std::string json, std::string_view file_name);
// Also checks that all data is there.
SafetensorsContents ReadSafetensorsContents(InputFile& file);
// The format wants every byte of the data to be in exactly one tensor.
void ExpectTensorsFill(const SafetensorsContents& contents, std::optional<int64_t> file_size,
                       std::string_view file_name);
// Orders the entries, gives them their offsets, and writes `json`. Each keeps its number of bytes.
void PackSafetensors(SafetensorsContents& contents);

// A file that holds a new tensor, and the other tensors and the metadata of an earlier file.
struct SafetensorsLayout {
  struct Kept {
    int64_t from = 0;  // In the earlier file.
    int64_t to = 0;
    int64_t size = 0;
  };

  std::string header;  // Everything before the data.
  int64_t tensor_offset = 0;
  std::vector<Kept> kept;
  int64_t size = 0;
};

// The tensor's type must be known. It takes the place of one of its name. `earlier` may be null.
SafetensorsLayout LayOutSafetensors(const NamedArray& tensor, InputFile* earlier);

}  // namespace hlotool
