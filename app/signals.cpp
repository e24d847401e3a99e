#include "app/signals.hpp"

#include <dirent.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace trotter::signals {
namespace {

using namespace std::chrono_literals;

constexpr auto time_to_tidy = 900ms;
constexpr auto between_nudges = 20ms;
/// It means nothing else to trotter, and a child that has just been started ignores it.
constexpr int nudge = SIGURG;

std::atomic<bool> cancelled;
std::atomic<bool> survives_interrupts;
std::atomic<int> fatal_signal;
sem_t arrivals;
/// Held while nudging, so that no nudge comes after `resume`.
std::mutex nudging;

/// Unlike std::signal, this does not restart the calls that it interrupts.
void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

void cancel(int signal) {
  if (signal != SIGINT || !survives_interrupts) {
    fatal_signal = signal;
  }
  cancelled = true;
  sem_post(&arrivals);
}

/// A shell ends its own loop only if its child died of the signal.
void die_if_told_to() {
  if (const int signal = fatal_signal) {
    handle(signal, SIG_DFL);
    std::raise(signal);
    _exit(128 + signal);
  }
}

/// Gives false once there is nothing to cancel.
bool nudge_threads() {
  const std::scoped_lock lock{nudging};
  if (DIR* threads = cancelled ? opendir("/proc/self/task") : nullptr) {
    while (const dirent* entry = readdir(threads)) {  // NOLINT(concurrency-mt-unsafe): the stream is this thread's
      syscall(SYS_tgkill, getpid(), std::strtol(entry->d_name, nullptr, 10), nudge);
    }
    closedir(threads);
  }
  return cancelled;
}

[[noreturn]] void keep_watch() {
  while (true) {
    sem_wait(&arrivals);
    for (auto left = time_to_tidy; nudge_threads(); left -= fatal_signal != 0 ? between_nudges : 0ms) {
      if (left <= 0ms) {
        die_if_told_to();
      }
      std::this_thread::sleep_for(between_nudges);
    }
  }
}

}  // namespace

const std::atomic<bool>& watch() {
  // A reader that goes away, or a limit on file size, must show up as a failed write, so that staged output is still
  // cleaned up.
  handle(SIGPIPE, SIG_IGN);
  handle(SIGXFSZ, SIG_IGN);
  sem_init(&arrivals, 0, 0);
  handle(nudge, [](int) {});
  handle(SIGINT, cancel);
  handle(SIGTERM, cancel);
  // nohup has already chosen to ignore it.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
    handle(SIGHUP, cancel);
  }
  std::thread{keep_watch}.detach();
  return cancelled;
}

void survive_interrupts() {
  survives_interrupts = true;
}

bool resume() {
  const std::scoped_lock lock{nudging};
  cancelled = false;
  if (fatal_signal != 0) {
    cancel(fatal_signal);
  }
  return fatal_signal == 0;
}

void finish(int code) {
  std::fflush(nullptr);
  die_if_told_to();
  // Joining threads and freeing memory would only delay the exit.
  _exit(code);
}

}  // namespace trotter::signals
