#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/draft.h"
#include "base/new_folders.h"
#include "base/open_files.h"

namespace hlotool {

// Held until it is closed. If another run is writing to the folder, it waits or throws Failure.
Descriptor LockFolder(const std::string& folder, bool waits = false);

// Files that appear in a folder together, on Commit. Until then they are in a hidden folder, which
// a failure or an interrupt removes. Every refusal throws Failure.
class FolderOutput {
 public:
  struct File {
    std::string name;  // From the folder. It may lead into folders, which are made.
    int64_t size = 0;
  };

  // Makes the folder if need be, and locks it.
  explicit FolderOutput(std::string folder, bool waits = false);

  // Makes the files, full of zeros. They will replace any of their names, and `stale` will go.
  // Refuses if the disk has no room, or if one of those was read, other than `rewritten`.
  void Start(std::vector<File> files, std::vector<std::string> stale = {},
             std::string_view rewritten = "");
  void Write(size_t file, int64_t offset, std::string_view bytes);
  // The first file appears first, after all that is replaced has gone.
  void Commit();

 private:
  std::string Inside(const std::string& name) const;
  void ExpectReplaceable(const std::string& name, std::string_view rewritten) const;
  void ExpectRoom() const;
  const Descriptor& Open(size_t file, int flags);
  void Close(OpenFiles<Descriptor>::Slot& slot) const;
  void RemoveDraft() const;

  std::string folder_;
  NewFolders new_folders_;
  Descriptor lock_;
  std::vector<File> files_;
  std::vector<std::string> stale_;
  std::vector<std::string> subfolders_;  // Outermost first.
  OutputDraft draft_;
  OpenFiles<Descriptor> open_;
  std::optional<Cleanup> cleanup_;
};

}  // namespace hlotool
