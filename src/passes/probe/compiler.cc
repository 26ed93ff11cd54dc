#include "passes/probe/compiler.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "base/escape.h"
#include "base/failure.h"
#include "base/stable_hash.h"
#include "passes/probe/kinds.h"

namespace hlotool::probe {
namespace {

constexpr std::string_view kJournalHeading = "hlotool probe journal 1";

// Its first line that speaks of an error, or else its first, without the file's name and position.
std::string MessageIn(const std::string& output, const std::string& path) {
  constexpr size_t kLongest = 200;
  std::string chosen;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    const bool is_error = absl::AsciiStrToLower(line).find("error") != std::string::npos;
    for (size_t at = line.find(path); at != std::string::npos; at = line.find(path))
      line.erase(at, line.find_first_not_of(":0123456789 \t", at + path.size()) - at);
    absl::StripAsciiWhitespace(&line);
    if (chosen.empty() || is_error) chosen = line;
    if (is_error) break;
  }
  // MLIR goes on with the whole op.
  return Printable(chosen.substr(0, std::min({chosen.find(": %"), chosen.find(": \""), kLongest})));
}

}  // namespace

Compiler::Compiler(CompilerOptions options)
    : options_(std::move(options)), program_(options_.program, SuffixOf(options_.form)) {
  if (std::ifstream earlier(options_.journal); earlier) {
    std::string line;
    if (std::getline(earlier, line) && line != kJournalHeading)
      throw Failure("{} is in the way: probe keeps its answers there", options_.journal);
    // A line that was cut short has no end.
    while (std::getline(earlier, line) && !earlier.eof()) {
      if (const size_t tab = line.find('\t'); tab != std::string::npos)
        answers_[line.substr(0, tab)] = line.substr(tab + 1);
    }
  }
}

std::optional<std::string> Compiler::Spell(const Module& module) const {
  Diagnostics ignored;
  return WriteModule(module, options_.form, ignored);
}

std::optional<std::string> Compiler::Run(const std::string& module) {
  const ProgramResult result = program_.RunOn(module);
  if (result.succeeded()) return std::nullopt;
  if (result.end == ProgramResult::End::kTimedOut)
    return Format("The compiler did not finish in {} seconds.", options_.program.timeout_seconds);
  const std::string message = MessageIn(result.output, result.path);
  // A shell reports its child's signal so.
  constexpr int kSignalBase = 128;
  if (result.end == ProgramResult::End::kCrashed ||
      (result.status > kSignalBase && result.status <= kSignalBase + SIGSYS))
    return Format("The compiler crashed with signal {}.{}{}", result.status % kSignalBase,
                  message.empty() ? "" : " ", message);
  return message.empty() ? Format("The compiler exited with {}.", result.status) : message;
}

void Compiler::CheckThatItAnswers() {
  if (const auto refusal = Run(*Spell(PlainSampleOf(Opcode::kAdd)))) {
    throw Failure(
        "the program refuses even a sum of two f32 arrays, so nothing can be learnt from it\n{}\n"
        "check its flags, and whether it needs --to stablehlo",
        *refusal);
  }
  if (!Run("This is no module.\n"))
    throw Failure(
        "the program exits with 0 on a file that is no module, so its answers mean nothing");
  if (options_.journal.empty()) return;
  // Written afresh, so that a line which was cut short does not run into the next.
  journal_.open(options_.journal);
  journal_ << kJournalHeading << '\n';
  for (const auto& [key, answer] : answers_) journal_ << key << '\t' << answer << '\n';
  if (!journal_.flush())
    throw Failure("cannot write {}: {}", options_.journal, std::strerror(errno));
}

std::optional<std::string> Compiler::Ask(const std::string& module) {
  const std::string key =
      StableHash(Format("{}\n{}\n{}", absl::StrJoin(options_.program.command, "\n"),
                        options_.program.timeout_seconds, module));
  std::unique_lock lock(mutex_);
  if (!answers_.contains(key)) {
    lock.unlock();
    const std::string answer = Run(module).value_or("");
    lock.lock();
    answers_[key] = answer;
    journal_ << key << '\t' << answer << '\n' << std::flush;
  }
  return answers_[key].empty() ? std::nullopt : std::optional(answers_[key]);
}

void Compiler::Finish() {
  if (journal_.is_open()) std::filesystem::remove(options_.journal);
}

}  // namespace hlotool::probe
