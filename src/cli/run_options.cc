#include "cli/run_options.h"

#include <filesystem>

#include "base/byte_size.h"
#include "base/failure.h"
#include "evaluate/evaluate.h"
#include "tensor/array_file.h"

namespace hlotool {

void DeclareMaxMemory(Options& options, int64_t& max_bytes) {
  options.Custom(
      "--max-memory", "SIZE",
      [&max_bytes](std::string_view text) { max_bytes = ParseByteSize(text); },
      "The most that arrays may take at one time (default 4GiB)");
}

void RefuseObstacles(const Module& module, int64_t max_bytes, const ReadOptions& read,
                     const Console& console) {
  const Diagnostics obstacles = FindObstacles(module, max_bytes);
  if (!obstacles.has_errors()) return;
  console.Report(obstacles, *module.source(), read.max_errors);
  throw Failure("{} was not run, because of {}", module.source()->name(),
                Counted(obstacles.error_count(), "instruction"));
}

void SpecializeForArguments(Specialization& specialization, const std::vector<std::string>& paths) {
  specialization.open_sizes = OpenSizes::kRequire;
  specialization.default_platform = "cpu";
  specialization.dims_of_argument = [paths](size_t index) -> std::optional<Dims> {
    // A pipe can be read only once.
    if (index >= paths.size() || !std::filesystem::is_regular_file(paths[index]))
      return std::nullopt;
    InputFile file(paths[index]);
    return ReadArrayHeader(file, {}).array.dims;
  };
}

}  // namespace hlotool
