#include "ir/python_source.h"

#include <algorithm>

#include "base/format.h"

namespace hlotool {
namespace {

constexpr int32_t kNotClimbed = -1;

// Folders that hold other people's code. A framework is known by two levels of its own tree, since
// users also keep their programs in folders called `jax` or `flax`.
constexpr std::string_view kLibraryFolders[] = {
    "/site-packages/",
    "/dist-packages/",
    "/lib/python3",
    "/third_party/py/",
    "/jax/_src/",
    "/jax/numpy/",
    "/jax/experimental/",
    "/jax/example_libraries/",
    "/flax/core/",
    "/flax/linen/",
    "/flax/nnx/",
    "/tensorflow/python/",
    "/tensorflow/compiler/",
    "/keras/src/",
    "/torch/nn/",
    "/torch_xla/core/",
    "/haiku/_src/",
    "/optax/_src/",
};

}  // namespace

std::string FileAndLine(const PythonSource& source) {
  return source.file.empty() ? "" : Format("{}:{}", source.file, source.line);
}

bool IsLibraryFile(std::string_view path) {
  if (path.starts_with("<frozen ")) return true;
  std::string rooted = "/" + std::string(path);
  std::ranges::replace(rooted, '\\', '/');
  return std::ranges::any_of(kLibraryFolders, [&](std::string_view folder) {
    return rooted.find(folder) != std::string::npos;
  });
}

std::string ToString(const PythonSource& source) {
  if (source.file.empty()) return source.empty() ? "" : Format("from {}", source.op_name);
  const std::string place =
      source.line > 0 ? Format("{}:{}", source.file, source.line) : std::string(source.file);
  if (source.op_name.empty()) return Format("from {}", place);
  return source.in_library ? Format("from {}, by way of {}", source.op_name, place)
                           : Format("from {}, in {}", place, source.op_name);
}

PythonSource PythonSources::Of(const Instruction& inst) {
  if (inst.metadata == nullptr) return {};
  const Metadata& metadata = *inst.metadata;
  const PythonSource stated = {.file = metadata.source_file,
                               .line = metadata.source_line,
                               .op_name = metadata.op_name,
                               .in_library = IsLibraryFile(metadata.source_file)};
  if (stated.is_users()) return stated;

  const int32_t user_frame = UserFrame(metadata.stack_frame_id);
  if (user_frame == 0 && !stated.file.empty()) return stated;
  const StackFrames::Location* location =
      stacks_.LocationOf(user_frame != 0 ? user_frame : metadata.stack_frame_id);
  if (location == nullptr) return stated;
  return {.file = stacks_.file_names[location->file_name_id - 1],
          .line = location->line,
          .function = stacks_.function_names[location->function_name_id - 1],
          .op_name = metadata.op_name,
          .in_library = user_frame == 0};
}

PythonSource PythonSources::OfOrOfCaller(const Instruction& inst) {
  const PythonSource own = Of(inst);
  if (own.is_users()) return own;
  if (user_calls_.empty()) FindUserCalls();
  const Instruction* call = user_calls_[Index(inst.parent)];
  return call != nullptr ? Of(*call) : own;
}

void PythonSources::FindUserCalls() {
  user_calls_.resize(module_.computations().size());
  for (size_t caller = user_calls_.size(); caller-- > 0;) {
    for (const InstId id : module_.computations()[caller].instructions) {
      const Instruction& inst = module_[id];
      inst.ForEachCallee([&](CompId callee) {
        const Instruction*& call = user_calls_[Index(callee)];
        if (call == nullptr) call = Of(inst).is_users() ? &inst : user_calls_[caller];
      });
    }
  }
}

int32_t PythonSources::UserFrame(int32_t frame_id) {
  user_frames_.resize(stacks_.frames.size() + 1, kNotClimbed);
  std::vector<int32_t> climbed;
  int32_t found = 0;
  for (int32_t id = frame_id; id >= 1 && id <= std::ssize(stacks_.frames);
       id = stacks_.frames[id - 1].parent_id) {
    if (user_frames_[id] != kNotClimbed) {
      found = user_frames_[id];
      break;
    }
    user_frames_[id] = 0;  // So that a cycle ends here, with nothing found.
    climbed.push_back(id);
    if (IsUserFrame(id)) {
      found = id;
      break;
    }
  }
  for (const int32_t id : climbed) user_frames_[id] = found;
  return found;
}

bool PythonSources::IsUserFrame(int32_t frame_id) {
  if (library_files_.empty()) {
    for (const std::string_view file : stacks_.file_names) {
      library_files_.push_back(file.empty() || IsLibraryFile(file));
    }
  }
  const StackFrames::Location* location = stacks_.LocationOf(frame_id);
  return location != nullptr && !library_files_[location->file_name_id - 1];
}

}  // namespace hlotool
