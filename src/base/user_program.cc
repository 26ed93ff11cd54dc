#include "base/user_program.h"

#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

#include "base/failure.h"

namespace hlotool {
namespace {

// In a process group of its own, and with the signals that this program ignores restored.
int Spawn(const std::vector<std::string>& command, int output, pid_t& child) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  const int error =
      posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Returns whether the pipe is still open.
bool ReadSome(int pipe, int wait_ms, std::string& output) {
  constexpr size_t kMostKept = 1 << 16;
  std::array<char, kMostKept> buffer;
  pollfd ready = {pipe, POLLIN, 0};
  if (poll(&ready, 1, wait_ms) <= 0) return true;
  const ssize_t count = read(pipe, buffer.data(), buffer.size());
  if (count > 0) output.append(buffer.data(), count);
  // A long log says most at its start and at its end.
  if (output.size() > 32 * kMostKept) output.erase(8 * kMostKept, 16 * kMostKept);
  return count > 0 || (count < 0 && errno == EINTR);
}

// `process` tells which one to kill meanwhile.
ProgramResult RunProgram(const std::vector<std::string>& command,
                         std::chrono::duration<double> timeout, std::atomic<int>& process) {
  constexpr int kPollMs = 50;
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Failure("cannot make a pipe: {}", std::strerror(errno));
  pid_t child = 0;
  const int error = Spawn(command, ends[1], child);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw Failure("cannot run {}: {}", command[0], std::strerror(error));
  }
  process = child;
  ProgramResult result;
  const auto start = std::chrono::steady_clock::now();
  int status = 0;
  // What it leaves running may keep the pipe open, so the end of that is not waited for.
  for (bool is_open = true; waitpid(child, &status, WNOHANG) == 0;) {
    if (std::chrono::steady_clock::now() - start > timeout) {
      result.end = ProgramResult::End::kTimedOut;
      kill(-child, SIGKILL);
    }
    if (!is_open) std::this_thread::sleep_for(std::chrono::microseconds(200));
    is_open = is_open && ReadSome(ends[0], kPollMs, result.output);
  }
  process = 0;
  ReadSome(ends[0], 0, result.output);
  close(ends[0]);
  if (WIFSIGNALED(status) && result.end == ProgramResult::End::kExited)
    result.end = ProgramResult::End::kCrashed;
  result.status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

}  // namespace

UserProgram::UserProgram(ProgramOptions options, std::string_view suffix)
    : options_(std::move(options)) {
  const Uninterrupted scope;
  folder_ = std::filesystem::temp_directory_path() / "hlotool-XXXXXX";
  if (mkdtemp(folder_.data()) == nullptr)
    throw Failure("cannot make {}: {}", folder_, std::strerror(errno));
  for (size_t i = 0; i < runs_.size(); ++i)
    runs_[i].path = Format("{}/module-{}{}", folder_, i, suffix);
}

ProgramResult UserProgram::RunOn(std::string_view contents) {
  Run* run = runs_.data();
  for (size_t i = 1; run->is_taken.exchange(true); ++i) run = &runs_[i % runs_.size()];
  if (!(std::ofstream(run->path, std::ios::binary) << contents << std::flush))
    throw Failure("cannot write {}: {}", run->path, std::strerror(errno));
  std::vector<std::string> command;
  for (const std::string& word : options_.command)
    command.push_back(absl::StrReplaceAll(word, {{"{}", run->path}}));
  ProgramResult result =
      RunProgram(command, std::chrono::duration<double>(options_.timeout_seconds), run->process);
  result.path = run->path;
  run->is_taken = false;
  return result;
}

// What the program itself wrote beside its file stays, and the folder with it.
void UserProgram::Abandon() {
  for (Run& run : runs_) {
    if (const int process = run.process; process != 0) kill(-process, SIGKILL);
    unlink(run.path.c_str());
  }
  rmdir(folder_.c_str());
}

}  // namespace hlotool
