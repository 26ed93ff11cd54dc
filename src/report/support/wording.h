// The sentences that several formats share. All results are printable.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "passes/support/answer/answer.h"

namespace hlotool {

// Without its middle if it is longer than `most`: both ends of a path or an op name matter.
std::string Shortened(std::string_view text, size_t most);

// "model.hlo", with the module's name if the file has several.
std::string Title(const FileAnswer& file, const ModuleAnswer& module);

// "supported with caveats".
std::string_view VerdictPhrase(const BackendAnswer& answer);
// "3 unsupported, 1 with a caveat, 5 supported".
std::string CountsPhrase(const BackendAnswer& answer);
// The backend's date, and whether it is only a deny-list. Empty if there is nothing to say.
std::string BackendNote(const Backend& backend);

// "gather (3)".
std::string FindingPhrase(const FindingAnswer& finding, size_t longest_subject);
// "model.hlo:3:5".
std::string Place(const FileAnswer& file, const Site& site);
// Both are empty if there is nothing to say.
std::string ScopeSentence(const CauseAnswer& cause);
std::string OriginSentence(const CauseAnswer& cause);

// One from each finding in turn, so that a few show the most variety.
std::vector<const Site*> Examples(const CauseAnswer& cause, size_t most);

struct Advice {
  std::string text;
  std::string code;  // A line of Python, or a command.
};

std::optional<Advice> WrongPlatformAdvice(std::span<const BackendAnswer> answers);
// For one backend: how many findings `legalize` has a rewrite for, and the command.
std::optional<Advice> LegalizeAdvice(const FileAnswer& file, const ModuleAnswer& module);
// The wrong platform, and how to get metadata, where they apply.
std::vector<Advice> AdviceFor(const ModuleAnswer& module);

std::string StaleHeading(size_t count);
std::string StalePhrase(const StaleEntry& entry);

}  // namespace hlotool
