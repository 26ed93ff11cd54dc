// From the paths on a command line to modules. Every command reads through here.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "base/parallel.h"
#include "cli/console.h"
#include "cli/options.h"
#include "loader/folder.h"
#include "loader/loader.h"

namespace hlotool {

// How modules are read: --module, --stage, --dim, --platform, --lenient and --max-errors.
struct ReadOptions {
  StageChoice stage = StageChoice::kBefore;  // A command sets its default before Declare.
  LoadOptions load;
  size_t max_errors = RenderOptions().max_errors;
  bool takes_invalid = false;  // With --lenient.

  // For a command that describes modules, and so can answer on part of one.
  void TakePartialModules() { takes_invalid = load.takes_fragments = load.notes_guesses = true; }

  void SetOpenSizes(OpenSizes policy) { load.specialization.open_sizes = policy; }

  void Declare(Options& options);
};

// FILE, for commands that take one module.
struct OneInput {
  std::string path = "-";
  ReadOptions read;

  void Declare(Options& options);
};

// A file to read, or a folder that gave none.
struct FoundInput {
  ModuleFile file;
  std::string failure;
};

// PATH... and -j, for commands that take any number.
struct ManyInputs {
  std::vector<std::string> paths;
  size_t threads = 0;
  ReadOptions read;
  std::vector<FoundInput> found;
  size_t passed_over = 0;  // The other files of the folders.

  void Declare(Options& options);
  // Fills `found`, with the chosen modules of each folder in its place. Comes before the rest.
  void Find();
  // "3 modules judged, 2 other files passed over\n". Empty for one module in a file of its own.
  std::string Coverage(size_t modules) const;
};

struct LoadedInput {
  std::string name;
  ModuleFile origin;    // With the module's name and stage, if XLA named the file.
  std::string failure;  // Why it could not be read; `file` is then empty.
  LoadedFile file;
};

// Reads one file, or the one chosen in a folder. Throws Failure if it is unreadable.
LoadedFile ReadOne(const std::string& path, const ReadOptions& read);
// The same, and it stays until the program ends.
LoadedFile& LoadOne(const std::string& path, const ReadOptions& read);

// Throws Failure, saying how to pick one, if the file has several.
const Module& OnlyModule(const LoadedFile& file);

// Reads the inputs found and runs `job` on each, in parallel; deliveries run in their order.
// An input is freed when its job returns.
void ForEachInput(const ManyInputs& inputs, const std::function<Delivery(LoadedInput&)>& job);

// Commands that rely on a valid module use what follows. The verifier's warnings are left to
// `hlotool verify`, so that they do not bury another command's answer.

// AddVerifierErrors, as tolerant as `read` says.
void VerifyInput(LoadedFile& file, const ReadOptions& read);

// Reports the errors and throws Failure, unless the file holds one valid module.
void RequireValid(LoadedFile& file, const ReadOptions& read, const Console& console);

// Reads a module and requires it to be valid. It lasts until the program ends.
const Module& LoadValidModule(const std::string& path, const ReadOptions& read,
                              const Console& console);
// The same, with the file whose only chosen module it is.
const LoadedFile& LoadValidFile(const std::string& path, const ReadOptions& read,
                                const Console& console);

// Reads two files in parallel, and requires each to hold one valid module.
std::array<LoadedFile, 2> ReadValidPair(const ModuleFile& first, const ModuleFile& second,
                                        const ReadOptions& read, const Console& console);

}  // namespace hlotool
