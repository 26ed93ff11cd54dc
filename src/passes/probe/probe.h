#pragma once

#include <functional>
#include <map>
#include <string>

#include "passes/probe/compiler.h"
#include "passes/probe/kinds.h"

namespace hlotool::probe {

// For each kind that could be asked about: why the compiler refuses it, or "" if it does not.
using Refusals = std::map<Kind, std::string>;

// Calls `on_answer` once for each sample, on this thread.
Refusals AskAbout(const Samples& samples, Compiler& compiler, size_t jobs,
                  const std::function<void()>& on_answer);

struct Heading {
  std::string name;
  std::string extends;  // May be empty.
  std::string program;
  std::string date;
  size_t questions = 0;
};

// learnt_file.cc: where all the forms of an op on a type fared alike, one answer for any form.
Refusals WithoutIdleForms(const Refusals& refusals);
// A backend file, with the ops and types that fared alike in one rule.
std::string BackendFileText(const Heading& heading, const Refusals& refusals);

}  // namespace hlotool::probe
