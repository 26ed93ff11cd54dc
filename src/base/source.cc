#include "base/source.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/byte_scan.h"
#include "base/descriptor.h"
#include "base/escape.h"
#include "base/failure.h"
#include "base/heap.h"
#include "base/read_files.h"
#include "base/utf8.h"

namespace hlotool {
namespace {

constexpr size_t kMemoryPerByte = 6;  // The text, and what is made of it.

void CheckSize(const std::string& name, size_t size) {
  if (size > kMaxSourceBytes) throw Failure("{} is over the limit of 2 GiB for one module", name);
}

}  // namespace

std::shared_ptr<SourceFile> SourceFile::Read(const std::string& path) {
  auto file = std::make_shared<SourceFile>();
  file->name_ = path == "-" ? "<stdin>" : path;
  const Descriptor input(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY));
  if (!input.valid()) throw Failure("cannot open {}: {}", file->name_, LastSystemError());
  NoteRead(input.get());
  file->ReadAll(input.get());
  return file;
}

std::shared_ptr<SourceFile> SourceFile::FromText(std::string name, std::string_view text) {
  CheckSize(name, text.size());
  auto file = std::make_shared<SourceFile>();
  file->name_ = std::move(name);
  file->Reserve(text.size());
  file->size_ = text.size();
  std::fill_n(std::ranges::copy(text, file->bytes_.get()).out, kScanPadding, '\0');
  return file;
}

std::shared_ptr<SourceFile> SourceFile::PickedFrom(std::shared_ptr<const SourceFile> original,
                                                   std::string_view text,
                                                   std::vector<Provenance> provenance) {
  std::shared_ptr<SourceFile> file = FromText(original->name(), text);
  file->original_ = std::move(original);
  file->provenance_ = std::move(provenance);
  return file;
}

uint32_t SourceFile::OriginalOffset(uint32_t offset) const {
  if (original_ == nullptr) return offset;
  const Provenance& stretch =
      std::ranges::upper_bound(provenance_, offset, {}, &Provenance::offset)[-1];
  return original_->OriginalOffset(std::min<size_t>(
      stretch.original_offset + (offset - stretch.offset), original_->text().size()));
}

void SourceFile::Reserve(size_t capacity) {
  // Not `new`, whose failure ends the process: ReadAll has more to say.
  auto* const grown = static_cast<char*>(std::malloc(capacity + kScanPadding));
  if (grown == nullptr) throw std::bad_alloc();
  std::copy_n(bytes_.get(), size_, grown);
  bytes_ = {grown, Release{0}};
}

void SourceFile::Release::operator()(char* bytes) const {
  if (mapped == 0) return std::free(bytes);
  munmap(bytes, mapped);
}

// Copying a large file takes a tenth of the time of reading the module in it.
bool SourceFile::Map(int descriptor, size_t size) {
  constexpr size_t kWorthMapping = 256 << 10;
  if (size < kWorthMapping || lseek(descriptor, 0, SEEK_CUR) != 0) return false;
  const size_t length = size + kScanPadding;
  void* const place =
      mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (place == MAP_FAILED) return false;
  bytes_ = {static_cast<char*>(place), Release{length}};
  // The last part is copied, so that NULs follow it even if the file grows.
  const size_t mapped = size - size % sysconf(_SC_PAGESIZE);
  if (mmap(place, mapped, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED ||
      pread(descriptor, bytes_.get() + mapped, size - mapped, static_cast<off_t>(mapped)) !=
          static_cast<ssize_t>(size - mapped))
    return false;
  size_ = size;
  lseek(descriptor, 0, SEEK_END);  // Others may share standard input.
  return true;
}

void SourceFile::ReadAll(int descriptor) {
  constexpr size_t kPipeCapacity = 1 << 16;
  struct stat status {};
  const bool sized = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  if (sized) {
    CheckSize(name_, status.st_size);
    ExpectAllocations(status.st_size * kMemoryPerByte);
    if (Map(descriptor, status.st_size)) return;
  }
  size_t capacity = sized ? status.st_size + 1 : kPipeCapacity;  // One more, to see the end.
  Reserve(capacity);
  while (const ssize_t got = read(descriptor, bytes_.get() + size_, capacity - size_)) {
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw Failure("cannot read {}: {}", name_, LastSystemError());
    size_ += got;
    CheckSize(name_, size_);
    if (size_ < capacity) continue;
    capacity = std::min(capacity * 4, kMaxSourceBytes + 1);
    // A stream that is this long is likely to be a large model.
    if (size_ >= 4 * kPipeCapacity) ExpectAllocations(capacity * kMemoryPerByte);
    try {
      Reserve(capacity);
    } catch (const std::bad_alloc&) {
      // More memory would not help a stream that is over the limit.
      for (ssize_t more = 0; (more = read(descriptor, bytes_.get(), kPipeCapacity)) > 0;)
        CheckSize(name_, size_ += more);
      throw;
    }
  }
  std::fill_n(bytes_.get() + size_, kScanPadding, '\0');
}

uint32_t SourceFile::start() const {
  return text().starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

SourceFile::Line SourceFile::LineAt(uint32_t offset) const {
  offset = std::clamp<size_t>(offset, start(), size_);
  const std::lock_guard lock(lines_mutex_);
  if (line_starts_.empty()) line_starts_.push_back(start());
  while (line_starts_.back() <= offset)
    line_starts_.push_back(std::min(text().find('\n', line_starts_.back()), size_) + 1);
  const auto next = std::ranges::upper_bound(line_starts_, offset);
  return {static_cast<uint32_t>(next - line_starts_.begin()), {next[-1], *next - 1}};
}

Position SourceFile::Locate(uint32_t offset) const {
  if (original_ != nullptr) return original().Locate(OriginalOffset(offset));
  offset = std::max(offset, start());
  const Line line = LineAt(offset);
  return {line.number, static_cast<uint32_t>(CountCodePoints(text({line.span.begin, offset})) + 1)};
}

Span SourceFile::LineAround(uint32_t offset) const {
  Span line = LineAt(offset).span;
  if (text(line).ends_with('\r')) --line.end;
  return line;
}

}  // namespace hlotool
