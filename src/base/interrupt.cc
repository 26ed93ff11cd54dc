#include "base/interrupt.h"

#include <pthread.h>
#include <unistd.h>

#include <new>
#include <string_view>
#include <tuple>
#include <utility>

namespace hlotool {
namespace {

constexpr int kSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

pthread_t main_thread;
Cleanup* newest = nullptr;

sigset_t Signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : kSignals) sigaddset(&set, signal);
  return set;
}

void Say(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

void OnSignal(int signal) {
  // Only on the main thread is the list of cleanups certain not to change under us.
  if (pthread_equal(pthread_self(), main_thread) == 0) {
    pthread_kill(main_thread, signal);
    return;
  }
  Cleanup::RunAll();
  if (signal != SIGPIPE) {
    if (isatty(STDERR_FILENO) != 0) Say("\n");
    Say(newest == nullptr ? "error: interrupted\n"
                          : "error: interrupted; the unfinished output was removed\n");
  }
  // Dying of the signal, rather than exiting, is what stops a shell's loop.
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  _exit(128 + signal);  // A container's first process does not die of its own signal.
}

[[noreturn]] void EndWithoutAnswer(std::string_view message) {
  Cleanup::RunAll();
  Say(message);
  _exit(2);
}

// Abseil's hash tables cannot be destroyed once they have failed to grow, so the stack is not
// unwound. Only another thread, or a step that must be undone as a whole, gets the exception.
void OnOutOfMemory() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  if (pthread_equal(pthread_self(), main_thread) == 0 || sigismember(&blocked, SIGINT) == 1)
    throw std::bad_alloc();
  EndWithoutAnswer("error: out of memory\n");
}

// A large input is mapped into memory, where the part that someone cuts off can no longer be read.
void OnLostInput(int /*signal*/) {
  EndWithoutAnswer(
      "error: an input file was cut short, or became unreadable, while it was in use\n");
}

}  // namespace

void HandleInterrupts() {
  std::signal(SIGBUS, OnLostInput);
  main_thread = pthread_self();
  std::set_new_handler(OnOutOfMemory);
  struct sigaction action {};
  action.sa_handler = OnSignal;
  action.sa_mask = Signals();
  action.sa_flags = SA_RESTART;
  for (const int signal : kSignals) {
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    // nohup keeps its effect, but a closed pipe ends the run under any parent.
    if (inherited.sa_handler != SIG_IGN || signal == SIGPIPE) sigaction(signal, &action, nullptr);
  }
}

Uninterrupted::Uninterrupted() {
  const sigset_t signals = Signals();
  pthread_sigmask(SIG_BLOCK, &signals, &previous_);
}

Uninterrupted::~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

Cleanup::Cleanup(std::function<void()> action) : action_(std::move(action)) {
  const Uninterrupted scope;
  older_ = std::exchange(newest, this);
}

Cleanup::~Cleanup() {
  const Uninterrupted scope;
  action_();
  Cleanup** link = &newest;
  while (*link != this) link = &(*link)->older_;
  *link = older_;
}

void Cleanup::RunAll() {
  for (const Cleanup* cleanup = newest; cleanup != nullptr; cleanup = cleanup->older_) {
    cleanup->action_();
  }
}

}  // namespace hlotool
