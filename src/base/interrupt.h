// Ctrl-C and its kin end the process without leaving unfinished files. For the main thread only.
#pragma once

#include <csignal>
#include <functional>

namespace hlotool {

// From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE run every live Cleanup, and then end the process
// as they would have. All but SIGPIPE say so on stderr. So does running out of memory, with
// status 2.
void HandleInterrupts();

// Those signals wait until this scope ends.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();

 private:
  sigset_t previous_{};
};

// Runs `action` at the end of its scope or of an interrupted process. The action may be called
// from a signal handler, so it allocates nothing.
class Cleanup {
 public:
  explicit Cleanup(std::function<void()> action);
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
  ~Cleanup();

  // Newest first.
  static void RunAll();

 private:
  std::function<void()> action_;
  Cleanup* older_ = nullptr;
};

}  // namespace hlotool
