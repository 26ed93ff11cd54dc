// The user's compiler, as a program that is given a file and exits with 0 if it compiles.
#pragma once

#include <fstream>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/user_program.h"
#include "passes/module_form.h"

namespace hlotool::probe {

struct CompilerOptions {
  ProgramOptions program;
  ModuleForm form = ModuleForm::kHlo;
  std::string journal;  // Answers are kept in this file until Finish, so that a later run goes on.
};

// Several threads may ask at once.
class Compiler {
 public:
  explicit Compiler(CompilerOptions options);

  // Throws Failure unless it takes a trivial module, and refuses a file that is none.
  void CheckThatItAnswers();
  // The bytes to give it. None if the form cannot hold the module. One thread at a time.
  std::optional<std::string> Spell(const Module& module) const;
  // Why it refuses the module, in one line; none if it compiles.
  std::optional<std::string> Ask(const std::string& module);
  void Finish();

 private:
  std::optional<std::string> Run(const std::string& module);

  CompilerOptions options_;
  UserProgram program_;
  std::mutex mutex_;
  std::map<std::string, std::string> answers_;  // By key; empty if it compiled.
  std::ofstream journal_;
};

}  // namespace hlotool::probe
