// An instruction's place in the user's Python program.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace hlotool {

// The texts are the input's own: pass them through Printable or an escape before writing them.
struct PythonSource {
  std::string_view file;  // Empty if the metadata names none.
  int32_t line = 0;
  std::string_view function;  // Only the stack-frame tables have it.
  std::string_view op_name;
  bool in_library = false;  // No frame of the user's own is known, so `file` is a library's.

  bool is_users() const { return !file.empty() && !in_library; }
  bool empty() const { return file.empty() && op_name.empty(); }
};

// "from model/head.py:21, in jit(predict)/Dense_0/dot_general", with the op name first if the line
// is only a library's. Empty if nothing is known.
std::string ToString(const PythonSource& source);

// "model/head.py:21", or empty.
std::string FileAndLine(const PythonSource& source);

// Whether the file belongs to an installed package or to a framework that emits HLO.
bool IsLibraryFile(std::string_view path);

// Finds the innermost frame that is the user's own. Keep one for a module: it remembers each stack
// that it has climbed, so all lookups together cost no more than the tables' size.
class PythonSources {
 public:
  explicit PythonSources(const Module& module) : module_(module), stacks_(module.stack_frames) {}

  PythonSource Of(const Instruction& inst);
  // For an instruction with no line of the user's, the place of a call that leads to it: JAX shares
  // the bodies of its own jitted functions, and gives only the calls a stack.
  PythonSource OfOrOfCaller(const Instruction& inst);

 private:
  void FindUserCalls();
  // The innermost frame of the user's at or above `frame_id`, or 0.
  int32_t UserFrame(int32_t frame_id);
  bool IsUserFrame(int32_t frame_id);

  const Module& module_;
  const StackFrames& stacks_;
  std::vector<const Instruction*> user_calls_;  // By computation; null if there is none.
  std::vector<int32_t> user_frames_;            // By frame id.
  std::vector<bool> library_files_;             // By file name id, less 1.
};

}  // namespace hlotool
