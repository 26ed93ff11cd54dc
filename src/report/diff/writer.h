// The report of `diff`, for people and for programs.
#pragma once

#include <string>

#include "base/output.h"
#include "passes/diff/comparison.h"

namespace hlotool {

// What the text report shows, unless it is asked for all.
inline constexpr size_t kChangesOnAScreen = 8;

// Unless `all`, it fits a screen, but for the whole table of lines or scopes if `all_shares`.
void WriteDiffText(const DiffReport& report, bool all, bool all_shares, Output& output);
void WriteDiffJson(const DiffReport& report, Output& output);

// The text report is silent on equal modules, even if parts of them could not be compared. This is
// the line for stderr that says so, or empty.
std::string NoteOnEqualModules(const DiffReport& report);

}  // namespace hlotool
