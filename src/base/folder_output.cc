#include "base/folder_output.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>
#include <set>

#include "base/byte_size.h"
#include "base/checked.h"
#include "base/failure.h"
#include "base/output.h"
#include "base/read_files.h"

namespace hlotool {

Descriptor LockFolder(const std::string& folder, bool waits) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY));
  if (!lock.valid()) FailToWrite(folder);
  // Some network file systems have no locks, which is no reason to refuse.
  if (flock(lock.get(), waits ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Failure("another split is writing to {}", folder);
  return lock;
}

FolderOutput::FolderOutput(std::string folder, bool waits)
    : folder_(std::move(folder)), new_folders_(folder_), lock_(LockFolder(folder_, waits)) {}

std::string FolderOutput::Inside(const std::string& name) const {
  return std::filesystem::path(folder_) / name;
}

void FolderOutput::Start(std::vector<File> files, std::vector<std::string> stale,
                         std::string_view rewritten) {
  files_ = std::move(files);
  stale_ = std::move(stale);
  std::set<std::string> subfolders;
  for (const File& file : files_) {
    ExpectReplaceable(file.name, rewritten);
    for (size_t at = 0; (at = file.name.find('/', at)) != std::string::npos; ++at)
      subfolders.insert(file.name.substr(0, at));
  }
  for (const std::string& name : stale_) ExpectReplaceable(name, rewritten);
  subfolders_.assign(subfolders.begin(), subfolders.end());
  for (const std::string& name : subfolders_) {
    std::error_code missing;
    const auto status = std::filesystem::symlink_status(Inside(name), missing);
    if (exists(status) && !is_directory(status))
      throw Failure("cannot write into {}: it is not a folder", Inside(name));
  }
  {
    const Uninterrupted scope;
    draft_ = MakeDraft(OutputDraft::Kind::kFolder, folder_, folder_);
    cleanup_.emplace([this] { RemoveDraft(); });
  }
  ExpectRoom();
  for (const std::string& name : subfolders_) {
    if (mkdirat(draft_.handle.get(), name.c_str(), 0777) != 0) FailToWrite(Inside(name));
  }
  for (size_t i = 0; i < files_.size(); ++i) {
    const Descriptor& file = Open(i, O_CREAT | O_EXCL);
    if (ftruncate(file.get(), files_[i].size) != 0) FailToWrite(Inside(files_[i].name));
    Reserve(file, files_[i].size);
  }
}

void FolderOutput::ExpectReplaceable(const std::string& name, std::string_view rewritten) const {
  if (name != rewritten) RefuseIfRead(Inside(name), "choose another folder");
  std::error_code missing;
  if (is_directory(std::filesystem::symlink_status(Inside(name), missing)))
    throw Failure("cannot write {}: it is a folder", Inside(name));
}

void FolderOutput::ExpectRoom() const {
  int64_t needed = 0;
  for (const File& file : files_) needed = CheckedAdd(needed, file.size).value_or(INT64_MAX);
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(folder_, unknown);
  // Some file systems give no figures, and say 0.
  if (unknown || space.capacity == 0 || std::cmp_less_equal(needed, space.free)) return;
  throw Failure("cannot write {}: it needs {}, and the disk has {} free", folder_,
                FormatByteSize(needed), FormatByteSize(static_cast<int64_t>(space.free)));
}

void FolderOutput::Write(size_t file, int64_t offset, std::string_view bytes) {
  WriteAt(Open(file, 0), offset, bytes, Inside(files_[file].name));
}

const Descriptor& FolderOutput::Open(size_t file, int flags) {
  const auto number = static_cast<int64_t>(file);
  auto& slot = open_.SlotOf(number);
  if (slot.number != number) {
    Close(slot);
    slot.file.emplace(
        openat(draft_.handle.get(), files_[file].name.c_str(), O_WRONLY | flags, 0666));
    if (!slot.file->valid()) FailToWrite(Inside(files_[file].name));
    slot.number = number;
  }
  return *slot.file;
}

void FolderOutput::Close(OpenFiles<Descriptor>::Slot& slot) const {
  if (slot.file && !slot.file->Close()) FailToWrite(Inside(files_[slot.number].name));
}

void FolderOutput::Commit() {
  for (auto& slot : open_.slots()) Close(slot);
  const Uninterrupted scope;
  for (const std::string& name : subfolders_) {
    if (mkdirat(lock_.get(), name.c_str(), 0777) != 0 && errno != EEXIST) FailToWrite(Inside(name));
  }
  // Old and new files never stand together, even if the process is killed here.
  const auto remove = [&](const std::string& name) {
    if (unlinkat(lock_.get(), name.c_str(), 0) != 0 && errno != ENOENT) FailToWrite(Inside(name));
  };
  for (const std::string& name : stale_) remove(name);
  for (const File& file : files_) remove(file.name);
  for (const File& file : files_) {
    if (renameat(draft_.handle.get(), file.name.c_str(), lock_.get(), file.name.c_str()) != 0)
      FailToWrite(Inside(file.name));
  }
  new_folders_.Keep();
  cleanup_.reset();
}

void FolderOutput::RemoveDraft() const {
  for (const File& file : files_) unlinkat(draft_.handle.get(), file.name.c_str(), 0);
  for (size_t i = subfolders_.size(); i-- > 0;)
    unlinkat(draft_.handle.get(), subfolders_[i].c_str(), AT_REMOVEDIR);
  rmdir(draft_.path.c_str());
}

}  // namespace hlotool
