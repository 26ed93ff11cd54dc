// Checkpoints as Hugging Face's tools save them. Every refusal throws Failure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sharding/checkpoint/checkpoint.h"

namespace hlotool {

bool IsIndexName(std::string_view path);
// An index, or a folder that has one or a .safetensors file.
bool IsCheckpointFolder(const std::string& path);

// From a folder, its index, or a lone .safetensors file. `output` is a folder that is no part of
// it.
Checkpoint ReadWholeCheckpoint(const std::string& path, const std::string& output);

// The file of the checkpoint at `path` that holds the tensor.
std::string FileOfTensor(const std::string& path, const std::optional<std::string>& tensor);

// The names of the folder's own .safetensors files, with numbers in their order.
std::vector<std::string> WeightFileNames(const std::string& folder);
// Every file in and below the folder, but for those named, git's and those of `output`.
std::vector<OtherFile> OtherFiles(const std::string& folder, const std::vector<std::string>& but,
                                  const std::string& output);

}  // namespace hlotool
