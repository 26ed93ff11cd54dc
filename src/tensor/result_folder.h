#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/new_folders.h"
#include "tensor/tensor.h"

namespace hlotool {

// Where `run` puts result-0.npy and so on. Other files in it are left alone.
class ResultFolder {
 public:
  // Makes the folder, so that a bad path fails before the work starts. Throws Failure if this
  // run has read one of the results there, which Replace would overwrite or remove.
  explicit ResultFolder(std::string path, std::string_view stem = "result");

  // Writes all the results, and only then replaces or removes those of an earlier run.
  void Replace(std::span<const Tensor> results);

 private:
  std::string path_;
  std::string_view stem_;
  NewFolders new_folders_;
  std::vector<size_t> earlier_;  // The indices of the results that an earlier run left here.
};

}  // namespace hlotool
