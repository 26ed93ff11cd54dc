#include "cli/baseline_options.h"

#include <filesystem>

#include "base/failure.h"

namespace hlotool {
namespace {

// Neither file need exist.
bool IsSameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  const auto resolved = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  };
  return resolved(a) == resolved(b) && !error;
}

}  // namespace

void BaselineOptions::Declare(Options& options) {
  options.Value("--baseline", "FILE", path_, "Accept the findings that FILE lists");
  options.Value("--write-baseline", "FILE", new_path_,
                "Write today's findings to FILE, and fail on none");
}

void BaselineOptions::Open(const Destination& report) {
  if (path_) accepted_ = Baseline::Read(*path_);
  if (!new_path_) return;
  const std::string& path = *new_path_;
  if (path.empty() || path == "-") throw Failure("--write-baseline needs the name of a file");
  if (report.is_file() && IsSameFile(report.path(), path)) {
    throw Failure("--output and --write-baseline name the same file");
  }
  // --baseline may name it too.
  new_file_ = std::make_unique<FileOutput>(path, /*rewritten=*/path);
  if (new_file_->can_seek() && !Baseline::MayReplace(path)) {
    throw Failure("--write-baseline would replace {}, which is not a baseline", path);
  }
}

void BaselineOptions::Write(const Baseline& found) {
  new_file_->Write(found.ToToml());
  new_file_->Commit();
}

}  // namespace hlotool
