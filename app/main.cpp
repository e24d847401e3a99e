#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

#include "app/program.hpp"

namespace {

std::atomic<bool> cancelled;
std::atomic<int> received;

/// The first signal lets the run clean up after itself. The handler is then reset, so a second one ends it at once.
void cancel_on(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int number) {
    received = number;
    cancelled = true;
  };
  action.sa_flags = SA_RESETHAND;
  sigaction(signal, &action, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  // A reader that goes away, or a limit on file size, must show up as a failed write, so that staged output is still
  // cleaned up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  cancel_on(SIGINT);
  cancel_on(SIGTERM);
  const int code = trotter::run_program(std::vector<std::string>{argv, argv + argc}, cancelled);
  std::fflush(nullptr);
  if (received != 0) {
    // A shell ends its own loop only if its child died of the signal.
    std::raise(received);
  }
  // Joining threads and freeing memory would only delay the exit.
  _exit(code);
}
