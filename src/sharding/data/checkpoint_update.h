#pragma once

#include <optional>
#include <string>

#include "base/output.h"
#include "tensor/file_version.h"
#include "tensor/safetensors.h"

namespace hlotool {

// A .safetensors file that gets one tensor, and keeps its others and its metadata. Runs that update
// the same file take turns.
class CheckpointUpdate {
 public:
  // The file need not exist. Throws Failure if it is one of the inputs, or is damaged.
  CheckpointUpdate(std::string path, const NamedArray& tensor);

  // Writes everything but the tensor's data. Returns where that goes.
  int64_t WriteTheRest();
  FileOutput& output() { return output_; }
  void Commit();

 private:
  void OpenEarlier();

  std::string path_;
  FileOutput output_;
  FileVersion earlier_version_ = FileVersion::kAbsent;
  Descriptor lock_;
  std::optional<InputFile> earlier_;
  SafetensorsLayout layout_;
};

}  // namespace hlotool
