#include "tensor/result_folder.h"

#include <fcntl.h>

#include <charconv>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "base/draft.h"
#include "base/failure.h"
#include "base/interrupt.h"
#include "base/output.h"
#include "base/read_files.h"
#include "tensor/npy.h"

namespace hlotool {
namespace {

namespace fs = std::filesystem;

std::string ResultFileName(std::string_view stem, size_t index) {
  return Format("{}-{}.npy", stem, index);
}

std::optional<size_t> ResultIndexOf(std::string_view stem, const std::string& name) {
  if (name.size() <= stem.size()) return std::nullopt;
  size_t index = 0;
  std::from_chars(name.data() + stem.size() + 1, name.data() + name.size(), index);
  return name == ResultFileName(stem, index) ? std::optional(index) : std::nullopt;
}

// Errors name `target`, since the user has never heard of the draft.
void WriteDraft(const Tensor& result, const fs::path& draft, const fs::path& target) {
  Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666));
  if (!file.valid()) FailToWrite(target);
  StreamOutput output(file.get(), target);
  WriteNpy(result, output);
  if (!file.Close()) FailToWrite(target);
}

}  // namespace

ResultFolder::ResultFolder(std::string path, std::string_view stem)
    : path_(std::move(path)), stem_(stem), new_folders_(path_) {
  if (access(path_.c_str(), W_OK) != 0) FailToWrite(path_);
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::optional<size_t> index = ResultIndexOf(stem_, entry.path().filename());
    if (!index) continue;
    if (fs::is_directory(entry.symlink_status()))
      throw Failure("{} is a folder; remove it, or choose another place", entry.path().native());
    RefuseIfRead(entry.path(), "earlier results are replaced or removed; choose another folder");
    earlier_.push_back(*index);
  }
}

void ResultFolder::Replace(std::span<const Tensor> results) {
  // The drafts are closed files in a temporary folder, since there may be more results than a
  // process can keep open.
  OutputDraft folder;
  std::vector<fs::path> drafts;
  const Cleanup remove_drafts([&] {
    for (const fs::path& draft : drafts) unlink(draft.c_str());
    rmdir(folder.path.c_str());
  });
  {
    const Uninterrupted scope;
    folder = MakeDraft(OutputDraft::Kind::kFolder, path_, path_);
    for (size_t i = 0; i < results.size(); ++i)
      drafts.push_back(fs::path(folder.path) / ResultFileName(stem_, i));
  }
  const auto target = [&](size_t index) { return fs::path(path_) / ResultFileName(stem_, index); };
  for (size_t i = 0; i < results.size(); ++i) WriteDraft(results[i], drafts[i], target(i));

  const Uninterrupted all_or_none;
  for (size_t i = 0; i < results.size(); ++i) {
    if (std::rename(drafts[i].c_str(), target(i).c_str()) != 0) FailToWrite(target(i));
  }
  for (const size_t i : earlier_) {
    if (i >= results.size() && unlink(target(i).c_str()) != 0 && errno != ENOENT)
      FailToWrite(target(i));
  }
  new_folders_.Keep();
}

}  // namespace hlotool
